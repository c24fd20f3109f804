package ir

import (
	"fmt"
	"maps"
	"slices"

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

// needs is what a function takes of the device, apart from its callees'.
type needs struct {
	callees []*Func
	shared  []int
	// stack and unbounded include the callees, once measured.
	stack               uint64
	unbounded           bool
	measuring, measured bool
}

type callGraph struct {
	*Module
	needs map[*Func]*needs
	// steps counts the edges that have been followed, for all kernels together.
	steps *int
}

func (ld *loader) findKernels() error {
	if len(ld.Description.Kernels) > maxKernels {
		return fmt.Errorf("the module has more than %d kernels", maxKernels)
	}
	exports := map[string]*Func{}
	for _, export := range ld.Binary.Exports {
		if export.Kind == wasm.ExternFunc {
			exports[export.Name] = ld.Funcs[export.Index]
		}
	}
	graph := callGraph{ld.Module, map[*Func]*needs{}, new(int)}
	for _, described := range ld.Description.Kernels {
		f := exports[described.Export]
		if f == nil || f.Result != wasm.Void || countArguments(described) != len(f.Params)-1 {
			return fmt.Errorf("kernel %q has no export that matches its description", described.Name)
		}
		kernel := &Kernel{Kernel: described, Func: f}
		if !graph.placeShared(kernel) {
			return fmt.Errorf("the module is too large: its kernels together reach more than %d calls", maxCallSteps)
		}
		all := graph.measure(f)
		stack := all.stack
		kernel.Unbounded = all.unbounded
		if all.unbounded {
			stack += unboundedStack
		}
		kernel.StackSize = uint32(roundUp(min(stack, maxFrame), stackAlign))
		ld.Kernels = append(ld.Kernels, kernel)
	}
	return nil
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
		}
	}
	g.needs[f] = n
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

// placeShared gives false if that takes too many steps.
func (g callGraph) placeShared(kernel *Kernel) bool {
	kernel.SharedOffsets = map[int]uint32{}
	seen := map[*Func]bool{kernel.Func: true}
	for work := []*Func{kernel.Func}; len(work) > 0; work = work[1:] {
		n := g.of(work[0])
		*g.steps += len(n.callees) + len(n.shared)
		if *g.steps > maxCallSteps {
			return false
		}
		for _, object := range n.shared {
			kernel.SharedOffsets[object] = 0
		}
		for _, callee := range n.callees {
			if !seen[callee] {
				seen[callee] = true
				work = append(work, callee)
			}
		}
	}
	var end uint64
	for _, index := range slices.Sorted(maps.Keys(kernel.SharedOffsets)) {
		object := g.Description.Objects[index]
		start := min(roundUp(end, max(uint64(object.Align), sharedAlign)), maxFrame)
		kernel.SharedOffsets[index] = uint32(start)
		end = min(start+uint64(object.Size), maxFrame)
	}
	kernel.StaticShared = uint32(roundUp(end, sharedAlign))
	return true
}
