package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// maxFunctions bounds Recording.Functions.
const maxFunctions = 64

// core is what is known of the pipes of a hybrid kernel's block.
type core struct {
	// queued has the calls that have not ended, and running those that have started.
	queued  map[uint64]*call
	running [machine.Pipes]*call
	// function is the user's that is running. Its warps follow that of scalar code in the recorder's lists.
	function *interp.Block
	// isListed tells that it is among the recording's Functions.
	isListed bool
	// tensors are those of scalar code, the latest first. Calls share the list, so it is never changed in place.
	tensors []*view
	// steps has the last step of each pipe on each line.
	steps map[pipeLine]int
	// resumes tells that only work of the pipes has come since the last step of scalar code.
	resumes bool
	// handedBack are the changes that a function has made to the variables of scalar code, for its next step.
	handedBack []handedBack
}

type pipeLine struct {
	pipe string
	file string
	line int
}

// call is Work with what scalar code knew when it issued that.
type call struct {
	Work
	at      *place
	tensors []*view
	// pointers are the parameters of a user's function, once that runs.
	pointers []*view
}

// KindOf tells what a dispatch is. Scalar code and pure kernels have no kind.
func KindOf(launch *machine.Launch) WorkKind { return WorkKind(launch.WorkKind()) }

// isWhole tells the warps of work that is one step, since its code is the library's.
func isWhole(w *interp.Warp) bool {
	e := w.Block.Execution
	return e.Of != nil && !e.IsUsers()
}

func describeWork(work *pipes.Call) Work {
	described := Work{Call: work.Order, Pipe: work.Pipe.String()}
	switch work.Import {
	case hostabi.VFCall, hostabi.Copy, hostabi.Fill:
		if described.Kind = WorkKind(work.Kind()); described.Kind.isFunction() {
			described.Name = work.Function.Name
		}
		if described.Kind == SIMTFunction {
			described.Threads = new([3]uint32(work.Block))
		}
	case hostabi.SetFlag, hostabi.WaitFlag:
		if described.Kind, described.Name = WaitFlag, work.Flag.String(); work.Import == hostabi.SetFlag {
			described.Kind = SetFlag
		}
		if !work.Flag.IsProgramsOwn() {
			described.Name = fmt.Sprintf("an implicit flag of %v_%v", work.Flag.Source, work.Flag.Target)
		}
	case hostabi.Lock, hostabi.Unlock:
		if described.Kind, described.Name = Unlock, fmt.Sprint("mutex ", work.Mutex); work.Import == hostabi.Lock {
			described.Kind = Lock
		}
	default:
		described.Kind = PipeBarrier
	}
	return described
}

func (r *recorder) piped(scalar *interp.Block, stage pipes.Stage, work *interp.PipeWork) {
	if scalar != r.block {
		return
	}
	c := r.core.queued[work.Order]
	switch {
	case stage == pipes.Issued:
		r.issue(work)
	case c == nil:
	case stage == pipes.Started:
		r.core.running[work.Pipe] = c
		r.beginWork(c)
	default:
		if !work.Occupies() {
			r.beginWork(c)
		}
		r.endWork(c, work.Pipe)
	}
}

// issue leaves out the waits that the source does not have: those of an accessor, and of the kernel's end.
func (r *recorder) issue(work *interp.PipeWork) {
	w := r.block.Warps[0]
	if work.Import == hostabi.AwaitMemory || r.warps[0].exited != 0 || !r.step(w) {
		return
	}
	c := &call{Work: describeWork(&work.Call), at: r.open.at, tensors: r.core.tensors}
	c.Issued, c.File, c.Line = r.recording.Total-1, c.at.file, c.at.line
	r.core.queued[c.Call] = c
	if step := r.open.kept; step != nil {
		step.Issues = append(step.Issues, c.Work)
		r.values += valuesOfWork
	}
}

// valuesOfWork is about how many values take the room of a Work or an Object.
const valuesOfWork = 16

func (r *recorder) beginWork(c *call) {
	r.beginStep(actor{at: c.at, mask: 1, pipe: c.Pipe, call: c})
	r.core.resumes = true
	if r.block != nil && r.open.kept != nil {
		r.open.kept.Work = &c.Work
	}
}

func (r *recorder) endWork(c *call, pipe machine.Pipe) {
	delete(r.core.queued, c.Call)
	r.core.running[pipe] = nil
	if r.block == nil {
		return
	}
	// Other blocks may write to the same memory before the next step.
	r.closeStep()
	if r.lastKept != nil {
		r.lastKept.Completes = append(r.lastKept.Completes, c.Call)
	}
}

func (r *recorder) dispatchStarted(b *interp.Block) {
	if b.Stepping = b.Scalar() == r.block && b.Execution.IsUsers(); !b.Stepping {
		return
	}
	r.core.function, r.core.running[machine.Vector].pointers = b, pointersOf(b)
	if r.core.isListed = b.Execution.HasThreads() && len(r.recording.Functions) < maxFunctions; r.core.isListed {
		r.recording.Functions = append(r.recording.Functions, r.core.running[machine.Vector].Work)
	}
	r.warps = append(r.warps[:1], make([]warp, len(b.Warps))...)
	r.variables.slots = append(r.variables.slots[:1], make([][]*slot, len(b.Warps))...)
}

func (r *recorder) dispatchEnded(b *interp.Block) {
	if r.block != nil && b == r.core.function {
		r.closeStep()
		r.endIdleLanes()
		r.core.function = nil
	}
}

// listQueued gives the work that has not ended, in the order of its issue.
func (c *core) listQueued() (list []Work) {
	for _, queued := range slices.SortedFunc(maps.Values(c.queued), func(a, b *call) int { return cmp.Compare(a.Call, b.Call) }) {
		list = append(list, queued.Work)
	}
	return list
}
