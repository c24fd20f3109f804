package weave

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

var updates = map[ir.Op]ir.Op{
	wasm.I32AtomicRMWAdd: wasm.I32Add, wasm.I32AtomicRMWSub: wasm.I32Sub,
	wasm.I32AtomicRMWAnd: wasm.I32And, wasm.I32AtomicRMWOr: wasm.I32Or, wasm.I32AtomicRMWXor: wasm.I32Xor,
}

// atomic does an atomic or volatile access. One block runs on one core, so
// those to its own memory are plain ones.
func (e *evaluator) atomic(v *ir.Value) []*ir.Value {
	a, info := e.accessOf(v), v.Op.Info()
	t := v.Type
	if !e.used[v.ID] {
		t = wasm.Void
	}
	operands := append([]operand{a.address}, e.operands(v.Args[1:]...)...)
	var do laneFunc
	switch wholeValue := v.Op != ir.Intrinsic && (v.Args[len(v.Args)-1].Type == wasm.I32 && v.Type != wasm.I64 || info.Size == 8); {
	case v.Op == ir.Intrinsic:
		do = e.memory.combineInMemory(a, v)
	case !a.private || !wholeValue:
		do = func(_ *ir.Value, args []*ir.Value) *ir.Value {
			return e.memory.instruction(a, v.Op, args[0], 0, args[1:]...)
		}
	case info.Class == wasm.AtomicLoad:
		a.op = ssa.PlainLoad(v.Type, info.Size, false)
		if e.Width > 1 && a.address.IsUniform() {
			return e.vectorsOfOperand(operand{t: v.Type, parts: e.memory.load(a)})
		}
		return e.memory.load(a)
	case info.Class == wasm.AtomicStore:
		a.op = ssa.PlainStore(v.Args[1].Type, info.Size)
		e.memory.store(a, e.operands(v.Args[1])[0])
		return nil
	default:
		do = func(_ *ir.Value, args []*ir.Value) *ir.Value { return e.memory.updatePrivate(a, v, args) }
	}
	if update := updates[v.Op.UpdateBase()]; t == wasm.Void && info.Class == wasm.AtomicUpdate && update != 0 && a.address.IsUniform() && e.Width > 1 {
		do(nil, []*ir.Value{a.address.parts[0], e.total(update, operands[1])})
		return nil
	}
	if a.private {
		return e.eachLane(t, operands, do)
	}
	return e.eachLaneInLoop(t, operands, do)
}

// total combines the active lanes' operands of an update, so that one instruction does for all.
func (l *lanes) total(update ir.Op, o operand) *ir.Value {
	neutral := l.Constant(wasm.V128, 0)
	switch update {
	case wasm.I32And:
		neutral = l.VectorOf(wasm.I32, -1)
	case wasm.I32Sub:
		update = wasm.I32Add
	}
	vectors := l.vectorsOfOperand(o)
	if l.mask != l.fullMask() {
		vectors = l.SelectLanes(o.t, l.expandMask(l.mask), vectors, ssa.RepeatValue(neutral, len(vectors)))
	}
	all := l.CombineVectors(ssa.Lanewise[ssa.Sized(update, o.t)], vectors)
	total := l.Extract(o.t, []*ir.Value{all}, 0)
	for lane := 1; lane < ssa.LanesPerVector(o.t); lane++ {
		total = l.Op(update, total, l.Extract(o.t, []*ir.Value{all}, lane))
	}
	return total
}

// updatePrivate does an atomic update as a load and a store, since no other core can come
// between.
func (m *memory) updatePrivate(a access, v *ir.Value, args []*ir.Value) *ir.Value {
	info := v.Op.Info()
	old, updated := m.instruction(a, ssa.PlainLoad(v.Type, info.Size, false), args[0], 0), args[1]
	if info.Class == wasm.CompareExchange {
		expected := m.With(wasm.I32And, args[1], int64(^uint64(0)>>(64-8*info.Size)))
		updated = m.Choose(m.Op(wasm.I32Eq, old, expected), args[2], old)
	} else if update := updates[v.Op.UpdateBase()]; update != 0 {
		updated = m.Op(update, old, args[1])
	}
	m.instruction(a, ssa.PlainStore(v.Type, info.Size), args[0], 0, updated)
	return old
}

// combineInMemory does the atomic and atomic64 imports.
func (m *memory) combineInMemory(a access, v *ir.Value) laneFunc {
	op, size := hostabi.CombineOp(v.Args[2].Aux), uint8(v.Type.Size())
	load, exchange := wasm.I32AtomicLoad, wasm.I32AtomicRMWCmpxchg
	if v.Type == wasm.I64 {
		load, exchange = wasm.I64AtomicLoad, wasm.I64AtomicRMWCmpxchg
	} else if op.Size() == 2 {
		load, exchange, size = wasm.I32AtomicLoad16U, wasm.I32AtomicRMW16CmpxchgU, 2
	}
	return func(_ *ir.Value, args []*ir.Value) *ir.Value {
		address, value := args[0], args[1]
		if a.private {
			old := m.instruction(a, ssa.PlainLoad(v.Type, size, false), address, 0)
			m.instruction(a, ssa.PlainStore(v.Type, size), address, 0, m.Combine(op, old, value))
			return old
		}
		return m.DoWhile(m.instruction(a, load, address, 0), func(old *ir.Value) (found, again *ir.Value) {
			updated := m.Combine(op, old, value)
			// Most minima and maxima change nothing, and need not own the cache line.
			found = m.Either(m.Op(wasm.I32Ne, updated, old),
				func() []*ir.Value { return []*ir.Value{m.instruction(a, exchange, address, 0, old, updated)} },
				func() []*ir.Value { return []*ir.Value{old} })[0]
			return found, m.Op(wasm.I32Ne, found, old)
		})
	}
}
