// Package replay runs a seeded program again with one block in focus, and
// records every step of its warps.
package replay

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// The formats of a Recording. That of a hybrid kernel has more fields, without which its steps would be misread.
const (
	Version       = 1
	HybridVersion = 2
)

// The number of steps in a window.
const (
	DefaultWindow = 4096
	MaxWindow     = 32768
)

// Request chooses a block and a window of its steps.
type Request struct {
	// Launch counts the run's launches from 0.
	Launch int       `json:"launch"`
	Block  [3]uint32 `json:"block"`
	// From is the first step wanted, or where a Seek starts.
	From int `json:"from,omitempty"`
	// Limit is the most steps wanted; 0 is DefaultWindow.
	Limit int `json:"limit,omitempty"`
	// Finding, if set, chooses the launch, the block and the window instead.
	Finding *report.Finding `json:"finding,omitempty"`
	// Seek, if set, puts the window around the step that it finds.
	Seek *Seek `json:"seek,omitempty"`
	// Footprints asks what each call of a hybrid kernel's block touches in the Unified Buffer.
	Footprints bool `json:"footprints,omitempty"`
}

// Seek finds the nearest step on a line after Request.From, or before it.
type Seek struct {
	// File may be empty, for any file.
	File string `json:"file,omitempty"`
	// Line may be 0, for any line.
	Line int `json:"line"`
	// Warp is nil for any warp.
	Warp *int `json:"warp,omitempty"`
	// Thread is a linear index, or nil for any thread. In a hybrid kernel, it and Warp only choose among the steps of SIMT functions.
	Thread *int `json:"thread,omitempty"`
	// Pipe is S, V, MTE2 or MTE3, or empty for any.
	Pipe string `json:"pipe,omitempty"`
	// Call is that of a Work, whose steps alone match, or 0 for any.
	Call     uint64 `json:"call,omitempty"`
	Backward bool   `json:"backward,omitempty"`
}

// Recording is a window of one block's steps. The state after any of them is
// Start and each Object's Initial, with the steps up to it applied in order.
//
// A list of per-lane values has one for each set bit of its mask, lowest first,
// or a single one if all are equal. Values are text, as a debugger prints them.
type Recording struct {
	Version  int       `json:"version"`
	Launch   int       `json:"launch"`
	Kernel   string    `json:"kernel"`
	Grid     [3]uint32 `json:"grid"`
	BlockDim [3]uint32 `json:"block_dim"`
	Block    [3]uint32 `json:"block"`
	// Hybrid tells that the steps are those of a core's pipes. Its objects may overlap, so they have no
	// Initial: Memory has the Unified Buffer and the smaller global buffers, to which the Bytes of steps apply.
	Hybrid bool     `json:"hybrid,omitempty"`
	Memory []Region `json:"memory,omitempty"`
	// UB is the map of a hybrid kernel's Unified Buffer, for the whole block.
	UB *UBMap `json:"ub,omitempty"`
	// Queued is the work that has been issued before Steps[0], and has not ended.
	Queued []Work `json:"queued,omitempty"`
	// Functions are the first SIMT functions that the block runs.
	Functions []Work `json:"functions,omitempty"`
	// First is the number of Steps[0]. Total counts the steps of the whole
	// block, or with More only those that had run when the replay was stopped.
	First int  `json:"first"`
	Total int  `json:"total"`
	More  bool `json:"more,omitempty"`
	// Focus is the step of the requested finding or line, if there is one.
	Focus     *int       `json:"focus,omitempty"`
	Objects   []Object   `json:"objects"`
	Variables []Variable `json:"variables"`
	// VariablesTruncated tells that the block has more variables, or members of one, than are followed.
	VariablesTruncated bool `json:"variables_truncated,omitempty"`
	// Start has the state of each warp before Steps[0].
	Start []WarpState `json:"start"`
	Steps []Step      `json:"steps"`
	// Marks and Endings are those of the whole block, not only of the window.
	Marks   []Mark   `json:"marks"`
	Endings []Ending `json:"endings"`
	// Unrepeatable says why these steps may not be those of the first run, if they may not.
	Unrepeatable        string `json:"unrepeatable,omitempty"`
	ChineseUnrepeatable string `json:"unrepeatable_zh,omitempty"`
}

// Space says where an Object lives.
type Space string

// The spaces. Each thread has its own copy of a Local object.
const (
	Global   Space = "global"
	Shared   Space = "shared"
	Local    Space = "local"
	Constant Space = "constant"
)

// Object is a buffer or an array that the block touched. A device buffer is
// named after the kernel parameter that points into it, and is cut where a
// further one does. An array of structs of one type of number, such as float4,
// is an array of those numbers with one more dimension.
type Object struct {
	Name  string `json:"name"`
	Space Space  `json:"space"`
	// Function is set for a view in a hybrid kernel, and has the tensor or the pointer parameter that names it.
	Function string `json:"function,omitempty"`
	// Pipe is V for a Local object of a vector function.
	Pipe string `json:"pipe,omitempty"`
	// DType is NumPy's name for the element, or a struct's own name.
	DType       string   `json:"dtype"`
	ElementSize uint32   `json:"element_size"`
	Length      uint64   `json:"length"`
	Shape       []uint64 `json:"shape,omitempty"`
	// Members are those of a struct, or of the last dimension that stands for one.
	Members []Member `json:"members,omitempty"`
	// Address is a device address, or an offset into the block's shared memory
	// or a thread's stack.
	Address machine.Address `json:"address"`
	// Initial has the elements before Steps[0], unless they are many or Local.
	Initial []string `json:"initial,omitempty"`

	// single is set for a variable that is no array.
	single bool
	// since is the step that first knew it.
	since int
}

// Member is a number within a struct. Its Name is a path such as ".at[2].x".
type Member struct {
	Name   string `json:"name"`
	Offset uint32 `json:"offset"`
	DType  string `json:"dtype"`
}

// Variable is a local variable or parameter, or one member of it.
type Variable struct {
	Name     string `json:"name"`
	Function string `json:"function"`
	// Line is that of its declaration. Of two in scope with one name, the later hides the other.
	Line int `json:"line,omitempty"`
	// Depth is above 0 in a recursion, each level of which has variables of its own.
	Depth int    `json:"depth,omitempty"`
	Type  string `json:"type"`
	// Role is set for a tensor, a register and a mask.
	Role hostabi.Role `json:"role,omitempty"`
}

// WarpState is a warp between two steps. File and Line are those of its last step.
type WarpState struct {
	Warp int `json:"warp"`
	// Call is set for a warp of the vector function that is running.
	Call    uint64 `json:"call,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Exited  uint32 `json:"exited"`
	Waiting uint32 `json:"waiting"`
	Sets    []Set  `json:"sets"`
}

// Step is one warp running one source line under one mask, or one piece of a pipe's Work.
type Step struct {
	Warp     int    `json:"warp"`
	Mask     uint32 `json:"mask"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
	// Callers are the functions that it was called through, innermost first.
	Callers []string `json:"callers,omitempty"`
	// Drops come before the Sets.
	Drops    []Drop   `json:"drops,omitempty"`
	Sets     []Set    `json:"sets,omitempty"`
	Accesses []Access `json:"accesses,omitempty"`
	// Barrier says that the lanes now wait, until their next step.
	Barrier bool `json:"barrier,omitempty"`
	// Exited are the lanes that end here. Endings says why.
	Exited uint32 `json:"exited,omitempty"`

	// Pipe is set in a hybrid kernel. Call is that of the Work that the step is part of, and 0 in scalar code.
	Pipe string `json:"pipe,omitempty"`
	Call uint64 `json:"call,omitempty"`
	// Work is what the step does, or the function that it starts. The line is then that of the call.
	Work *Work `json:"work,omitempty"`
	// Issues is the work that scalar code queues here. Completes has the calls that have ended before the next step.
	Issues    []Work   `json:"issues,omitempty"`
	Completes []uint64 `json:"completes,omitempty"`
	// Spans stand for the Accesses of work that has no threads.
	Spans []Span `json:"spans,omitempty"`
}

// Set gives a variable new values.
type Set struct {
	Variable int      `json:"variable"`
	Mask     uint32   `json:"mask"`
	Values   []string `json:"values"`
	// Object is the view that a tensor now is.
	Object *int `json:"object,omitempty"`
	// Elements are a register's lanes, a mask's bit for each byte of a register, or the first few that a tensor holds now.
	Elements []string `json:"elements,omitempty"`
}

// Drop ends a variable's life in the lanes that have left its scope.
type Drop struct {
	Variable int    `json:"variable"`
	Mask     uint32 `json:"mask"`
}

// Uninitialized is the value of a variable that was declared without one, or whose new value is never computed since nothing uses it.
const Uninitialized = "?"

// Op is the kind of an Access.
type Op string

// The kinds of access.
const (
	Read   Op = "read"
	Write  Op = "write"
	Atomic Op = "atomic"
)

// Access is one memory instruction of a warp, within one object.
type Access struct {
	Op Op `json:"op"`
	// Object is an index into Recording.Objects, or -1 if none is near.
	Object int    `json:"object"`
	Mask   uint32 `json:"mask"`
	Size   uint32 `json:"size"`
	// Offsets are in bytes from the object's start, one for each lane, and may
	// be outside it. Without an object they are addresses.
	Offsets []int64 `json:"offsets"`
	// Values were read, or left in memory. Old is what an atomic found there.
	Values []string `json:"values"`
	Old    []string `json:"old,omitempty"`
	// Bytes has the Values of all lanes in turn, in a hybrid kernel, unless they were read from the Unified Buffer or are Local.
	Bytes []byte `json:"bytes,omitempty"`
}

// Mark ties a finding in the block to a step.
type Mark struct {
	Kind report.Kind `json:"kind"`
	say.Text
	File string `json:"file"`
	Line int    `json:"line"`
	Step int    `json:"step"`
	// Thread is a linear index, or -1 if the finding names none.
	Thread int `json:"thread"`
	// Call is that of the thread's SIMT function, in a hybrid kernel.
	Call uint64 `json:"call,omitempty"`
	// Object and Offset are the thread's last access in that step, if any.
	Object *int  `json:"object,omitempty"`
	Offset int64 `json:"offset"`
	// Op is what the thread does in a race.
	Op report.Op `json:"op,omitempty"`
	// Own is the access that the finding is at, in a race between pipes. Other is the other side of any race.
	Own   *Touch `json:"own,omitempty"`
	Other *Touch `json:"other,omitempty"`
}

// Reason says why lanes ended.
type Reason string

// The reasons.
const (
	// Finished lanes ran to a return or to the kernel's end.
	Finished Reason = "finished"
	// Left lanes did nothing more after a condition that turned them away. For those that are
	// Idle it is the condition that kept them from the most work.
	Left Reason = "left"
	// Faulted lanes ended the launch.
	Faulted Reason = "fault"
	// Stopped lanes were still under way when the launch ended.
	Stopped Reason = "stopped"
)

// Ending says when and why some lanes of a warp ended. File and Line are those
// of the condition, the fault, or the last thing that they did. A hybrid kernel has
// one for the whole block, and with a Call those of its Functions, and of any other in the window.
type Ending struct {
	Call   uint64 `json:"call,omitempty"`
	Warp   int    `json:"warp"`
	Mask   uint32 `json:"mask"`
	Step   int    `json:"step"`
	Reason Reason `json:"reason"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// Idle lanes never touched global or shared memory.
	Idle bool `json:"idle,omitempty"`
}

// WriterRequest asks what last wrote an element, up to and including a step.
type WriterRequest struct {
	Launch int       `json:"launch"`
	Block  [3]uint32 `json:"block"`
	Step   int       `json:"step"`
	// Before leaves out the step itself, but not what other blocks do before it.
	Before bool `json:"before,omitempty"`
	// Space and Address are the Object's, with the element's offset added.
	Space   Space           `json:"space"`
	Address machine.Address `json:"address"`
	// DType says how much to watch and how to print it; the default is one byte.
	DType string `json:"dtype,omitempty"`
	// Thread is the linear index of the owner of a Local element.
	Thread int `json:"thread,omitempty"`
	// Pipe is that of a Local Object.
	Pipe string `json:"pipe,omitempty"`
}

// Touch is one access to an element, by a thread, by the work of a pipe, or by a call of the host.
type Touch struct {
	Op Op `json:"op"`
	// Host is the name of the host's call. Without it, the access is a thread's.
	Host   string    `json:"host,omitempty"`
	Launch int       `json:"launch"`
	Kernel string    `json:"kernel,omitempty"`
	Block  [3]uint32 `json:"block"`
	// Pipe is set in a hybrid kernel, which has threads only in its SIMT functions. Work is
	// empty for its scalar code, and Function is the name of a user's function.
	Pipe     string   `json:"pipe,omitempty"`
	Work     WorkKind `json:"work,omitempty"`
	Function string   `json:"function,omitempty"`
	// Thread is a linear index, and Step a step of that block.
	Thread      int       `json:"thread"`
	ThreadIndex [3]uint32 `json:"thread_index"`
	Step        int       `json:"step"`
	File        string    `json:"file,omitempty"`
	Line        int       `json:"line,omitempty"`
	// CalledFrom is set for a call of the host's in a header.
	CalledFrom report.Caller `json:"called_from,omitzero"`
	Value      string        `json:"value"`
}
