package ir

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Module is a validated kernel module. It is never changed once loaded.
type Module struct {
	// Binary has the data segments and the custom sections.
	Binary *wasm.Module
	// Description is the module's own, or for a Foreign module one that is
	// made from its exports.
	Description *hostabi.Description
	// Foreign modules come from other compilers. Their data cannot be moved,
	// so they need a device whose addresses start at 0.
	Foreign bool
	// Pointer is the type of addresses: wasm.I32 or wasm.I64.
	Pointer Type
	// ShortAddresses tells that the module, or some of its imports, has only 32
	// bits for an address. All its buffers must then lie in the device's window.
	ShortAddresses bool
	// Funcs has the module's index space. An import is a function whose body
	// is one Intrinsic, although direct calls use the Intrinsic itself.
	Funcs []*Func
	// Table is nil where an entry is empty.
	Table []*Func
	// Globals are the initial values, as bits.
	Globals []uint64
	Kernels []*Kernel
	// Digest tells the module's bytes from any others.
	Digest func() string

	// targets has the table's indices by signature.
	targets map[uint64][]int
}

// Targets gives the table's entries that a CallIndirect can reach, by index.
func (m *Module) Targets(call *Value) []int { return m.targets[call.Aux] }

// Kernel is an entry point, with what it needs of the device.
type Kernel struct {
	hostabi.Kernel
	Func *Func
	// SharedOffsets gives the place in the shared window of each static shared
	// object that the kernel can reach, by index into Description.Objects.
	SharedOffsets map[int]uint32
	// StaticShared is their total size, a multiple of 32. Dynamic shared
	// memory starts there.
	StaticShared uint32
	// StackSize is the stack that one thread gets, a multiple of 16. It is
	// exact unless the kernel has Unbounded needs: recursion or dynamic frames.
	StackSize uint32
	Unbounded bool
	// VectorFunctions has those that a Hybrid kernel can queue, by index into
	// Description.VectorFunctions. They have the kernel's shared objects.
	VectorFunctions map[uint64]*Kernel

	// Spins tells that the code has a loop that only reads, and reads one volatile word again and again.
	Spins bool

	// imports has a bit for each that the code can reach.
	imports uint64
}

// Calls reports whether the code can reach an import, apart from what its vector functions do.
func (k *Kernel) Calls(i hostabi.Import) bool { return k.imports>>i&1 != 0 }

// MaxCallDepth is the depth of calls at which a thread's stack overflows.
const MaxCallDepth = 2048
