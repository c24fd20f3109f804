package ir

import (
	"fmt"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// vectorFunction is one as it is before any kernel has placed its shared objects.
type vectorFunction struct {
	*Kernel
	shared []int
}

// placeWithVectorFunctions lays out a kernel's shared memory, which its vector functions use too.
func (g callGraph) placeWithVectorFunctions(kernel *Kernel, reached *uses) error {
	if !kernel.Hybrid {
		kernel.SharedOffsets, kernel.StaticShared = g.placeShared(reached.shared, 0)
		return refuseScalarImports(kernel)
	}
	kernel.VectorFunctions = map[uint64]*Kernel{}
	for _, index := range reached.queued {
		if index.Op != Const || index.Aux >= uint64(len(g.Description.VectorFunctions)) {
			return fmt.Errorf("kernel %q: the function of vf_call must be a constant below %d", kernel.Name, len(g.Description.VectorFunctions))
		}
		function, err := g.vectorFunction(index.Aux)
		if err != nil {
			return err
		}
		if err := g.spend(len(function.shared)); err != nil {
			return err
		}
		kernel.VectorFunctions[index.Aux] = function.Kernel
	}
	own := g.placeHybrid(kernel, reached.shared)
	for index, function := range kernel.VectorFunctions {
		// The others are the same in every kernel, and so are compiled once.
		if len(g.vectorFunctions[index].shared) > 0 || function.Calls(hostabi.SharedBase) {
			placed := *function
			placed.SharedOffsets, placed.StaticShared = kernel.SharedOffsets, kernel.StaticShared
			if len(own[index]) > 0 {
				placed.SharedOffsets = own[index]
			}
			kernel.VectorFunctions[index] = &placed
		}
	}
	return nil
}

func (g callGraph) vectorFunction(index uint64) (*vectorFunction, error) {
	if known := g.vectorFunctions[index]; known != nil {
		return known, nil
	}
	function, reached, err := g.entry(g.Description.VectorFunctions[index])
	if err != nil {
		return nil, err
	}
	if size := function.PackedSize(); size > hostabi.MaxPackedSize {
		return nil, fmt.Errorf("the arguments of %q take %d bytes, but a vector function may have %d", function.Name, size, hostabi.MaxPackedSize)
	}
	function.Hybrid = false
	g.vectorFunctions[index] = &vectorFunction{function, reached.shared}
	return g.vectorFunctions[index], refuseScalarImports(function)
}

func refuseScalarImports(entry *Kernel) error {
	for i := range hostabi.Import(len(hostabi.Imports())) {
		if i.IsScalar() && entry.Calls(i) {
			return fmt.Errorf("%q uses %s, which only the scalar code of a hybrid kernel may do", entry.Name, i)
		}
	}
	return nil
}

// spins works out Kernel.Spins for one function.
func spins(f *Func) bool {
	polls, writes := map[*Loop]bool{}, map[*Loop]bool{}
	for v := range f.All {
		switch class, loop := v.Op.Info().Class, v.Block.Loop; {
		case loop == nil:
		case class == wasm.AtomicLoad:
			polls[loop] = polls[loop] || isFixedAddress(v.Args[0], loop)
		case class > wasm.Load:
			writes[loop] = true
		}
	}
	for loop, polled := range polls {
		if polled && !writes[loop] {
			return true
		}
	}
	return false
}

func isFixedAddress(address *Value, loop *Loop) bool {
	const deepest = 4
	for range deepest {
		switch {
		case !loop.Contains(address.Block) || address.IsObjectAddress():
			return true
		case address.Op != wasm.I64Add && address.Op != wasm.I32Add || address.Args[1].Op != Const:
			return false
		}
		address = address.Args[0]
	}
	return false
}
