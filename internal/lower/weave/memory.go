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

// memory builds a group's accesses, each in the cheapest form that its addresses allow.
type memory struct {
	*lanes
	// base is the address of the window's first byte. Unless it is 0, guards lie at both ends.
	base uint32
}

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
	// mostlyFull says that a test for all lanes being active is likely to pay.
	mostlyFull bool
	// erratic says that data decides which lanes are active.
	erratic bool
	// oftenContiguous says that varying addresses are worth testing.
	oftenContiguous bool
	// perhapsSorted says that they are worth a glance at the first lane and the last.
	perhapsSorted bool
}

func (a access) size() int64 { return int64(a.op.Info().Size) }

// isOfDevice tells an access of the kernel's from one to the core's state.
func (a access) isOfDevice() bool { return a.static == machine.EngineSize }

// isGuarded reports whether the address of an inactive lane is within memory if it is near an active one's.
func (m *memory) isGuarded(a access) bool { return m.base != 0 || a.private }

// rebase turns a device address into an offset. One below the device's wraps
// around to one past the end of memory.
func (m *memory) rebase(address *ir.Value) *ir.Value {
	return m.With(wasm.I32Sub, address, int64(m.base))
}

// accessOf gives the addresses of an access as offsets in the window. Lanes that lie further
// apart than the guards reach count as varying if one may be inactive, since that could trap.
func (e *evaluator) accessOf(v *ir.Value) access {
	a := access{op: v.Op, address: e.operands(v.Args[0])[0], static: machine.EngineSize, private: e.Spaces.IsPrivate(v.Args[0])}
	// In hybrid code a mask is mostly for the end of a tile.
	a.mostlyFull, a.erratic = e.Thread.Hybrid, plan.IsErratic(e.Flow, v.Block)
	o := &a.address
	if v.Op == ssa.OpPeer {
		return e.memory.peerAccess(*o, v.Aux)
	}
	if o.IsFarApart() && (e.mask != e.fullMask() || !o.IsCompact()) {
		*o = operand{e.Anything(), wasm.I32, e.vectorsOfOperand(*o)}
	} else {
		a.oftenContiguous = plan.MayBeContiguous(e.Flow, v.Args[0], a.size(), new(plan.GuessBudget))
	}
	if o.Varying {
		a.perhapsSorted = !a.oftenContiguous && !a.private && e.mask == e.fullMask() && e.Width > ssa.Quad && plan.MayBeSorted(e.Flow, v)
		addend := int64(0)
		if base, n := ssa.SplitConstant(v.Args[0]); e.memory.base != 0 && e.SegmentOf[v.Args[0].Block.Index] == e.segment {
			o.parts, addend = e.allLanes(base), n
			a.displacement = ssa.NearPart(addend, abi.MaxDisplacement)
		}
		o.parts = e.ZipWith(wasm.I32x4Add, o.parts, e.Splat(e.memory.rebase(e.I32(int(addend-a.displacement)))))
	} else {
		o.parts = []*ir.Value{e.memory.rebase(o.parts[0])}
	}
	return a
}

// peerAccess reads a per-thread array of the core's state like private memory.
func (m *memory) peerAccess(index operand, array uint64) access {
	// An address must not be negative before its static offset is added.
	start := m.With(wasm.I32Add, m.state, abi.ArrayMargin)
	if index.Varying {
		index.parts = m.ZipWith(wasm.I32x4Add, m.ZipWith(wasm.I32x4Shl, index.parts, m.I32(2)), m.Splat(start))
	} else {
		index.parts = []*ir.Value{m.Add(start, m.With(wasm.I32Shl, index.parts[0], 2))}
		index.Shape = m.shapes.Linear(wasm.I32, 0, func(lane int) int64 { return 4 * index.Offset(lane) })
	}
	return access{op: wasm.I32Load, address: index, static: array - abi.ArrayMargin, private: true}
}

// instruction does one instruction of an access, offset bytes after base.
func (m *memory) instruction(a access, op ir.Op, base *ir.Value, offset int64, value ...*ir.Value) *ir.Value {
	static := a.static + uint64(a.displacement+offset)
	switch {
	case a.isOfDevice():
		return m.OpAux(op, static, append([]*ir.Value{base}, value...)...)
	case len(value) > 0:
		m.StoreState(base, int(static), value[0])
		return nil
	}
	return m.LoadState(ssa.ResultType(op, nil), base, int(static))
}

// fromLowest gives the address of the lowest lane, and each lane's offset from that.
func (m *memory) fromLowest(address operand) (base *ir.Value, offsets []int64) {
	offsets = make([]int64, m.width)
	copy(offsets, address.Offsets)
	lowest := slices.Min(offsets)
	for lane := range offsets {
		offsets[lane] -= lowest
	}
	return m.With(wasm.I32Add, address.parts[0], lowest), offsets
}

// isRun reports whether each offset is step more than the one before.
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

// zero clears device memory from an offset on, and up to 127 bytes past its end.
func (m *memory) zero(first, size *ir.Value) {
	const piece = 128
	m.When(size, func() {
		end := m.Add(first, m.With(wasm.I32And, m.With(wasm.I32Add, size, piece-1), -piece))
		m.CountedLoop(first, end, piece, func(at *ir.Value) {
			for offset := piece - 16; offset >= 0; offset -= 16 {
				m.OpAux(wasm.V128Store, machine.EngineSize+uint64(offset), at, m.Constant(wasm.V128, 0))
			}
		})
	})
}
