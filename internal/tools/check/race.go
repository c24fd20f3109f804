package check

import (
	"fmt"
	"math"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
)

// distance is how far an earlier access is from the present one, by barriers
// and streams alone. Hand-overs may still order the two.
type distance uint8

const (
	ordered distance = iota
	sameBlock
	sameLaunch
	otherLaunch
)

// raceSearch compares one piece of an access with its object's history.
type raceSearch struct {
	*launch
	w          *interp.Warp
	b          *block
	a          *interp.Access
	p          *piece
	class      class
	supersedes bool
	// laneZero is the cell of the access, for lane 0. The lanes of a copy have no step between theirs.
	laneZero, laneStep cell
	// Cells below floor are ordered before the access, and those from own on are
	// the block's. Of those, the ones below barrier are ordered.
	floor, own, barrier cell
	// Cells from floor up to born are those of the launch's other blocks.
	born cell
}

// findRaces checks the lanes' accesses against earlier ones, and records them.
func (l *launch) findRaces(w *interp.Warp, b *block, a *interp.Access, p *piece, class class, lanes interp.Mask) {
	if lanes == 0 {
		return
	}
	floor := max(b.born, l.forgotten)
	r := raceSearch{launch: l, w: w, b: b, a: a, p: p, class: class, own: floor.firstCell(), barrier: b.barrier.firstCell()}
	if t := p.target; t != nil {
		floor, r.own = l.forgotten, b.resumed.firstCell()
		if !t.contested {
			floor, r.born = max(floor, l.first, l.met), b.born.firstCell()
		}
		if len(t.rivals) > 0 {
			l.findRivalTransfers(w, a, p, class, lanes)
		}
	}
	r.floor, r.laneZero, r.laneStep = floor.firstCell(), newCell(l.now, w.Site(), w.Thread(0)), 1
	if !hasThreads(w) {
		r.laneZero, r.laneStep, r.barrier = newCell(l.now, w.Site(), pipeThreads+int(w.Block.Execution.Pipe)), 0, math.MaxUint64
	}

	h := p.history
	l.shadow.refineGrain(h, uint64(a.Size)|uint64(a.AnyBits|p.base))
	l.shadow.makeRoom()
	rivals := conflicts[class]
	for other, latest := range h.latest {
		if latest < floor || p.target == nil && latest < b.barrier {
			rivals &^= 3 << (2 * other)
		}
	}
	h.latest[class] = l.now
	if class == plainWrite {
		rivals |= class.planes()
	}
	// An update whose result is used has seen the earlier ones, and stands for them.
	r.supersedes = class == atomicWrite && a.Observed
	if rivals == 0 && !r.supersedes && a.Lowest == a.Highest {
		// Two lanes of a broadcast are all that a page could remember.
		second := lanes & (lanes - 1)
		lanes &^= second & (second - 1)
	}
	for rest := lanes; rest != 0; rest &= rest - 1 {
		rest = r.recordSimpleLanes(rest, rivals)
		if rest == 0 {
			break
		}
		r.visit(rest.First(), rivals)
	}
}

// recordSimpleLanes is the checker's inner loop. It records lanes for as long as they are
// simple cases that cannot race, calling nothing, and gives the lanes that are left.
func (r *raceSearch) recordSimpleLanes(lanes interp.Mask, rivals planeSet) interp.Mask {
	pages, shift := r.p.history.pages, r.p.history.shift&7
	if r.supersedes || r.a.Size>>shift != 1 {
		return lanes
	}
	addresses, base, mine := r.a.Addresses.Bits(), uint64(r.p.base), 2*r.class&6
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.First()
		i := (addresses[lane] - base) >> shift
		p, at, access := pages.find(i/pageCells), uint8(i), r.laneZero+cell(lane)*r.laneStep
		if p == nil || p.planes[mine] == nil {
			break
		}
		first := p.planes[mine]
		for others := p.present & rivals; others != 0; others &= others - 1 {
			if !r.plainlyOrdered(p.planes[others.first()][at], access) {
				return lanes
			}
		}
		if c := first[at]; r.plainlyOrdered(c, access) {
			first[at] = access
		} else if second := p.planes[mine+1]; second != nil && (c < r.born || c >= r.own && (second[at] >= r.own || second[at] < r.floor)) {
			second[at] = access
		} else {
			break
		}
	}
	return lanes
}

// visit does any case of one lane.
func (r *raceSearch) visit(lane int, rivals planeSet) {
	h, access := r.p.history, r.laneZero+cell(lane)*r.laneStep
	first := r.p.offset(r.a, lane) >> h.shift
	for i := first; i < first+uint64(r.a.Size)>>h.shift; i++ {
		p, at := h.page(i/pageCells), uint8(i)
		if p.packed != nil {
			r.shadow.unpackPage(p, r.first)
		}
		for others := p.present & rivals; others != 0; others &= others - 1 {
			if !r.plainlyOrdered(p.planes[others.first()][at], access) {
				r.examineConflict(p, others.first(), at, lane, access, i == first)
			}
		}
		r.record(p, at, access)
	}
}

func (r *raceSearch) plainlyOrdered(c, access cell) bool {
	return c < r.floor || c >= r.own && r.orderedInBlock(c, access)
}

// orderedInBlock counts all that scalar code and copies do as ordered with the rest of their block.
func (r *raceSearch) orderedInBlock(c, access cell) bool {
	return c < r.barrier || (c^access)&threadMask == 0 || c&pipeThreads != 0
}

func (r *raceSearch) distance(c, access cell) distance {
	switch {
	case c < r.floor:
		return ordered
	case c < r.born:
		return sameLaunch
	case c < r.own:
		if turn := r.turnAt(c.stamp()); turn.born != r.b.born {
			return r.distanceOf(turn.launch, c.stamp())
		}
	}
	if r.orderedInBlock(c, access) {
		return ordered
	}
	return sameBlock
}

func (l *launch) distanceOf(other *launchRecord, when stamp) distance {
	switch {
	case other == l.launchRecord && when < l.met:
		return ordered
	case other == l.launchRecord:
		return sameLaunch
	case precedes(other.task, l.task):
		return ordered
	}
	return otherLaunch
}

// record puts an access in the place of the nearer of its class's two.
func (r *raceSearch) record(p *page, at uint8, access cell) {
	i := int(2*r.class) & 6
	first, second := p.planes[i], p.planes[i+1]
	if first == nil {
		first = r.shadow.addPlane(r.p.history, p, i)
	}
	switch near := r.distance(first[at], access); {
	case r.supersedes && second != nil:
		first[at], second[at] = access, 0
	case r.supersedes || near == ordered:
		first[at] = access
	case second == nil:
		r.shadow.addPlane(r.p.history, p, i+1)[at] = access
	case r.distance(second[at], access) <= near:
		second[at] = access
	default:
		first[at] = access
	}
}

// examineConflict looks closely at an earlier access that conflicts with a lane's.
func (r *raceSearch) examineConflict(p *page, plane int, at uint8, lane int, access cell, counts bool) {
	earlier, class := p.planes[plane][at], class(plane/2)
	far := r.distance(earlier, access)
	if far == ordered || r.passesFlag(earlier, class) {
		return
	}
	owner := r.b.born
	if far > sameBlock {
		owner = r.turnAt(earlier.stamp()).born
	}
	key := findingKey{kind: report.Race, site: r.w.Site(), other: earlier.site(r.sites)}
	safe := r.handedOver(r.w, r.b, lane, owner, earlier, key) || class == atomicWrite && r.hasSeen(p, at, earlier, access)
	if r.class == plainRead && far > sameBlock && counts && hasThreads(r.w) && (safe && !r.racingSites[key.site] || class == atomicWrite && r.cachedBefore(lane, earlier)) {
		r.checkFreshness(lane, owner, earlier)
	}
	if safe {
		if r.class == plainWrite {
			p.planes[plane][at] = 0
		}
		return
	}
	key.warning = class.writes() && r.a.Kind == interp.Store && r.writesSameValue(lane, earlier, access)
	count := 0
	if counts {
		count = 1
	}
	if key.warning && r.racingSites[key.site] || r.repeated(key, count) {
		return
	}
	finding := r.wordRace(key, lane, earlier, class, far)
	if key.warning {
		r.addTentative(r.w, key, 1, finding)
	} else {
		r.add(key, 1, finding)
		r.racingSites[key.site], r.racingSites[key.other] = true, key.other != nil
	}
}

// hasSeen reports whether an atomic read that precedes the access has found
// the atomic write done, as when a thread resets a flag that it has waited for.
func (r *raceSearch) hasSeen(p *page, at uint8, write, access cell) bool {
	for rest := p.present & atomicRead.planes(); rest != 0; rest &= rest - 1 {
		read := p.planes[rest.first()][at]
		// Of a warp's reads only two are remembered, which stand for the rest.
		if read > write && r.distance(read&^(interp.WarpSize-1), access&^(interp.WarpSize-1)) == ordered {
			return true
		}
	}
	return false
}

func (r *raceSearch) writesSameValue(lane int, earlier, access cell) bool {
	a := r.a
	present, _ := interp.Peek(r.execution.Memory, a.Address(lane), a.Size)
	// A lower lane of this instruction has not reached memory yet.
	if other := earlier.thread() % interp.WarpSize; earlier < access && earlier^access < interp.WarpSize &&
		r.p.lanes.Has(other) && a.Address(other) == a.Address(lane) {
		present = a.Data.At(other)
	}
	return (present^a.Data.At(lane))&a.Bits() == 0
}

var classVerbs = [classes]string{"writes", "reads", "writes", "reads"}

func (r *raceSearch) wordRace(key findingKey, lane int, earlier cell, class class, far distance) report.Finding {
	finding, there := r.w.Finding(report.Race, lane, ""), key.other.Location()
	what, turn := element(r.w, r.a, r.p.object, lane), r.turnAt(earlier.stamp())
	other, why := turn.who(earlier), "with no barrier between them"
	switch {
	case far == otherLaunch:
		other += " of " + turn.launch.task.Name
		why = "and no event orders the two streams"
	case far == sameLaunch:
		why = "and nothing orders the two blocks"
	case earlier.thread()/interp.WarpSize == r.w.Index && key.other != key.site && max(class, r.class) < atomicWrite:
		why += " (being in one warp does not order plain accesses)"
	}
	maker := turn.maker(earlier)
	if far == sameBlock && maker.HasThreads() {
		other = "thread " + maker.Block.At(uint64(earlier.thread())).String()
	}
	if key.warning {
		why += "; both write the same value"
	} else if max(class, r.class) >= atomicWrite {
		why += "; only one of the two is atomic or volatile"
	}
	finding.Message = fmt.Sprintf("%s %s %s, which %s %s%s, %s",
		r.w.Who(lane), classVerbs[r.class], what, other, classVerbs[class], at(there, finding.Location), why)
	finding.Notes = note(nil, there, fmt.Sprintf("%s %s %s here", turn.who(earlier), classVerbs[class], what))
	if len(finding.Notes) > 0 && far != otherLaunch {
		finding.Notes[0].Block = new([3]uint32(maker.Grid.At(turn.linear)))
		if maker.HasThreads() {
			finding.Notes[0].Thread = new([3]uint32(maker.Block.At(uint64(earlier.thread()))))
		}
	}
	if far == otherLaunch {
		finding.Notes = note(finding.Notes, turn.launch.task.Where, turn.launch.task.Name+" is launched here")
		finding.Notes = note(finding.Notes, r.task.Where, r.task.Name+" is launched here, on another stream")
	}
	return finding
}
