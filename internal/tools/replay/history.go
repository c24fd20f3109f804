package replay

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// History is what one thread did, within a window of its own steps.
type History struct {
	// Recording is the thread's block, without the steps of other threads.
	Recording *Recording
	Thread    [3]uint32
	Moments   []Moment
	// Next is the block's first step that was not looked at, if the thread may do more from there.
	Next *int
	// Ending is nil if the thread was still under way.
	Ending *Ending
}

// Moment is one thread's part in a Step.
type Moment struct {
	Step     int
	File     string
	Line     int
	Function string
	// Events are in words, such as "i = 7" or "reads a[7]: 1.5".
	Events []string
	Marks  []Mark
}

// History gives up to Limit steps of one thread, from the block's step From on.
func (rerun Rerun) History(ctx context.Context, request Request, thread machine.Dim3) (*History, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	h := &History{Thread: thread}
	r := &recorder{launch: request.Launch, blockIndex: request.Block, from: request.From, limit: cmp.Or(request.Limit, DefaultWindow)}
	var numbers []int
	var index int
	r.began = func(step int, w *interp.Warp, _ *place) {
		index = int(r.execution.Block.Linear(thread))
		r.skips = w.Index != index/interp.WarpSize || !w.Active.Has(index%interp.WarpSize)
		switch {
		case !within(thread, r.execution.Block):
			r.giveUp()
		case !r.skips && step >= r.from && !r.keeps(step), step >= r.from+searchedSteps:
			h.Next = &step
			r.giveUp()
		case r.keeps(step):
			numbers = append(numbers, step)
		}
	}
	if err := rerun.focusOn(ctx, r); err != nil {
		return nil, err
	}
	if !within(thread, r.execution.Block) {
		return nil, badRequest("thread", "there is no thread %s in a block of %s", thread.String(), r.execution.Block.String())
	}
	h.Recording = &r.recording
	for i, step := range r.recording.Steps {
		h.Moments = append(h.Moments, r.recording.moment(numbers[i], step, index))
	}
	for _, ending := range r.recording.Endings {
		if ending.Warp == index/interp.WarpSize && ending.Mask>>(index%interp.WarpSize)&1 != 0 {
			h.Ending, h.Next = &ending, nil
		}
	}
	return h, nil
}

// ofLane picks a lane's entry from a list of per-lane values.
func ofLane[T any](list []T, mask uint32, lane int) (value T, ok bool) {
	if mask>>lane&1 == 0 || len(list) == 0 {
		return value, false
	}
	return list[min(bits.OnesCount32(mask&(1<<lane-1)), len(list)-1)], true
}

func (r *Recording) moment(number int, step Step, thread int) Moment {
	m, lane := Moment{Step: number, File: step.File, Line: step.Line, Function: step.Function}, thread%interp.WarpSize
	for _, a := range step.Accesses {
		offset, ok := ofLane(a.Offsets, a.Mask, lane)
		if !ok {
			continue
		}
		element := fmt.Sprintf("address %#x", offset)
		if a.Object >= 0 {
			element = r.Objects[a.Object].element(offset)
		}
		value, _ := ofLane(a.Values, a.Mask, lane)
		if old, atomic := ofLane(a.Old, a.Mask, lane); atomic {
			m.Events = append(m.Events, fmt.Sprintf("updates %s from %s to %s", element, old, value))
		} else {
			m.Events = append(m.Events, fmt.Sprintf("%ss %s = %s", a.Op, element, value))
		}
	}
	for _, set := range step.Sets {
		value, ok := ofLane(set.Values, set.Mask, lane)
		if text := r.Variables[set.Variable].Name + " = " + value; ok && !slices.Contains(m.Events, "writes "+text) {
			m.Events = append(m.Events, text)
		}
	}
	if step.Barrier {
		m.Events = append(m.Events, "waits at the barrier")
	}
	for _, mark := range r.Marks {
		if mark.Step == number && (mark.Thread == thread || mark.Thread < 0) {
			m.Marks = append(m.Marks, mark)
		}
	}
	return m
}
