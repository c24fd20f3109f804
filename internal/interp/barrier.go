package interp

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// releaseBarrier lets the waiting warps go on, once no other can run.
func (b *Block) releaseBarrier() {
	e := b.Execution
	var divergence *report.Finding
	if !b.allAtOneBarrier() {
		divergence = b.explainDivergence()
	}
	if e.hooks.Released != nil {
		e.hooks.Released(b, divergence)
	}
	if divergence != nil {
		e.Device.Report(*divergence)
	}
	for _, w := range b.Warps {
		if w.state == atBarrier {
			w.state = yielded
		}
	}
	b.barriers++
	b.shuffleWarps()
}

func (b *Block) allAtOneBarrier() bool {
	arrived := 0
	for _, w := range b.Warps {
		if w.state != atBarrier || w.Site() != b.Warps[0].Site() {
			return false
		}
		arrived += w.Active.Count()
	}
	return arrived == b.Execution.Threads
}

// threadGroup is the threads of a block that are in one place for one reason.
type threadGroup struct {
	site    *Site
	doing   say.Phrase
	threads []int
}

type threadGroups []*threadGroup

func (all *threadGroups) add(w *Warp, lanes Mask, site *Site, doing say.Phrase) {
	if lanes == 0 {
		return
	}
	i := slices.IndexFunc(*all, func(c *threadGroup) bool { return c.site == site && c.doing == doing })
	if i < 0 {
		i, *all = len(*all), append(*all, &threadGroup{site: site, doing: doing})
	}
	for lane := range lanes.Lanes() {
		(*all)[i].threads = append((*all)[i].threads, w.Thread(lane))
	}
}

// maxGroupNotes is how many a finding has notes on.
const maxGroupNotes = 6

// notes says of each group what it does. The wording is in the past tense,
// which suits one thread and many alike.
func (all threadGroups) notes(e *Execution) (notes []report.Note) {
	for _, c := range all[:min(len(all), maxGroupNotes)] {
		notes = append(notes, report.Note{Text: machine.Does(e.threadList(c.threads), c.doing), Location: c.site.Location()})
	}
	if rest := len(all) - maxGroupNotes; rest > 0 {
		notes = append(notes, report.Note{Text: say.F("further threads are at %s", say.Count(rest, "more place"))})
	}
	return notes
}

// addAbsent adds the lanes of a warp that are not active.
func (all *threadGroups) addAbsent(w *Warp) {
	e, absent := w.execution, w.lanes()
	if w.state != exited {
		absent &^= w.Active
	}
	leaving := w.lanes() &^ w.Live
	for f := w.frame; f != nil; f = f.caller {
		for _, p := range f.parked {
			if f.caller == nil && !p.at.reachesBarrier {
				leaving |= p.lanes
			}
		}
	}
	for _, departure := range slices.Backward(w.departures) {
		site := e.site(departure.pos, departure.caller)
		all.add(w, departure.lanes&absent&leaving, site, "turned off here, to return with no further barrier")
		all.add(w, departure.lanes&absent&^leaving, site, "went another way here")
		absent &^= departure.lanes
	}
	all.add(w, absent&^w.Live, w.exitedAt, "had returned")
}

func (b *Block) explainDivergence() *report.Finding {
	e := b.Execution
	var waiting, absent threadGroups
	for _, w := range b.Warps {
		if w.state == atBarrier {
			waiting.add(w, w.Active, w.Site(), "waited at this other barrier")
		}
		absent.addAbsent(w)
	}
	slices.SortStableFunc(waiting, func(a, b *threadGroup) int { return cmp.Compare(a.site.Pos, b.site.Pos) })
	here := waiting[0]
	message := say.F("%s: %s", e.DivergentBarrier(len(here.threads), b.Index), e.threadList(here.threads))
	finding := e.Finding(report.BarrierDivergence, message, here.site.Stack(), b.Index, here.threads[0])
	finding.Severity, finding.Notes = report.Warning, append(waiting[1:], absent...).notes(e)
	return &finding
}
