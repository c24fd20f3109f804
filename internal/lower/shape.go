package lower

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// shape says how a value differs between the lanes of a group. Unless it is
// varying, each lane has one scalar base plus a constant offset of its own.
type shape struct {
	known, varying bool
	// offsets is nil if all lanes agree.
	offsets []int64
	// zeros is a number of low bits of the base that are zero.
	zeros int
}

func (s shape) isUniform() bool { return !s.varying && s.offsets == nil }

func (s shape) offset(lane int) int64 {
	if s.offsets == nil {
		return 0
	}
	return s.offsets[lane]
}

func (s shape) equal(other shape) bool {
	return s.known == other.known && s.varying == other.varying && s.zeros == other.zeros && slices.Equal(s.offsets, other.offsets)
}

// ownBits is the number of low bits that the offsets have to themselves, so
// that adding one to the base never carries.
func (s shape) ownBits() (n int, ok bool) {
	if s.offsets == nil {
		return 0, !s.varying
	}
	n = bits.Len64(uint64(slices.Max(s.offsets)))
	return n, slices.Min(s.offsets) >= 0 && n <= s.zeros && n < 31
}

// stride is the step from each lane to the next, if there is only one.
func (s shape) stride() (step int64, ok bool) {
	step = s.offset(1) - s.offset(0)
	for lane := range s.offsets {
		if s.offset(lane) != s.offset(0)+int64(lane)*step {
			return 0, false
		}
	}
	return step, !s.varying
}

// shapes works out the shapes of a function's values for groups of some width.
// Width 0 stands for the whole block, in which only uniformity is of interest.
type shapes struct {
	width int
	byID  []shape
}

func (s *shapes) of(v *ir.Value) shape { return s.byID[v.ID] }

// anything is the shape of a value of which nothing is known.
func (s *shapes) anything() shape { return shape{known: true, varying: s.width != 1} }

func (s *shapes) linear(t ir.Type, zeros int, offset func(lane int) int64) shape {
	result := shape{known: true, zeros: min(max(zeros, 0), int(bitsOf(t)))}
	for lane := range s.width {
		if n := wrapTo(t, offset(lane)); n != 0 {
			if result.offsets == nil {
				result.offsets = make([]int64, s.width)
			}
			result.offsets[lane] = n
		}
	}
	return result
}

// meet is the shape of a value that has one of two shapes in all lanes.
func (s *shapes) meet(a, b shape) shape {
	switch {
	case !a.known:
		return b
	case !b.known:
		return a
	case a.varying || b.varying || !slices.Equal(a.offsets, b.offsets):
		return s.anything()
	}
	a.zeros = min(a.zeros, b.zeros)
	return a
}

// compute gives the shape of a value other than a phi or an opLeft.
func (s *shapes) compute(v *ir.Value) shape {
	switch {
	case v.Op == ir.Const:
		return shape{known: true, zeros: bits.TrailingZeros64(v.Aux)}
	case v.Op == opThread && s.width > 0:
		return s.linear(i32, bits.TrailingZeros(uint(s.width)), func(lane int) int64 { return int64(lane) })
	case v.Op == opThread || isAtomic(v) || v.Op == ir.Intrinsic && s.width == 0:
		return s.anything()
	case slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return s.of(arg).varying }):
		return s.anything()
	case v.Op == wasm.Select && s.of(v.Args[2]).isUniform():
		return s.meet(s.of(v.Args[0]), s.of(v.Args[1]))
	}
	if len(v.Args) > 0 && isInt(v.Args[0].Type) && isPure(v) && v.Op != wasm.Select {
		if result, ok := s.arithmetic(v); ok {
			return result
		}
	}
	if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !s.of(arg).isUniform() }) {
		return s.anything()
	}
	return shape{known: true}
}

// arithmetic has the rules under which an operation on the bases gives the
// result's base. Only a constant of Or and Xor needs care; see baseConstant.
func (s *shapes) arithmetic(v *ir.Value) (shape, bool) {
	right := v.Args[len(v.Args)-1]
	x, y, t := s.of(v.Args[0]), s.of(right), v.Type
	own, carryFree := x.ownBits()
	var c int64
	if right.Op == ir.Const {
		c = signed(right)
	}
	switch op := generic(v.Op); {
	case op == wasm.I32Add:
		return s.linear(t, min(x.zeros, y.zeros), func(l int) int64 { return x.offset(l) + y.offset(l) }), true
	case op == wasm.I32Sub:
		return s.linear(t, min(x.zeros, y.zeros), func(l int) int64 { return x.offset(l) - y.offset(l) }), true
	case op == wasm.I32Mul && (c != 0 || x.isUniform() && y.isUniform()):
		return s.linear(t, x.zeros+y.zeros, func(l int) int64 { return x.offset(l) * c }), true
	case op == wasm.I32Shl && c > 0 && c < int64(bitsOf(t)):
		return s.linear(t, x.zeros+int(c), func(l int) int64 { return x.offset(l) << c }), true
	case op == wasm.I32WrapI64, isExtension(v) && carryFree:
		return s.linear(t, x.zeros, x.offset), true
	case isIntCompare(op):
		return shape{known: true}, agreesWithBase(op, x, y, right) || agreesWithBase(mirrored[op], y, x, v.Args[0])
	case !carryFree || c == 0:
	case op == wasm.I32And:
		return s.linear(t, max(x.zeros, y.zeros), func(l int) int64 { return x.offset(l) & c }), true
	case op == wasm.I32Or:
		return s.linear(t, min(x.zeros, bits.TrailingZeros64(baseConstant(right, own))), func(l int) int64 { return x.offset(l) | c&(1<<own-1) }), true
	case op == wasm.I32Xor:
		return s.linear(t, min(x.zeros, bits.TrailingZeros64(baseConstant(right, own))), func(l int) int64 { return x.offset(l) ^ c&(1<<own-1) }), true
	case (op == wasm.I32ShrU || op == wasm.I32ShrS) && c > 0 && c < int64(bitsOf(t)):
		return s.linear(t, x.zeros-int(c), func(l int) int64 { return x.offset(l) >> c }), true
	case op == wasm.I32DivU && y.zeros >= own:
		return shape{known: true}, true
	case op == wasm.I32RemU && y.zeros >= own:
		return s.linear(t, min(x.zeros, y.zeros), x.offset), true
	}
	return shape{}, false
}

// baseConstant is the part of a constant above the offsets' own bits.
func baseConstant(c *ir.Value, ownBits int) uint64 { return c.Aux >> ownBits << ownBits }

// agreesWithBase reports whether every lane of x compares with y as x's base
// does, because y cannot fall between two of them.
func agreesWithBase(op ir.Op, x, y shape, right *ir.Value) bool {
	own, carryFree := x.ownBits()
	if !carryFree || !y.isUniform() {
		return false
	}
	switch op {
	case wasm.I32LtS, wasm.I32LtU, wasm.I32GeS, wasm.I32GeU:
		return y.zeros >= own
	case wasm.I32LeS, wasm.I32LeU, wasm.I32GtS, wasm.I32GtU:
		return right.Op == ir.Const && bits.TrailingZeros64(^right.Aux) >= own
	}
	return false
}
