package wasmrt

import (
	"errors"

	"github.com/dustin/go-humanize"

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
	mapping, err := reserve(machine.EngineSize + size)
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

func unmapMemory(memory *machine.Memory) error {
	err := pages.Release(memory.Mapping)
	if far := memory.Far().Bytes; far != nil {
		err = errors.Join(err, pages.Release(far))
	}
	return err
}

func alignUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }
