package check

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

func (l *launch) checkShuffle(w *interp.Warp, call *interp.Call) {
	for lane := range w.Active.Lanes() {
		operand, width := int32(call.Args[1].At(lane)), int32(call.Args[2].At(lane))
		var problem say.Phrase
		var numbers []any
		key := findingKey{kind: report.WarpMisuse}
		switch {
		case width > interp.WarpSize || bits.OnesCount32(uint32(width)) != 1 || width < 0:
			problem, numbers = "shuffles with a width of %d, which must be a power of two up to 32", []any{width}
		case operand < 0 && call.Import == hostabi.Shuffle:
			problem, numbers = "shuffles from lane %d; what a negative lane gives is unspecified", []any{operand}
		case call.Import == hostabi.ShuffleXor && (operand < 0 || operand >= width):
			key.warning = true
			problem, numbers = "shuffles with a lane mask of %d, which should be from 0 to below the width of %d", []any{operand, width}
		default:
			continue
		}
		key.site = w.Site()
		l.report(key, 1, func() report.Finding {
			return w.Finding(report.WarpMisuse, lane, machine.Does(w.Who(lane), say.F(problem, numbers...)))
		})
	}
}

// checkGroups warns of a group's sync that some members pass by. In lockstep nothing hangs, but nothing orders them either.
func (l *launch) checkGroups(w *interp.Warp, groups *interp.Register) {
	for lane := range w.Active.Lanes() {
		if absent := interp.Mask(groups.At(lane)) & w.Live &^ w.Active; absent != 0 {
			l.report(findingKey{kind: report.WarpMisuse, warning: true, site: w.Site()}, 1, func() report.Finding {
				return w.Finding(report.WarpMisuse, lane, say.F("%s syncs its group without thread %s, which is on another path",
					w.Who(lane), w.Block.Execution.Block.At(uint64(w.Thread(absent.First()))).String()))
			})
		}
	}
}

// signal is an atomic write by a lane while its warp is divided. If lanes on
// the other path wait for it, they hang wherever that path runs first. This
// finds them in a run in which it ran second.
type signal struct {
	address machine.Address
	before  uint64
	lane    int
	site    *interp.Site
	// met has the lanes that have run together with the writer since.
	met interp.Mask
}

// maxSignals is how many a warp remembers.
const maxSignals = interp.WarpSize

func (l *launch) entered(w *interp.Warp, _ *ir.Block, _ int) {
	if w.Block.IsScalar() {
		return
	}
	if l.recurses {
		l.checkRecursion(w)
	}
	state := l.warpOf(w)
	kept := state.signals[:0]
	for _, s := range state.signals {
		if w.Active.Has(s.lane) {
			s.met |= w.Active
		}
		if w.Live&^s.met != 0 {
			kept = append(kept, s)
		}
	}
	state.signals = kept
}

func (l *launch) checkSignals(w *interp.Warp, state *warp, a *interp.Access, lanes, wrote interp.Mask) {
	if a.Waits {
		for _, s := range state.signals {
			for lane := range (lanes &^ s.met).Lanes() {
				if a.Address(lane) == s.address && a.Result.At(lane) != s.before {
					l.reportSiblingWait(w, a, lane, s)
				}
			}
		}
		return
	}
	for rest := wrote; rest != 0 && w.Active != w.Live && len(state.signals) < maxSignals; rest &= rest - 1 {
		s := signal{address: a.Address(rest.First()), lane: rest.First(), site: w.Site(), met: w.Active}
		s.before, _ = interp.Peek(l.execution.Memory, s.address, a.Size)
		if a.Result != nil {
			s.before = a.Result.At(s.lane)
		}
		if !slices.ContainsFunc(state.signals, func(other signal) bool { return other.address == s.address }) {
			state.signals = append(state.signals, s)
		}
	}
}

func (l *launch) reportSiblingWait(w *interp.Warp, a *interp.Access, lane int, s signal) {
	l.report(findingKey{kind: report.Deadlock, site: w.Site()}, 1, func() report.Finding {
		writer := say.F("thread %s", w.Block.Execution.Block.At(uint64(w.Thread(s.lane))).String())
		finding := w.Finding(report.Deadlock, lane, say.F(
			"%s waits for %s, which %s of its own warp sets on another path; a warp runs one path at a time, so it hangs if this one comes first",
			w.Who(lane), element(w, a, a.Object(lane), lane), writer))
		finding.Notes = note(nil, s.site.Location(), "%s sets it here", writer)
		return finding
	})
}
