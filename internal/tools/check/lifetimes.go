package check

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// endedLocal is a variable whose life has ended for some lanes of a warp.
type endedLocal struct {
	object *interp.Object
	lanes  interp.Mask
	// returned tells that it has ended with its function.
	returned bool
}

func (state *warp) noteLifetime(w *interp.Warp, p *interp.Probe) {
	for rest := w.Active; rest != 0; {
		object, lanes := w.ObjectOf(p.A, rest.First()), p.A.AimingAlike(rest)
		rest &^= lanes
		i := slices.IndexFunc(state.ended, func(e endedLocal) bool { return e.object == object })
		if i < 0 {
			i, state.ended = len(state.ended), append(state.ended, endedLocal{object: object})
		}
		if e := &state.ended[i]; p.Kind == hostabi.ProbeDeclare {
			e.lanes &^= lanes
		} else {
			e.lanes, e.returned = e.lanes|lanes, p.Kind == hostabi.ProbeReturn
		}
	}
}

// checkLifetime reports the lanes that use a local variable too late, and gives the others.
func (l *launch) checkLifetime(w *interp.Warp, a *interp.Access, object *interp.Object, lanes interp.Mask) interp.Mask {
	late := endedLocal{lanes: lanes, returned: true}
	if !w.Expired(object, lanes.First()) {
		ended := l.warpOf(w).ended
		i := slices.IndexFunc(ended, func(e endedLocal) bool { return e.object == object && e.lanes&lanes != 0 })
		if i < 0 {
			return lanes
		}
		late.lanes, late.returned = ended[i].lanes&lanes, ended[i].returned
	}
	l.report(findingKey{kind: report.UseAfterFree, site: w.Site()}, late.lanes.Count(), func() report.Finding {
		lane, when := late.lanes.First(), say.Phrase("%s after the block that declares it has ended")
		if late.returned {
			when = "%s after its function has returned"
		}
		finding := w.Finding(report.UseAfterFree, lane, say.F(when, describeAccess(w, a, object, lane)))
		finding.Notes = object.Notes()
		return finding
	})
	return lanes &^ late.lanes
}
