package wasmrt

import (
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// WindowMemory is the most that buffers can take together while launches are compiled.
	WindowMemory = 1984 << 20
	// overhead is the room beyond the limit for gaps, shared windows and
	// stacks. There is no more, because a kernel can touch all of the window.
	overhead = 128 << 20
	// farSize is all the addresses that there are for buffers outside the window.
	farSize = machine.DeviceEnd - machine.FarBase
)

func mapMemory(config Config) (*machine.Memory, error) {
	size := min(alignUp(config.MemoryLimit+overhead, wasm.PageSize), machine.WindowSize)
	mapping, err := takeMapping(machine.EngineSize + size)
	memory := &machine.Memory{Base: machine.DeviceBase, Mapping: mapping}
	if config.Foreign {
		memory.Base = 0
	}
	return memory, err
}

func reserve(size uint64) ([]byte, error) {
	mapping, err := pages.Reserve(size)
	if err != nil {
		return nil, say.Errorf("the system refuses %s of addresses for device memory (%w); they cost nothing until they are used, "+
			"so lift `ulimit -v` or strict overcommit", humanize.IBytes(size), err)
	}
	return mapping, nil
}

// A small launch on a fresh device would spend half its time on page faults and on unmapping. So a device that has
// used only the start of its window leaves its mapping to the next: all zeros again, but with those pages still there.
var spareMappings = make(chan []byte, 2)

const (
	// keptWindow is that start. It is cleared by writing, and never given back to the system.
	keptWindow = machine.GuardSize + 256<<10
	// keptState is likewise the start of the states of keptCores cores.
	keptState, keptCores = 16 << 10, 2
)

func takeMapping(size uint64) ([]byte, error) {
	select {
	case mapping := <-spareMappings:
		if uint64(len(mapping)) == size {
			return mapping, nil
		}
		if err := pages.Release(mapping); err != nil {
			return nil, err
		}
	default:
	}
	return reserve(size)
}

// leaveMapping clears all of it, since a kernel may have written anywhere. Buffers lay in the window's first bytes.
func leaveMapping(mapping []byte, windowUsed uint64) (left bool) {
	var kept []pages.Range
	for core := range uint64(keptCores) {
		kept = append(kept, pages.Range{Start: core * abi.StateSize, Size: keptState})
	}
	if pages.Reset(mapping, append(kept, pages.Range{Start: machine.EngineSize + machine.GuardSize, Size: windowUsed - machine.GuardSize})) != nil {
		return false
	}
	select {
	case spareMappings <- mapping:
		return true
	default:
		return false
	}
}

func unmapMemory(memory *machine.Memory, windowUsed uint64) error {
	if windowUsed <= keptWindow && leaveMapping(memory.Mapping, windowUsed) {
		return nil
	}
	err := pages.Release(memory.Mapping)
	if far := memory.Far().Bytes; far != nil {
		err = errors.Join(err, pages.Release(far))
	}
	return err
}

func alignUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }
