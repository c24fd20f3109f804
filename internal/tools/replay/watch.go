package replay

import (
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// watch asks for the last access to some bytes, up to and including a step of the block in focus.
type watch struct {
	space   Space
	address machine.Address
	size    uint32
	// owner is the thread of a Local address.
	owner int
	// ofFunction tells that a Local address is a vector function's, and not of scalar code.
	ofFunction bool
	step       int
	// before leaves out that step itself.
	before bool
	// scalar is zero if the bytes are no one number.
	scalar values.Scalar
	// reads count too, if this is set.
	reads bool
	// rival, if set, is the place and maybe the thread of the access, which is not the owner's.
	rival *report.Note
	// anyThread tells that there is no owner.
	anyThread bool
}

// watcher is a tool and an observer that answers a watch. It follows its recorder in the list of tools.
type watcher struct {
	machine.NoObserver
	watch
	focus *recorder
	// accesses counts those of the whole run, which finds one again in another.
	accesses uint64

	last *Touch
	// lastAccess is the number of the last touch, and stepKnown tells that it was in focus.
	lastAccess uint64
	stepKnown  bool
	// unread is set until the value that a call of the host left has been read.
	unread bool
}

// counts reports whether what a block does now, or with nil the host, is early enough.
func (w *watcher) counts(b *interp.Block) bool {
	r := w.focus
	current := r.recording.Total - 1
	return !r.ran || r.block != nil && (current < w.step || current == w.step && !w.before && b != nil && b.Scalar() == r.block)
}

func (w *watcher) overlaps(start machine.Address, size uint64, watched machine.Address) bool {
	return watched.Sub(start) < size || start.Sub(watched) < uint64(w.size)
}

func (w *watcher) onDevice() bool { return w.space == Global || w.space == Constant }

// Allocated implements machine.Observer.
func (w *watcher) Allocated(a *machine.Allocation) {
	if w.onDevice() && w.counts(nil) && w.overlaps(a.Address, a.Size, w.address) {
		w.last, w.unread = nil, false
	}
}

// Transferring implements machine.Observer.
func (w *watcher) Transferring(task *machine.Task, t machine.Transfer) {
	if !w.onDevice() || !w.counts(nil) || w.rival != nil && task.Where.Line != w.rival.Line {
		return
	}
	touch := &Touch{Op: Write, Host: task.Name, File: task.Where.File, Line: task.Where.Line, CalledFrom: task.Where.CalledFrom}
	if !t.ToDevice || !w.overlaps(t.To, t.Size, w.address) {
		touch.Op = Read
		if !w.reads || !t.FromDevice || !w.overlaps(t.From, t.Size, w.address) {
			return
		}
	}
	w.last, w.stepKnown, w.unread = touch, true, true
}

// Watch implements interp.Tool.
func (w *watcher) Watch(e *interp.Execution) interp.Hooks {
	readValue := func() {
		if w.unread {
			w.last.Value, w.unread = w.valueAt(e.Memory, w.address), false
		}
	}
	return interp.Hooks{
		BlockStarted: func(*interp.Block) { readValue() },
		Accessing:    func(*interp.Warp, *interp.Access) { readValue() },
		Accessed:     w.accessed,
		DispatchStarted: func(b *interp.Block) {
			if w.ofFunction && w.counts(b) && b.Scalar() == w.focus.block {
				w.last = nil
			}
		},
	}
}

func (w *watcher) valueAt(memory *machine.Memory, address machine.Address) string {
	if w.scalar.Size == 0 {
		return ""
	}
	bits, _ := interp.Peek(memory, address, w.scalar.Size)
	return w.scalar.Format(bits)
}

func (w *watcher) accessed(warp *interp.Warp, a *interp.Access) {
	w.accesses++
	b, lanes := warp.Block, a.Mask
	if !w.reads {
		lanes = a.Wrote()
	}
	inFocus := b.Scalar() == w.focus.block
	if lanes == 0 || !w.counts(b) || !w.onDevice() && !inFocus {
		return
	}
	address, owner := w.address, warp
	if w.space == Local {
		stacks := b.Scalar()
		if w.ofFunction {
			stacks = b
		}
		if w.ofFunction && b.Execution.Of == nil || w.owner >= stacks.Execution.Threads {
			return
		}
		owner = stacks.Warps[w.owner/interp.WarpSize]
	}
	address = deviceAddress(owner, w.owner%interp.WarpSize, w.space, address)
	for lane := range lanes.Lanes() {
		if !w.overlaps(a.Address(lane), uint64(a.Size), address) || w.rival != nil && !w.isRival(warp, a, lane) {
			continue
		}
		w.last = new(touchBy(warp, a, lane, w.focus.recording.Total-1))
		w.last.Value = w.valueAt(b.Execution.Memory, address)
		w.lastAccess, w.stepKnown, w.unread = w.accesses, inFocus, false
	}
}

// touchBy describes a lane's access, but for its value.
func touchBy(w *interp.Warp, a *interp.Access, lane, step int) Touch {
	e, where := w.Block.Execution, w.Site().Location()
	t := Touch{Op: opOf(a.Kind), Launch: e.Index, Kernel: e.Whole().Kernel.Name, Block: w.Block.Index, Step: step, File: where.File, Line: where.Line}
	if e.HasThreads() {
		t.Thread, t.ThreadIndex = w.Thread(lane), e.Block.At(uint64(w.Thread(lane)))
	}
	if e.Whole().Kernel.Hybrid {
		t.Pipe, t.Work = e.Pipe.String(), KindOf(e.Launch)
	}
	if t.Work.isFunction() {
		t.Function = e.Kernel.Name
	}
	return t
}

func (w *watcher) isRival(warp *interp.Warp, a *interp.Access, lane int) bool {
	b, thread, rival := warp.Block, warp.Thread(lane), w.rival
	if rival.Op == report.Read && a.Kind == interp.Store || rival.Op == report.Write && a.Kind == interp.Load {
		return false
	}
	if rival.Thread != nil && uint64(thread) != b.Execution.Block.Linear(*rival.Thread) || rival.Block != nil && *rival.Block != b.Index {
		return false
	}
	where := warp.Site().Location()
	return where.Line == rival.Line && where.File == rival.File && (w.anyThread || b.Scalar() != w.focus.block || thread != w.owner)
}

// stepFinder is a tool that gives the step of an access that a watcher has numbered.
type stepFinder struct {
	focus          *recorder
	wanted, passed uint64
	step           *int
}

// Watch implements interp.Tool.
func (f *stepFinder) Watch(*interp.Execution) interp.Hooks {
	return interp.Hooks{Accessed: func(*interp.Warp, *interp.Access) {
		f.passed++
		if f.passed == f.wanted {
			*f.step = f.focus.recording.Total - 1
			f.focus.giveUp()
		}
	}}
}
