package ir

import (
	"fmt"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	maxKernels = 4096
	// maxCallSteps bounds the time and memory that finding the kernels' needs takes.
	maxCallSteps = 4 << 20
	// unboundedStack is what a thread gets for recursion and dynamic frames.
	unboundedStack = 16 << 10
	sharedAlign    = 32
	stackAlign     = 16
)

// uses is what some code names.
type uses struct {
	// shared has objects, and queued the first operands of vf_call.
	shared []int
	queued []*Value
	// imports has a bit for each. An extern array counts as shared_base.
	imports uint64
	spins   bool
}

// needs is what a function takes of the device, apart from its callees'.
type needs struct {
	uses
	callees []*Func
	// stack and unbounded include the callees, once measured.
	stack               uint64
	unbounded           bool
	measuring, measured bool
}

type callGraph struct {
	*Module
	needs map[*Func]*needs
	// steps counts the edges that have been followed, for all kernels together.
	steps           *int
	exports         map[string]*Func
	vectorFunctions map[uint64]*vectorFunction
}

func (ld *loader) findKernels() error {
	if len(ld.Description.Kernels) > maxKernels {
		return fmt.Errorf("the module has more than %d kernels", maxKernels)
	}
	graph := callGraph{ld.Module, map[*Func]*needs{}, new(int), map[string]*Func{}, map[uint64]*vectorFunction{}}
	for _, export := range ld.Binary.Exports {
		if export.Kind == wasm.ExternFunc {
			graph.exports[export.Name] = ld.Funcs[export.Index]
		}
	}
	for _, described := range ld.Description.Kernels {
		kernel, reached, err := graph.entry(described)
		if err == nil {
			err = graph.placeWithVectorFunctions(kernel, reached)
		}
		if err != nil {
			return err
		}
		ld.Kernels = append(ld.Kernels, kernel)
	}
	return nil
}

// entry gives a kernel or a vector function all but its shared memory, and tells what it reaches.
func (g callGraph) entry(described hostabi.Kernel) (*Kernel, *uses, error) {
	f := g.exports[described.Export]
	if f == nil || f.Result != wasm.Void || countArguments(described) != len(f.Params)-1 {
		return nil, nil, fmt.Errorf("kernel %q has no export that matches its description", described.Name)
	}
	reached, err := g.reach(f)
	if err != nil {
		return nil, nil, err
	}
	all := g.measure(f)
	stack := all.stack
	if all.unbounded {
		stack += unboundedStack
	}
	return &Kernel{
		Kernel: described, Func: f, imports: reached.imports, Spins: reached.spins,
		StackSize: uint32(roundUp(min(stack, maxFrame), stackAlign)), Unbounded: all.unbounded,
	}, reached, nil
}

func countArguments(kernel hostabi.Kernel) (n int) {
	for _, param := range kernel.Params {
		if param.Pass != hostabi.PassNothing {
			n++
		}
	}
	return n
}

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }

func (g callGraph) of(f *Func) *needs {
	if n := g.needs[f]; n != nil {
		return n
	}
	n, signatures := &needs{}, map[uint64]bool{}
	for v := range f.All {
		switch {
		case v.Op == Call:
			n.callees = append(n.callees, g.Funcs[v.Aux])
		case v.Op == CallIndirect && !signatures[v.Aux]:
			signatures[v.Aux] = true
			for _, index := range g.Targets(v) {
				n.callees = append(n.callees, g.Table[index])
			}
		case v.Op == Address && g.Description.Objects[v.Aux].Space == hostabi.SpaceShared:
			n.shared = append(n.shared, int(v.Aux))
		case v.Op == Address && g.Description.Objects[v.Aux].Space == hostabi.SpaceDynamicShared:
			n.imports |= 1 << hostabi.SharedBase
		case v.Op == Intrinsic:
			n.imports |= 1 << v.Aux
			if v.Calls(hostabi.VFCall) {
				n.queued = append(n.queued, v.Args[0])
			}
		}
	}
	g.needs[f], n.spins = n, spins(f)
	return n
}

func (g callGraph) measure(f *Func) *needs {
	n := g.of(f)
	if n.measuring || n.measured {
		n.unbounded = n.unbounded || n.measuring
		return n
	}
	n.measuring = true
	for _, callee := range n.callees {
		below := g.measure(callee)
		n.stack, n.unbounded = max(n.stack, below.stack), n.unbounded || below.unbounded
	}
	n.stack += roundUp(uint64(f.FrameSize), stackAlign)
	n.measuring, n.measured, n.unbounded = false, true, n.unbounded || f.DynamicFrame
	return n
}

// spend counts steps, and fails when there have been too many.
func (g callGraph) spend(steps int) error {
	*g.steps += steps
	if *g.steps > maxCallSteps {
		return fmt.Errorf("the module is too large: its kernels together reach more than %d calls", maxCallSteps)
	}
	return nil
}

// reach joins the uses of a function and of all that it can call.
func (g callGraph) reach(f *Func) (*uses, error) {
	all, seen := &uses{}, map[*Func]bool{f: true}
	for work := []*Func{f}; len(work) > 0; work = work[1:] {
		n := g.of(work[0])
		if err := g.spend(len(n.callees) + len(n.shared) + len(n.queued)); err != nil {
			return nil, err
		}
		all.shared, all.queued, all.imports = append(all.shared, n.shared...), append(all.queued, n.queued...), all.imports|n.imports
		all.spins = all.spins || n.spins
		for _, callee := range n.callees {
			if !seen[callee] {
				seen[callee] = true
				work = append(work, callee)
			}
		}
	}
	return all, nil
}
