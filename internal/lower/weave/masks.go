package weave

import (
	"math"
	"slices"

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
func (w *weaver) isLogic(v *ir.Value) bool {
	return isBitwise(v) && w.isAtHand(v) && w.thread().IsBool(v.Args[0]) && w.thread().IsBool(v.Args[1]) && termsLeft(v, maxTerms) >= 0
}

func isBitwise(v *ir.Value) bool { return v.Op >= wasm.I32And && v.Op <= wasm.I32Xor }

// maxTerms bounds the conditions that are taken apart, since one that is used
// twice is then computed twice.
const maxTerms = 32

func termsLeft(v *ir.Value, budget int) int {
	for _, arg := range v.Args {
		if budget >= 0 && (isBitwise(v) || v.Op == wasm.I32Eq) {
			budget = termsLeft(arg, budget-1)
		}
	}
	return budget
}

// isCondition reports whether v is a varying truth value whose masks cost nothing more.
func (w *weaver) isCondition(v *ir.Value) bool {
	return w.Of(v).Varying && (w.isLogic(v) || ssa.IsCompare(v.Op) && w.isAtHand(v))
}

// isNegation reports whether v says that a truth value at hand is false.
func (w *weaver) isNegation(v *ir.Value) bool {
	return v.Op == wasm.I32Eq && ssa.IsConstOf(v.Args[1], 0) && w.isAtHand(v) && w.thread().IsBool(v.Args[0]) && termsLeft(v, maxTerms) >= 0
}

// bits gives a bit for each lane in which v is not zero.
func (w *weaver) bits(v *ir.Value) *ir.Value {
	switch {
	case w.Of(v).IsUniform():
		return w.Choose(w.scalar(v), w.fullMask(), w.I32(0))
	case w.isNegation(v):
		return w.Op(wasm.I32Xor, w.bits(v.Args[0]), w.fullMask())
	case w.isLogic(v) && (w.isScalarMask(v.Args[0]) || w.isScalarMask(v.Args[1])):
		return w.Op(v.Op, w.bits(v.Args[0]), w.bits(v.Args[1]))
	}
	if op, index, limit := w.indexCompare(v); index != nil {
		return w.compareIndex(op, index, limit)
	}
	return w.packMask(w.laneMasks(v))
}

// isScalarMask reports whether some of a condition's bits come without vectors.
func (w *weaver) isScalarMask(v *ir.Value) bool {
	if w.isLogic(v) {
		return w.isScalarMask(v.Args[0]) || w.isScalarMask(v.Args[1])
	}
	_, index, _ := w.indexCompare(v)
	return index != nil || w.Of(v).IsUniform()
}

// indexCompare finds in v a comparison of an aligned run of consecutive numbers with one limit.
func (w *weaver) indexCompare(v *ir.Value) (op ir.Op, index, limit *ir.Value) {
	if !w.isAtHand(v) {
		return 0, nil, nil
	}
	op, index, limit = ssa.Generic(v.Op), v, w.thread().Constant(wasm.I32, 0)
	switch {
	case !ssa.IsIntCompare(op):
		op = wasm.I32Ne
	case w.Of(v.Args[0]).IsUniform():
		op, index, limit = ssa.Mirrored[op], v.Args[1], v.Args[0]
	default:
		index, limit = v.Args[0], v.Args[1]
	}
	s := w.Of(index)
	_, aligned := s.OwnBits()
	if stride, regular := s.Stride(); !aligned || !regular || stride != 1 || s.Offset(0) != 0 || limit.Op != ir.Const && !w.Of(limit).IsUniform() {
		return 0, nil, nil
	}
	return op, index, limit
}

func (w *weaver) compareIndex(op ir.Op, index, limit *ir.Value) *ir.Value {
	if op == wasm.I32Ne || op == wasm.I32GeS || op == wasm.I32GeU || op == wasm.I32GtS || op == wasm.I32GtU {
		return w.Op(wasm.I32Xor, w.compareIndex(ssa.Negated[op], index, limit), w.fullMask())
	}
	first, last := w.scalar(index), w.scalar(limit)
	distance := w.Op(wasm.I32Sub, last, first)
	// bit gives a bit at the limit's lane, or some way above it.
	bit := func(above int) *ir.Value {
		if distance.Type == wasm.I64 {
			return w.Op(wasm.I32Shl, w.I32(1<<above), w.Op(wasm.I32WrapI64, distance))
		}
		return w.Op(wasm.I32Shl, w.I32(1<<above), distance)
	}
	just := func(lanes func() *ir.Value) func() []*ir.Value {
		return func() []*ir.Value { return []*ir.Value{lanes()} }
	}
	none := just(func() *ir.Value { return w.I32(0) })
	if op == wasm.I32Eq {
		return w.Either(w.With(wasm.I32GeU, distance, int64(w.Width)), none, just(func() *ir.Value { return bit(0) }))[0]
	}
	return w.Either(w.Op(op, w.With(wasm.I32Add, first, int64(w.Width-1)), last), just(w.fullMask), func() []*ir.Value {
		return w.Either(w.Op(ssa.Negated[op], first, last), none, just(func() *ir.Value {
			if op == wasm.I32LtS || op == wasm.I32LtU {
				return w.With(wasm.I32Sub, bit(0), 1)
			}
			return w.With(wasm.I32Sub, bit(1), 1)
		}))
	})[0]
}

// laneMasks gives all ones in each 32-bit lane in which v is not zero.
func (w *weaver) laneMasks(v *ir.Value) []*ir.Value {
	switch {
	case w.Of(v).IsUniform():
		return ssa.RepeatValue(w.Splat(w.Choose(w.scalar(v), w.I32(-1), w.I32(0))), w.Width/ssa.Quad)
	case w.isNegation(v):
		return w.Zip(wasm.V128Not, w.laneMasks(v.Args[0]))
	case w.isLogic(v):
		return w.Zip(ssa.Lanewise[v.Op], w.laneMasks(v.Args[0]), w.laneMasks(v.Args[1]))
	case !ssa.IsCompare(v.Op) || !w.isAtHand(v):
		return w.Zip(wasm.V128Not, w.ZipWith(wasm.I32x4Eq, w.allLanes(v), w.Constant(wasm.V128, 0)))
	}
	x, y := w.allLanes(v.Args[0]), w.allLanes(v.Args[1])
	switch op := v.Op; v.Args[0].Type {
	case wasm.I32:
		if op == wasm.I32Ne || op == wasm.I32LeS || op == wasm.I32GeS {
			return w.Zip(wasm.V128Not, w.Zip(ssa.Negated[op]-wasm.I32Eq+wasm.I32x4Eq, x, y))
		}
		return w.Zip(op-wasm.I32Eq+wasm.I32x4Eq, x, y)
	case wasm.F32:
		return w.Zip(op-wasm.F32Eq+wasm.F32x4Eq, x, y)
	case wasm.F64:
		return w.LowWords(w.Zip(op-wasm.F64Eq+wasm.F64x2Eq, x, y))
	default:
		if wideCompares[op] == 0 {
			// There are only signed comparisons, which come just before the unsigned ones.
			sign := w.VectorOf(wasm.I64, math.MinInt64)
			op, x, y = op-1, w.ZipWith(wasm.V128Xor, x, sign), w.ZipWith(wasm.V128Xor, y, sign)
		}
		return w.LowWords(w.Zip(wideCompares[op], x, y))
	}
}

func (w *weaver) packMask(masks []*ir.Value) *ir.Value {
	if !slices.ContainsFunc(masks, func(m *ir.Value) bool { return m.Op != wasm.V128Not }) {
		return w.Op(wasm.I32Xor, w.packMask(w.Zip(wasm.V128Not, masks)), w.fullMask())
	}
	lanes := w.I32(0)
	for i, mask := range masks {
		lanes = w.Op(wasm.I32Or, lanes, w.With(wasm.I32Shl, w.Op(wasm.I32x4Bitmask, mask), int64(ssa.Quad*i)))
	}
	return lanes
}

func (w *weaver) expandMask(lanes *ir.Value) (masks []*ir.Value) {
	all := w.Splat(lanes)
	for first := 0; first < w.Width; first += ssa.Quad {
		own := w.VectorOf(wasm.I32, 1<<first, 2<<first, 4<<first, 8<<first)
		masks = append(masks, w.Op(wasm.I32x4Eq, w.Op(wasm.V128And, all, own), own))
	}
	return masks
}
