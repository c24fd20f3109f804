package cores

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxPrograms is how many compiled kernels are kept.
const maxPrograms = 256

// dumpVariable names a file to which lower's listing after each pass is appended.
const dumpVariable = "SIMTBOX_DUMP_PASSES"

var errStillCompiling = errors.New("the kernel was still being compiled")

// programs caches the compiled code of a pool.
type programs struct {
	lock    sync.Mutex
	runtime wazero.Runtime
	byKey   map[programKey]*program
}

type programKey struct {
	module    *machine.Module
	kernel    *ir.Kernel
	block     machine.Dim3
	lastBlock uint32
}

// program is a kernel that is compiled for one shape of block.
type program struct {
	*abi.Program
	// ready is closed when compiling has ended.
	ready    chan struct{}
	err      error
	compiled wazero.CompiledModule
	// instances is by the number of the core, which alone touches its element.
	instances [abi.MaxCores]instance
	users     int
}

type instance struct {
	module api.Module
	run    api.Function
}

// compiled gives a launch's code, which the caller must release. Compiling
// cannot be stopped, so at the end of ctx it is left to finish by itself.
func (p *Pool) compiled(ctx context.Context, launch *machine.Launch) (*program, error) {
	key := programKey{launch.Module, launch.Kernel, launch.Block, math.MaxUint16}
	if slices.Max(launch.Grid[:]) > math.MaxUint16 {
		key.lastBlock = math.MaxUint32
	}
	code, err := p.acquire(key)
	if err != nil {
		return nil, err
	}
	select {
	case <-code.ready:
		err = code.err
	case <-ctx.Done():
		err = errStillCompiling
	}
	if err != nil {
		p.release(code)
	}
	return code, err
}

func (p *Pool) acquire(key programKey) (*program, error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.runtime == nil {
		if err := p.startRuntime(); err != nil {
			return nil, err
		}
	}
	code := p.byKey[key]
	if code == nil {
		p.makeRoom()
		code = &program{ready: make(chan struct{}), users: 1}
		p.byKey[key] = code
		go func() {
			defer p.release(code)
			code.err = p.compile(code, key)
			close(code.ready)
		}()
	}
	code.users++
	return code, nil
}

func (ps *programs) release(code *program) {
	ps.lock.Lock()
	defer ps.lock.Unlock()
	code.users--
}

func (ps *programs) makeRoom() {
	for key, code := range ps.byKey {
		if len(ps.byKey) < maxPrograms {
			return
		}
		if code.users == 0 {
			delete(ps.byKey, key)
			code.close()
		}
	}
}

func (code *program) close() {
	for _, in := range code.instances {
		if in.module != nil {
			_ = in.module.Close(context.Background()) // it holds nothing that can fail to close
		}
	}
	if code.compiled != nil {
		_ = code.compiled.Close(context.Background())
	}
}

// Close releases the instances. No launch may be running.
func (p *Pool) Close() {
	if p.runtime != nil {
		_ = p.runtime.Close(context.Background())
	}
}

func (p *Pool) startRuntime() error {
	ctx := context.Background()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesThreads))
	call := api.GoFunc(func(_ context.Context, stack []uint64) {
		stack[0] = p.cores[uint32(stack[0])/abi.StateSize].serve(int(int32(stack[1])), int(int32(stack[2])), stack[3:])
	})
	_, err := r.NewHostModuleBuilder(abi.ImportModule).NewFunctionBuilder().
		WithGoFunction(call, slices.Repeat([]api.ValueType{api.ValueTypeI32}, abi.CallParams), []api.ValueType{api.ValueTypeI64}).
		Export(abi.ImportCall).Instantiate(ctx)
	if err == nil {
		p.runtime, p.byKey = r, map[programKey]*program{}
	}
	return err
}

func (p *Pool) compile(code *program, key programKey) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("BUG: lowering %s: %v\n%s", key.kernel.Name, cause, debug.Stack())
		}
	}()
	config := lower.Config{
		Block: key.block, LastBlock: key.lastBlock,
		Base: uint32(p.memory.Base), Pages: uint32(len(p.memory.Mapping) / wasm.PageSize),
	}
	for _, address := range key.module.Addresses {
		config.Addresses = append(config.Addresses, uint32(address))
	}
	if path := os.Getenv(dumpVariable); path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			return fmt.Errorf("%s: %w", dumpVariable, err)
		}
		defer file.Close()
		config.Dump, config.Verify = file, true
	}
	if p.Tune != nil {
		p.Tune(&config)
	}
	if code.Program, err = lower.Lower(key.module.Module, key.kernel, config); err != nil {
		return err
	}
	if code.compiled, err = p.runtime.CompileModule(context.Background(), code.Binary); err != nil {
		return fmt.Errorf("BUG: compiling the lowered code: %w", err)
	}
	code.Binary = nil
	return nil
}

// function gives a core's own instance of the code. Each has a memory of its
// own as wazero sees it, but all are the device's one mapping.
func (p *Pool) function(code *program, c *core) (api.Function, error) {
	in := &code.instances[c.number]
	if in.module == nil {
		ctx := experimental.WithMemoryAllocator(context.Background(), mapping(p.memory.Mapping))
		module, err := p.runtime.InstantiateModule(ctx, code.compiled, wazero.NewModuleConfig().WithName(""))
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
