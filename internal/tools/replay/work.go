package replay

import (
	"fmt"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// What only the recording of a hybrid kernel has. Its scalar code and a function on
// registers are each one thread, in lane 0 of warp 0.

// Work is what scalar code has asked of a pipe with one call.
type Work struct {
	// Call numbers the block's calls in the order of their issue. It starts above 0, and has gaps.
	Call uint64   `json:"call"`
	Kind WorkKind `json:"kind"`
	Pipe string   `json:"pipe"`
	// Name is that of a function, a flag or a mutex.
	Name string `json:"name,omitempty"`
	// Threads is the shape of a SIMT function.
	Threads *[3]uint32 `json:"threads,omitempty"`
	// Issued is the step of scalar code that made the call, at File and Line.
	Issued int    `json:"issued"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// WorkKind says what a Work is.
type WorkKind string

// The kinds. A user's function has one step for its start, and then those of its
// lines. Any other work is one step, when it is done. A barrier on pipe S is one of all pipes.
const (
	Copy                  = WorkKind(machine.CopyWork)
	Operation             = WorkKind(machine.VectorOperation)
	SIMTFunction          = WorkKind(machine.SIMTFunction)
	SIMDFunction          = WorkKind(machine.SIMDFunction)
	SetFlag      WorkKind = "set-flag"
	WaitFlag     WorkKind = "wait-flag"
	PipeBarrier  WorkKind = "barrier"
	Lock         WorkKind = "lock"
	Unlock       WorkKind = "unlock"
)

func (k WorkKind) isFunction() bool { return machine.WorkKind(k).IsFunction() }

// Noun words some work that can touch memory, or scalar code for no kind. The name is a function's.
func (k WorkKind) Noun(name string) say.Text { return machine.WorkKind(k).Noun(name) }

// words gives the work as scalar code queues it, and as its pipe does it. A Span says what the others do.
func (w *Work) words() (queued, done string) {
	switch w.Kind {
	case SIMTFunction:
		threads := machine.Dim3(*w.Threads).Count()
		return w.Name, fmt.Sprintf("starts %s with %s", w.Name, say.Count(int(threads), "thread"))
	case SIMDFunction:
		return w.Name, "starts " + w.Name
	case SetFlag:
		return "the setting of " + w.Name, "sets " + w.Name
	case WaitFlag:
		return "a wait for " + w.Name, "has waited for " + w.Name
	case Lock:
		return "the locking of " + w.Name, "locks " + w.Name
	case Unlock:
		return "the unlocking of " + w.Name, "unlocks " + w.Name
	case PipeBarrier:
		if w.Pipe == machine.Scalar.String() {
			return "a wait for all pipes", "has waited for all pipes"
		}
		return "a barrier", "has finished its earlier work"
	default:
		return w.Kind.Noun("").Message, ""
	}
}

// Span is a run of bytes that a copy, a vector operation or a line of register code touches.
type Span struct {
	Op Op `json:"op"`
	// Object is an index into Recording.Objects. The bytes may lie outside it.
	Object int    `json:"object"`
	Offset int64  `json:"offset"`
	Size   uint64 `json:"size"`
	// Sparse tells that only some of the bytes are touched.
	Sparse bool `json:"sparse,omitempty"`
	// Bytes are all of them after the step, unless they are too many or were read from the Unified Buffer.
	Bytes []byte `json:"bytes,omitempty"`
}

// Region is what some memory holds before the first step of a window.
type Region struct {
	Space   Space           `json:"space"`
	Address machine.Address `json:"address"`
	Bytes   []byte          `json:"bytes"`
}
