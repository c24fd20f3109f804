package library_test

import (
	"math"
	"math/big"
	"strings"
)

// format is a binary floating-point format, described by its values and not by
// the bit tricks that the library uses.
type format struct {
	exponentBits, mantissaBits int
	// noInfinity gives the top exponent to numbers, but for one NaN.
	noInfinity bool
}

var (
	float32Format = &format{exponentBits: 8, mantissaBits: 23}
	halfFormat    = &format{exponentBits: 5, mantissaBits: 10}
	bfloatFormat  = &format{exponentBits: 8, mantissaBits: 7}
	e4m3Format    = &format{exponentBits: 4, mantissaBits: 3, noInfinity: true}
	e5m2Format    = &format{exponentBits: 5, mantissaBits: 2}
)

func (f *format) bias() int       { return 1<<(f.exponentBits-1) - 1 }
func (f *format) signBit() uint64 { return 1 << (f.exponentBits + f.mantissaBits) }

// largestCode is the code of the largest finite value.
func (f *format) largestCode() uint64 {
	if f.noInfinity {
		return f.signBit() - 2
	}
	return f.signBit() - 1<<f.mantissaBits - 1
}

func (f *format) decode(code uint64) float64 {
	magnitude, one := code&(f.signBit()-1), uint64(1)<<f.mantissaBits
	exponent, mantissa := int(magnitude/one), magnitude%one
	if exponent > 0 {
		mantissa += one
	}
	size := math.Ldexp(float64(mantissa), max(exponent, 1)-f.bias()-f.mantissaBits)
	switch {
	case magnitude == f.largestCode()+1 && !f.noInfinity:
		size = math.Inf(1)
	case magnitude > f.largestCode():
		size = math.NaN()
	}
	if code&f.signBit() != 0 {
		return -size
	}
	return size
}

// ulp is the distance between the format's values around x.
func (f *format) ulp(x float64) float64 {
	return math.Ldexp(1, max(math.Ilogb(x), 1-f.bias())-f.mantissaBits)
}

// rounding is one of the modes that the names of conversions end in.
type rounding struct {
	integral func(float64) float64
	big      big.RoundingMode
}

var roundings = map[string]rounding{
	"rn":  {math.RoundToEven, big.ToNearestEven},
	"rz":  {math.Trunc, big.ToZero},
	"rd":  {math.Floor, big.ToNegativeInf},
	"ru":  {math.Ceil, big.ToPositiveInf},
	"rna": {math.Round, big.ToNearestAway},
	"ro":  {integral: roundToOdd},
}

var nearestEven = roundings["rn"]

func roundToOdd(x float64) float64 {
	if math.Mod(math.Floor(x), 2) != 0 {
		return math.Floor(x)
	}
	return math.Ceil(x)
}

func (f *format) round(x float64, mode rounding) float64 {
	if x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) {
		largest := f.decode(f.largestCode())
		if rounded := mode.integral(x/f.ulp(x)) * f.ulp(x); math.Abs(rounded) <= largest {
			return rounded
		}
		// The largest value is odd. A mode overflows if it would leave that for 2.
		if math.Abs(mode.integral(math.Copysign(1.75, x))) == 1 {
			return math.Copysign(largest, x)
		}
		x = math.Copysign(math.Inf(1), x)
	}
	if f.noInfinity && math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// cType is a C++ type of at most 8 bytes: an integer, a float, or a pair of floats.
type cType struct {
	// bits is the width of one element.
	bits   int
	signed bool
	format *format
	pair   bool
}

var floatTypes = map[string]cType{
	"float":         {bits: 32, format: float32Format},
	"float2":        {bits: 32, format: float32Format, pair: true},
	"half":          {bits: 16, format: halfFormat},
	"half2":         {bits: 16, format: halfFormat, pair: true},
	"bfloat16_t":    {bits: 16, format: bfloatFormat},
	"bfloat16x2_t":  {bits: 16, format: bfloatFormat, pair: true},
	"float8_e4m3_t": {bits: 8, format: e4m3Format},
	"float8_e5m2_t": {bits: 8, format: e5m2Format},
}

func typeNamed(name string) cType {
	if typ, ok := floatTypes[name]; ok {
		return typ
	}
	typ := cType{bits: 32, signed: !strings.HasPrefix(name, "u")}
	for word, bits := range map[string]int{"bool": 8, "char": 8, "short": 16, "long": 64, "64": 64} {
		if strings.Contains(name, word) {
			typ.bits = bits
		}
	}
	return typ
}

func (t cType) mask() uint64 { return math.MaxUint64 >> (64 - t.bits) }

// value is a value of a cType. A signed integer's bits are extended.
type value struct {
	typ  cType
	bits uint64
	// x is a number's value, and x and y are a pair's.
	x, y float64
}

func (t cType) decode(bits uint64) value {
	v := value{typ: t, bits: bits}
	switch {
	case t.format != nil:
		v.x, v.y = t.format.decode(bits), t.format.decode(bits>>t.bits)
	case t.signed:
		v.bits = uint64(int64(bits) << (64 - t.bits) >> (64 - t.bits))
		v.x = float64(int64(v.bits))
	default:
		v.bits &= t.mask()
		v.x = float64(v.bits)
	}
	return v
}

func (v value) integer() *big.Int {
	if v.typ.signed {
		return big.NewInt(int64(v.bits))
	}
	return new(big.Int).SetUint64(v.bits)
}
