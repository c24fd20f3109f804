package interp

import (
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// laneLoop does a numeric instruction that cannot trap, for a range of lanes.
type laneLoop func(result, a, b []uint64)

// vectorLoop is a laneLoop for all lanes, in the processor's vectors. It may tell that no result is a NaN.
type vectorLoop func(result, a, b *Lanes) (noNaN bool)

// laneLoopOf gives a loop of its own for the common instructions, and otherwise one over ir.Eval.
func laneLoopOf(v *ir.Value) laneLoop {
	op := v.Op
	if k := laneLoops[op]; k != nil {
		return k
	}
	if ir.MayTrap(op) && len(v.Args) == 2 {
		return divisionLoop(op)
	}
	return func(r, a, b []uint64) {
		for i := range r {
			r[i], _ = ir.Eval(op, a[i], b[i])
		}
	}
}

// divisionLoop takes a uniform divisor that cannot trap. Dividends are seldom negative
// or large, and divisors mostly powers of two.
func divisionLoop(op ir.Op) laneLoop {
	remainder, small := isRemainder(op), uint64(sign32)
	if op != wasm.I32DivS && op != wasm.I32RemS {
		small *= 2
	}
	return func(r, a, b []uint64) {
		divisor := b[0]
		shift := bits.TrailingZeros64(divisor) & 63
		for i, x := range a[:len(r)] {
			var quotient uint64
			switch {
			case x|divisor >= small:
				r[i], _ = ir.Eval(op, x, divisor)
				continue
			case divisor == 1<<shift:
				quotient = x >> shift
			default:
				quotient = uint64(uint32(x) / uint32(divisor))
			}
			r[i] = quotient
			if remainder {
				r[i] = x - quotient*divisor
			}
		}
	}
}

// zip is inlined, and its function with it.
func zip(r, a, b []uint64, f func(x, y uint64) uint64) {
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		r[i] = f(a[i], b[i])
	}
}

func same(r, a, _ []uint64) { copy(r, a) }

func low(x uint64) uint64     { return uint64(uint32(x)) }
func f32(x uint64) float32    { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64    { return math.Float64frombits(x) }
func bits32(f float32) uint64 { return uint64(math.Float32bits(f)) }
func bits64(f float64) uint64 { return math.Float64bits(f) }

func truth(b bool) (n uint64) {
	if b {
		n = 1
	}
	return n
}

func saturate(f float32) int32 {
	switch {
	case f > math.MinInt32 && f < math.MaxInt32:
		return int32(f)
	case f > 0:
		return math.MaxInt32
	case f < 0:
		return math.MinInt32
	}
	return 0
}

const sign32 = 1 << 31

var laneLoops = map[ir.Op]laneLoop{
	wasm.I32Eqz:  func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return truth(x == 0) }) },
	wasm.I32Eq:   func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x == y) }) },
	wasm.I32Ne:   func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x != y) }) },
	wasm.I32LtS:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int32(x) < int32(y)) }) },
	wasm.I32LtU:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x < y) }) },
	wasm.I32GtS:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int32(x) > int32(y)) }) },
	wasm.I32GtU:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x > y) }) },
	wasm.I32LeS:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int32(x) <= int32(y)) }) },
	wasm.I32LeU:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x <= y) }) },
	wasm.I32GeS:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int32(x) >= int32(y)) }) },
	wasm.I32GeU:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x >= y) }) },
	wasm.I32Add:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return low(x + y) }) },
	wasm.I32Sub:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return low(x - y) }) },
	wasm.I32Mul:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return low(x * y) }) },
	wasm.I32And:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x & y }) },
	wasm.I32Or:   func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x | y }) },
	wasm.I32Xor:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x ^ y }) },
	wasm.I32Shl:  func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return low(x << (y & 31)) }) },
	wasm.I32ShrU: func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x >> (y & 31) }) },
	wasm.I32ShrS: func(r, a, b []uint64) {
		zip(r, a, b, func(x, y uint64) uint64 { return low(uint64(int32(x) >> (y & 31))) })
	},
	wasm.I64Eqz:      func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return truth(x == 0) }) },
	wasm.I64Eq:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x == y) }) },
	wasm.I64Ne:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x != y) }) },
	wasm.I64LtS:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int64(x) < int64(y)) }) },
	wasm.I64LtU:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x < y) }) },
	wasm.I64GtS:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int64(x) > int64(y)) }) },
	wasm.I64GtU:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x > y) }) },
	wasm.I64LeS:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int64(x) <= int64(y)) }) },
	wasm.I64LeU:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x <= y) }) },
	wasm.I64GeS:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(int64(x) >= int64(y)) }) },
	wasm.I64GeU:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(x >= y) }) },
	wasm.I64Add:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x + y }) },
	wasm.I64Sub:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x - y }) },
	wasm.I64Mul:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x * y }) },
	wasm.I64And:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x & y }) },
	wasm.I64Or:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x | y }) },
	wasm.I64Xor:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x ^ y }) },
	wasm.I64Shl:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x << (y & 63) }) },
	wasm.I64ShrU:     func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x >> (y & 63) }) },
	wasm.I64ShrS:     func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return uint64(int64(x) >> (y & 63)) }) },
	wasm.F32Eq:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f32(x) == f32(y)) }) },
	wasm.F32Ne:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f32(x) != f32(y)) }) },
	wasm.F32Lt:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f32(x) < f32(y)) }) },
	wasm.F32Gt:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f32(x) > f32(y)) }) },
	wasm.F32Le:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f32(x) <= f32(y)) }) },
	wasm.F32Ge:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f32(x) >= f32(y)) }) },
	wasm.F32Add:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits32(f32(x) + f32(y)) }) },
	wasm.F32Sub:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits32(f32(x) - f32(y)) }) },
	wasm.F32Mul:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits32(f32(x) * f32(y)) }) },
	wasm.F32Div:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits32(f32(x) / f32(y)) }) },
	wasm.F64Eq:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f64(x) == f64(y)) }) },
	wasm.F64Ne:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f64(x) != f64(y)) }) },
	wasm.F64Lt:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f64(x) < f64(y)) }) },
	wasm.F64Gt:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f64(x) > f64(y)) }) },
	wasm.F64Le:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f64(x) <= f64(y)) }) },
	wasm.F64Ge:       func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return truth(f64(x) >= f64(y)) }) },
	wasm.F64Add:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits64(f64(x) + f64(y)) }) },
	wasm.F64Sub:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits64(f64(x) - f64(y)) }) },
	wasm.F64Mul:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits64(f64(x) * f64(y)) }) },
	wasm.F64Div:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits64(f64(x) / f64(y)) }) },
	wasm.F32Min:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits32(min(f32(x), f32(y))) }) },
	wasm.F32Max:      func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return bits32(max(f32(x), f32(y))) }) },
	wasm.F32Abs:      func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return x &^ sign32 }) },
	wasm.F32Neg:      func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return x ^ sign32 }) },
	wasm.F32Copysign: func(r, a, b []uint64) { zip(r, a, b, func(x, y uint64) uint64 { return x&^sign32 | y&sign32 }) },
	wasm.F32Sqrt: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(math.Sqrt(float64(f32(x))))) })
	},
	wasm.F32Floor: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(math.Floor(float64(f32(x))))) })
	},
	wasm.F32Ceil: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(math.Ceil(float64(f32(x))))) })
	},
	wasm.F32Trunc: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(math.Trunc(float64(f32(x))))) })
	},
	wasm.F32Nearest: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(math.RoundToEven(float64(f32(x))))) })
	},
	wasm.I32WrapI64:     func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return low(x) }) },
	wasm.I64ExtendI32S:  func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return uint64(int32(x)) }) },
	wasm.I32Extend8S:    func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return low(uint64(int8(x))) }) },
	wasm.I32Extend16S:   func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return low(uint64(int16(x))) }) },
	wasm.F32ConvertI32S: func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(int32(x))) }) },
	wasm.F32ConvertI32U: func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(uint32(x))) }) },
	wasm.F32DemoteF64:   func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return bits32(float32(f64(x))) }) },
	wasm.F64PromoteF32:  func(r, a, b []uint64) { zip(r, a, b, func(x, _ uint64) uint64 { return bits64(float64(f32(x))) }) },
	wasm.F32FromHalf: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return bits32(hostabi.FromHalf(uint32(x))) })
	},
	wasm.I32HalfFromF32: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return uint64(hostabi.ToHalf(f32(x))) })
	},
	wasm.I32TruncSatF32S: func(r, a, b []uint64) {
		zip(r, a, b, func(x, _ uint64) uint64 { return low(uint64(saturate(f32(x)))) })
	},

	wasm.I64ExtendI32U:     same,
	wasm.I32ReinterpretF32: same,
	wasm.I64ReinterpretF64: same,
	wasm.F32ReinterpretI32: same,
	wasm.F64ReinterpretI64: same,
}
