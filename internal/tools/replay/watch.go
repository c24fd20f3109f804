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
	owner  int
	step   int
	scalar values.Scalar
	// reads count too, if this is set.
	reads bool
	// rival, if set, is the place and maybe the thread of the access, which is not the owner's.
	rival *report.Note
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
	return !r.ran || r.block != nil && (current < w.step || current == w.step && b == r.block)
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
	touch := &Touch{Op: Write, Host: task.Name, File: task.Where.File, Line: task.Where.Line}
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
	}
}

func (w *watcher) valueAt(memory *machine.Memory, address machine.Address) string {
	bits, _ := interp.Peek(memory, address, w.scalar.Size)
	return w.scalar.Format(bits)
}

func (w *watcher) accessed(warp *interp.Warp, a *interp.Access) {
	w.accesses++
	b, lanes := warp.Block, a.Mask
	if !w.reads {
		lanes = a.Wrote()
	}
	if lanes == 0 || !w.counts(b) || !w.onDevice() && b != w.focus.block {
		return
	}
	address := w.address
	if !w.onDevice() {
		address = deviceAddress(b.Warps[w.owner/interp.WarpSize], w.owner%interp.WarpSize, w.space, address)
	}
	for lane := range lanes.Lanes() {
		if !w.overlaps(a.Address(lane), uint64(a.Size), address) || w.rival != nil && !w.isRival(warp, lane) {
			continue
		}
		e, where := b.Execution, warp.Site().Location()
		w.last = &Touch{
			Op: opOf(a.Kind), Launch: e.Index, Kernel: e.Whole().Kernel.Name, Block: b.Index,
			Thread: warp.Thread(lane), ThreadIndex: e.Block.At(uint64(warp.Thread(lane))),
			Step: w.focus.recording.Total - 1, File: where.File, Line: where.Line, Value: w.valueAt(e.Memory, address),
		}
		if e.Whole().Kernel.Hybrid {
			w.last.Pipe, w.last.Step = e.Pipe.String(), 0
		}
		if !e.HasThreads() {
			w.last.Thread, w.last.ThreadIndex = 0, machine.Dim3{}
		}
		w.lastAccess, w.stepKnown, w.unread = w.accesses, b == w.focus.block || w.last.Pipe != "", false
	}
}

func (w *watcher) isRival(warp *interp.Warp, lane int) bool {
	b, thread, rival := warp.Block, warp.Thread(lane), w.rival
	if rival.Thread != nil && uint64(thread) != b.Execution.Block.Linear(*rival.Thread) || rival.Block != nil && *rival.Block != b.Index {
		return false
	}
	where := warp.Site().Location()
	return where.Line == rival.Line && where.File == rival.File && (b != w.focus.block || thread != w.owner)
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
