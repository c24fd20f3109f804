package replay

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// History is what one thread did, within a window of its own steps. In a hybrid
// kernel it is all that the block did, but for the other threads of SIMT functions.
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
	// Pipe is set in a hybrid kernel.
	Pipe string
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
	// Each kept step has its number, and the thread's linear index there.
	var numbers, threads []int
	exists := thread == machine.Dim3{}
	r.began = func(step int, by *actor) {
		shape, hasThreads := by.threads()
		index, isInside := 0, hasThreads && within(thread, shape)
		if isInside {
			index, exists = int(shape.Linear(thread)), true
		}
		r.skips = hasThreads && (!isInside || !by.has(index))
		switch {
		case r.core == nil && !isInside:
			r.giveUp()
		case !r.skips && step >= r.from && !r.keeps(step), step >= r.from+searchedSteps:
			h.Next = &step
			r.giveUp()
		case r.keeps(step):
			numbers, threads = append(numbers, step), append(threads, index)
		}
	}
	if err := rerun.focusOn(ctx, r); err != nil {
		return nil, err
	}
	if r.core != nil && !exists && !r.recording.More {
		return nil, badRequest("thread", "no SIMT function of the block has a thread %s", thread.String())
	}
	if r.core == nil && !within(thread, r.execution.Block) {
		return nil, badRequest("thread", "there is no thread %s in a block of %s", thread.String(), r.execution.Block.String())
	}
	if err := rerun.completeRaces(ctx, r, true); err != nil {
		return nil, err
	}
	h.Recording = &r.recording
	r.recording.shareMarks(numbers)
	for i, step := range r.recording.Steps {
		h.Moments = append(h.Moments, r.recording.moment(numbers[i], step, threads[i]))
	}
	var index int
	if r.core == nil {
		index = int(r.execution.Block.Linear(thread))
	}
	for _, ending := range r.recording.Endings {
		if ending.Call == 0 && ending.Warp == index/interp.WarpSize && ending.Mask>>(index%interp.WarpSize)&1 != 0 {
			h.Ending, h.Next = &ending, nil
		}
	}
	return h, nil
}

// shareMarks moves each mark of a whole SIMT function from another warp's step to the nearest
// on its line. The recording has the steps of one thread, with these numbers.
func (r *Recording) shareMarks(numbers []int) {
	distance := func(a, b int) int { return max(a-b, b-a) }
	for i, m := range r.Marks {
		if !r.Hybrid || m.Thread >= 0 || len(numbers) == 0 || m.Step < numbers[0] || m.Step > numbers[len(numbers)-1] {
			continue
		}
		nearest := math.MaxInt
		for k, step := range r.Steps {
			if step.File == m.File && step.Line == m.Line && distance(numbers[k], m.Step) < nearest {
				nearest, r.Marks[i].Step = distance(numbers[k], m.Step), numbers[k]
			}
		}
	}
}

// ofLane picks a lane's entry from a list of per-lane values.
func ofLane[T any](list []T, mask uint32, lane int) (value T, ok bool) {
	if mask>>lane&1 == 0 || len(list) == 0 {
		return value, false
	}
	return list[min(bits.OnesCount32(mask&(1<<lane-1)), len(list)-1)], true
}

func (r *Recording) moment(number int, step Step, thread int) Moment {
	m, lane := Moment{Step: number, File: step.File, Line: step.Line, Function: step.Function, Pipe: step.Pipe}, thread%interp.WarpSize
	if step.Work != nil {
		if _, done := step.Work.words(); done != "" {
			m.Events = append(m.Events, done)
		}
	}
	for _, span := range step.Spans {
		m.Events = append(m.Events, r.Objects[span.Object].wordSpan(span))
	}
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
		if set.Object != nil && len(set.Elements) > 0 {
			value += ": " + abridged(set.Elements, int(r.Objects[*set.Object].Length))
		}
		if text := r.Variables[set.Variable].Name + " = " + value; ok && !slices.Contains(m.Events, "writes "+text) {
			m.Events = append(m.Events, text)
		}
	}
	for _, work := range step.Issues {
		queued, _ := work.words()
		m.Events = append(m.Events, fmt.Sprintf("queues on %s: %s", work.Pipe, queued))
	}
	switch {
	case step.Barrier && r.Hybrid && step.Call == 0:
		m.Events = append(m.Events, "waits for all blocks")
	case step.Barrier:
		m.Events = append(m.Events, "waits at the barrier")
	}
	for _, e := range r.Endings {
		if e.Call != 0 && e.Step == number && e.Reason == Left && e.Mask>>lane&1 != 0 {
			m.Events = append(m.Events, fmt.Sprintf("has left at the condition at line %d", e.Line))
		}
	}
	for _, mark := range r.Marks {
		if mark.Step == number && (mark.Thread == thread || mark.Thread < 0) {
			m.Marks = append(m.Marks, mark)
		}
	}
	return m
}

// wordSpan gives such as "writes in[0..255] = 0, 1, ...".
func (o *Object) wordSpan(span Span) string {
	verb := map[Op]string{Read: "reads", Write: "writes", Atomic: "updates"}[span.Op]
	if span.Sparse {
		verb += " some of"
	}
	size, last := int64(o.ElementSize), span.Offset+int64(span.Size)-1
	if span.Offset%size != 0 || (last+1)%size != 0 {
		return fmt.Sprintf("%s bytes %s of %s", verb, indices(span.Offset, last), o.Name)
	}
	text := fmt.Sprintf("%s %s[%s]", verb, o.Name, indices(span.Offset/size, (last+1)/size-1))
	if _, declared := o.declared(); o.single || len(o.Shape) > 1 || declared != uint64(size) {
		text = fmt.Sprintf("%s %s to %s", verb, o.element(span.Offset), o.element(last+1-size))
	}
	if elements := o.format(span.Bytes); span.Op != Read && len(elements) > 0 {
		text += " = " + abridged(elements, len(elements))
	}
	return text
}
