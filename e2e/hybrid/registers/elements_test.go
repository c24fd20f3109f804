package registers

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

type kind int

const (
	signed kind = iota
	unsigned
	floating
	complexPair
	// listed is a type that the tests know only by some of its values.
	listed
)

// element is a type of a register's elements.
type element struct {
	name string
	// short is its name within the C API's casts.
	short    string
	size     int
	kind     kind
	mantissa int
	// two stands for RegTraitNumTwo.
	two bool
	// values has a listed type's by their codes. A packed type has two elements in each byte.
	values map[uint64]float64
	packed bool
}

var (
	i8    = element{name: "int8_t", short: "int8", size: 1}
	i16   = element{name: "int16_t", short: "int16", size: 2}
	i32   = element{name: "int32_t", short: "int32", size: 4}
	i64   = element{name: "int64_t", short: "int64", size: 8}
	u8    = element{name: "uint8_t", short: "uint8", size: 1, kind: unsigned}
	u16   = element{name: "uint16_t", short: "uint16", size: 2, kind: unsigned}
	u32   = element{name: "uint32_t", short: "uint32", size: 4, kind: unsigned}
	u64   = element{name: "uint64_t", short: "uint64", size: 8, kind: unsigned}
	f16   = element{name: "half", short: "half", size: 2, kind: floating, mantissa: 10}
	bf16  = element{name: "bfloat16_t", short: "bfloat16", size: 2, kind: floating, mantissa: 7}
	f32   = element{name: "float", short: "float", size: 4, kind: floating, mantissa: 23}
	e5m2  = element{name: "fp8_e5m2_t", short: "e5m2", size: 1, kind: floating, mantissa: 2}
	c32   = element{name: "complex32", size: 4, kind: complexPair}
	c64   = element{name: "complex64", size: 8, kind: complexPair}
	e4m3  = element{name: "fp8_e4m3fn_t", short: "e4m3", size: 1, kind: listed, values: map[uint64]float64{0: 0, 1: 0x1p-9, 0x38: 1, 0xbd: -1.625, 0x7e: 448}}
	hif8  = element{name: "hifloat8_t", short: "hif8", size: 1, kind: listed, values: map[uint64]float64{0: 0, 0x08: 1, 0x8b: -1.375, 0x14: 3, 0x18: 0.5}}
	e8m0  = element{name: "fp8_e8m0_t", size: 1, kind: listed, values: map[uint64]float64{1: 0x1p-126, 127: 1, 130: 8, 254: 0x1p127}}
	i4x2  = element{name: "int4x2_t", short: "int4x2", size: 1, kind: listed, packed: true, values: map[uint64]float64{0: 0, 1: 1, 7: 7, 8: -8, 15: -1}}
	e2m1  = element{name: "fp4x2_e2m1_t", short: "e2m1x2", size: 1, kind: listed, packed: true, values: map[uint64]float64{0: 0, 1: 0.5, 5: 3, 7: 6, 11: -1.5}}
	e1m2  = element{name: "fp4x2_e1m2_t", short: "e1m2x2", size: 1, kind: listed, packed: true, values: map[uint64]float64{0: 0, 1: 0.25, 4: 1, 7: 1.75, 14: -1.5}}
	i64x2 = i64.inTwo()
	u64x2 = u64.inTwo()
)

func of(types ...element) []element { return types }

func (t element) inTwo() element {
	t.two = true
	return t
}

func (t element) trait() string {
	if t.two {
		return "RegTraitNumTwo"
	}
	return "RegTraitNumOne"
}

func (t element) register() string { return "RegTensor<" + t.name + ", " + t.trait() + ">" }

// inC reports whether the C API has registers of this type.
func (t element) inC() bool { return !t.two && t.kind != complexPair }

// stride is the distance between the elements' bits in a mask.
func (t element) stride() int {
	if t.two {
		return t.size / 2
	}
	return t.size
}

func (t element) lanes() int { return 256 / t.stride() }

// part is the type of a complex number's two halves.
func (t element) part() element { return map[int]element{4: f16, 8: f32}[t.size] }

func (t element) ones() uint64 { return math.MaxUint64 >> (64 - 8*t.size) }

func (t element) at(bytes []byte, i int) (code uint64) {
	for _, b := range slices.Backward(bytes[i*t.size : (i+1)*t.size]) {
		code = code<<8 | uint64(b)
	}
	return code
}

func (t element) put(bytes []byte, i int, code uint64) {
	for k := range t.size {
		bytes[i*t.size+k] = byte(code >> (8 * k))
	}
}

// whole extends an integer's code to 64 bits.
func (t element) whole(code uint64) int64 {
	if spare := 64 - 8*t.size; t.kind == signed {
		return int64(code<<spare) >> spare
	}
	return int64(code & t.ones())
}

func (t element) exact(code uint64) *big.Int {
	if t.kind == unsigned {
		return new(big.Int).SetUint64(code & t.ones())
	}
	return big.NewInt(t.whole(code))
}

func (t element) less(a, b int64) bool { return t.exact(uint64(a)).Cmp(t.exact(uint64(b))) < 0 }

// extremes gives the codes of the least and the greatest value.
func (t element) extremes() (least, greatest uint64) {
	switch t.kind {
	case signed:
		return t.ones()/2 + 1, t.ones() / 2
	case floating:
		return t.code(math.Inf(-1)), t.code(math.Inf(1))
	default:
		return 0, t.ones()
	}
}

func (t element) bias() int { return 1<<(8*t.size-t.mantissa-2) - 1 }

func (t element) largest() float64 { return math.Ldexp(2-math.Ldexp(1, -t.mantissa), t.bias()) }

// oddFloat rounds to odd, so that rounding the result to a narrower type does no harm.
func oddFloat(exact *big.Float) float64 {
	cut := new(big.Float).SetPrec(53).SetMode(big.ToZero).Set(exact)
	x, _ := cut.Float64()
	if cut.Acc() != big.Exact {
		return math.Float64frombits(math.Float64bits(x) | 1)
	}
	return x
}

// real gives an element's value.
func (t element) real(code uint64) float64 {
	switch t.kind {
	case listed:
		return t.values[code]
	case signed, unsigned:
		return oddFloat(new(big.Float).SetInt(t.exact(code)))
	}
	sign := 1 - 2*float64(code>>(8*t.size-1)&1)
	exponent, fraction := int(code&(t.ones()/2)>>t.mantissa), float64(code&(1<<t.mantissa-1))
	switch {
	case exponent == 2*t.bias()+1 && fraction != 0:
		return math.NaN()
	case exponent == 2*t.bias()+1:
		return math.Inf(int(sign))
	case exponent == 0:
		return sign * math.Ldexp(fraction, 1-t.bias()-t.mantissa)
	}
	return sign * math.Ldexp(fraction+float64(int(1)<<t.mantissa), exponent-t.bias()-t.mantissa)
}

// rounding is a RoundMode.
type rounding struct {
	name, suffix string
	toWhole      func(float64) float64
}

var (
	nearest   = rounding{"CAST_RINT", "_rn", math.RoundToEven}
	away      = rounding{"CAST_ROUND", "_rna", math.Round}
	roundings = []rounding{nearest, away, {"CAST_FLOOR", "_rd", math.Floor}, {"CAST_CEIL", "_ru", math.Ceil}, {"CAST_TRUNC", "_rz", math.Trunc}}
	lossless  = rounding{"CAST_NONE", "", math.RoundToEven}
	toOdd     = rounding{"CAST_ODD", "_ro", func(x float64) float64 {
		if whole := math.Trunc(x); whole != x && math.Mod(whole, 2) == 0 {
			return whole + math.Copysign(1, x)
		}
		return math.Trunc(x)
	}}
)

func (t element) code(x float64) uint64 { return t.rounded(x, nearest) }

// rounded gives the code of a number, which must be in range unless the type is floating.
func (t element) rounded(x float64, mode rounding) uint64 {
	switch t.kind {
	case listed:
		for code, value := range t.values {
			if value == x {
				return code
			}
		}
		panic("a listed type lacks this value")
	case signed, unsigned:
		return uint64(int64(mode.toWhole(x))) & t.ones()
	}
	infinity, sign := uint64(2*t.bias()+1)<<t.mantissa, math.Float64bits(x)>>63<<(8*t.size-1)
	switch {
	case math.IsNaN(x):
		return t.ones() / 2
	case math.IsInf(x, 0):
		return sign | infinity
	}
	exponent := max(math.Ilogb(x), 1-t.bias())
	steps := math.Abs(mode.toWhole(math.Ldexp(x, t.mantissa-exponent)))
	code := uint64(exponent+t.bias()-1)<<t.mantissa + uint64(steps)
	if goesOutward := math.Abs(mode.toWhole(math.Copysign(1.75, x))) == 2; !goesOutward {
		return sign | min(code, infinity-1)
	}
	return sign | min(code, infinity)
}

// saturated is what a float becomes where overflow saturates.
func (t element) saturated(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return max(-t.largest(), min(x, t.largest()))
}

// sample gives a code. A wild one is often at an end of the range, and a tame one never.
func (t element) sample(r *rand.Rand, wild bool) uint64 {
	least, greatest := t.extremes()
	switch {
	case t.kind == complexPair:
		return t.part().code(float64(r.IntN(19)-9)) | t.part().code(float64(r.IntN(9)+1))<<(4*t.size)
	case wild && r.IntN(3) == 0:
		return r.Uint64() & t.ones()
	case wild && r.IntN(2) == 0:
		return []uint64{least, least + 1, least - 1, greatest, greatest - 1, 0, 1, t.ones(), t.ones()/2 + 1}[r.IntN(9)] & t.ones()
	case t.kind == floating && r.IntN(4) == 0:
		return t.code(float64(r.IntN(1200)-600) / 2)
	case t.kind == floating:
		return t.code(r.NormFloat64() * 4)
	}
	return uint64(r.IntN(90)-20) & t.ones()
}
