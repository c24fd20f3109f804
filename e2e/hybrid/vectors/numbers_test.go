package vectors_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
)

// kind is an element type. An element is its code, in the low bits of a uint64.
type kind struct {
	name   string
	bits   int
	signed bool
	// A float has the sizes of its finite codes without a sign, which must ascend unless it has a table.
	size func(code uint64) float64
	// top is the code after the largest finite one, which is infinity if the format has that.
	top         uint64
	hasInfinity bool
	table       func() []uint64
}

func binaryFloat(name string, exponentBits, mantissaBits int, top uint64, hasInfinity bool) *kind {
	bias := max(1<<(exponentBits-1)-1, 1)
	return &kind{name: name, bits: 1 + exponentBits + mantissaBits, top: top, hasInfinity: hasInfinity, size: func(code uint64) float64 {
		exponent, mantissa := int(code>>mantissaBits), code&(1<<mantissaBits-1)
		if exponent > 0 {
			mantissa += 1 << mantissaBits
		}
		return math.Ldexp(float64(mantissa), max(exponent, 1)-bias-mantissaBits)
	}}
}

var (
	i4  = &kind{name: "int4b_t", bits: 4, signed: true}
	i8  = &kind{name: "int8_t", bits: 8, signed: true}
	i16 = &kind{name: "int16_t", bits: 16, signed: true}
	i32 = &kind{name: "int32_t", bits: 32, signed: true}
	i64 = &kind{name: "int64_t", bits: 64, signed: true}
	u1  = &kind{name: "uint8_t", bits: 1}
	u8  = &kind{name: "uint8_t", bits: 8}
	u16 = &kind{name: "uint16_t", bits: 16}
	u32 = &kind{name: "uint32_t", bits: 32}
	u64 = &kind{name: "uint64_t", bits: 64}

	f16  = binaryFloat("half", 5, 10, 0x7c00, true)
	bf16 = binaryFloat("bfloat16_t", 8, 7, 0x7f80, true)
	f32  = binaryFloat("float", 8, 23, 0x7f800000, true)
	f64  = binaryFloat("double", 11, 52, 0x7ff<<52, true)
	e4m3 = binaryFloat("fp8_e4m3fn_t", 4, 3, 0x7f, false)
	e5m2 = binaryFloat("fp8_e5m2_t", 5, 2, 0x7c, true)
	e2m1 = binaryFloat("fp4x2_e2m1_t", 2, 1, 8, false)
	e1m2 = binaryFloat("fp4x2_e1m2_t", 1, 2, 8, false)
	hif8 = &kind{name: "hifloat8_t", bits: 8, top: 0x6f, hasInfinity: true, size: taperedSize, table: sync.OnceValue(func() []uint64 {
		codes := make([]uint64, 128)
		for i := range codes {
			codes[i] = uint64(i)
		}
		sort.Slice(codes, func(i, j int) bool { return taperedSize(codes[i]) < taperedSize(codes[j]) })
		return codes
	})}

	integers = []*kind{i8, u8, i16, u16, i32, u32, i64, u64}
)

// taperedSize reads hifloat8's prefix, which gives the widths of the exponent and the mantissa.
func taperedSize(code uint64) float64 {
	switch {
	case code == 0:
		return 0
	case code < 8:
		return math.Ldexp(1, int(code)-23)
	case code < 16:
		return float64(code) / 8
	}
	widths := [8][2]int{1: {1, 3}, 2: {2, 3}, 3: {2, 3}, 4: {3, 2}, 5: {3, 2}, 6: {4, 1}, 7: {4, 1}}[code>>4]
	leading, field := 1<<(widths[0]-1), int(code>>widths[1])
	exponent := leading + field%leading
	if field&leading != 0 {
		exponent = -exponent
	}
	return math.Ldexp(1+math.Ldexp(float64(code%(1<<widths[1])), -widths[1]), exponent)
}

func (k *kind) isFloat() bool { return k.size != nil }
func (k *kind) sign() uint64  { return 1 << (k.bits - 1) }
func (k *kind) all() uint64   { return 2*k.sign() - 1 }
func (k *kind) lanes() int    { return 2048 / k.bits }

func (k *kind) nan() uint64 {
	if k == hif8 {
		return 0x80
	}
	return k.sign() - 1
}

func (k *kind) integer(code uint64) *big.Int {
	if k.signed {
		return big.NewInt(int64(code) << (64 - k.bits) >> (64 - k.bits))
	}
	return new(big.Int).SetUint64(code)
}

func (k *kind) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(k.all())).Uint64()
}

func (k *kind) clamp(x *big.Int) uint64 {
	low, high := uint64(0), k.all()
	if k.signed {
		low, high = k.sign(), k.sign()-1
	}
	if x.Cmp(k.integer(low)) < 0 {
		return low
	} else if x.Cmp(k.integer(high)) > 0 {
		return high
	}
	return k.wrap(x)
}

// value is exact, but for integers of over 53 bits.
func (k *kind) value(code uint64) float64 {
	if !k.isFloat() {
		return toOdd(new(big.Float).SetInt(k.integer(code)))
	}
	magnitude := code &^ k.sign()
	size := k.size(magnitude)
	if magnitude == k.top && k.hasInfinity {
		size = math.Inf(1)
	} else if k == hif8 && code == k.nan() || k != hif8 && magnitude >= k.top {
		return math.NaN()
	}
	if code != magnitude {
		return -size
	}
	return size
}

// toOdd gives a float64 that rounds to any narrower format as x does.
func toOdd(x *big.Float) float64 {
	truncated := new(big.Float).SetMode(big.ToZero).SetPrec(53).Set(x)
	near, _ := truncated.Float64()
	if truncated.Acc() != big.Exact {
		return math.Float64frombits(math.Float64bits(near) | 1)
	}
	return near
}

// goesUp says whether a size between two neighbours rounds to the greater.
func goesUp(mode string, size, below, above float64, negative, belowIsOdd bool) bool {
	if size == below {
		return false
	}
	middle := (below + above) / 2
	switch mode {
	case "FLOOR":
		return negative
	case "CEIL":
		return !negative
	case "TRUNC":
		return false
	case "ODD":
		return !belowIsOdd
	case "ROUND":
		return size >= middle
	}
	return size > middle || size == middle && belowIsOdd
}

func roundToWhole(x float64, mode string) float64 {
	below := math.Floor(math.Abs(x))
	if goesUp(mode, math.Abs(x), below, below+1, x < 0, math.Mod(below, 2) == 1) {
		below++
	}
	return math.Copysign(below, x)
}

// round searches the codes for the two neighbours of x.
func (k *kind) round(x float64, mode string) uint64 {
	if math.IsNaN(x) {
		return k.nan()
	}
	nth, last := func(i int) uint64 { return uint64(i) }, int(k.top)
	if k.table != nil {
		nth, last = func(i int) uint64 { return k.table()[i] }, len(k.table())-1
	}
	size := math.Abs(x)
	at := sort.Search(last, func(i int) bool { return k.size(nth(i)) > size }) - 1
	if math.IsInf(x, 0) || goesUp(mode, size, k.size(nth(at)), k.size(nth(at+1)), x < 0, at%2 == 1) {
		at++
	}
	if math.Signbit(x) && (k != hif8 || at != 0) {
		return nth(at) | k.sign()
	}
	return nth(at)
}

// of gives the nearest element.
func (k *kind) of(x float64) uint64 {
	if k == f64 {
		return math.Float64bits(x)
	} else if k.isFloat() {
		return k.round(x, "RINT")
	}
	return uint64(int64(x)) & k.all()
}

// compare gives -1, 0 or 1, and 2 if either is NaN.
func (k *kind) compare(a, b uint64) int {
	if !k.isFloat() {
		return k.integer(a).Cmp(k.integer(b))
	} else if math.IsNaN(k.value(a)) || math.IsNaN(k.value(b)) {
		return 2
	}
	return big.NewFloat(k.value(a)).Cmp(big.NewFloat(k.value(b)))
}

// ends are the elements at which arithmetic most often goes wrong.
func (k *kind) ends() []uint64 {
	if !k.isFloat() {
		return []uint64{0, 1, 2, k.all(), k.all() - 1, k.sign(), k.sign() - 1, k.sign() + 1}
	}
	sizes := []uint64{0, 1, k.of(1), k.top - 1, k.top & k.all()}
	for _, size := range slices.Clone(sizes) {
		sizes = append(sizes, size|k.sign())
	}
	return append(sizes, k.nan())
}

// any mixes the ends, small numbers with ties among them, and arbitrary bits.
func (k *kind) any(random *rand.Rand) uint64 {
	switch ends := k.ends(); random.IntN(4) {
	case 0:
		return ends[random.IntN(len(ends))]
	case 1:
		return k.of(float64(random.IntN(81)-40)/4) & k.all()
	case 2:
		return k.of(math.Ldexp(float64(random.IntN(8192)-4096), random.IntN(28)-18)) & k.all()
	}
	return random.Uint64() & k.all()
}

// moderate numbers have sums that depend on their order, and do not overflow.
func (k *kind) moderate(random *rand.Rand) uint64 {
	if !k.isFloat() {
		return k.any(random)
	}
	return k.of(random.NormFloat64() * 3)
}
