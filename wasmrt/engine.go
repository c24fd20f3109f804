package wasmrt

import (
	"github.com/simtbox/simtbox/wasmrt/cores"
	"github.com/simtbox/simtbox/wasmrt/store"
)

// Engine is what outlives a device: wazero, and the kernels that it has
// compiled. Devices that share one compile a kernel once, as long as they have
// the same memory limit and the same *ir.Module with its data at the same place.
//
// The zero value is ready, and is safe for concurrent use. It needs no closing:
// the garbage collector releases its code.
type Engine struct{ compiler cores.Compiler }

// NewEngine gives one that also keeps large kernels in a store, for later processes.
func NewEngine(kept *store.Store) *Engine { return &Engine{cores.Compiler{Store: kept}} }

// Compilations counts the times that a kernel had to be compiled.
func (e *Engine) Compilations() uint64 { return e.compiler.Compilations() }
