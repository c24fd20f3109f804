package machine

import "github.com/simtbox/simtbox/internal/report"

// StreamID names a stream. Host stands for the host's own order of calls.
type StreamID int

// Host is the stream of synchronous calls.
const Host StreamID = 0

// Clock is a vector clock: for each stream, the number of its tasks that
// happen before a given task.
type Clock map[StreamID]uint64

// Task is a piece of work in a stream, or a synchronous call of the host.
type Task struct {
	// Name is the ACL call's or the kernel's.
	Name   string
	Stream StreamID
	// Sequence numbers the stream's tasks from 1.
	Sequence uint64
	// After is what the task is ordered after, by its stream, by events and by
	// the host's having synchronised. Task t precedes it if
	// After[t.Stream] >= t.Sequence. The order in which they ran does not count.
	After Clock
	// Settled is set when a launch of a seeded run starts. It has the tasks that precede all that have not ended, or are yet to come.
	Settled Clock
	// Where is the host's call, and Test the test case that made it.
	Where report.Location
	Test  string
}

// Allocation is a buffer in device memory, with the size that was asked for.
type Allocation struct {
	Address Address
	Size    uint64
	// Name is set for the buffers of a launch without host code, and Shape if they have several axes.
	Name  string
	Shape []int
	// Internal allocations hold a module's data or a struct argument.
	Internal bool
	Where    report.Location
	Test     string
}

// Transfer is a copy or a fill of contiguous bytes. An address counts only if
// its side is the device; a fill has neither kind of source.
type Transfer struct {
	To, From             Address
	Size                 uint64
	ToDevice, FromDevice bool
}

// Observer watches the device. In a seeded run the calls come one at a time, in
// the logical order; otherwise from any goroutine. Embed NoObserver to watch
// only some.
type Observer interface {
	Allocated(*Allocation)
	Freed(*Allocation, *Task)
	TaskStarted(*Task)
	TaskEnded(*Task)
	// Transferring comes before the bytes move.
	Transferring(*Task, Transfer)
	// Uploaded follows that of a checked program's bytes, which hold UnsetWord where it has not set them.
	Uploaded(task *Task, to Address, data []byte)
	LaunchStarted(*Task, *Launch)
	// BlocksRan tells that a core has finished count blocks from the linear
	// index first on, which took from start to end, in nanoseconds of Now.
	BlocksRan(launch *Launch, core int, first, count uint64, start, end int64)
	// LaunchEnded may add to the launch's entry in the report.
	LaunchEnded(*Task, *Launch, *report.Launch)
	// HostCalled follows each ACL call, from any goroutine even in a seeded run.
	// It began at start, in nanoseconds of Now. To ask where costs time.
	HostCalled(name string, start int64, where func() report.Location)
	// Closed comes last. Completed is false if the program was cut short.
	Closed(completed bool)
}

// NoObserver ignores everything.
type NoObserver struct{}

func (NoObserver) Allocated(*Allocation)                                {}
func (NoObserver) Freed(*Allocation, *Task)                             {}
func (NoObserver) TaskStarted(*Task)                                    {}
func (NoObserver) TaskEnded(*Task)                                      {}
func (NoObserver) Transferring(*Task, Transfer)                         {}
func (NoObserver) Uploaded(*Task, Address, []byte)                      {}
func (NoObserver) LaunchStarted(*Task, *Launch)                         {}
func (NoObserver) BlocksRan(*Launch, int, uint64, uint64, int64, int64) {}
func (NoObserver) LaunchEnded(*Task, *Launch, *report.Launch)           {}
func (NoObserver) HostCalled(string, int64, func() report.Location)     {}
func (NoObserver) Closed(bool)                                          {}
