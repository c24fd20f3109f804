package cores

import (
	"context"
	"crypto/rand"
	"math"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
)

type loadedKey struct {
	variant
	module *machine.Module
}

// loaded is a program on one device.
type loaded struct {
	*program
	release func()
	// instances is by the number of the core, which alone touches its element.
	instances [abi.MaxCores]instance
}

type instance struct {
	module api.Module
	run    api.Function
}

func variantOf(launch *machine.Launch, classes abi.Classes, constants abi.Constants) variant {
	wanted := variant{launch.Kernel, launch.Block, math.MaxUint16, classes, constants, launch.Of != nil, 0}
	if slices.Max(launch.Grid[:]) > math.MaxUint16 {
		wanted.lastBlock = math.MaxUint32
	}
	return wanted
}

// load gives a launch's code, which may not be ready yet. The caller must release the entry.
func (p *Pool) load(launch *machine.Launch, wanted variant) *entry[*loaded] {
	return p.loaded.acquire(loadedKey{wanted, launch.Module}, func() *loaded {
		held := p.compiler.acquire(wanted, launch.Module, p.memory)
		return &loaded{program: held.value, release: func() { p.compiler.programs.release(held) }}
	})
}

// instanceConfig names a source of random numbers, which no block module reads, since seeding wazero's own takes 8 µs.
var instanceConfig = wazero.NewModuleConfig().WithName("").WithRandSource(rand.Reader)

func (code *loaded) close() {
	for _, in := range code.instances {
		if in.module != nil {
			_ = in.module.Close(context.Background()) // it holds nothing that can fail to close
		}
	}
	code.release()
}

// function gives a core's own instance of the code. Each has a memory of its
// own as wazero sees it, but all are the device's one mapping.
func (p *Pool) function(code *loaded, c *core) (api.Function, error) {
	in := &code.instances[c.number]
	if in.module == nil {
		ctx := experimental.WithMemoryAllocator(context.Background(), mapping(p.memory.Mapping))
		module, err := code.runtime.InstantiateModule(ctx, code.compiled, instanceConfig)
		if err != nil {
			return nil, err
		}
		*in = instance{module, module.ExportedFunction(abi.ExportRun)}
	}
	return in.run, nil
}

type mapping []byte

func (m mapping) Allocate(_, _ uint64) experimental.LinearMemory { return m }
func (m mapping) Reallocate(size uint64) []byte                  { return m[:size] }
func (m mapping) Free()                                          {}
