// Package acl is the behaviour of the ACL calls. The C++ runtime only passes
// each call's arguments on, so they may be anything.
package acl

import (
	"sync"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt"
)

// Config describes a program's runtime.
type Config struct {
	Device *wasmrt.Device
	// Kernels serves the launches of code that carries no module of its own.
	Kernels *ir.Module
	// Check turns on the findings that a plain run does not look for.
	Check bool
	// Quarantine is how many bytes of freed pinned memory are kept from being
	// used again, so that a stale pointer is recognised.
	Quarantine uint64
	Tape       *tape.Tape
}

// Host is one thread of the program. It is used only while that thread is
// inside a call, except for what Pin and Callback give.
type Host interface {
	// Read and Write cannot fail. A bad address faults in the program, which reports it.
	Read(address uint64, into []byte)
	Write(address uint64, from []byte)
	// Overrun gives the buffer that a range starts in and leaves, if the program knows of one, and otherwise zeros.
	Overrun(address, size uint64) (start, capacity uint64)
	// Pin allocates memory that the device can use while the program runs on.
	Pin(size uint64) (address uint64, bytes []byte, err error)
	// Revoke makes the program fault on pinned memory, and Unpin gives that back.
	Revoke(address uint64, bytes []byte)
	Unpin(address uint64, bytes []byte)
	// Print adds to the program's standard output, after what it has buffered.
	Print(text []byte)
	// Callback prepares a call of the program's function for wasmrt.Stream.CallHost.
	Callback(function, argument uint64) func() (done bool)
	// InCallback reports whether the thread is running such a function.
	InCallback() bool
	// Stack gives the user's lines that led to the call, innermost first.
	Stack() []report.Location
}

// Runtime is the state that a program's threads share.
type Runtime struct {
	config Config
	device *wasmrt.Device

	// mu guards the rest. A call holds it, except while it waits or copies.
	mu sync.Mutex
	// inits counts the calls of aclInit since the last aclFinalize.
	inits     uint64
	finalized bool
	// firstFile is the text of the file that the first aclInit was given.
	firstFile *string
	// hasDefaultDevice gives the default context to each thread that needs one.
	hasDefaultDevice bool
	settings         settings
	// limits are the device's limits as last set; inEffect are those of the latest context.
	limits, inEffect limits
	part             *part
	// deviceUses counts aclrtSetDevice less aclrtResetDevice.
	deviceUses     int
	defaultContext *deviceContext

	handles    handles
	contexts   table[*deviceContext]
	streams    table[*stream]
	events     table[*event]
	notifies   table[*signal]
	pinned     pinnedMemory
	mirrors    []*machine.Allocation
	cpuLibrary cpuLibrary
	// hasMirrors is set once there has been a mirror.
	hasMirrors atomic.Bool
	inFlight   []*hostUse
	modules    map[modulePlace]*machine.Module
	// kernels are by their number less one.
	kernels []kernel
	// hostFunctionContext is that of the stream whose host function is running.
	hostFunctionContext atomic.Pointer[deviceContext]
	// sent digests all that the program has given the device; see noteSent.
	sent atomic.Uint32
}

// New makes the runtime of a program that has made no call yet.
func New(config Config) *Runtime {
	r := &Runtime{config: config, device: config.Device, limits: defaultLimits, settings: defaultSettings(), modules: map[modulePlace]*machine.Module{}}
	r.contexts = newTable[*deviceContext](&r.handles, "context")
	r.streams = newTable[*stream](&r.handles, "stream")
	r.events = newTable[*event](&r.handles, "event")
	r.notifies = newTable[*signal](&r.handles, "notify")
	return r
}

// Finish reports what a program that ran to its end has left behind.
func (r *Runtime) Finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.config.Check {
		r.reportPinnedLeaks()
	}
}
