package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

func (w *weaver) store(a access, v *ir.Value) {
	operands := []operand{a.address, w.operands(v)[0]}
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.touch(a, a.op, args[0], 0, args[1]) }
	switch {
	case a.address.isUniform() && operands[1].isUniform():
		one(nil, []*ir.Value{a.address.parts[0], operands[1].parts[0]})
	case a.address.isUniform():
		w.eachLaneInLoop(void, operands, one)
	case a.address.varying:
		w.ifContiguous(a,
			func(run access) []*ir.Value {
				if run.private && w.mask != w.fullMask() {
					w.storeBlended(run, operands[1])
				} else {
					w.storeRegular(run, operands[1])
				}
				return nil
			},
			func() []*ir.Value { return w.everyLane(void, []operand{w.orSink(a.address), operands[1]}, one) })
	case a.private && areApart(a.address.offsets, a.size()) && w.mask != w.fullMask():
		w.storeBlended(a, operands[1])
	default:
		w.either(w.isFull(), only(func() { w.storeRegular(a, operands[1]) }), only(func() { w.eachLaneInLoop(void, operands, one) }))
	}
}

// orSink sends the inactive lanes to the margin below the core's stacks, which nothing reads.
func (w *weaver) orSink(address operand) operand {
	if w.mask != w.fullMask() {
		sink := w.splat(w.with(wasm.I32Sub, w.field(StateStacks), ScratchMargin/2))
		address.parts = w.selectLanes(i32, w.expandMask(w.mask), address.parts, repeatValue(sink, len(address.parts)))
	}
	return address
}

func areApart(offsets []int64, size int64) bool {
	sorted := slices.Sorted(slices.Values(offsets))
	for i := range sorted[1:] {
		if sorted[i+1]-sorted[i] < size {
			return false
		}
	}
	return true
}

// storeBlended writes back what the inactive lanes' places held.
func (w *weaver) storeBlended(a access, value operand) {
	old := a
	old.op = plainLoad(value.t, uint8(a.size()), false)
	w.storeRegular(a, operand{w.anything(), value.t, w.selectLanes(value.t, w.expandMask(w.mask), w.vectorsOfOperand(value), w.loadRegular(old))})
}

// storeRegular writes all lanes, at constant offsets from one base.
func (w *weaver) storeRegular(a access, value operand) {
	base, offsets := w.fromLowest(a.address)
	size, per := a.size(), lanesPerVector(value.t)
	for first := 0; first < w.width; first += per {
		chunk := offsets[first : first+per]
		if words, span := wordsOf(chunk); size == 4 && span == quad && areApart(chunk, size) && !isRun(chunk, size) {
			lanes := make([]int, quad)
			for lane, word := range words {
				lanes[word] = lane
			}
			w.touch(a, wasm.V128Store, base, slices.Min(chunk), w.permute(w.vectorsOfOperand(value)[first/per], 4, lanes...))
			continue
		} else if !isRun(chunk, size) {
			for i, offset := range chunk {
				w.touch(a, a.op, base, offset, w.lane(value, first+i))
			}
			continue
		}
		switch vector := w.vectorsOfOperand(value)[first/per]; size {
		case 1:
			w.touch(a, wasm.I32Store, base, chunk[0], w.opAux(wasm.I32x4ExtractLane, 0, w.permute(vector, 1, 0, 4, 8, 12)))
		case 2:
			w.touch(a, wasm.I64Store, base, chunk[0], w.opAux(wasm.I64x2ExtractLane, 0, w.permute(vector, 2, 0, 2, 4, 6)))
		default:
			w.touch(a, wasm.V128Store, base, chunk[0], vector)
		}
	}
}

// publishAbsent fills the group's part of the array that the block publishes
// into, in case the group does not come there.
func (w *weaver) publishAbsent(b *ir.Block) {
	for _, v := range b.Values {
		if v.Op == opPublish && !w.team.together(b) {
			w.writeArray(v.Aux, w.spread(v.Args[1]))
		}
	}
}

func (w *weaver) publish(v *ir.Value) {
	parts := w.spread(v.Args[0])
	if w.mask != w.fullMask() {
		parts = w.selectLanes(i32, w.expandMask(w.mask), parts, w.spread(v.Args[1]))
	}
	w.writeArray(v.Aux, parts)
}

func (w *weaver) writeArray(array uint64, parts []*ir.Value) {
	base := w.add(w.state, w.with(wasm.I32Shl, w.firstThread, 2))
	for i, part := range parts {
		w.storeState(base, int(array)+16*i, part)
	}
}
