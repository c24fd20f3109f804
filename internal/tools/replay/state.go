package replay

import "github.com/simtbox/simtbox/internal/interp"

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
