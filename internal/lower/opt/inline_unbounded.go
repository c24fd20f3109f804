package opt

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// callUnbounded is call for a kernel whose stack may overflow. It tests for that as the interpreter
// does, and marks a function that turns out to call itself for unwind. One without a result gives 0.
func (in *inliner) callUnbounded(callee *ir.Func, args []*ir.Value, caller ir.Pos) *ir.Value {
	b, resultType := in.b, callee.Result
	if resultType == wasm.Void {
		resultType = wasm.I32
	}
	marker := in.mark(append(slices.Clip(args), in.deepen(callee, args[len(args)-1]))...)
	if i := slices.IndexFunc(in.active, func(a *activation) bool { return a.callee == callee }); i >= 0 {
		c := &recursiveCall{call: marker, result: b.Append(b.Block, ir.Param, resultType, b.Pos)}
		in.active[i].again = append(in.active[i].again, c)
		for _, between := range in.active[i+1:] {
			between.callsOuter = true
		}
		return c.result
	}
	a := &activation{callee: callee, enter: marker}
	for _, arg := range marker.Args {
		a.params = append(a.params, b.Append(b.Block, ir.Param, arg.Type, b.Pos))
	}
	result := cmp.Or(in.copyBody(a, a.params, caller), b.Constant(resultType, 0))
	switch {
	case a.again == nil:
		for i, param := range a.params {
			param.Become(marker.Args[i])
		}
		marker.Become(result)
	case a.callsOuter:
		in.Decline("%s is recursive, both by itself and through a caller", callee.Name)
	default:
		a.leave, in.recursive = in.mark(a.params[len(a.params)-1], result), append(in.recursive, a)
	}
	return result
}

// mark ends the present block with an ir.Call that holds some values.
func (in *inliner) mark(values ...*ir.Value) *ir.Value {
	marker := in.b.Append(in.b.Block, ir.Call, wasm.Void, in.b.Pos, values...)
	in.b.Split()
	return marker
}

// deepen gives the depth of a call from the present function, once it has tested that there is room for it.
func (in *inliner) deepen(callee *ir.Func, stackPointer *ir.Value) *ir.Value {
	b := in.b
	if len(in.active) == 0 {
		return b.I32(0)
	}
	params := in.active[len(in.active)-1].params
	depth := b.With(wasm.I32Add, params[len(params)-1], 1)
	in.overflowIf(b.With(wasm.I32GtU, depth, ir.MaxCallDepth), abi.TooDeep)
	if size := b.I32(int(callee.FrameSize)); callee.FrameSize > 0 {
		in.checkOnStack(b.Op(wasm.I32Sub, stackPointer, size), size)
	}
	return depth
}

// checkOnStack ends the launch unless a range lies within the thread's stack.
func (in *inliner) checkOnStack(address, size *ir.Value) {
	b, whole := binder{in.Unit, in.b}, int64(in.Kernel.StackSize)
	room := b.Op(wasm.I32Sub, b.resized(b.Value(ssa.OpStackTop, in.Module.Pointer, 0), address.Type), address)
	in.overflowIf(b.Op(wasm.I32Or, b.With(wasm.I32GtU, room, whole), b.Op(wasm.I32GtU, size, room)), abi.StackFull)
}

func (in *inliner) overflowIf(condition *ir.Value, kind abi.SiteKind) {
	b, overflows, fits := in.b, in.b.EmptyBlock(), in.b.EmptyBlock()
	b.Branch(condition, overflows, fits)
	b.Start(overflows)
	b.Value(ssa.OpStop, wasm.Void, uint64(kind))
	b.Start(fits)
}
