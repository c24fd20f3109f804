package opt

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// inliner copies a kernel and all that it calls into one function.
type inliner struct {
	*ssa.Unit
	b      *ssa.Builder
	active []*activation
	// recursive has those that have called themselves, inner ones first.
	recursive []*activation
}

// Inline makes one function of the kernel and all that it calls. A call would need its masks
// and shapes passed at run time, and wazero inlines nothing.
func Inline(u *ssa.Unit) {
	in := &inliner{Unit: u, b: u.Code.NewBuilder(false)}
	b, body := in.b, in.b.EmptyBlock()
	b.Block = b.Blocks[0]
	b.Jump(body)
	b.Start(body)
	threads, unit := u.Config.Threads(), paddingUnit(u)
	u.SetThreads((threads + unit - 1) / unit * unit)
	// The padding leaves at once, like threads that return.
	b.When(b.With(wasm.I32LtU, b.Value(ssa.OpThread, wasm.I32, 0), int64(threads)), in.callKernel)
	b.Block.Kind = ir.Return
	if u.Err == nil {
		u.Code.Analyze()
		u.Code.RemoveCopies()
	}
	for _, a := range in.recursive {
		if u.Err == nil {
			unwind(u, a)
		}
	}
	if u.Err == nil {
		ssa.ShapeLoops(u.Code)
	}
}

// paddingUnit is a warp if the kernel can tell one from another, and otherwise
// a group. A block of a few threads is not worth padding for that.
func paddingUnit(u *ssa.Unit) int {
	seen := map[*ir.Func]bool{u.Kernel.Func: true}
	for work := []*ir.Func{u.Kernel.Func}; len(work) > 0; work = work[1:] {
		for v := range work[0].All {
			if v.Op == ir.CallIndirect || v.Op == ir.Intrinsic && v.Aux >= uint64(hostabi.ActiveMask) && v.Aux <= uint64(hostabi.Reduce) {
				return hostabi.WarpSize
			}
			if v.Op == ir.Call && !seen[u.Module.Funcs[v.Aux]] {
				seen[u.Module.Funcs[v.Aux]], work = true, append(work, u.Module.Funcs[v.Aux])
			}
		}
	}
	// Padding would put masks on every round of a grid-stride loop.
	strides := u.Kernel.Calls(hostabi.GridDim) && len(u.Kernel.Func.Loops) > 0
	if threads := u.Config.Threads(); u.Config.Width == 0 && (threads < ssa.MaxWidth || threads%ssa.Quad == 0 && (threads < 4*ssa.MaxWidth || strides)) {
		return 1
	}
	return ssa.MaxWidth
}

// callKernel reads the arguments from the core's state. The stack pointer is the last.
func (in *inliner) callKernel() {
	b, params := binder{in.Unit, in.b}, in.Kernel.Func.Params
	var args []*ir.Value
	for i, param := range abi.PassedParams(in.Kernel) {
		args = append(args, b.argument(i, params[i], abi.IsAddress(in.Module, param)))
	}
	in.call(in.Kernel.Func, append(args, b.toInt(b.Value(ssa.OpStackTop, in.Module.Pointer, 0))), 0)
}

// call appends the callee's code, and gives its result.
func (in *inliner) call(callee *ir.Func, args []*ir.Value, caller ir.Pos) *ir.Value {
	if len(in.active) >= ir.MaxCallDepth/2 || in.Code.NumValues+in.Code.NumBlocks+callee.NumValues > ssa.MaxValues {
		in.Decline("it has more than %d operations", ssa.MaxValues)
	}
	switch {
	case in.Err != nil:
		return in.b.I32(0)
	case in.Kernel.Unbounded:
		return in.callUnbounded(callee, args, caller)
	}
	return in.copyBody(&activation{callee: callee}, args, caller)
}

func (in *inliner) copyBody(a *activation, args []*ir.Value, caller ir.Pos) *ir.Value {
	b, callee := in.b, a.callee
	in.active = append(in.active, a)
	defer func() { in.active = in.active[:len(in.active)-1] }()

	c := ssa.NewCloner(in.Code)
	for _, v := range callee.Blocks[0].Values {
		if v.Op == ir.Param {
			c.Values[v] = args[v.Aux]
		}
	}
	blocks := c.Clone(callee.Blocks, func(pos ir.Pos) ir.Pos { return in.Program.Place(pos, caller) })
	b.Jump(blocks[0])
	after := b.EmptyBlock()
	var results []*ir.Value
	for _, block := range blocks {
		end := b.EmptyBlock()
		ssa.MoveEnd(block, end)
		b.Start(block)
		in.inlineCalls(block)
		ssa.MoveEnd(end, b.Block)
		if b.Block.Kind == ir.Return {
			results, b.Block.Control = append(results, b.Block.Control), nil
			b.Jump(after)
		}
	}
	b.Start(after)
	return in.join(callee.Result, results)
}

// join merges the results of a callee's returns.
func (in *inliner) join(t ir.Type, results []*ir.Value) *ir.Value {
	if t == wasm.Void {
		return nil
	}
	return in.b.Append(in.b.Block, ir.Phi, t, in.b.Pos, results...)
}

func (in *inliner) inlineCalls(block *ir.Block) {
	values := block.Values
	block.Values = nil
	for _, v := range values {
		var result *ir.Value
		in.b.Pos = v.Pos
		switch {
		case v.Op == ir.Call:
			result = in.call(in.Module.Funcs[v.Aux], v.Args, v.Pos)
		case v.Op == ir.CallIndirect:
			result = in.callIndirect(v)
		case v.Op == wasm.GlobalGet || v.Op == wasm.GlobalSet:
			in.Decline("it has a mutable WebAssembly global")
		case v.Calls(hostabi.MarkLocal):
			result = v.Args[0]
			if in.active[len(in.active)-1].callee.DynamicFrame {
				in.checkOnStack(v.Args[0], v.Args[1])
			}
		default:
			in.b.Put(v)
		}
		if result != nil {
			v.Become(result)
		}
	}
}

// callIndirect tries each function that the call can reach.
func (in *inliner) callIndirect(call *ir.Value) *ir.Value {
	b, after := in.b, in.b.EmptyBlock()
	args, index := call.Args[:len(call.Args)-1], call.Args[len(call.Args)-1]
	var results []*ir.Value
	for _, target := range in.Module.Targets(call) {
		if in.Err != nil {
			break
		}
		hit, miss := b.EmptyBlock(), b.EmptyBlock()
		b.Pos = call.Pos
		b.Branch(b.Append(b.Block, wasm.I32Eq, wasm.I32, b.Pos, index, b.I32(target)), hit, miss)
		b.Start(hit)
		results = append(results, in.call(in.Module.Table[target], args, call.Pos))
		b.Jump(after)
		b.Start(miss)
	}
	b.Block.Pos = call.Pos
	b.Start(after)
	return in.join(call.Type, results)
}
