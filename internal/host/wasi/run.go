package wasi

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/host/acl"
)

// Run runs a program until it exits, faults or ctx ends, and then drains the
// device. The exit code is nil unless it exited. Faults are findings, given to
// the device; an error is a failure of simtbox itself.
func Run(ctx context.Context, config Config) (exitCode *int, err error) {
	program, err := instrument(config.Program, config.Check)
	if err != nil {
		return nil, err
	}
	g := &guest{
		Config: config, ctx: ctx, program: program, lines: debuginfo.New(program.source),
		offsets: map[experimental.ProgramCounter]uint32{},
	}
	if g.memory, err = reserveMemory(config.MemoryLimit, g.memoryRefused); err != nil {
		return nil, err
	}
	defer g.memory.release()
	if !g.memoryFits() {
		return nil, nil
	}
	calls := acl.Config{Device: config.Device, Kernels: config.Kernels, PointerSize: 4, Check: config.Check, Tape: config.Tape}
	if config.Check {
		calls.Quarantine = g.memory.limit / 32
	}
	g.runtime = acl.New(calls)
	g.thread = g.runtime.NewThread(g)
	files, err := openFolder(config.Dir, g.pathRefused)
	if err != nil {
		return nil, err
	}
	files.onWrite = config.OnWrite
	defer files.close()

	engine, compiled, closeEngine, err := compile(ctx, program.binary, config.CacheDir)
	if ctx.Err() != nil && err != nil {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("compiling the host module: %w", err)
	}
	defer closeEngine()
	if err := g.instantiate(engine, compiled, g.world(files)); err != nil {
		return nil, fmt.Errorf("starting the host module: %w", err)
	}
	exitCode, err = g.run()
	// Streams may still be using pinned memory.
	config.Device.Drain(exitCode != nil)
	return exitCode, err
}

// compile does without the cache if that is read-only or damaged.
func compile(ctx context.Context, binary []byte, cacheDir string) (wazero.Runtime, wazero.CompiledModule, func(), error) {
	config, closeCache := wazero.NewRuntimeConfig(), func() {}
	if cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			config, closeCache = config.WithCompilationCache(cache), func() { _ = cache.Close(ctx) }
		}
	}
	engine := wazero.NewRuntimeWithConfig(ctx, config)
	closeAll := func() {
		_ = engine.Close(ctx) // it only closes the program's files
		closeCache()
	}
	compiled, err := engine.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), binary)
	if err == nil {
		return engine, compiled, closeAll, nil
	}
	if closeAll(); cacheDir != "" && ctx.Err() == nil {
		return compile(ctx, binary, "")
	}
	return nil, nil, nil, err
}

func (g *guest) instantiate(engine wazero.Runtime, compiled wazero.CompiledModule, world wazero.ModuleConfig) error {
	listening := experimental.WithFunctionListenerFactory(context.Background(), g)
	if _, err := wasi_snapshot_preview1.Instantiate(listening, engine); err != nil {
		return err
	}
	imports := engine.NewHostModuleBuilder(hostabi.HostImportModule)
	export := func(name string, params int, f func(stack []uint64)) {
		i32s := []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32}
		function := api.GoFunc(func(_ context.Context, stack []uint64) { f(stack) })
		imports.NewFunctionBuilder().WithGoFunction(function, i32s[:params], i32s[:1]).WithName(name).Export(name)
	}
	export(hostabi.HostImportCall, 2, g.call)
	export(hostabi.HostImportTick, 1, g.tick)
	export(hostabi.HostImportWatch, 3, g.watch)
	if _, err := imports.Instantiate(listening); err != nil {
		return err
	}
	var err error
	allocating := experimental.WithMemoryAllocator(context.Background(), g.memory)
	if g.module, err = engine.InstantiateModule(allocating, compiled, world.WithStartFunctions()); err != nil {
		return err
	}
	g.stackPointer = g.module.ExportedGlobal(stackPointerName).(api.MutableGlobal)
	for i, name := range globalNames {
		g.globals[i] = g.module.ExportedGlobal(name).(api.MutableGlobal)
	}
	return nil
}
