package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// access is a load or store of a group.
type access struct {
	// op is the plain scalar instruction.
	op ir.Op
	// address is relative to the static offset, which for device memory is the
	// size of the engine's area. That keeps a kernel out of it.
	address operand
	static  uint64
	// displacement is a constant part of a varying address, which is left out of
	// it so that neighbouring accesses share their lanes' bounds checks.
	displacement int64
	// private memory is touched by no other core, and has room to spare around it.
	private bool
	// oftenContiguous says that varying addresses are worth testing.
	oftenContiguous bool
}

func (a access) size() int64 { return int64(a.op.Info().Size) }

// rebase turns a device address into an offset. One below the device's wraps
// around to one past the end of memory.
func (w *weaver) rebase(address *ir.Value) *ir.Value {
	return w.with(wasm.I32Sub, address, int64(w.config.Base))
}

func (w *weaver) accessOf(v *ir.Value) access {
	a := access{op: v.Op, address: w.operands(v.Args[0])[0], static: machine.EngineSize, private: w.private[v.Args[0]]}
	o := &a.address
	if v.Op == opPeer {
		return w.peerAccess(*o, v.Aux)
	}
	if o.offsets != nil && slices.Max(o.offsets)-slices.Min(o.offsets) > maxSpan {
		*o = operand{w.anything(), i32, w.vectorsOfOperand(*o)}
	} else {
		a.oftenContiguous = mayBeContiguous(w.flow, v.Args[0], a.size(), new(guessBudget))
	}
	if o.varying {
		addend := int64(0)
		if base, n := splitConstant(v.Args[0]); w.config.Base != 0 && w.segmentOf[v.Args[0].Block.Index] == w.segment {
			o.parts, addend = w.spread(base), n
			a.displacement = nearPart(addend, maxDisplacement)
		}
		o.parts = w.zipWith(wasm.I32x4Add, o.parts, w.splat(w.rebase(w.i32(int(addend-a.displacement)))))
	} else {
		o.parts = []*ir.Value{w.rebase(o.parts[0])}
	}
	return a
}

func (w *weaver) peerAccess(index operand, array uint64) access {
	// An address must not be negative before its static offset is added.
	start := w.with(wasm.I32Add, w.state, arrayMargin)
	if index.varying {
		index.parts = w.zipWith(wasm.I32x4Add, w.zipWith(wasm.I32x4Shl, index.parts, w.i32(2)), w.splat(start))
	} else {
		index.parts = []*ir.Value{w.add(start, w.with(wasm.I32Shl, index.parts[0], 2))}
		index.shape = w.linear(i32, 0, func(lane int) int64 { return 4 * index.offset(lane) })
	}
	return access{op: wasm.I32Load, address: index, static: array - arrayMargin, private: true}
}

// touch does one instruction of an access, offset bytes after base.
func (w *weaver) touch(a access, op ir.Op, base *ir.Value, offset int64, value ...*ir.Value) *ir.Value {
	static := a.static + uint64(a.displacement+offset)
	switch {
	case a.static == machine.EngineSize:
		return w.opAux(op, static, append([]*ir.Value{base}, value...)...)
	case len(value) > 0:
		w.storeState(base, int(static), value[0])
		return nil
	}
	return w.loadState(resultType(op, nil), base, int(static))
}

// fromLowest gives the address of the lowest lane, and each lane's offset from that.
func (w *weaver) fromLowest(address operand) (base *ir.Value, offsets []int64) {
	offsets = make([]int64, w.width)
	copy(offsets, address.offsets)
	lowest := slices.Min(offsets)
	for lane := range offsets {
		offsets[lane] -= lowest
	}
	return w.with(wasm.I32Add, address.parts[0], lowest), offsets
}

func isRun(offsets []int64, step int64) bool {
	stride, regular := shape{offsets: offsets}.stride()
	return regular && stride == step
}

// wordsOf numbers offsets in words from the lowest, and counts the words that
// they span: 0 if they are not whole words apart.
func wordsOf(offsets []int64) (words []int, span int) {
	for _, offset := range offsets {
		distance := int(offset - slices.Min(offsets))
		if distance%4 != 0 {
			return nil, 0
		}
		words = append(words, distance/4)
	}
	return words, slices.Max(words) + 1
}
