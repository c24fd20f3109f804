package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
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
	return w.With(wasm.I32Sub, address, int64(w.Config.Base))
}

func (w *weaver) accessOf(v *ir.Value) access {
	a := access{op: v.Op, address: w.operands(v.Args[0])[0], static: machine.EngineSize, private: w.Private[v.Args[0]]}
	o := &a.address
	if v.Op == ssa.OpPeer {
		return w.peerAccess(*o, v.Aux)
	}
	if o.Offsets != nil && slices.Max(o.Offsets)-slices.Min(o.Offsets) > abi.MaxSpan {
		*o = operand{w.Anything(), wasm.I32, w.vectorsOfOperand(*o)}
	} else {
		a.oftenContiguous = plan.MayBeContiguous(w.Flow, v.Args[0], a.size(), new(plan.GuessBudget))
	}
	if o.Varying {
		addend := int64(0)
		if base, n := ssa.SplitConstant(v.Args[0]); w.Config.Base != 0 && w.SegmentOf[v.Args[0].Block.Index] == w.segment {
			o.parts, addend = w.allLanes(base), n
			a.displacement = ssa.NearPart(addend, abi.MaxDisplacement)
		}
		o.parts = w.ZipWith(wasm.I32x4Add, o.parts, w.Splat(w.rebase(w.I32(int(addend-a.displacement)))))
	} else {
		o.parts = []*ir.Value{w.rebase(o.parts[0])}
	}
	return a
}

func (w *weaver) peerAccess(index operand, array uint64) access {
	// An address must not be negative before its static offset is added.
	start := w.With(wasm.I32Add, w.state, abi.ArrayMargin)
	if index.Varying {
		index.parts = w.ZipWith(wasm.I32x4Add, w.ZipWith(wasm.I32x4Shl, index.parts, w.I32(2)), w.Splat(start))
	} else {
		index.parts = []*ir.Value{w.Add(start, w.With(wasm.I32Shl, index.parts[0], 2))}
		index.Shape = w.Linear(wasm.I32, 0, func(lane int) int64 { return 4 * index.Offset(lane) })
	}
	return access{op: wasm.I32Load, address: index, static: array - abi.ArrayMargin, private: true}
}

// instruction does one instruction of an access, offset bytes after base.
func (w *weaver) instruction(a access, op ir.Op, base *ir.Value, offset int64, value ...*ir.Value) *ir.Value {
	static := a.static + uint64(a.displacement+offset)
	switch {
	case a.static == machine.EngineSize:
		return w.OpAux(op, static, append([]*ir.Value{base}, value...)...)
	case len(value) > 0:
		w.StoreState(base, int(static), value[0])
		return nil
	}
	return w.LoadState(ssa.ResultType(op, nil), base, int(static))
}

// fromLowest gives the address of the lowest lane, and each lane's offset from that.
func (w *weaver) fromLowest(address operand) (base *ir.Value, offsets []int64) {
	offsets = make([]int64, w.Width)
	copy(offsets, address.Offsets)
	lowest := slices.Min(offsets)
	for lane := range offsets {
		offsets[lane] -= lowest
	}
	return w.With(wasm.I32Add, address.parts[0], lowest), offsets
}

func isRun(offsets []int64, step int64) bool {
	stride, regular := plan.Shape{Offsets: offsets}.Stride()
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
