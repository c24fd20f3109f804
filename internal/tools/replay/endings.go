package replay

import (
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

func (r *recorder) exited(w *interp.Warp) {
	if isWhole(w) || !r.step(w) {
		return
	}
	state := &r.warps[r.indexOf(w)]
	state.exited |= lanesOf(w)
	if r.open.kept != nil {
		r.open.kept.Exited |= uint32(lanesOf(w))
	}
	// A hybrid kernel may call any number of functions.
	if r.core != nil && r.open.kept == nil && !r.core.isListed {
		return
	}
	// To come out of a loop is to finish, unless the loop never gave the lane work.
	lanes := w.Active &^ r.putOffIdleLanes(w, state)
	left := lanes & state.turned &^ (state.looped & state.busy)
	r.end(w, left, Left)
	r.end(w, lanes&^left, Finished)
}

// end adds an Ending for each group of threads with the same story.
func (r *recorder) end(w *interp.Warp, lanes interp.Mask, reason Reason) {
	if !w.Block.Execution.HasThreads() {
		return
	}
	state := &r.warps[r.indexOf(w)]
	for lanes != 0 {
		first := lanes.First()
		ending := r.endingOf(w, reason, !state.busy.Has(first))
		if at := state.latest[first]; at != nil {
			ending.File, ending.Line = at.file, at.line
		}
		for lane := range lanes.Lanes() {
			if state.latest[lane] == state.latest[first] && state.busy.Has(lane) == state.busy.Has(first) {
				ending.Mask |= 1 << lane
			}
		}
		lanes &^= interp.Mask(ending.Mask)
		r.recording.Endings = append(r.recording.Endings, ending)
	}
}

func (r *recorder) endingOf(w *interp.Warp, reason Reason, idle bool) Ending {
	ending := Ending{Warp: w.Index, Step: max(r.recording.Total-1, 0), Reason: reason, Idle: idle}
	if r.core != nil {
		ending.Call = r.core.running[machine.Vector].Call
	}
	return ending
}

// endCore adds the Ending of a hybrid kernel's block, which comes only when its pipes are empty too.
func (r *recorder) endCore(reason Reason, at *place) {
	ending := Ending{Mask: 1, Step: max(r.recording.Total-1, 0), Reason: reason}
	if at != nil {
		ending.File, ending.Line = at.file, at.line
	}
	r.recording.Endings = append(r.recording.Endings, ending)
}

func (r *recorder) faulted(w *interp.Warp, fault *report.Finding) {
	if r.block == nil {
		return
	}
	var lanes interp.Mask
	if w != nil && r.step(w) {
		if r.accessing != nil {
			r.keepAccess(w, r.accessing, false)
		}
		if thread := r.threadOf(fault.Thread); fault.Kind != report.Timeout && thread/interp.WarpSize == w.Index && thread >= 0 {
			lanes = interp.Lane(thread % interp.WarpSize)
			r.warps[r.indexOf(w)].did(lanes)
			r.end(w, lanes, Faulted)
		}
	}
	if r.block == nil {
		return
	}
	if threads := r.threads(); threads != nil {
		for _, other := range threads.Warps {
			if other == w {
				r.end(other, other.Live&^lanes, Stopped)
			} else {
				r.end(other, other.Live, Stopped)
			}
		}
	}
	switch {
	case r.core == nil:
	case r.isOwn(fault) && fault.Kind != report.Timeout:
		r.endCore(Faulted, &place{file: fault.File, line: fault.Line})
	default:
		r.endCore(Stopped, r.warps[0].at)
	}
	r.mark(*fault)
	r.recording.More = fault.Kind == report.Timeout
	r.finish()
}

// threads gives the block that has the threads, or nil while a hybrid kernel runs no function.
func (r *recorder) threads() *interp.Block {
	if r.core != nil {
		return r.core.function
	}
	return r.block
}
