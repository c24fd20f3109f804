package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// lanes builds operations on the lanes of one group. It knows nothing of the thread's code.
type lanes struct {
	*ssa.Builder
	width  int
	shapes *plan.Shapes
	// state is the address of the core's state.
	state *ir.Value
	// room is the place in the state for the operands of a loop over the lanes.
	room int
	// firstThread is the index of the group's first lane.
	firstThread *ir.Value
	// mask has a bit for each lane that runs the present block, and is never zero.
	mask *ir.Value
}

// operand is a value as the group has it.
type operand struct {
	plan.Shape
	t     ir.Type
	parts []*ir.Value
}

// lane gives one lane's value as a scalar.
func (l *lanes) lane(o operand, lane int) *ir.Value {
	switch {
	case o.Varying:
		return l.Extract(o.t, o.parts, lane)
	case o.Offset(lane) == 0:
		return o.parts[0]
	}
	return l.With(wasm.I32Add, o.parts[0], o.Offset(lane))
}

// laneFunc does an operation for one thread.
type laneFunc func(thread *ir.Value, args []*ir.Value) *ir.Value

// eachLane does an operation for one active lane after another, and gives the
// parts of its results, which have type t.
func (l *lanes) eachLane(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	return l.Either(l.isFull(),
		func() []*ir.Value { return l.everyLane(t, operands, do) },
		func() []*ir.Value { return l.eachLaneInLoop(t, operands, do) })
}

// isFull is not zero if all lanes are active.
func (l *lanes) isFull() *ir.Value { return l.Op(wasm.I32Eq, l.mask, l.fullMask()) }

// everyLane is eachLane for the inactive lanes too, in straight code.
func (l *lanes) everyLane(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	results := make([]*ir.Value, l.width)
	for lane := range results {
		args := make([]*ir.Value, len(operands))
		for i, o := range operands {
			args[i] = l.lane(o, lane)
		}
		results[lane] = do(l.With(wasm.I32Add, l.firstThread, int64(lane)), args)
	}
	switch {
	case t == wasm.Void:
		return nil
	case l.width == 1:
		return results
	}
	return l.Pack(results)
}

// eachLaneInLoop is eachLane in little code. Operands and results pass through the core's state.
func (l *lanes) eachLaneInLoop(t ir.Type, operands []operand, do laneFunc) []*ir.Value {
	if l.width == 1 {
		return l.everyLane(t, operands, do)
	}
	place := func(i int) int { return l.room + i*8*ssa.MaxWidth }
	for i, o := range operands {
		if _, regular := o.Stride(); !regular {
			for j, vector := range l.vectorsOfOperand(o) {
				l.StoreState(l.state, place(i)+16*j, vector)
			}
		}
	}
	l.DoWhile(l.mask, func(lanes *ir.Value) (rest, again *ir.Value) {
		lane := l.Op(wasm.I32Ctz, lanes)
		at := func(t ir.Type) *ir.Value { return l.Add(l.state, l.With(wasm.I32Mul, lane, int64(t.Size()))) }
		args := make([]*ir.Value, len(operands))
		for i, o := range operands {
			switch stride, regular := o.Stride(); {
			case !regular:
				args[i] = l.LoadState(o.t, at(o.t), place(i))
			case stride == 0:
				args[i] = l.lane(o, 0)
			case o.t == wasm.I64:
				args[i] = l.Add(l.lane(o, 0), l.With(wasm.I32Mul, l.Op(wasm.I64ExtendI32U, lane), stride))
			default:
				args[i] = l.Add(l.lane(o, 0), l.With(wasm.I32Mul, lane, stride))
			}
		}
		if result := do(l.Add(l.firstThread, lane), args); t != wasm.Void {
			l.StoreState(at(t), place(len(operands)), result)
		}
		rest = l.Op(wasm.I32And, lanes, l.With(wasm.I32Sub, lanes, 1))
		return rest, rest
	})
	results := make([]*ir.Value, l.vectorCount(t))
	for j := range results {
		results[j] = l.LoadState(wasm.V128, l.state, place(len(operands))+16*j)
	}
	return results
}

// vectorsOfOperand gives the lanes of an operand of any shape as vectors.
func (l *lanes) vectorsOfOperand(o operand) []*ir.Value {
	if o.Varying {
		return o.parts
	}
	vectors, per := make([]*ir.Value, l.vectorCount(o.t)), ssa.LanesPerVector(o.t)
	for i := range vectors {
		vectors[i] = l.Splat(o.parts[0])
		if o.Offsets != nil {
			vectors[i] = l.Op(ssa.Lanewise[ssa.Sized(wasm.I32Add, o.t)], vectors[i], l.VectorOf(o.t, o.Offsets[i*per:][:per]...))
		}
	}
	return vectors
}

// fullMask is a constant, so comparing a mask with it as a pointer tells whether all lanes are
// known to be active.
func (l *lanes) fullMask() *ir.Value { return l.I32(1<<l.width - 1) }

func (l *lanes) vectorCount(t ir.Type) int { return l.width * int(t.Size()) / 16 }

// field reads a 32-bit field of the core's state.
func (l *lanes) field(offset int) *ir.Value { return l.LoadState(wasm.I32, l.state, offset) }

// packMask gives a bit for each lane of masks in vectors. It negates the bits rather than the
// vectors.
func (l *lanes) packMask(masks []*ir.Value) *ir.Value {
	if !slices.ContainsFunc(masks, func(m *ir.Value) bool { return m.Op != wasm.V128Not }) {
		return l.Op(wasm.I32Xor, l.packMask(l.Zip(wasm.V128Not, masks)), l.fullMask())
	}
	if len(masks) == ssa.MaxWidth/ssa.Quad {
		low, high := l.Op(wasm.I16x8NarrowI32x4S, masks[0], masks[1]), l.Op(wasm.I16x8NarrowI32x4S, masks[2], masks[3])
		return l.Op(wasm.I8x16Bitmask, l.Op(wasm.I8x16NarrowI16x8S, low, high))
	}
	lanes := l.I32(0)
	for i, mask := range masks {
		lanes = l.Op(wasm.I32Or, lanes, l.With(wasm.I32Shl, l.Op(wasm.I32x4Bitmask, mask), int64(ssa.Quad*i)))
	}
	return lanes
}

// expandMask undoes packMask.
func (l *lanes) expandMask(lanes *ir.Value) (masks []*ir.Value) {
	all := l.Splat(lanes)
	for first := 0; first < l.width; first += ssa.Quad {
		own := l.VectorOf(wasm.I32, 1<<first, 2<<first, 4<<first, 8<<first)
		masks = append(masks, l.Op(wasm.I32x4Eq, l.Op(wasm.V128And, all, own), own))
	}
	return masks
}

// activeOnly makes the other lanes of 32-bit vectors zero.
func (l *lanes) activeOnly(vectors []*ir.Value) []*ir.Value {
	if l.mask == l.fullMask() {
		return vectors
	}
	return l.Zip(wasm.V128And, vectors, l.expandMask(l.mask))
}

// laneByLane does a scalar instruction for each lane. One that cannot trap need not skip the inactive ones.
func (l *lanes) laneByLane(op ir.Op, isPure bool, t ir.Type, operands []operand) []*ir.Value {
	compute := func(_ *ir.Value, args []*ir.Value) *ir.Value { return l.Op(op, args...) }
	if isPure {
		return l.everyLane(t, operands, compute)
	}
	return l.eachLane(t, operands, compute)
}

// allSet is not zero if the comparison that gave a vector holds in all its lanes.
func (l *lanes) allSet(mask *ir.Value) *ir.Value {
	return l.With(wasm.I32Eq, l.Op(wasm.I32x4Bitmask, mask), 1<<ssa.Quad-1)
}
