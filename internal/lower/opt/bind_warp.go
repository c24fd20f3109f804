package opt

import (
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// A warp function becomes three steps: each lane publishes its operand, a cut
// waits for the warp, and each lane reads what it needs of its peers'.

func (b binder) lane() *ir.Value { return b.With(wasm.I32And, b.thread(), ssa.LastLane) }

// publish gives the function that reads v, or absent for an inactive lane, at a
// thread's index. The index may lie up to a warp outside the block.
func (b binder) publish(v *ir.Value, absent uint32) (peer func(thread *ir.Value) *ir.Value) {
	b.Value(ssa.OpPublish, wasm.Void, 0, v, b.I32(int(absent)))
	b.Value(ssa.OpCut, wasm.Void, 0)
	return func(thread *ir.Value) *ir.Value { return b.Value(ssa.OpPeer, wasm.I32, 0, thread) }
}

// shuffle reads the source lane's operand, or the lane's own if the source lies outside its
// part of the warp. The source is the thread's index plus or xor a step, so that the read has
// a regular shape.
func (b binder) shuffle(kind hostabi.Import, v, operand, width *ir.Value) *ir.Value {
	peer, thread, lane := b.publish(v, 0), b.thread(), b.lane()
	within := b.With(wasm.I32And, b.With(wasm.I32Sub, width, 1), ssa.LastLane)
	place, step := b.Op(wasm.I32And, lane, within), b.With(wasm.I32And, operand, ssa.LastLane)
	var source, reaches *ir.Value
	switch kind {
	case hostabi.ShuffleUp:
		source, reaches = b.Op(wasm.I32Sub, thread, step), b.Op(wasm.I32LeU, operand, place)
	case hostabi.ShuffleDown:
		source, reaches = b.Add(thread, step), b.Op(wasm.I32LeU, operand, b.Op(wasm.I32Sub, within, place))
	case hostabi.ShuffleXor:
		source = b.Op(wasm.I32Xor, thread, step)
		reaches = b.Op(wasm.I32LeU, b.Op(wasm.I32Xor, lane, operand), b.Op(wasm.I32Or, lane, within))
	default:
		first := b.Op(wasm.I32And, thread, b.With(wasm.I32Xor, within, -1))
		return peer(b.Add(first, b.Op(wasm.I32And, operand, within)))
	}
	return b.Choose(reaches, peer(source), peer(thread))
}

// ballot adds up one bit from each lane.
func (b binder) ballot(predicate *ir.Value) *ir.Value {
	return b.reduce(hostabi.AddInt, b.Choose(predicate, b.Op(wasm.I32Shl, b.I32(1), b.lane()), b.I32(0)))
}

// neutral has the operand that leaves the other one as it is: for floats -0 and NaN.
var neutral = map[hostabi.CombineOp]uint32{
	hostabi.MinSigned: math.MaxInt32, hostabi.MaxSigned: 1 << 31, hostabi.MinUnsigned: math.MaxUint32,
	hostabi.AddF32: 1 << 31, hostabi.MinF32: 0x7fc00000, hostabi.MaxF32: 0x7fc00000,
}

// reduce combines all 32 lanes' operands in a fixed tree, since the order shows in a sum of
// floats. Each operand has a uniform address, so a group computes the result only once.
func (b binder) reduce(op hostabi.CombineOp, v *ir.Value) *ir.Value {
	if op == hostabi.Increment || op == hostabi.Decrement {
		b.Decline("it reduces with an operation that has no neutral element")
	}
	peer, first := b.publish(v, neutral[op]), b.With(wasm.I32And, b.thread(), ^ssa.LastLane)
	var tree func(low, count int64) *ir.Value
	tree = func(low, count int64) *ir.Value {
		if count == 1 {
			return peer(b.With(wasm.I32Add, first, low))
		}
		return b.Combine(op, tree(low, count/2), tree(low+count/2, count/2))
	}
	return tree(0, hostabi.WarpSize)
}
