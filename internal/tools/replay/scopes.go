package replay

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
)

// inScope tells whether a line of its function is within a variable's block.
func inScope(v *hostabi.Variable, line int) bool { return v.LastLine == 0 || line <= v.LastLine }

// frameOf gives the call that a variable belongs to, as seen from a place, or nil if that is not known.
func frameOf(v *hostabi.Variable, at *place) (in *frame) {
	for p := range at.outwards {
		switch {
		case p.function != v.Function:
		case p.file == v.File && v.Line <= p.line && inScope(v, p.line):
			return p.in
		case in == nil:
			in = p.in
		}
	}
	return in
}

// leaveScopes drops the variables that the open step's lanes have left behind. The compiler may put off an
// instruction past later lines, so a line before a declaration counts only at the start of a loop's round.
func (r *recorder) leaveScopes(state *warp) {
	stamp, newRound := r.recording.Total, state.newRound&r.open.mask != 0
	state.newRound &^= r.open.mask
	if r.open.at.in == nil {
		return
	}
	for p := range r.open.at.outwards {
		p.in.line, p.in.stamp = p.line, stamp
	}
	r.drop(r.open.index, r.open.mask, func(s *slot) bool {
		return s.in != nil && (s.in.stamp != stamp || !inScope(s.source, s.in.line) || newRound && s.in.line < s.source.Line)
	})
}

// declare starts a variable's life in some lanes. That ends any of the same name whose scope ends on this very line.
func (r *recorder) declare(warp int, born *slot, lanes interp.Mask) {
	v := born.source
	r.drop(warp, lanes, func(s *slot) bool {
		return s.source != v && s.in == born.in && s.source.Name == v.Name && s.source.LastLine == v.Line
	})
	if born.set == 0 {
		r.warps[warp].live = append(r.warps[warp].live, born)
	}
}

func (r *recorder) drop(warp int, lanes interp.Mask, isDead func(*slot) bool) {
	if hasLanes := r.core == nil || warp == 0 || r.core.function.Execution.HasThreads(); !hasLanes {
		lanes = ^interp.Mask(0) // a register is spread over all of them
	}
	state := &r.warps[warp]
	state.live = slices.DeleteFunc(state.live, func(s *slot) bool {
		gone := s.set & lanes
		if gone == 0 || !isDead(s) {
			return false
		}
		s.set &^= gone
		for i := range s.parts {
			s.parts[i].set &^= gone
		}
		if step := r.open.kept; step != nil {
			step.Drops = append(step.Drops, Drop{s.index, uint32(gone)})
			step.Sets = slices.DeleteFunc(step.Sets, func(set Set) bool { return set.Variable == s.index })
		}
		return s.set == 0
	})
}
