// Package interptest runs single launches for the tests of the interpreter and its tools.
package interptest

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/wasmrt"
)

// Compile gives the module of Ascend C source.
func Compile(t testing.TB, source string) *ir.Module {
	t.Helper()
	return Load(t, toolchaintest.Kernels(t, source))
}

// CompileForeign gives the module of C source as plain clang makes it, with no debug information.
func CompileForeign(t testing.TB, source string, flags ...string) *ir.Module {
	t.Helper()
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "kernels.wasm")
	flags = append(flags, "--target=wasm32", "-nostdlib", "-Wl,--no-entry,--allow-undefined", "-xc", "-", "-o", path)
	clang := exec.CommandContext(t.Context(), filepath.Join(tools.LLVMDir(), "bin", "clang"), flags...)
	clang.Stdin = strings.NewReader(source)
	if messages, err := clang.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, messages)
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Load(t, binary)
}

// Load loads a module that must be valid.
func Load(t testing.TB, binary []byte) *ir.Module {
	t.Helper()
	module, err := ir.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Launch is one launch on a fresh device.
type Launch struct {
	Module *ir.Module
	Kernel string
	// Grid and Block are 1 where they are 0.
	Grid, Block machine.Dim3
	DynShared   uint32
	Seed        uint64
	// Plain makes it a run without a seed, on Engine if that is set.
	Plain  bool
	Engine *wasmrt.Engine
	// Context ends the launch; it is the test's unless set.
	Context context.Context
	// Tool makes what watches the launch. If that is an observer, it observes too.
	Tool func(report.Sink) interp.Tool
	// Args are each a uint32, or a []uint32, which is a buffer and gets the
	// results. With Bind they are only buffers, whose addresses it turns into arguments.
	Args []any
	Bind func(addresses []uint64) []uint64
}

// Run runs the launch, and gives its findings.
func (l Launch) Run(t testing.TB) []report.Finding {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	findings := report.NewCollector(nil, nil)
	config := wasmrt.Config{Seed: &l.Seed, Engine: l.Engine, Foreign: l.Module.Foreign, Findings: findings.Add}
	if l.Plain {
		config.Seed = nil
	}
	if l.Tool != nil {
		config.Tools = []interp.Tool{l.Tool(findings.Add)}
		config.Observer, _ = config.Tools[0].(machine.Observer)
	}
	device, err := wasmrt.New(cmp.Or(l.Context, t.Context()), config)
	must(err)
	launch := machine.Launch{Grid: atLeastOne(l.Grid), Block: atLeastOne(l.Block), DynShared: uint64(l.DynShared), ChipStack: 1 << 20}
	launch.Module, err = device.Load(l.Module)
	must(err)
	index := slices.IndexFunc(l.Module.Kernels, func(k *ir.Kernel) bool { return k.Name == l.Kernel })
	if index < 0 {
		t.Fatalf("there is no kernel %s", l.Kernel)
	}
	launch.Kernel = l.Module.Kernels[index]

	values, buffers := make([]uint64, len(l.Args)), make([]*machine.Allocation, len(l.Args))
	for i, arg := range l.Args {
		words, isBuffer := arg.([]uint32)
		if !isBuffer {
			values[i] = uint64(arg.(uint32))
			continue
		}
		bytes, _ := binary.Append(nil, binary.LittleEndian, words)
		buffers[i], err = device.Allocate(uint64(len(bytes)), "", report.Location{})
		must(err)
		values[i] = uint64(buffers[i].Address)
		device.Write(buffers[i].Address, bytes, wasmrt.Call{Name: "write"})
	}
	if l.Bind != nil {
		values = l.Bind(values)
	}
	for i, value := range values {
		launch.Params = append(launch.Params, binary.LittleEndian.AppendUint64(nil, value)[:launch.Kernel.Params[i].Size])
	}
	stream := device.NewStream()
	must(stream.Launch(launch, report.Location{}))
	if err := stream.Wait(wasmrt.Forever); l.Context == nil {
		must(err)
	}
	for i, buffer := range buffers {
		if buffer != nil {
			bytes := make([]byte, buffer.Size)
			device.Read(buffer.Address, bytes, wasmrt.Call{Name: "read"})
			device.Free(buffer, wasmrt.Call{Name: "free"})
			_, err = binary.Decode(bytes, binary.LittleEndian, l.Args[i])
			must(err)
		}
	}
	must(device.Close(true))
	return findings.Report(nil).Findings
}

func atLeastOne(d machine.Dim3) machine.Dim3 {
	return machine.Dim3{cmp.Or(d[0], 1), cmp.Or(d[1], 1), cmp.Or(d[2], 1)}
}
