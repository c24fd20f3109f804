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
func (w *weaver) atomic(v *ir.Value) []*ir.Value {
	a, info := w.accessOf(v), v.Op.Info()
	t := v.Type
	if !w.used[v.ID] {
		t = wasm.Void
	}
	operands := append([]operand{a.address}, w.operands(v.Args[1:]...)...)
	var do laneFunc
	switch wholeValue := v.Op != ir.Intrinsic && (v.Args[len(v.Args)-1].Type == wasm.I32 && v.Type != wasm.I64 || info.Size == 8); {
	case v.Op == ir.Intrinsic:
		do = w.combineInMemory(a, v)
	case !a.private || !wholeValue:
		do = func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.instruction(a, v.Op, args[0], 0, args[1:]...) }
	case info.Class == wasm.AtomicLoad:
		a.op = ssa.PlainLoad(v.Type, info.Size, false)
		if w.Width > 1 && a.address.IsUniform() {
			return w.vectorsOfOperand(operand{t: v.Type, parts: w.load(a)})
		}
		return w.load(a)
	case info.Class == wasm.AtomicStore:
		a.op = ssa.PlainStore(v.Args[1].Type, info.Size)
		w.store(a, v.Args[1])
		return nil
	default:
		do = func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.updatePrivate(a, v, args) }
	}
	if update := updates[v.Op.UpdateBase()]; t == wasm.Void && info.Class == wasm.AtomicUpdate && update != 0 && a.address.IsUniform() && w.Width > 1 {
		do(nil, []*ir.Value{a.address.parts[0], w.total(update, operands[1])})
		return nil
	}
	if a.private {
		return w.eachLane(t, operands, do)
	}
	return w.eachLaneInLoop(t, operands, do)
}

// total combines the active lanes' operands of an update, so that one instruction does for all.
func (w *weaver) total(update ir.Op, o operand) *ir.Value {
	neutral := w.Constant(wasm.V128, 0)
	switch update {
	case wasm.I32And:
		neutral = w.VectorOf(wasm.I32, -1)
	case wasm.I32Sub:
		update = wasm.I32Add
	}
	vectors := w.vectorsOfOperand(o)
	if w.mask != w.fullMask() {
		vectors = w.SelectLanes(o.t, w.expandMask(w.mask), vectors, ssa.RepeatValue(neutral, len(vectors)))
	}
	all := w.CombineVectors(ssa.Lanewise[ssa.Sized(update, o.t)], vectors)
	total := w.Extract(o.t, []*ir.Value{all}, 0)
	for lane := 1; lane < ssa.LanesPerVector(o.t); lane++ {
		total = w.Op(update, total, w.Extract(o.t, []*ir.Value{all}, lane))
	}
	return total
}

func (w *weaver) updatePrivate(a access, v *ir.Value, args []*ir.Value) *ir.Value {
	info := v.Op.Info()
	old, updated := w.instruction(a, ssa.PlainLoad(v.Type, info.Size, false), args[0], 0), args[1]
	if info.Class == wasm.CompareExchange {
		expected := w.With(wasm.I32And, args[1], int64(^uint64(0)>>(64-8*info.Size)))
		updated = w.Choose(w.Op(wasm.I32Eq, old, expected), args[2], old)
	} else if update := updates[v.Op.UpdateBase()]; update != 0 {
		updated = w.Op(update, old, args[1])
	}
	w.instruction(a, ssa.PlainStore(v.Type, info.Size), args[0], 0, updated)
	return old
}

// combineInMemory does the atomic and atomic64 imports.
func (w *weaver) combineInMemory(a access, v *ir.Value) laneFunc {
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
			old := w.instruction(a, ssa.PlainLoad(v.Type, size, false), address, 0)
			w.instruction(a, ssa.PlainStore(v.Type, size), address, 0, w.Combine(op, old, value))
			return old
		}
		return w.DoWhile(w.instruction(a, load, address, 0), func(old *ir.Value) (found, again *ir.Value) {
			updated := w.Combine(op, old, value)
			// Most minima and maxima change nothing, and need not own the cache line.
			found = w.Either(w.Op(wasm.I32Ne, updated, old),
				func() []*ir.Value { return []*ir.Value{w.instruction(a, exchange, address, 0, old, updated)} },
				func() []*ir.Value { return []*ir.Value{old} })[0]
			return found, w.Op(wasm.I32Ne, found, old)
		})
	}
}
