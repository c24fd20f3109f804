package replay

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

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
		index = linear(thread, r.execution.Block)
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
		return nil, badRequest("thread", "there is no thread %s in a block of %s", interp.Coordinates(thread), interp.Coordinates(r.execution.Block))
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

// State is every lane's variables between two steps.
type State struct {
	recording *Recording
	// values is by thread and variable.
	values map[[2]int]string
}

// StateAfter applies the window's steps up to and including one. Any earlier number gives the start.
func (r *Recording) StateAfter(step int) State {
	s := State{r, map[[2]int]string{}}
	apply := func(warp int, sets []Set) {
		for _, set := range sets {
			for lane := range interp.Mask(set.Mask).Lanes() {
				s.values[[2]int{warp*interp.WarpSize + lane, set.Variable}], _ = ofLane(set.Values, set.Mask, lane)
			}
		}
	}
	for _, start := range r.Start {
		apply(start.Warp, start.Sets)
	}
	for _, taken := range r.Steps[:min(max(step-r.First+1, 0), len(r.Steps))] {
		apply(taken.Warp, taken.Sets)
	}
	return s
}

// Value gives a variable of a function in a thread, by its linear index, or false if it has none yet.
func (s State) Value(thread int, function, name string) (value string, ok bool) {
	for i, variable := range s.recording.Variables {
		if found, set := s.values[[2]int{thread, i}]; set && variable.Name == name && variable.Function == function {
			value, ok = found, true
		}
	}
	return value, ok
}

// element names what lies at an offset, such as "tile[3][4]".
func (o *Object) element(offset int64) string {
	size := int64(o.ElementSize)
	index, into := offset/size, offset%size
	if into < 0 {
		index, into = index-1, into+size
	}
	var subscripts string
	for axis := len(o.Shape) - 1; axis > 0 && index >= 0 && o.Shape[axis] > 0; axis-- {
		subscripts, index = fmt.Sprintf("[%d]%s", index%int64(o.Shape[axis]), subscripts), index/int64(o.Shape[axis])
	}
	if o.Length != 1 || index != 0 {
		subscripts = fmt.Sprintf("[%d]%s", index, subscripts)
	}
	if into != 0 {
		subscripts += fmt.Sprintf(" at byte %d", into)
	}
	return o.Name + subscripts
}

// WriterOf turns an element, such as "tile[3][4]", into the question of what
// last wrote it up to a step. The thread matters for a local array.
func (r *Recording) WriterOf(element string, step, thread int) (WriterRequest, error) {
	name, _, _ := strings.Cut(element, "[")
	var names []string
	for _, o := range r.Objects {
		if names = append(names, o.Name); o.Name != name {
			continue
		}
		index, ok := o.index(element[len(name):])
		if !ok {
			return WriterRequest{}, badRequest("element", "%q is not an element: they run from %s to %s",
				element, o.element(0), o.element(int64(max(o.Length, 1)-1)*int64(o.ElementSize)))
		}
		return WriterRequest{
			Launch: r.Launch, Block: r.Block, Step: step, Thread: thread,
			Space: o.Space, Address: o.Address + index*o.ElementSize, DType: o.DType,
		}, nil
	}
	return WriterRequest{}, badRequest("element", "the block touches nothing called %q; it touches %s", name, cmp.Or(strings.Join(names, ", "), "no memory"))
}

// index reads subscripts: one for each dimension, or a flat one, or none for the first element.
func (o *Object) index(subscripts string) (index uint32, ok bool) {
	fields := strings.FieldsFunc(subscripts, func(r rune) bool { return r == '[' || r == ']' })
	shape := o.Shape
	if len(fields) <= 1 {
		shape = []uint32{o.Length}
	} else if len(fields) != len(shape) {
		return 0, false
	}
	for axis, field := range fields {
		n, err := strconv.ParseUint(strings.TrimSpace(field), 10, 32)
		if err != nil || uint32(n) >= shape[axis] {
			return 0, false
		}
		index = index*shape[axis] + uint32(n)
	}
	return index, true
}
