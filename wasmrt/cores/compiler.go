package cores

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
	"github.com/simtbox/simtbox/wasmrt/store"
)

// dumpVariable names a file to which lower's listing after each pass is appended.
const dumpVariable = "SIMTBOX_DUMP_PASSES"

// Compiler turns kernels into machine code, and keeps it for any number of
// pools. The zero value is ready.
type Compiler struct {
	// Tune, if set before the first launch, changes how kernels are lowered.
	Tune func(*lower.Config)
	// Store, if set, keeps large kernels for other processes.
	Store *store.Store

	// wazero starts with the first kernel, so that a seeded run does without.
	start    sync.Once
	runtime  wazero.Runtime
	startErr error

	programs     cache[programKey, *program]
	specials     cache[variant, *specials]
	compilations atomic.Uint64
}

// variant is what a launch asks of a kernel's code.
type variant struct {
	kernel    *ir.Kernel
	block     machine.Dim3
	lastBlock uint32
	classes   abi.Classes
	constants abi.Constants
	dispatch  bool
	rival     int
}

// programKey is all that the code depends on.
type programKey struct {
	variant
	// layout words the device's window, and where the module's data lies in it.
	layout string
}

// program is a kernel that is compiled for one shape of block.
type program struct {
	*abi.Program
	variant variant
	contest contest
	// ready is closed when compiling has ended.
	ready    chan struct{}
	err      error
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// Compilations counts the kernels that had to be lowered.
func (c *Compiler) Compilations() uint64 { return c.compilations.Load() }

// acquire starts compiling, unless that has been done. The caller must release the entry.
func (c *Compiler) acquire(wanted variant, module *machine.Module, memory *machine.Memory) *entry[*program] {
	config := lower.Config{
		Block: wanted.block, LastBlock: wanted.lastBlock, Classes: wanted.classes, Constants: wanted.constants, Dispatch: wanted.dispatch, Rival: wanted.rival,
		Base: uint32(memory.Base), Pages: uint32(len(memory.Mapping) / wasm.PageSize),
	}
	for _, address := range module.Addresses {
		config.Addresses = append(config.Addresses, uint32(address))
	}
	return c.programs.acquire(programKey{wanted, fmt.Sprint(config.Base, config.Pages, config.Addresses)}, func() *program {
		code := &program{variant: wanted, ready: make(chan struct{})}
		go func() {
			code.err = c.compile(code, module.Module, wanted.kernel, config)
			close(code.ready)
		}()
		return code
	})
}

func (code *program) isReady() bool {
	select {
	case <-code.ready:
		return true
	default:
		return false
	}
}

// close does not wait for compiling, which cannot be stopped.
func (code *program) close() {
	go func() {
		<-code.ready
		if code.compiled != nil {
			_ = code.compiled.Close(context.Background()) // it holds nothing that can fail to close
		}
	}()
}

// runnerKey finds, in the context of a call, the runner of the code.
type runnerKey struct{}

// newRuntime gives wazero with the block modules' import. The cache may be nil.
func newRuntime(files wazero.CompilationCache) (wazero.Runtime, error) {
	ctx, config := context.Background(), wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesThreads)
	runtime := wazero.NewRuntimeWithConfig(ctx, config.WithCompilationCache(files))
	call := api.GoFunc(func(ctx context.Context, stack []uint64) {
		stack[0] = ctx.Value(runnerKey{}).(*runner).serve(int(int32(stack[1])), int(int32(stack[2])), stack[3:])
	})
	_, err := runtime.NewHostModuleBuilder(abi.ImportModule).NewFunctionBuilder().
		WithGoFunction(call, slices.Repeat([]api.ValueType{api.ValueTypeI32}, abi.CallParams), []api.ValueType{api.ValueTypeI64}).
		Export(abi.ImportCall).Instantiate(ctx)
	return runtime, err
}

func (c *Compiler) compile(code *program, module *ir.Module, kernel *ir.Kernel, config lower.Config) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("BUG: lowering %s: %v\n%s", kernel.Name, cause, debug.Stack())
		}
	}()
	if path := os.Getenv(dumpVariable); path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			return fmt.Errorf("%s: %w", dumpVariable, err)
		}
		defer file.Close()
		config.Dump, config.Verify = file, true
	}
	if c.Tune != nil {
		c.Tune(&config)
	}
	if err = c.obtain(code, module, kernel, config); err == nil {
		code.Binary = nil
	}
	return err
}

// obtain takes the code from the store, or else makes it.
func (c *Compiler) obtain(code *program, module *ir.Module, kernel *ir.Kernel, config lower.Config) (err error) {
	var key string
	// Nothing waits for a rival, so the process could end while it has a folder.
	if c.Store != nil && config.Dump == nil && config.Rival == 0 {
		if key = c.storeKey(module, kernel, config); c.restore(code, key) {
			return nil
		}
	}
	c.compilations.Add(1)
	if code.Program, err = lower.Lower(module, kernel, config); err != nil {
		return err
	}
	if key != "" && len(code.Binary) >= leastStored && c.compileAndStore(code, key) {
		return nil
	}
	c.start.Do(func() { c.runtime, c.startErr = newRuntime(nil) })
	if code.runtime = c.runtime; c.startErr != nil {
		return c.startErr
	}
	if code.compiled, err = c.runtime.CompileModule(context.Background(), code.Binary); err != nil {
		return fmt.Errorf("BUG: compiling the lowered code: %w", err)
	}
	return nil
}
