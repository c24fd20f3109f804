package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

func (w *weaver) store(a access, v *ir.Value) {
	operands := []operand{a.address, w.operands(v)[0]}
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.instruction(a, a.op, args[0], 0, args[1]) }
	switch {
	case a.address.IsUniform() && operands[1].IsUniform():
		one(nil, []*ir.Value{a.address.parts[0], operands[1].parts[0]})
	case a.address.IsUniform():
		w.eachLaneInLoop(wasm.Void, operands, one)
	case a.address.Varying:
		w.ifContiguous(a,
			func(run access) []*ir.Value {
				if run.private && w.mask != w.fullMask() {
					w.storeBlended(run, operands[1])
				} else {
					w.storeRegular(run, operands[1])
				}
				return nil
			},
			func() []*ir.Value { return w.everyLane(wasm.Void, []operand{w.orSink(a.address), operands[1]}, one) })
	case a.private && areApart(a.address.Offsets, a.size()) && w.mask != w.fullMask():
		w.storeBlended(a, operands[1])
	default:
		w.Either(w.isFull(), ssa.NoResult(func() { w.storeRegular(a, operands[1]) }), ssa.NoResult(func() { w.eachLaneInLoop(wasm.Void, operands, one) }))
	}
}

// orSink sends the inactive lanes to the margin below the core's stacks, which nothing reads.
func (w *weaver) orSink(address operand) operand {
	if w.mask != w.fullMask() {
		sink := w.Splat(w.With(wasm.I32Sub, w.field(abi.StateStacks), abi.ScratchMargin/2))
		address.parts = w.SelectLanes(wasm.I32, w.expandMask(w.mask), address.parts, ssa.RepeatValue(sink, len(address.parts)))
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
	old.op = ssa.PlainLoad(value.t, uint8(a.size()), false)
	w.storeRegular(a, operand{w.Anything(), value.t, w.SelectLanes(value.t, w.expandMask(w.mask), w.vectorsOfOperand(value), w.loadRegular(old))})
}

// storeRegular writes all lanes, at constant offsets from one base.
func (w *weaver) storeRegular(a access, value operand) {
	base, offsets := w.fromLowest(a.address)
	size, per := a.size(), ssa.LanesPerVector(value.t)
	for first := 0; first < w.Width; first += per {
		chunk := offsets[first : first+per]
		if words, span := wordsOf(chunk); size == 4 && span == ssa.Quad && areApart(chunk, size) && !isRun(chunk, size) {
			lanes := make([]int, ssa.Quad)
			for lane, word := range words {
				lanes[word] = lane
			}
			w.instruction(a, wasm.V128Store, base, slices.Min(chunk), w.Permute(w.vectorsOfOperand(value)[first/per], 4, lanes...))
			continue
		} else if !isRun(chunk, size) {
			for i, offset := range chunk {
				w.instruction(a, a.op, base, offset, w.lane(value, first+i))
			}
			continue
		}
		switch vector := w.vectorsOfOperand(value)[first/per]; size {
		case 1:
			w.instruction(a, wasm.I32Store, base, chunk[0], w.OpAux(wasm.I32x4ExtractLane, 0, w.Permute(vector, 1, 0, 4, 8, 12)))
		case 2:
			w.instruction(a, wasm.I64Store, base, chunk[0], w.OpAux(wasm.I64x2ExtractLane, 0, w.Permute(vector, 2, 0, 2, 4, 6)))
		default:
			w.instruction(a, wasm.V128Store, base, chunk[0], vector)
		}
	}
}

// publishAbsent fills the group's part of the array that the block publishes
// into, in case the group does not come there.
func (w *weaver) publishAbsent(b *ir.Block) {
	for _, v := range b.Values {
		if v.Op == ssa.OpPublish && !w.TeamFlow.Together(b) {
			w.writeArray(v.Aux, w.allLanes(v.Args[1]))
		}
	}
}

func (w *weaver) publish(v *ir.Value) {
	parts := w.allLanes(v.Args[0])
	if w.mask != w.fullMask() {
		parts = w.SelectLanes(wasm.I32, w.expandMask(w.mask), parts, w.allLanes(v.Args[1]))
	}
	w.writeArray(v.Aux, parts)
}

func (w *weaver) writeArray(array uint64, parts []*ir.Value) {
	base := w.Add(w.state, w.With(wasm.I32Shl, w.firstThread, 2))
	for i, part := range parts {
		w.StoreState(base, int(array)+16*i, part)
	}
}
