package lower

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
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
	return isBitwise(v) && w.isAtHand(v) && w.thread().isBool(v.Args[0]) && w.thread().isBool(v.Args[1]) && termsLeft(v, maxTerms) >= 0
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
	return w.of(v).varying && (w.isLogic(v) || isCompare(v.Op) && w.isAtHand(v))
}

// isNegation reports whether v says that a truth value at hand is false.
func (w *weaver) isNegation(v *ir.Value) bool {
	return v.Op == wasm.I32Eq && isConstOf(v.Args[1], 0) && w.isAtHand(v) && w.thread().isBool(v.Args[0]) && termsLeft(v, maxTerms) >= 0
}

// bits gives a bit for each lane in which v is not zero.
func (w *weaver) bits(v *ir.Value) *ir.Value {
	switch {
	case w.of(v).isUniform():
		return w.choose(w.scalar(v), w.fullMask(), w.i32(0))
	case w.isNegation(v):
		return w.op(wasm.I32Xor, w.bits(v.Args[0]), w.fullMask())
	case w.isLogic(v) && (w.isScalarMask(v.Args[0]) || w.isScalarMask(v.Args[1])):
		return w.op(v.Op, w.bits(v.Args[0]), w.bits(v.Args[1]))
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
	return index != nil || w.of(v).isUniform()
}

// indexCompare finds in v a comparison of an aligned run of consecutive numbers with one limit.
func (w *weaver) indexCompare(v *ir.Value) (op ir.Op, index, limit *ir.Value) {
	if !w.isAtHand(v) {
		return 0, nil, nil
	}
	op, index, limit = generic(v.Op), v, w.thread().constant(i32, 0)
	switch {
	case !isIntCompare(op):
		op = wasm.I32Ne
	case w.of(v.Args[0]).isUniform():
		op, index, limit = mirrored[op], v.Args[1], v.Args[0]
	default:
		index, limit = v.Args[0], v.Args[1]
	}
	s := w.of(index)
	_, aligned := s.ownBits()
	if stride, regular := s.stride(); !aligned || !regular || stride != 1 || s.offset(0) != 0 || limit.Op != ir.Const && !w.of(limit).isUniform() {
		return 0, nil, nil
	}
	return op, index, limit
}

func (w *weaver) compareIndex(op ir.Op, index, limit *ir.Value) *ir.Value {
	if op == wasm.I32Ne || op == wasm.I32GeS || op == wasm.I32GeU || op == wasm.I32GtS || op == wasm.I32GtU {
		return w.op(wasm.I32Xor, w.compareIndex(negated[op], index, limit), w.fullMask())
	}
	first, last := w.scalar(index), w.scalar(limit)
	distance := w.op(wasm.I32Sub, last, first)
	// bit gives a bit at the limit's lane, or some way above it.
	bit := func(above int) *ir.Value {
		if distance.Type == i64 {
			return w.op(wasm.I32Shl, w.i32(1<<above), w.op(wasm.I32WrapI64, distance))
		}
		return w.op(wasm.I32Shl, w.i32(1<<above), distance)
	}
	just := func(lanes func() *ir.Value) func() []*ir.Value {
		return func() []*ir.Value { return []*ir.Value{lanes()} }
	}
	none := just(func() *ir.Value { return w.i32(0) })
	if op == wasm.I32Eq {
		return w.either(w.with(wasm.I32GeU, distance, int64(w.width)), none, just(func() *ir.Value { return bit(0) }))[0]
	}
	return w.either(w.op(op, w.with(wasm.I32Add, first, int64(w.width-1)), last), just(w.fullMask), func() []*ir.Value {
		return w.either(w.op(negated[op], first, last), none, just(func() *ir.Value {
			if op == wasm.I32LtS || op == wasm.I32LtU {
				return w.with(wasm.I32Sub, bit(0), 1)
			}
			return w.with(wasm.I32Sub, bit(1), 1)
		}))
	})[0]
}

// laneMasks gives all ones in each 32-bit lane in which v is not zero.
func (w *weaver) laneMasks(v *ir.Value) []*ir.Value {
	switch {
	case w.of(v).isUniform():
		return repeatValue(w.splat(w.choose(w.scalar(v), w.i32(-1), w.i32(0))), w.width/quad)
	case w.isNegation(v):
		return w.zip(wasm.V128Not, w.laneMasks(v.Args[0]))
	case w.isLogic(v):
		return w.zip(sameLanes[v.Op], w.laneMasks(v.Args[0]), w.laneMasks(v.Args[1]))
	case !isCompare(v.Op) || !w.isAtHand(v):
		return w.zip(wasm.V128Not, w.zipWith(wasm.I32x4Eq, w.spread(v), w.constant(v128, 0)))
	}
	x, y := w.spread(v.Args[0]), w.spread(v.Args[1])
	switch op := v.Op; v.Args[0].Type {
	case i32:
		if op == wasm.I32Ne || op == wasm.I32LeS || op == wasm.I32GeS {
			return w.zip(wasm.V128Not, w.zip(negated[op]-wasm.I32Eq+wasm.I32x4Eq, x, y))
		}
		return w.zip(op-wasm.I32Eq+wasm.I32x4Eq, x, y)
	case f32:
		return w.zip(op-wasm.F32Eq+wasm.F32x4Eq, x, y)
	case f64:
		return w.lowWords(w.zip(op-wasm.F64Eq+wasm.F64x2Eq, x, y))
	default:
		if wideCompares[op] == 0 {
			// There are only signed comparisons, which come just before the unsigned ones.
			sign := w.vectorOf(i64, math.MinInt64)
			op, x, y = op-1, w.zipWith(wasm.V128Xor, x, sign), w.zipWith(wasm.V128Xor, y, sign)
		}
		return w.lowWords(w.zip(wideCompares[op], x, y))
	}
}

func (w *weaver) packMask(masks []*ir.Value) *ir.Value {
	if !slices.ContainsFunc(masks, func(m *ir.Value) bool { return m.Op != wasm.V128Not }) {
		return w.op(wasm.I32Xor, w.packMask(w.zip(wasm.V128Not, masks)), w.fullMask())
	}
	lanes := w.i32(0)
	for i, mask := range masks {
		lanes = w.op(wasm.I32Or, lanes, w.with(wasm.I32Shl, w.op(wasm.I32x4Bitmask, mask), int64(quad*i)))
	}
	return lanes
}

func (w *weaver) expandMask(lanes *ir.Value) (masks []*ir.Value) {
	all := w.splat(lanes)
	for first := 0; first < w.width; first += quad {
		own := w.vectorOf(i32, 1<<first, 2<<first, 4<<first, 8<<first)
		masks = append(masks, w.op(wasm.I32x4Eq, w.op(wasm.V128And, all, own), own))
	}
	return masks
}
