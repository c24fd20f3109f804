package plan

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Shape says how a value differs between the lanes of a group. Unless it is
// varying, each lane has one scalar base plus a constant offset of its own.
type Shape struct {
	known, Varying bool
	// Offsets is nil if all lanes agree.
	Offsets []int64
	// zeros is a number of low bits of the base that are zero.
	zeros int
}

// IsUniform reports whether all lanes have the same value.
func (s Shape) IsUniform() bool { return !s.Varying && s.Offsets == nil }

// Offset is what a lane adds to the base.
func (s Shape) Offset(lane int) int64 {
	if s.Offsets == nil {
		return 0
	}
	return s.Offsets[lane]
}

func (s Shape) equal(other Shape) bool {
	return s.known == other.known && s.Varying == other.Varying && s.zeros == other.zeros && slices.Equal(s.Offsets, other.Offsets)
}

// OwnBits is the number of low bits that the offsets have to themselves, so
// that adding one to the base never carries.
func (s Shape) OwnBits() (n int, ok bool) {
	if s.Offsets == nil {
		return 0, !s.Varying
	}
	n = bits.Len64(uint64(slices.Max(s.Offsets)))
	return n, slices.Min(s.Offsets) >= 0 && n <= s.zeros && n < 31
}

// maxCompact keeps sums of the lanes' offsets from overflowing.
const maxCompact = 1 << 24

// IsCompact reports whether the lanes lie at small offsets from one base.
func (s Shape) IsCompact() bool {
	return !s.Varying && !slices.ContainsFunc(s.Offsets, func(n int64) bool { return n < -maxCompact || n > maxCompact })
}

// Span is the distance from the least offset to the greatest.
func (s Shape) Span() int64 {
	if s.Offsets == nil {
		return 0
	}
	return slices.Max(s.Offsets) - slices.Min(s.Offsets)
}

// IsFarApart reports whether an inactive lane's address could trap although an active one's does not.
func (s Shape) IsFarApart() bool { return s.Span() > abi.MaxSpan }

// Stride is the step from each lane to the next, if there is only one.
func (s Shape) Stride() (step int64, ok bool) {
	step = s.Offset(1) - s.Offset(0)
	for lane := range s.Offsets {
		if s.Offset(lane) != s.Offset(0)+int64(lane)*step {
			return 0, false
		}
	}
	return step, !s.Varying
}

// Shapes works out the shapes of a function's values for groups of some width.
// Width 0 stands for the whole block, in which only uniformity is of interest.
type Shapes struct {
	Width int
	byID  []Shape
}

// Of gives the shape of one of the thread's values.
func (s *Shapes) Of(v *ir.Value) Shape { return s.byID[v.ID] }

// Anything is the shape of a value of which nothing is known.
func (s *Shapes) Anything() Shape { return Shape{known: true, Varying: s.Width != 1} }

// Linear gives the shape with the lanes' offsets, whose base has some low bits that are zero.
func (s *Shapes) Linear(t ir.Type, zeros int, offset func(lane int) int64) Shape {
	result := Shape{known: true, zeros: min(max(zeros, 0), int(ssa.BitsOf(t)))}
	for lane := range s.Width {
		if n := ssa.WrapTo(t, offset(lane)); n != 0 {
			if result.Offsets == nil {
				result.Offsets = make([]int64, s.Width)
			}
			result.Offsets[lane] = n
		}
	}
	return result
}

// meet is the shape of a value that has one of two shapes in all lanes.
func (s *Shapes) meet(a, b Shape) Shape {
	switch {
	case !a.known:
		return b
	case !b.known:
		return a
	case a.Varying || b.Varying || !slices.Equal(a.Offsets, b.Offsets):
		return s.Anything()
	}
	a.zeros = min(a.zeros, b.zeros)
	return a
}

// compute gives the shape of a value other than a phi or an OpAtExit.
func (s *Shapes) compute(v *ir.Value) Shape {
	switch {
	case v.Op == ir.Const:
		return Shape{known: true, zeros: bits.TrailingZeros64(v.Aux)}
	case v.Op == ssa.OpThread && s.Width > 0:
		return s.Linear(wasm.I32, bits.TrailingZeros(uint(s.Width)), func(lane int) int64 { return int64(lane) })
	case v.Op == ssa.OpThread || v.Op == ssa.OpRow || ssa.IsAtomic(v) || (v.Op == ir.Intrinsic || ssa.IsOfGroup(v)) && s.Width == 0:
		return s.Anything()
	case v.Op == ssa.OpAboveLowest:
		return s.aboveLowest(s.Of(v.Args[0]))
	case ssa.IsOfGroup(v):
		return Shape{known: true}
	case slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return s.Of(arg).Varying }):
		return s.Anything()
	case v.Op == wasm.Select && s.Of(v.Args[2]).IsUniform():
		return s.meet(s.Of(v.Args[0]), s.Of(v.Args[1]))
	}
	if len(v.Args) > 0 && ssa.IsInt(v.Args[0].Type) && ssa.IsPure(v) && v.Op != wasm.Select {
		if result, ok := s.arithmetic(v); ok {
			return result
		}
	}
	if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !s.Of(arg).IsUniform() }) {
		return s.Anything()
	}
	return Shape{known: true}
}

// aboveLowest has a base of 0.
func (s *Shapes) aboveLowest(x Shape) Shape {
	if !x.IsCompact() {
		return s.Anything()
	}
	lowest := x.Offset(0)
	for _, offset := range x.Offsets {
		lowest = min(lowest, offset)
	}
	return s.Linear(wasm.I32, 32, func(lane int) int64 { return x.Offset(lane) - lowest })
}

// arithmetic has the rules under which an operation on the bases gives the
// result's base. Only a constant of Or and Xor needs care; see BaseConstant.
func (s *Shapes) arithmetic(v *ir.Value) (Shape, bool) {
	right := v.Args[len(v.Args)-1]
	x, y, t := s.Of(v.Args[0]), s.Of(right), v.Type
	own, carryFree := x.OwnBits()
	var c int64
	if right.Op == ir.Const {
		c = ssa.Signed(right)
	}
	switch op := ssa.Generic(v.Op); {
	case op == wasm.I32Add:
		return s.Linear(t, min(x.zeros, y.zeros), func(l int) int64 { return x.Offset(l) + y.Offset(l) }), true
	case op == wasm.I32Sub:
		return s.Linear(t, min(x.zeros, y.zeros), func(l int) int64 { return x.Offset(l) - y.Offset(l) }), true
	case op == wasm.I32Mul && (c != 0 || x.IsUniform() && y.IsUniform()):
		return s.Linear(t, x.zeros+y.zeros, func(l int) int64 { return x.Offset(l) * c }), true
	case op == wasm.I32Shl && c > 0 && c < int64(ssa.BitsOf(t)):
		return s.Linear(t, x.zeros+int(c), func(l int) int64 { return x.Offset(l) << c }), true
	case op == wasm.I32WrapI64, ssa.IsExtension(v) && carryFree:
		return s.Linear(t, x.zeros, x.Offset), true
	case ssa.IsIntCompare(op):
		return Shape{known: true}, agreesWithBase(op, x, y, right) || agreesWithBase(ssa.Mirrored[op], y, x, v.Args[0])
	case !carryFree || c == 0:
	case op == wasm.I32And:
		return s.Linear(t, max(x.zeros, y.zeros), func(l int) int64 { return x.Offset(l) & c }), true
	case op == wasm.I32Or:
		return s.Linear(t, min(x.zeros, bits.TrailingZeros64(BaseConstant(right, own))), func(l int) int64 { return x.Offset(l) | c&(1<<own-1) }), true
	case op == wasm.I32Xor:
		return s.Linear(t, min(x.zeros, bits.TrailingZeros64(BaseConstant(right, own))), func(l int) int64 { return x.Offset(l) ^ c&(1<<own-1) }), true
	case (op == wasm.I32ShrU || op == wasm.I32ShrS) && c > 0 && c < int64(ssa.BitsOf(t)):
		return s.Linear(t, x.zeros-int(c), func(l int) int64 { return x.Offset(l) >> c }), true
	case op == wasm.I32DivU && y.zeros >= own:
		return Shape{known: true}, true
	case op == wasm.I32RemU && y.zeros >= own:
		return s.Linear(t, min(x.zeros, y.zeros), x.Offset), true
	}
	return Shape{}, false
}

// BaseConstant is the part of a constant above the offsets' own bits.
func BaseConstant(c *ir.Value, ownBits int) uint64 { return c.Aux >> ownBits << ownBits }

// agreesWithBase reports whether every lane of x compares with y as x's base
// does, because y cannot fall between two of them.
func agreesWithBase(op ir.Op, x, y Shape, right *ir.Value) bool {
	own, carryFree := x.OwnBits()
	if !carryFree || !y.IsUniform() {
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
