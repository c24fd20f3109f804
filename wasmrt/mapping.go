package wasmrt

import (
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	addressSpace = 2 << 30
	// overhead is the room beyond the limit for gaps, shared windows and
	// stacks. There is no more, because a kernel can touch all that is mapped.
	overhead = 128 << 20
)

func mapMemory(config Config) (*machine.Memory, error) {
	size := min(alignUp(config.MemoryLimit+overhead, wasm.PageSize), addressSpace)
	mapping, err := pages.Reserve(machine.EngineSize + size)
	memory := &machine.Memory{Base: machine.DeviceBase, Mapping: mapping}
	if config.Foreign {
		memory.Base = 0
	}
	return memory, err
}

func unmapMemory(memory *machine.Memory) error { return pages.Release(memory.Mapping) }

func alignUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }
