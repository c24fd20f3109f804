package check

import (
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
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

// raceSearch compares one piece of an access with its object's history, and records it there.
type raceSearch struct {
	*launch
	// These are nil for an access from a log. clashed is then set in place of a closer look.
	w       *interp.Warp
	b       *block
	a       *interp.Access
	p       *piece
	clashed bool

	history *history
	touch
	// addresses less base are the offsets. They are nil until a regular access needs them.
	addresses *interp.Lanes
	base      uint64
	spread    interp.Lanes
	// laneStep lies between the cells of lanes, and is 0 in a copy.
	laneStep cell
	// since tells the launch from others.
	since stamp
	// Cells below floor are ordered before the access, and those from own on are
	// the block's. Of those, the ones below barrier are ordered.
	floor, own, barrier cell
	// Cells from floor up to born are those of the launch's other blocks.
	born cell
}

// bufferFloor is the stamp below which all is ordered before the launch, in a buffer that no other stream contests.
func (l *launch) bufferFloor() stamp { return max(l.forgotten, l.first, l.met) }

// findRaces checks the lanes' accesses against earlier ones, and records them.
func (l *launch) findRaces(w *interp.Warp, b *block, a *interp.Access, p *piece, class class, lanes interp.Mask) {
	if lanes == 0 {
		return
	}
	r, h, t := &l.search, p.history, p.target
	r.describe(w, a, p, class, lanes, l.now)
	if t != nil && len(t.rivals) > 0 {
		l.findRivalTransfers(w, a, p, class, lanes)
	}
	now := phase{b.born, b.barrier}
	if t != nil && t.standIn != nil {
		bytes := t.standIn.writer.add(&r.touch, now, uint32(a.Instruction.Pos), a.Addresses, r.base)
		t.standIn.use.bytes, t.standIn.use.classes[class] = t.standIn.use.bytes+bytes, true
		l.execution.Weigh(bytes)
		return
	}
	floor, own, born := max(b.born, l.forgotten), b.resumed, b.born
	switch {
	case t == nil:
		own, born = floor, floor
		if logged := h.backlog.writer; h.backlog.bytes > 0 && logged.phase != now {
			l.shadow.discard(h)
		}
	case t.contested:
		floor, born = l.forgotten, 0
	default:
		floor = l.bufferFloor()
	}
	var rivals planeSet
	for other, latest := range h.latest {
		if latest >= floor && (t != nil || latest >= b.barrier) {
			rivals |= 3 << (2 * other)
		}
	}
	rivals &= conflicts[class]
	h.latest[class] = l.now
	if rivals == 0 && class != plainWrite && own == b.born && born == b.born {
		l.postpone(a, p, floor, now)
		return
	}
	if class == plainWrite {
		rivals |= class.planes()
	}
	l.catchUp(h)
	r.launch, r.w, r.b, r.a, r.p, r.history, r.since = l, w, b, a, p, h, l.first
	r.floor, r.own, r.born, r.barrier = floor.firstCell(), own.firstCell(), born.firstCell(), b.barrier.firstCell()
	if r.addresses = nil; !r.regular {
		r.addresses = a.Addresses.Bits()
	}
	r.run(rivals)
}

// describe sets the touch.
func (r *raceSearch) describe(w *interp.Warp, a *interp.Access, p *piece, class class, lanes interp.Mask, now stamp) {
	thread := w.Thread(0)
	if !hasThreads(w) {
		thread = pipeThreads + int(w.Block.Execution.Pipe)
	}
	r.base, r.offsets, r.laneZero = uint64(p.base), a.Pattern, newCell(now, w.Site(), thread)
	r.offsets.Base -= r.base
	r.lanes, r.size, r.grain, r.class = lanes, uint8(a.Size), uint8(bits.TrailingZeros64(uint64(a.Size)|uint64(a.AnyBits|p.base))), class
	r.regular, r.supersedes = a.Regular, class == atomicWrite && a.Observed
}

// postpone puts the access that has been described in its history's backlog.
func (l *launch) postpone(a *interp.Access, p *piece, floor stamp, now phase) {
	var of *launchRecord
	if p.target != nil {
		of = l.launchRecord
		l.noteLogging(p.target.buffer)
	}
	writer := p.history.backlog.open(of, floor)
	bytes := writer.add(&l.search.touch, now, uint32(a.Instruction.Pos), a.Addresses, l.search.base)
	if p.history.backlog.bytes += bytes; p.target != nil {
		l.shadow.logged += bytes
		l.keepLogsInBudget()
	} else if p.history.backlog.bytes > sharedLogBytes {
		l.catchUp(p.history)
	}
}

// run compares the touch with the given planes, and records it.
func (r *raceSearch) run(rivals planeSet) {
	if h := r.history; h.pages == nil || r.grain < h.shift {
		r.shadow.refineGrain(h, r.grain)
	}
	if r.shadow.isCrowded() {
		r.shadow.makeRoom()
	}
	if r.laneStep = 1; r.laneZero&pipeThreads != 0 {
		r.laneStep, r.barrier = 0, math.MaxUint64
	}
	lanes, unrecorded := r.lanes, interp.Mask(0)
	if r.regular && r.offsets.Step|r.offsets.Jump == 0 && r.class != plainWrite && !r.supersedes {
		// Two lanes of a broadcast are all that a page could remember.
		second := lanes & (lanes - 1)
		unrecorded = second & (second - 1)
		lanes &^= unrecorded
	}
	simple := r.size>>r.history.shift == 1 && !r.supersedes
	if simple && r.regular && r.offsets.Step == int32(r.size) && r.offsets.Jump == 0 && lanes.IsRun() {
		lanes = r.recordRun(lanes, rivals)
	}
	if lanes != 0 && r.addresses == nil {
		r.offsets.Spread(&r.spread)
		r.addresses, r.base = &r.spread, 0
	}
	doubtful := false
	for ; lanes != 0; lanes &= lanes - 1 {
		if simple {
			if lanes = r.recordSimpleLanes(lanes, rivals); lanes == 0 {
				break
			}
		}
		doubtful = r.visit(lanes.First(), rivals, true) || doubtful
	}
	// What is ordered before two threads is ordered before all.
	for ; doubtful && unrecorded != 0; unrecorded &= unrecorded - 1 {
		r.visit(unrecorded.First(), rivals, false)
	}
}

// recordRun is for lanes on consecutive cells. It records them for as long as
// all that they meet is plainly ordered, and gives the lanes that are left.
func (r *raceSearch) recordRun(lanes interp.Mask, rivals planeSet) interp.Mask {
	h, mine := r.history, int(2*r.class&6)
	for lanes != 0 {
		lane := lanes.First()
		i := r.offsets.At(lane) >> (h.shift & 7)
		p, from := r.shadow.page(h, i/pageCells), int(i%pageCells)
		past, access := min(from+lanes.Count(), pageCells), r.laneZero+cell(lane)*r.laneStep
		if p.packed != nil {
			r.shadow.unpackPage(h, p, r.since)
		}
		for others := p.present & (rivals | 1<<mine); others != 0; others &= others - 1 {
			if !r.allPlainlyOrdered(p.hot[others.first()][from:past], access) {
				return lanes
			}
		}
		if p.present&(1<<mine) == 0 {
			r.shadow.addPlane(h, p, mine)
		}
		cells, step := p.hot[mine][from:past], r.laneStep
		for at := range cells {
			cells[at], access = access, access+step
		}
		lanes &^= interp.Mask(1<<(lane+past-from) - 1)
	}
	return 0
}

func (r *raceSearch) allPlainlyOrdered(cells []cell, access cell) bool {
	// Most cells are older than one bound.
	bound := r.floor
	if r.own <= bound {
		bound = max(bound, r.barrier)
	}
	for i, c := range cells {
		if c >= bound && !r.plainlyOrdered(c, access+cell(i)*r.laneStep) {
			return false
		}
	}
	return true
}

// recordSimpleLanes records lanes for as long as they are simple cases
// that cannot race, calling nothing, and gives the lanes that are left.
func (r *raceSearch) recordSimpleLanes(lanes interp.Mask, rivals planeSet) interp.Mask {
	pages, shift := r.history.pages, r.history.shift&7
	addresses, base, mine := r.addresses, r.base, 2*r.class&6
	var p *page
	number := uint64(math.MaxUint64)
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.First()
		i := (addresses[lane] - base) >> shift
		if i/pageCells != number {
			number = i / pageCells
			if p = pages.find(number); p == nil || p.hot == nil || p.hot[mine] == nil {
				break
			}
		}
		hot, at, access := p.hot, uint8(i), r.laneZero+cell(lane)*r.laneStep
		for others := p.present & rivals; others != 0; others &= others - 1 {
			if !r.plainlyOrdered(hot[others.first()][at], access) {
				return lanes
			}
		}
		if c := hot[mine][at]; r.plainlyOrdered(c, access) {
			hot[mine][at] = access
		} else if second := hot[mine+1]; second != nil && (c < r.born || c >= r.own && (second[at] >= r.own || second[at] < r.floor)) {
			second[at] = access
		} else {
			break
		}
	}
	return lanes
}

// visit does any case of one lane, and reports whether it has met an access that is not plainly ordered.
func (r *raceSearch) visit(lane int, rivals planeSet, records bool) (doubtful bool) {
	h, access := r.history, r.laneZero+cell(lane)*r.laneStep
	first := (r.addresses[lane] - r.base) >> h.shift
	for i := first; i < first+uint64(r.size)>>h.shift; i++ {
		p, at := r.shadow.page(h, i/pageCells), uint8(i)
		if p.packed != nil {
			r.shadow.unpackPage(h, p, r.since)
		}
		for others := p.present & rivals; others != 0; others &= others - 1 {
			if r.plainlyOrdered(p.hot[others.first()][at], access) {
				continue
			}
			if doubtful, r.clashed = true, true; r.w != nil {
				r.examineConflict(p, others.first(), at, lane, access, i == first)
			}
		}
		if records {
			r.record(p, at, access)
		}
	}
	return doubtful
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
	if p.present&(1<<i) == 0 {
		r.shadow.addPlane(r.history, p, i)
	}
	first, second := p.hot[i], p.hot[i+1]
	switch near := r.distance(first[at], access); {
	case r.supersedes && second != nil:
		first[at], second[at] = access, 0
	case r.supersedes || near == ordered:
		first[at] = access
	case second == nil:
		r.shadow.addPlane(r.history, p, i+1)[at] = access
	case r.distance(second[at], access) <= near:
		second[at] = access
	default:
		first[at] = access
	}
}

// examineConflict looks closely at an earlier access that conflicts with a lane's.
func (r *raceSearch) examineConflict(p *page, plane int, at uint8, lane int, access cell, counts bool) {
	earlier, class := p.hot[plane][at], class(plane/2)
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
			p.hot[plane][at] = 0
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
		read := p.hot[rest.first()][at]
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

func (c class) op() report.Op { return report.OpOf(c == plainWrite || c == atomicWrite) }

func (r *raceSearch) wordRace(key findingKey, lane int, earlier cell, class class, far distance) report.Finding {
	finding, there := r.w.Finding(report.Race, lane, say.Text{}), key.other.Location()
	what, turn := element(r.w, r.a, r.p.object, lane), r.turnAt(earlier.stamp())
	other, why := turn.who(earlier), say.F("with no barrier between them")
	switch {
	case far == otherLaunch:
		other = say.F("%s of %s", other, turn.launch.task.Name)
		why = say.F("and no event orders the two streams")
	case far == sameLaunch:
		why = say.F("and nothing orders the two blocks")
	case earlier.thread()/interp.WarpSize == r.w.Index && key.other != key.site && max(class, r.class) < atomicWrite:
		why = why.Append(" (being in one warp does not order plain accesses)")
	}
	maker := turn.maker(earlier)
	if far == sameBlock && maker.HasThreads() {
		other = say.F("thread %s", maker.Block.At(uint64(earlier.thread())).String())
	}
	switch {
	case key.warning:
		why = why.Append("; both write the same value")
	case max(class, r.class) >= atomicWrite:
		why = why.Append("; only one of the two is atomic or volatile")
	case far == sameLaunch && r.pipes != nil:
		why = why.Append("; put SyncAll() between the two (on pipes %v and %v), or give each block its own elements", r.w.Block.Execution.Pipe, maker.Pipe)
	}
	finding.Text = say.F("%s %s %s, which %s %s%s, %s",
		r.w.Who(lane), r.class.op().Verb(), what, other, class.op().Verb(), at(there, finding.Location), why)
	finding.Notes = note(nil, there, "%s %s %s here", turn.who(earlier), class.op().Verb(), what)
	if finding.Op = r.class.op(); len(finding.Notes) > 0 {
		finding.Notes[0].Op = class.op()
	}
	if len(finding.Notes) > 0 && far != otherLaunch {
		finding.Notes[0].Block = new([3]uint32(maker.Grid.At(turn.linear())))
		if maker.HasThreads() {
			finding.Notes[0].Thread = new([3]uint32(maker.Block.At(uint64(earlier.thread()))))
		}
	}
	if far == otherLaunch {
		finding.Notes = note(finding.Notes, turn.launch.task.Where, "%s is launched here", turn.launch.task.Name)
		finding.Notes = note(finding.Notes, r.task.Where, "%s is launched here, on another stream", r.task.Name)
	}
	return finding
}
