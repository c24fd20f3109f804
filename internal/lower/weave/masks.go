package weave

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// A condition has two forms: an integer with a bit per lane, for control, and
// vectors with 32 equal bits per lane, for selecting.

var wideCompares = map[ir.Op]ir.Op{
	wasm.I64Eq: wasm.I64x2Eq, wasm.I64Ne: wasm.I64x2Ne,
	wasm.I64LtS: wasm.I64x2LtS, wasm.I64GtS: wasm.I64x2GtS, wasm.I64LeS: wasm.I64x2LeS, wasm.I64GeS: wasm.I64x2GeS,
}

// isLogic reports whether v combines two truth values, which are at hand.
func (e *evaluator) isLogic(v *ir.Value) bool {
	return isBitwise(v) && e.isAtHand(v) && e.Thread.IsBool(v.Args[0]) && e.Thread.IsBool(v.Args[1]) && termsLeft(v, maxTerms) >= 0
}

func isBitwise(v *ir.Value) bool { return v.Op >= wasm.I32And && v.Op <= wasm.I32Xor }

// maxTerms bounds the conditions that are taken apart, since one that is used
// twice is then computed twice.
const maxTerms = 32

// termsLeft gives what remains of the budget after a condition's terms, which is negative if
// they are too many.
func termsLeft(v *ir.Value, budget int) int {
	for _, arg := range v.Args {
		if budget >= 0 && (isBitwise(v) || v.Op == wasm.I32Eq) {
			budget = termsLeft(arg, budget-1)
		}
	}
	return budget
}

// isCondition reports whether v is a varying truth value whose masks cost nothing more.
func (e *evaluator) isCondition(v *ir.Value) bool {
	return e.Of(v).Varying && (e.isLogic(v) || ssa.IsCompare(v.Op) && e.isAtHand(v))
}

// isNegation reports whether v says that a truth value at hand is false.
func (e *evaluator) isNegation(v *ir.Value) bool {
	return v.Op == wasm.I32Eq && ssa.IsConstOf(v.Args[1], 0) && e.isAtHand(v) && e.Thread.IsBool(v.Args[0]) && termsLeft(v, maxTerms) >= 0
}

// bits gives a bit for each lane in which v is not zero.
func (e *evaluator) bits(v *ir.Value) *ir.Value {
	switch {
	case e.Of(v).IsUniform():
		return e.Choose(e.scalar(v), e.fullMask(), e.I32(0))
	case e.isNegation(v):
		return e.Op(wasm.I32Xor, e.bits(v.Args[0]), e.fullMask())
	case e.isLogic(v) && (e.isScalarMask(v.Args[0]) || e.isScalarMask(v.Args[1])):
		return e.Op(v.Op, e.bits(v.Args[0]), e.bits(v.Args[1]))
	}
	if op, index, limit := e.indexCompare(v); index != nil {
		return e.compareIndex(op, index, limit)
	}
	return e.packMask(e.laneMasks(v))
}

// isScalarMask reports whether some of a condition's bits come without vectors.
func (e *evaluator) isScalarMask(v *ir.Value) bool {
	if e.isLogic(v) {
		return e.isScalarMask(v.Args[0]) || e.isScalarMask(v.Args[1])
	}
	_, index, _ := e.indexCompare(v)
	return index != nil || e.Of(v).IsUniform()
}

// indexCompare finds in v a comparison of an aligned run of consecutive numbers with one limit.
func (e *evaluator) indexCompare(v *ir.Value) (op ir.Op, index, limit *ir.Value) {
	if !e.isAtHand(v) {
		return 0, nil, nil
	}
	op, index, limit = ssa.Generic(v.Op), v, e.Zero
	switch {
	case !ssa.IsIntCompare(op):
		op = wasm.I32Ne
	case e.Of(v.Args[0]).IsUniform():
		op, index, limit = ssa.Mirrored[op], v.Args[1], v.Args[0]
	default:
		index, limit = v.Args[0], v.Args[1]
	}
	s := e.Of(index)
	_, aligned := s.OwnBits()
	if stride, regular := s.Stride(); !aligned || !regular || stride != 1 || s.Offset(0) != 0 || !e.Of(limit).IsUniform() {
		return 0, nil, nil
	}
	return op, index, limit
}

// compareIndex gives the mask of such a comparison without vectors. Nearly every group lies
// wholly on one side of the limit, so that is tested first.
func (e *evaluator) compareIndex(op ir.Op, index, limit *ir.Value) *ir.Value {
	if op == wasm.I32Ne || op == wasm.I32GeS || op == wasm.I32GeU || op == wasm.I32GtS || op == wasm.I32GtU {
		return e.Op(wasm.I32Xor, e.compareIndex(ssa.Negated[op], index, limit), e.fullMask())
	}
	first, last := e.scalar(index), e.scalar(limit)
	distance := e.Op(wasm.I32Sub, last, first)
	// bit gives a bit at the limit's lane, or some way above it.
	bit := func(above int) *ir.Value {
		if distance.Type == wasm.I64 {
			return e.Op(wasm.I32Shl, e.I32(1<<above), e.Op(wasm.I32WrapI64, distance))
		}
		return e.Op(wasm.I32Shl, e.I32(1<<above), distance)
	}
	just := func(lanes func() *ir.Value) func() []*ir.Value {
		return func() []*ir.Value { return []*ir.Value{lanes()} }
	}
	none := just(func() *ir.Value { return e.I32(0) })
	if op == wasm.I32Eq {
		return e.Either(e.With(wasm.I32GeU, distance, int64(e.Width)), none, just(func() *ir.Value { return bit(0) }))[0]
	}
	return e.Either(e.Op(op, e.With(wasm.I32Add, first, int64(e.Width-1)), last), just(e.fullMask), func() []*ir.Value {
		return e.Either(e.Op(ssa.Negated[op], first, last), none, just(func() *ir.Value {
			if op == wasm.I32LtS || op == wasm.I32LtU {
				return e.With(wasm.I32Sub, bit(0), 1)
			}
			return e.With(wasm.I32Sub, bit(1), 1)
		}))
	})[0]
}

// laneMasks gives all ones in each 32-bit lane in which v is not zero.
func (e *evaluator) laneMasks(v *ir.Value) []*ir.Value {
	switch {
	case e.Of(v).IsUniform():
		return ssa.RepeatValue(e.Splat(e.Choose(e.scalar(v), e.I32(-1), e.I32(0))), e.Width/ssa.Quad)
	case e.isNegation(v):
		return e.Zip(wasm.V128Not, e.laneMasks(v.Args[0]))
	case e.isLogic(v):
		return e.Zip(ssa.Lanewise[v.Op], e.laneMasks(v.Args[0]), e.laneMasks(v.Args[1]))
	case !ssa.IsCompare(v.Op) || !e.isAtHand(v):
		return e.Zip(wasm.V128Not, e.ZipWith(wasm.I32x4Eq, e.allLanes(v), e.Constant(wasm.V128, 0)))
	}
	x, y := e.allLanes(v.Args[0]), e.allLanes(v.Args[1])
	switch op := v.Op; v.Args[0].Type {
	case wasm.I32:
		if op == wasm.I32Ne || op == wasm.I32LeS || op == wasm.I32GeS {
			return e.Zip(wasm.V128Not, e.Zip(ssa.Negated[op]-wasm.I32Eq+wasm.I32x4Eq, x, y))
		}
		return e.Zip(op-wasm.I32Eq+wasm.I32x4Eq, x, y)
	case wasm.F32:
		return e.Zip(op-wasm.F32Eq+wasm.F32x4Eq, x, y)
	case wasm.F64:
		return e.LowWords(e.Zip(op-wasm.F64Eq+wasm.F64x2Eq, x, y))
	default:
		if wideCompares[op] == 0 {
			// There are only signed comparisons, which come just before the unsigned ones.
			sign := e.VectorOf(wasm.I64, math.MinInt64)
			op, x, y = op-1, e.ZipWith(wasm.V128Xor, x, sign), e.ZipWith(wasm.V128Xor, y, sign)
		}
		return e.LowWords(e.Zip(wideCompares[op], x, y))
	}
}
