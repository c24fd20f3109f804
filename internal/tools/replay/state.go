package replay

import (
	"maps"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// maxElements bounds what State.Elements gives of a tensor.
const maxElements = 1 << 18

// State is every lane's variables between two steps.
type State struct {
	recording *Recording
	taken     []Step
	// values is by thread and variable.
	values map[[2]int]laneValue
}

type laneValue struct {
	text string
	set  *Set
	// ofFunction tells a variable of a vector function, which is gone when the next starts.
	ofFunction bool
	// age counts the sets before it.
	age int
}

// StateAfter applies the window's steps up to and including one. Any earlier number gives the start.
func (r *Recording) StateAfter(step int) State {
	s, age := State{r, r.Steps[:min(max(step-r.First+1, 0), len(r.Steps))], map[[2]int]laneValue{}}, 0
	apply := func(warp int, call uint64, sets []Set) {
		for i := range sets {
			set := &sets[i]
			age++
			for lane := range interp.Mask(set.Mask).Lanes() {
				text, _ := ofLane(set.Values, set.Mask, lane)
				s.values[[2]int{warp*interp.WarpSize + lane, set.Variable}] = laneValue{text, set, call != 0, age}
			}
		}
	}
	for _, start := range r.Start {
		apply(start.Warp, start.Call, start.Sets)
	}
	for _, taken := range s.taken {
		if taken.Work != nil && taken.Work.Kind.isFunction() {
			maps.DeleteFunc(s.values, func(_ [2]int, v laneValue) bool { return v.ofFunction })
		}
		for _, drop := range taken.Drops {
			for lane := range interp.Mask(drop.Mask).Lanes() {
				delete(s.values, [2]int{taken.Warp*interp.WarpSize + lane, drop.Variable})
			}
		}
		apply(taken.Warp, taken.Call, taken.Sets)
	}
	return s
}

// latest gives, of the variables that match, the one that was set last.
func (s State) latest(thread int, matches func(Variable) bool) (value laneValue) {
	for i, variable := range s.recording.Variables {
		if found := s.values[[2]int{thread, i}]; found.age > value.age && matches(variable) {
			value = found
		}
	}
	return value
}

func (s State) named(thread int, function, name string) laneValue {
	return s.latest(thread, func(v Variable) bool { return v.Name == name && v.Function == function })
}

// Value gives a variable of a function in a thread, by its linear index, or false if it has none in scope.
// Scalar code and a function on registers are thread 0.
func (s State) Value(thread int, function, name string) (value string, ok bool) {
	found := s.named(thread, function, name)
	return found.text, found.set != nil
}

// Elements gives the lanes of a register or a mask, or what a tensor holds now. An
// element that the recording does not have is Uninitialized. It gives nil for any other variable.
func (s State) Elements(function, name string) []string {
	set := s.named(0, function, name).set
	switch {
	case set == nil:
		return nil
	case set.Object == nil:
		return set.Elements
	}
	o := &s.recording.Objects[*set.Object]
	size := int(o.ElementSize)
	data, known := s.bytes(o.Space, o.Address, int(min(o.Length, maxElements))*size)
	elements := o.format(data)
	for i := range elements {
		if slices.Contains(known[i*size:][:size], false) {
			elements[i] = Uninitialized
		}
	}
	return elements
}

// bytes gives a range of a hybrid kernel's memory, and tells which of its bytes the recording has.
func (s State) bytes(space Space, start machine.Address, size int) (data []byte, known []bool) {
	data, known = make([]byte, size), make([]bool, size)
	put := func(in Space, address machine.Address, length uint64, content []byte) {
		for at := max(address, start); in == space && at < min(address.Add(length), start.Add(uint64(size))); at++ {
			if known[at-start] = content != nil; content != nil {
				data[at-start] = content[at-address]
			}
		}
	}
	for _, region := range s.recording.Memory {
		put(region.Space, region.Address, uint64(len(region.Bytes)), region.Bytes)
	}
	for _, step := range s.taken {
		for _, a := range step.Accesses {
			for i := 0; i < len(a.Bytes)/int(a.Size) && a.Object >= 0; i++ {
				o := &s.recording.Objects[a.Object]
				put(o.Space, o.Address.Add(uint64(a.Offsets[i])), uint64(a.Size), a.Bytes[i*int(a.Size):])
			}
		}
		for _, span := range step.Spans {
			if o := &s.recording.Objects[span.Object]; span.Op != Read || span.Bytes != nil {
				put(o.Space, o.Address.Add(uint64(span.Offset)), span.Size, span.Bytes)
			}
		}
	}
	return data, known
}
