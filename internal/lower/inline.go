package lower

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// inliner copies a kernel and all that it calls into one function.
type inliner struct {
	*compiler
	b      *builder
	active []*ir.Func
}

func inlineKernel(c *compiler) {
	in := &inliner{compiler: c, b: c.f.builder(false)}
	b, body := in.b, in.b.newBlock()
	b.block = b.Blocks[0]
	b.jump(body)
	b.start(body)
	threads, unit := c.config.Threads(), paddingUnit(c)
	c.paddedThreads = (threads + unit - 1) / unit * unit
	c.f.lastThread, c.f.lastBlock = uint64(c.paddedThreads-1), uint64(c.config.LastBlock)
	// The padding leaves at once, like threads that return.
	b.when(b.with(wasm.I32LtU, b.value(opThread, i32, 0), int64(threads)), in.callKernel)
	if b.block.Kind = ir.Return; c.err == nil {
		c.f.Analyze()
		c.f.RemoveCopies()
		shapeLoops(c.f)
	}
}

// paddingUnit is a warp if the kernel can tell one from another, and otherwise
// a group. A block of a few threads is not worth padding for that.
func paddingUnit(c *compiler) int {
	seen := map[*ir.Func]bool{c.kernel.Func: true}
	for work := []*ir.Func{c.kernel.Func}; len(work) > 0; work = work[1:] {
		for v := range work[0].All {
			if v.Op == ir.CallIndirect || v.Op == ir.Intrinsic && v.Aux >= uint64(hostabi.ActiveMask) && v.Aux <= uint64(hostabi.Reduce) {
				return hostabi.WarpSize
			}
			if v.Op == ir.Call && !seen[c.module.Funcs[v.Aux]] {
				seen[c.module.Funcs[v.Aux]], work = true, append(work, c.module.Funcs[v.Aux])
			}
		}
	}
	if threads := c.config.Threads(); c.config.Width == 0 && (threads < maxWidth || threads%quad == 0 && threads < 4*maxWidth) {
		return 1
	}
	return maxWidth
}

func (in *inliner) callKernel() {
	params := in.kernel.Func.Params
	var isPointer []bool
	for _, param := range in.kernel.Params {
		if t := in.module.Description.Type(param.Type); param.Pass != hostabi.PassNothing {
			isPointer = append(isPointer, param.Pass == hostabi.PassAddress || t != nil && t.Kind == hostabi.KindPointer)
		}
	}
	var args []*ir.Value
	for i, t := range params[:len(params)-1] {
		if isPointer[i] && t == i32 {
			args = append(args, binder{in.compiler, in.b}.pointerSetting(StateArgs+8*i+4))
		} else {
			args = append(args, in.b.value(opSetting, t, uint64(StateArgs+8*i)))
		}
	}
	in.call(in.kernel.Func, append(args, in.b.value(opStackTop, i32, 0)), 0)
}

// call appends the callee's code, and gives its result.
func (in *inliner) call(callee *ir.Func, args []*ir.Value, caller ir.Pos) *ir.Value {
	b := in.b
	if in.checkCallee(callee); in.err != nil {
		return b.constant(i32, 0)
	}
	in.active = append(in.active, callee)
	defer func() { in.active = in.active[:len(in.active)-1] }()

	c := newCloner(in.f)
	for _, v := range callee.Blocks[0].Values {
		if v.Op == ir.Param {
			c.values[v] = args[v.Aux]
		}
	}
	blocks := c.clone(callee.Blocks, func(pos ir.Pos) ir.Pos { return in.program.Place(pos, caller) })
	b.jump(blocks[0])
	after := b.newBlock()
	var results []*ir.Value
	for _, block := range blocks {
		end := b.newBlock()
		moveEnd(block, end)
		b.start(block)
		in.inlineCalls(block)
		if moveEnd(end, b.block); b.block.Kind == ir.Return {
			results, b.block.Control = append(results, b.block.Control), nil
			b.jump(after)
		}
	}
	b.start(after)
	return in.join(callee.Result, results)
}

func (in *inliner) join(t ir.Type, results []*ir.Value) *ir.Value {
	if t == void {
		return nil
	}
	return in.b.Append(in.b.block, ir.Phi, t, in.b.pos, results...)
}

func (in *inliner) checkCallee(callee *ir.Func) {
	switch {
	case slices.Contains(in.active, callee):
		in.decline("%s is recursive", callee.Name)
	case callee.DynamicFrame:
		in.decline("%s has a stack frame of varying size", callee.Name)
	case len(in.active) >= ir.MaxCallDepth/2 || in.f.NumValues+in.f.NumBlocks+callee.NumValues > maxValues:
		in.decline("it has more than %d operations", maxValues)
	}
}

func (in *inliner) inlineCalls(block *ir.Block) {
	values := block.Values
	block.Values = nil
	for _, v := range values {
		var result *ir.Value
		switch in.b.pos = v.Pos; {
		case v.Op == ir.Call:
			result = in.call(in.module.Funcs[v.Aux], v.Args, v.Pos)
		case v.Op == ir.CallIndirect:
			result = in.callIndirect(v)
		case v.Op == wasm.GlobalGet || v.Op == wasm.GlobalSet:
			in.decline("it has a mutable WebAssembly global")
		case v.Calls(hostabi.MarkLocal):
			result = v.Args[0]
		default:
			in.b.append(v)
		}
		if result != nil {
			v.Become(result)
		}
	}
}

// callIndirect tries each function that the call can reach.
func (in *inliner) callIndirect(call *ir.Value) *ir.Value {
	b, after := in.b, in.b.newBlock()
	args, index := call.Args[:len(call.Args)-1], call.Args[len(call.Args)-1]
	var results []*ir.Value
	for _, target := range in.module.Targets(call) {
		if in.err != nil {
			break
		}
		hit, miss := b.newBlock(), b.newBlock()
		b.pos = call.Pos
		b.branch(b.Append(b.block, wasm.I32Eq, i32, b.pos, index, b.i32(target)), hit, miss)
		b.start(hit)
		results = append(results, in.call(in.module.Table[target], args, call.Pos))
		b.jump(after)
		b.start(miss)
	}
	b.block.Pos = call.Pos
	b.start(after)
	return in.join(call.Type, results)
}
