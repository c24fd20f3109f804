package check

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxTransfers is how many a buffer remembers.
const maxTransfers = 256

// hostAction is what a call of the host does to a buffer.
type hostAction = say.Phrase

const (
	reads  hostAction = "reads"
	writes hostAction = "writes"
	frees  hostAction = "frees"
)

// transfer is a copy, fill or free of a range of one buffer. It is kept as a
// range, so that it costs no shadow memory.
type transfer struct {
	task       *machine.Task
	start, end uint64
	action     hostAction
}

func (t transfer) overlaps(start, end uint64) bool { return t.start < end && start < t.end }

// Transferring implements machine.Observer.
func (c *Checker) Transferring(task *machine.Task, t machine.Transfer) {
	var from, to *buffer
	task = copyTask(task)
	if t.Size == 0 {
		return
	}
	if t.FromDevice {
		from = c.holder(t.From, t.Size)
	}
	if t.ToDevice {
		to = c.holder(t.To, t.Size)
	}
	if from != nil {
		start := t.From.Sub(from.Address)
		raced := c.checkTransfer(from, transfer{task, start, start + t.Size, reads})
		from.undefinedCopy.read = true
		if !t.ToDevice && !raced {
			c.checkDownload(task, from, start, t.Size)
		}
	}
	if to != nil {
		start := t.To.Sub(to.Address)
		c.checkTransfer(to, transfer{task, start, start + t.Size, writes})
		if from != nil {
			to.copyFrom(start, &from.contents, t.From.Sub(from.Address), t.Size)
			to.unsetUpload = cmp.Or(from.unsetUpload, to.unsetUpload)
		} else {
			to.define(start, t.Size)
		}
	}
}

// checkTransfer reports whether a transfer races with earlier work, and records it.
func (c *Checker) checkTransfer(b *buffer, t transfer) (raced bool) {
	for _, other := range b.transfers {
		if other.overlaps(t.start, t.end) && (t.action != reads || other.action != reads) && !precedes(other.task, t.task) {
			c.reportTransfers(b, t, other)
			raced = true
		}
	}
	if slices.ContainsFunc(b.users, func(user *launchRecord) bool { return !precedes(user.task, t.task) }) {
		raced = c.findRivalThreads(b, t) || raced
	}
	b.remember(t)
	return raced
}

func (b *buffer) remember(t transfer) {
	b.changes++
	if last := len(b.transfers) - 1; last >= 0 {
		if row := &b.transfers[last]; sameTask(row.task, t.task) && row.action == t.action && row.end == t.start {
			row.end = t.end
			return
		}
	}
	b.transfers = slices.DeleteFunc(b.transfers, func(old transfer) bool {
		return t.start <= old.start && old.end <= t.end && (t.action != reads || old.action == reads) && precedes(old.task, t.task)
	})
	b.transfers = append(b.transfers[max(len(b.transfers)+1-maxTransfers, 0):], t)
}

// findRivalThreads looks for accesses of kernels that a transfer is not ordered after.
func (c *Checker) findRivalThreads(b *buffer, t transfer) (raced bool) {
	planes := conflicts[plainWrite]
	if t.action == reads {
		planes = conflicts[plainRead]
	}
	c.catchUp(&b.history)
	// Each site's first by address, whatever the history's grain.
	type rival struct {
		offset uint64
		class  class
		access cell
	}
	earlier := func(a, b rival) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.class, b.class), cmp.Compare(a.access.stamp(), b.access.stamp()))
	}
	var rivals []rival
	bySite := map[cell]int{}
	var last rival
	b.each(t.start, t.end, planes, func(offset uint64, access cell, of class) bool {
		follows := (access^last.access)>>threadBits == 0 && of == last.class && offset > last.offset
		last = rival{offset, of, access}
		if follows || access.stamp() < c.forgotten || precedes(c.turnAt(access.stamp()).launch.task, t.task) {
			return true
		}
		site, found := access>>threadBits&unknownSite, last
		if i, known := bySite[site]; !known {
			bySite[site], rivals = len(rivals), append(rivals, found)
		} else if earlier(found, rivals[i]) < 0 {
			rivals[i] = found
		}
		return true
	})
	slices.SortStableFunc(rivals, earlier)
	for _, r := range rivals {
		turn := c.turnAt(r.access.stamp())
		c.reportHostRace(t, turn.launch.task, r.access.site(c.sites), turn.who(r.access), r.class.op().Verb(), b.element(r.offset, 1))
	}
	return len(rivals) > 0
}

// findRivalTransfers is findRivalThreads for a transfer that ran first.
func (l *launch) findRivalTransfers(w *interp.Warp, a *interp.Access, p *piece, class class, lanes interp.Mask) {
	for _, t := range p.target.rivals {
		var racing interp.Mask
		for lane := range lanes.Lanes() {
			if offset := p.offset(a, lane); t.overlaps(offset, offset+uint64(a.Size)) && (t.action != reads || class.writes()) {
				racing |= interp.Lane(lane)
			}
		}
		if racing != 0 {
			l.raceWithTransfer(w, a, p.object, racing, t)
		}
	}
}

func (l *launch) raceWithTransfer(w *interp.Warp, a *interp.Access, object *interp.Object, lanes interp.Mask, t transfer) {
	if lane := lanes.First(); l.seen[hostRaceKey(t, w.Site())] == nil {
		l.reportHostRace(t, l.task, w.Site(), w.Who(lane), a.Kind.Verb(), element(w, a, object, lane))
	}
}

func hostRaceKey(t transfer, site *interp.Site) findingKey {
	return findingKey{kind: report.Race, site: site, call: t.task.Where}
}

// reportHostRace points at the host's call whichever came first, since that is where a wait is missing.
func (c *Checker) reportHostRace(t transfer, kernel *machine.Task, site *interp.Site, who say.Text, verb say.Phrase, what say.Text) {
	c.racingCalls[t.task.Where], c.racingSites[site] = true, true
	c.report(hostRaceKey(t, site), 1, func() report.Finding {
		there := site.Location()
		notes := note(nil, there, "%s %s %s here", who, verb, what)
		return report.Finding{
			Kind: report.Race, Severity: report.Error, Location: t.task.Where, Kernel: kernel.Name,
			Text: say.F("%s %s memory that kernel %s %s%s, %s",
				t.task.Name, t.action, kernel.Name, verb, at(there, t.task.Where), unordered(t.task, kernel)),
			Notes: note(notes, kernel.Where, "%s is launched here", kernel.Name),
		}
	})
}

func (c *Checker) reportTransfers(b *buffer, t, other transfer) {
	// The same two calls make the same finding in either order.
	if other.task.Stream == machine.Host || t.task.Stream != machine.Host && other.task.Stream > t.task.Stream {
		t, other = other, t
	}
	c.racingCalls[t.task.Where], c.racingCalls[other.task.Where] = true, true
	what := b.element(max(t.start, other.start), 1)
	c.sink(report.Finding{
		Kind: report.Race, Severity: report.Error, Count: 1, Location: t.task.Where, Test: t.task.Test,
		Text: say.F("%s %s memory that %s %s%s, %s",
			t.task.Name, t.action, other.task.Name, other.action, at(other.task.Where, t.task.Where), unordered(t.task, other.task)),
		Notes: note(nil, other.task.Where, "%s %s %s here", other.task.Name, other.action, what),
	})
}

func unordered(t, u *machine.Task) say.Text {
	if t.Stream == machine.Host || u.Stream == machine.Host {
		return say.F("and does not wait for it; synchronise the stream first")
	}
	return say.F("and no event orders the two streams")
}

// element names some bytes of a buffer, as a kernel has if any has.
func (b *buffer) element(offset uint64, size uint32) say.Text {
	if b.alias != nil {
		return b.alias.Element(int64(offset), size)
	}
	return (&interp.Object{Name: b.Name}).Element(int64(offset), size)
}
