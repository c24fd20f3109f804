package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// operand is a value as the group has it.
type operand struct {
	shape
	t     ir.Type
	parts []*ir.Value
}

func (w *weaver) operands(values ...*ir.Value) (operands []operand) {
	for _, v := range values {
		operands = append(operands, operand{w.of(v), v.Type, w.parts(v)})
	}
	return operands
}

func (w *weaver) lane(o operand, lane int) *ir.Value {
	switch {
	case o.varying:
		return w.extract(o.t, o.parts, lane)
	case o.offset(lane) == 0:
		return o.parts[0]
	}
	return w.with(wasm.I32Add, o.parts[0], o.offset(lane))
}

// laneFunc does an operation for one thread.
type laneFunc func(thread *ir.Value, args []*ir.Value) *ir.Value

// eachLane does an operation for one active lane after another, and gives the
// parts of its results, which have type t.
func (w *weaver) eachLane(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	return w.either(w.isFull(),
		func() []*ir.Value { return w.everyLane(t, operands, do) },
		func() []*ir.Value { return w.eachLaneInLoop(t, operands, do) })
}

func (w *weaver) isFull() *ir.Value { return w.op(wasm.I32Eq, w.mask, w.fullMask()) }

// everyLane is eachLane for the inactive lanes too, in straight code.
func (w *weaver) everyLane(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	results := make([]*ir.Value, w.width)
	for lane := range results {
		args := make([]*ir.Value, len(operands))
		for i, o := range operands {
			args[i] = w.lane(o, lane)
		}
		results[lane] = do(w.with(wasm.I32Add, w.firstThread, int64(lane)), args)
	}
	switch {
	case t == void:
		return nil
	case w.width == 1:
		return results
	}
	return w.pack(results)
}

// eachLaneInLoop is eachLane in little code. Operands and results pass through the core's state.
func (w *weaver) eachLaneInLoop(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	if w.width == 1 {
		return w.everyLane(t, operands, do)
	}
	place := func(i int) int { return stateLanes + i*8*maxWidth }
	for i, o := range operands {
		if _, regular := o.stride(); !regular {
			for j, vector := range w.vectorsOfOperand(o) {
				w.storeState(w.state, place(i)+16*j, vector)
			}
		}
	}
	w.repeat(w.mask, func(lanes *ir.Value) (rest, again *ir.Value) {
		lane := w.op(wasm.I32Ctz, lanes)
		at := func(t ir.Type) *ir.Value { return w.add(w.state, w.with(wasm.I32Mul, lane, int64(t.Size()))) }
		args := make([]*ir.Value, len(operands))
		for i, o := range operands {
			switch stride, regular := o.stride(); {
			case !regular:
				args[i] = w.loadState(o.t, at(o.t), place(i))
			case stride == 0:
				args[i] = w.lane(o, 0)
			case o.t == i64:
				args[i] = w.add(w.lane(o, 0), w.with(wasm.I32Mul, w.op(wasm.I64ExtendI32U, lane), stride))
			default:
				args[i] = w.add(w.lane(o, 0), w.with(wasm.I32Mul, lane, stride))
			}
		}
		if result := do(w.add(w.firstThread, lane), args); t != void {
			w.storeState(at(t), place(len(operands)), result)
		}
		rest = w.op(wasm.I32And, lanes, w.with(wasm.I32Sub, lanes, 1))
		return rest, rest
	})
	results := make([]*ir.Value, w.vectorCount(t))
	for j := range results {
		results[j] = w.loadState(v128, w.state, place(len(operands))+16*j)
	}
	return results
}

func (w *weaver) vectorsOfOperand(o operand) []*ir.Value {
	if o.varying {
		return o.parts
	}
	vectors, per := make([]*ir.Value, w.vectorCount(o.t)), lanesPerVector(o.t)
	for i := range vectors {
		if vectors[i] = w.splat(o.parts[0]); o.offsets != nil {
			vectors[i] = w.op(sameLanes[sized(wasm.I32Add, o.t)], vectors[i], w.vectorOf(o.t, o.offsets[i*per:][:per]...))
		}
	}
	return vectors
}
