package check

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// habits are what a kernel's code can do, which tells the rules that it needs.
type habits struct {
	// communicates tells that it has atomic or volatile accesses, or may use those past the cache so.
	communicates bool
	// polls tells that it has a loop that waits on loads past the cache.
	polls bool
	// recurses may also be set by a frame of varying size.
	recurses bool
}

func (c *Checker) habitsOf(launch *machine.Launch) habits {
	h, known := c.kernelHabits[launch.Kernel]
	if known {
		return h
	}
	reached := []*ir.Func{launch.Kernel.Func}
	h.recurses = launch.Kernel.Unbounded
	for _, function := range launch.Kernel.VectorFunctions {
		reached, h.recurses = append(reached, function.Func), h.recurses || function.Unbounded
	}
	seen := map[uint64]bool{}
	for i := 0; i < len(reached); i++ {
		h.polls = h.polls || pollsPastCache(reached[i])
		for v := range reached[i].All {
			h.communicates = h.communicates || h.polls || v.Op.Info().Class >= wasm.AtomicLoad || v.Op == ir.CallIndirect ||
				slices.ContainsFunc([]hostabi.Import{hostabi.Atomic, hostabi.Atomic64, hostabi.Fence}, v.Calls)
			if v.Op == ir.Call && !seen[v.Aux] {
				seen[v.Aux], reached = true, append(reached, launch.Module.Funcs[v.Aux])
			}
		}
	}
	c.kernelHabits[launch.Kernel] = h
	return h
}

// countsAsVolatile tells the accesses past the cache that may pass a flag. A load always
// may. Many kernels store their results so, which are plain unless a fence came before or a loop polls.
func (l *launch) countsAsVolatile(w *interp.Warp, b *block, a *interp.Access, lanes interp.Mask) bool {
	return lanes&^w.Uncached == 0 && (a.Kind == interp.Load || l.polls || b.released != nil || b.warps[w.Index].toBlock != nil)
}

// pollsPastCache reports whether a function has a loop that uses the cache hint and stores nothing.
func pollsPastCache(f *ir.Func) bool {
	hints, stores := map[*ir.Loop]bool{}, map[*ir.Loop]bool{}
	for v := range f.All {
		hints[v.Block.Loop] = hints[v.Block.Loop] || v.Calls(hostabi.CacheHint)
		stores[v.Block.Loop] = stores[v.Block.Loop] || v.Op.Info().Class == wasm.Store
	}
	for _, loop := range f.Loops {
		if hints[loop] && !stores[loop] {
			return true
		}
	}
	return false
}
