package weave

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// operand is a value as the group has it.
type operand struct {
	plan.Shape
	t     ir.Type
	parts []*ir.Value
}

func (w *weaver) operands(values ...*ir.Value) (operands []operand) {
	for _, v := range values {
		operands = append(operands, operand{w.Of(v), v.Type, w.parts(v)})
	}
	return operands
}

func (w *weaver) lane(o operand, lane int) *ir.Value {
	switch {
	case o.Varying:
		return w.Extract(o.t, o.parts, lane)
	case o.Offset(lane) == 0:
		return o.parts[0]
	}
	return w.With(wasm.I32Add, o.parts[0], o.Offset(lane))
}

// laneFunc does an operation for one thread.
type laneFunc func(thread *ir.Value, args []*ir.Value) *ir.Value

// eachLane does an operation for one active lane after another, and gives the
// parts of its results, which have type t.
func (w *weaver) eachLane(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	return w.Either(w.isFull(),
		func() []*ir.Value { return w.everyLane(t, operands, do) },
		func() []*ir.Value { return w.eachLaneInLoop(t, operands, do) })
}

func (w *weaver) isFull() *ir.Value { return w.Op(wasm.I32Eq, w.mask, w.fullMask()) }

// everyLane is eachLane for the inactive lanes too, in straight code.
func (w *weaver) everyLane(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	results := make([]*ir.Value, w.Width)
	for lane := range results {
		args := make([]*ir.Value, len(operands))
		for i, o := range operands {
			args[i] = w.lane(o, lane)
		}
		results[lane] = do(w.With(wasm.I32Add, w.firstThread, int64(lane)), args)
	}
	switch {
	case t == wasm.Void:
		return nil
	case w.Width == 1:
		return results
	}
	return w.Pack(results)
}

// eachLaneInLoop is eachLane in little code. Operands and results pass through the core's state.
func (w *weaver) eachLaneInLoop(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	if w.Width == 1 {
		return w.everyLane(t, operands, do)
	}
	place := func(i int) int { return abi.StateLanes + i*8*ssa.MaxWidth }
	for i, o := range operands {
		if _, regular := o.Stride(); !regular {
			for j, vector := range w.vectorsOfOperand(o) {
				w.StoreState(w.state, place(i)+16*j, vector)
			}
		}
	}
	w.DoWhile(w.mask, func(lanes *ir.Value) (rest, again *ir.Value) {
		lane := w.Op(wasm.I32Ctz, lanes)
		at := func(t ir.Type) *ir.Value { return w.Add(w.state, w.With(wasm.I32Mul, lane, int64(t.Size()))) }
		args := make([]*ir.Value, len(operands))
		for i, o := range operands {
			switch stride, regular := o.Stride(); {
			case !regular:
				args[i] = w.LoadState(o.t, at(o.t), place(i))
			case stride == 0:
				args[i] = w.lane(o, 0)
			case o.t == wasm.I64:
				args[i] = w.Add(w.lane(o, 0), w.With(wasm.I32Mul, w.Op(wasm.I64ExtendI32U, lane), stride))
			default:
				args[i] = w.Add(w.lane(o, 0), w.With(wasm.I32Mul, lane, stride))
			}
		}
		if result := do(w.Add(w.firstThread, lane), args); t != wasm.Void {
			w.StoreState(at(t), place(len(operands)), result)
		}
		rest = w.Op(wasm.I32And, lanes, w.With(wasm.I32Sub, lanes, 1))
		return rest, rest
	})
	results := make([]*ir.Value, w.vectorCount(t))
	for j := range results {
		results[j] = w.LoadState(wasm.V128, w.state, place(len(operands))+16*j)
	}
	return results
}

func (w *weaver) vectorsOfOperand(o operand) []*ir.Value {
	if o.Varying {
		return o.parts
	}
	vectors, per := make([]*ir.Value, w.vectorCount(o.t)), ssa.LanesPerVector(o.t)
	for i := range vectors {
		if vectors[i] = w.Splat(o.parts[0]); o.Offsets != nil {
			vectors[i] = w.Op(ssa.Lanewise[ssa.Sized(wasm.I32Add, o.t)], vectors[i], w.VectorOf(o.t, o.Offsets[i*per:][:per]...))
		}
	}
	return vectors
}
