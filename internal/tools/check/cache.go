package check

import (
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// The cores' data caches are not coherent, so a plain load may find a line as
// it was when its block first loaded from it.

// cacheLines is the most that a core's cache holds.
const cacheLines = machine.MaxCache / machine.LineSize

// cachedLine is the load that brought a line in, with what its thread knew.
type cachedLine struct {
	site        *interp.Site
	fill        uint32
	when        stamp
	lane, block *knowledge
}

func (l *launch) fillCache(w *interp.Warp, b *block, a *interp.Access, lanes interp.Mask) {
	previous := ^machine.Address(0)
	for lane := range (lanes &^ w.Uncached).Lanes() {
		line := a.Address(lane) / machine.LineSize
		if line == previous {
			continue
		}
		previous = line
		if b.cache[line].site == nil {
			if len(b.cache) >= cacheLines {
				b.evictOlderHalf()
			}
			b.cacheFills++
			b.cache[line] = cachedLine{w.Site(), b.cacheFills, l.now, b.warps[w.Index].known[lane], b.known}
		}
	}
}

func (b *block) evictOlderHalf() {
	for line, cached := range b.cache {
		if b.cacheFills-cached.fill >= cacheLines/2 {
			delete(b.cache, line)
		}
	}
}

// checkFreshness warns if a plain load reads another block's write from a line
// that was cached at a time that is not ordered after that write.
func (r *raceSearch) checkFreshness(lane int, writer stamp, write cell) {
	cached := r.b.cache[r.a.Address(lane)/machine.LineSize]
	if cached.site == nil {
		return
	}
	if write.stamp() < cached.when {
		if known, sure := r.knows(writer, write, maxVisits, cached.lane, cached.block); known || !sure {
			return
		}
	}
	r.report(findingKey{kind: report.StaleRead, warning: true, site: r.w.Site()}, 1, func() report.Finding {
		finding, there := r.w.Finding(report.StaleRead, lane, say.Text{}), write.site(r.sites).Location()
		finding.Text = say.F(
			"%s, which another block writes%s, from a line that its core may still have cached; read it through volatile or asc_ldcg",
			describeAccess(r.w, r.a, r.p.object, lane), at(there, finding.Location))
		finding.Notes = note(nil, there, "%s writes it here", r.turnAt(write.stamp()).who(write))
		finding.Notes = note(finding.Notes, cached.site.Location(), "the line enters the cache here")
		return finding
	})
}

// cachedBefore reports whether, in this run, a lane's line was cached before a write.
func (r *raceSearch) cachedBefore(lane int, write cell) bool {
	return r.b.cache[r.a.Address(lane)/machine.LineSize].when <= write.stamp()
}
