// Package machine is the vocabulary that the device shares with its executors
// and with the tools that watch it.
package machine

import (
	"fmt"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Dim3 is an extent or an index in x, y and z.
type Dim3 [3]uint32

// Count is the number of indices within the extent.
func (d Dim3) Count() uint64 { return uint64(d[0]) * uint64(d[1]) * uint64(d[2]) }

// At gives the index whose linear number is n; x runs fastest.
func (d Dim3) At(n uint64) Dim3 {
	x, y := uint64(d[0]), uint64(d[1])
	return Dim3{uint32(n % x), uint32(n / x % y), uint32(n / x / y)}
}

// Linear is the inverse of At.
func (d Dim3) Linear(index Dim3) uint64 {
	return uint64(index[0]) + uint64(d[0])*(uint64(index[1])+uint64(d[1])*uint64(index[2]))
}

// String writes an index as findings do.
func (d Dim3) String() string { return fmt.Sprintf("(%d,%d,%d)", d[0], d[1], d[2]) }

// Module is a kernel module whose data is in device memory.
type Module struct {
	*ir.Module
	Lines *debuginfo.Table
	// Addresses has the device address of each constant and global object, by
	// index into Description.Objects.
	Addresses []Address
}

// Launch is one call of a kernel. Executors and tools see it once it has passed validation.
type Launch struct {
	Module      *Module
	Kernel      *ir.Kernel
	Grid, Block Dim3
	DynShared   uint64
	// Params has the little-endian bytes of each of the kernel's parameters.
	// The device keeps them until the launch has run.
	Params [][]byte
	// MayBeUnset tells that they come from a checked program, and hold UnsetWord where it has not set them.
	MayBeUnset bool
	// ChipStack is the bytes of stack that a thread has on the chip; the
	// default is DefaultStack. A kernel that needs more gets a warning.
	ChipStack uint64
	// ChipDivergenceStack is the same for DefaultDivergenceStack.
	ChipDivergenceStack uint64

	// The device fills in the rest. Index counts its launches from 0, in the host's order.
	Index int
	// Test is the test case that made the launch.
	Test string
	// Args are the bits of the WebAssembly arguments, without the stack pointer.
	Args   []uint64
	Memory *Memory
	Device Services
	// WhyInterpreted is set once a plain run has had to do without compiled code, even in part.
	WhyInterpreted say.Text

	// Journal is the *pipes.Journal that an observer may set in LaunchStarted.
	Journal any

	// Of and Pipe are set in a dispatch. The scalar code of a hybrid kernel is on the Scalar pipe.
	Of   *Launch
	Pipe Pipe
}

// SharedBytes is a block's static and dynamic shared memory together.
func (l *Launch) SharedBytes() uint32 { return l.Kernel.StaticShared + uint32(l.DynShared) }

// Shape is what reports and traces say of the launch.
func (l *Launch) Shape() report.Shape {
	return report.Shape{Kernel: l.Kernel.Name, Hybrid: l.Kernel.Hybrid, Grid: l.Grid, Block: l.Block, DynUbufSize: uint32(l.DynShared)}
}

// Services are what an executor may ask of the device, from any goroutine.
type Services interface {
	// Scratch lends addresses in the window for shared memory and stacks. They are
	// aligned to 4096, away from the program's buffers, and of any content.
	Scratch(size uint32) (address Address, release func(), err error)
	// Print does the print import for one thread. A warning is the message of
	// a portability finding, which the executor reports at the call.
	Print(format, arguments Address, count uint32) (warning say.Text)
	// Allocation gives the buffer, live or lately freed, that an address is in or beside, or nil.
	Allocation(address Address) *Allocation
	// Report adds a finding that does not end the launch.
	Report(report.Finding)
}
