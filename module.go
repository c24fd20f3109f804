package simtbox

import (
	"bytes"
	"context"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/wasmrt"
)

// Module is a validated kernel module. It is safe for concurrent use.
type Module struct {
	binary []byte
	loaded *ir.Module
	// compiled lets findings quote the source. It is nil after Load.
	compiled *toolchain.Program
	// engine keeps the machine code of kernels from one launch to the next.
	engine wasmrt.Engine
}

// Load validates a kernel module from `simtbox build`, [Module.Bytes] or another compiler.
func Load(wasm []byte) (*Module, error) {
	binary := bytes.Clone(wasm)
	loaded, err := ir.Load(binary)
	if err != nil {
		return nil, err
	}
	return &Module{binary: binary, loaded: loaded}, nil
}

// Build compiles kernels alone. If the source is at fault, the error is a [*CompileError].
func Build(ctx context.Context, source Source) (*Module, error) {
	compiled, err := source.compile(ctx, toolchain.KernelsOnly)
	if err != nil {
		return nil, err
	}
	module, err := Load(compiled.Kernels)
	if err == nil {
		module.compiled = compiled
	}
	return module, err
}

// Bytes gives the module as WebAssembly, to be stored and loaded later.
func (m *Module) Bytes() []byte { return bytes.Clone(m.binary) }

// Kernel is a function that can be launched.
type Kernel struct {
	Name   string
	Params []Param
	// Hybrid marks a kernel of scalar code, which is launched without a Block.
	Hybrid bool
}

// Param is a kernel's parameter, with its type as the source writes it.
type Param struct{ Name, Type string }

// Kernels lists the module's kernels.
func (m *Module) Kernels() []Kernel {
	kernels := make([]Kernel, len(m.loaded.Kernels))
	for i, kernel := range m.loaded.Kernels {
		kernels[i].Name, kernels[i].Hybrid = kernel.Name, kernel.Hybrid
		for _, param := range arguments.Signature(m.loaded.Description, &kernel.Kernel) {
			kernels[i].Params = append(kernels[i].Params, Param{param.Name, param.Type})
		}
	}
	return kernels
}

// Dim3 is an extent in blocks or threads. A Y or Z of 0 stands for 1.
type Dim3 struct{ X, Y, Z uint32 }

func (d Dim3) axes() [3]uint32 { return [3]uint32{d.X, max(d.Y, 1), max(d.Z, 1)} }

// Launch is one call of a kernel.
type Launch struct {
	// Kernel is the name as C++ writes it, such as "scale<float>".
	Kernel string
	// A hybrid kernel takes a Grid alone.
	Grid, Block Dim3
	// DynamicShared is each block's dynamic shared memory, in bytes.
	DynamicShared uint64
	// Args are checked against the kernel's parameters. Each is one of:
	//
	//   - a number or a bool;
	//   - for a pointer, a slice of sized numbers such as []float32, which is
	//     copied to the device and afterwards back, or nil for a null pointer;
	//   - for a pointer to anything, half included, a []byte of its little-endian elements;
	//   - for a struct, a map[string]any with each field, and a Go array for an array in it.
	//
	// Each slice becomes a buffer of its own, even if it is passed twice.
	Args []any
	// Expect has what buffers should hold afterwards, by parameter name or a path such as "table.rows": a
	// slice of any sized numbers, or one number for all elements. Each that does not gives a "mismatch" finding.
	Expect map[string]any
	// Rtol and Atol are as in numpy.allclose. By default they go by the element type, and integers must be equal.
	Rtol, Atol *float64
}

// Launch runs one kernel on a fresh device until it ends, or ctx does. Slices
// that the kernel does not change are only read, and so are all if it is stopped.
func (m *Module) Launch(ctx context.Context, launch Launch, options Options) (*Report, error) {
	converted, err := m.options(options)
	if err != nil {
		return nil, err
	}
	var staged staging
	call, err := staged.call(launch)
	if err != nil {
		return nil, err
	}
	result, _, err := session.Launch(ctx, m.loaded, call, converted)
	if err != nil {
		return nil, err
	}
	return result, staged.copyBack()
}

func (m *Module) options(options Options) (session.Options, error) {
	converted, err := options.session()
	converted.Engine = &m.engine
	if m.compiled != nil {
		converted = converted.WithSourcesOf(m.compiled)
	}
	return converted, err
}
