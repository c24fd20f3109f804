package cores

import (
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// idleness tells when a hybrid core as a whole only waits for memory to change.
type idleness struct {
	scalarWatch, functionWatch watch
	// worked is set when the pipes have done anything since the latest look.
	worked bool
	// explainScalar and explainFunction word what each was last seen to wait for.
	explainScalar, explainFunction func() *report.Finding
}

// spun takes a call of compiled code whose warps have all spun for so many turns.
func (h *hybrid) spun(code *runner, site abi.Site, turns uint32) {
	explain := func() *report.Finding {
		why := say.F("nothing that can still run changes it")
		if left := h.run.Grid.Count() - h.run.dealt.Load(); left > 0 {
			why = machine.NoneCanStart(h.run.maxResident(), left)
		}
		return new(code.finding(report.Deadlock, site, -1, say.F("%s waits for ever for memory to change: %s", code.launch.Who(h.index, -1), why)))
	}
	if code == h.scalar {
		h.explainScalar = explain
		h.look(&h.scalarWatch, turns != abi.IdleTurns)
	} else {
		h.explainFunction = explain
		h.look(&h.functionWatch, turns != abi.IdleTurns)
	}
}

func (h *hybrid) look(w *watch, repeated bool) {
	repeated, h.worked = repeated && !h.worked, false
	if !h.run.pool.look(w, repeated) {
		return
	}
	explain := h.explainScalar
	switch {
	case h.suspended != nil && h.functionWatch.idleIn != h.scalarWatch.idleIn:
		return
	case h.suspended != nil:
		explain = h.explainFunction
	case !h.pipes.Empty():
		// What scalar code spins on may be held up in a pipe.
		explain = h.stuck
	}
	h.run.noteStall(h.number, stall{epoch: w.idleIn, finding: explain()})
}
