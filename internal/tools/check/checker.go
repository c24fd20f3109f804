// Package check finds the bugs of a seeded run: bad addresses, races,
// uninitialised values and misused synchronisation. It only watches, so a
// checked run computes what any run with the same seed does.
//
// docs/findings.md states the rules that it applies, and its blind spots.
package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Checker is both the machine.Observer and an interp.Tool of one seeded device.
type Checker struct {
	machine.NoObserver
	findings
	timeline
	handovers
	shadow *shadow
	spare  spareShadows
	// logging has the buffers that may have a backlog.
	logging []*buffer
	reader  *logReader

	buffers map[*machine.Allocation]*buffer
	// live is in the order of addresses, and freed in that of freeing.
	live, freed  []*buffer
	launches     map[*machine.Launch]*launch
	kernelHabits map[*ir.Kernel]habits
	// faulted is set once a launch has been cut short, or has missed its objects.
	// What it has then left unwritten is no bug of its own.
	faulted bool
	// racingSites and racingCalls take part in a race, which explains lesser findings there.
	racingSites map[*interp.Site]bool
	racingCalls map[report.Location]bool
	// strayLines have an access that is out of bounds.
	strayLines map[report.Location]bool
	// latestTasks has the last that has begun in each stream.
	latestTasks machine.Clock
}

// maxFreed is how many freed buffers are remembered. The device forgets sooner.
const maxFreed = 8192

// buffer is what is known of an allocation.
type buffer struct {
	*machine.Allocation
	contents
	history
	// listed tells that it is in logging.
	listed bool
	// users has each stream's latest launch that touched the buffer.
	users     []*launchRecord
	transfers []transfer
	// changes counts those of users and transfers.
	changes int
	freedBy *machine.Task
	// alias is the buffer as a kernel last knew it, with a name and a type.
	alias *interp.Object
	// layout is the buffer as a kernel last wrote structs to it.
	layout        *interp.Object
	undefinedCopy undefinedCopy
	// unsetUpload is the latest call that has brought bytes which the host never set.
	unsetUpload *report.Location
	// hasSetBits and hasClearedBits tell what atomics have given to single unset bits.
	hasSetBits, hasClearedBits bool
}

// New makes a checker that reports to the sink.
func New(sink report.Sink) *Checker {
	c := newChecker(sink, newShadow())
	c.shadow.lost = c.historyLost
	return c
}

func newChecker(sink report.Sink, s *shadow) *Checker {
	return &Checker{
		findings: findings{sink: sink, seen: map[findingKey]*repeats{}},
		timeline: timeline{now: 1, forgotten: 1, sweepAt: leastSweep}, shadow: s,
		buffers: map[*machine.Allocation]*buffer{}, launches: map[*machine.Launch]*launch{},
		kernelHabits: map[*ir.Kernel]habits{}, racingSites: map[*interp.Site]bool{}, racingCalls: map[report.Location]bool{},
		strayLines: map[report.Location]bool{}, latestTasks: machine.Clock{},
	}
}

// Allocated implements machine.Observer.
func (c *Checker) Allocated(allocation *machine.Allocation) {
	b := &buffer{Allocation: allocation, contents: newContents(allocation.Size), history: history{size: allocation.Size, packable: true}}
	if allocation.Internal {
		b.define(0, allocation.Size)
	}
	c.buffers[allocation] = b
	c.live = slices.Insert(c.live, c.after(allocation.Address), b)
}

// after is the place in live of the first buffer that starts after an address.
func (c *Checker) after(address machine.Address) int {
	i, _ := slices.BinarySearchFunc(c.live, address+1, func(b *buffer, past machine.Address) int { return cmp.Compare(b.Address, past) })
	return i
}

// holder gives the live buffer that holds all of a range, or nil.
func (c *Checker) holder(address machine.Address, size uint64) *buffer {
	if i := c.after(address) - 1; i >= 0 && address.Sub(c.live[i].Address)+size <= c.live[i].Size {
		return c.live[i]
	}
	return nil
}

// Freed implements machine.Observer.
func (c *Checker) Freed(allocation *machine.Allocation, task *machine.Task) {
	b := c.buffers[allocation]
	if !allocation.Internal {
		c.checkTransfer(b, transfer{task: task, end: b.Size, action: frees})
		c.reportUnreadCopies(b)
	}
	c.shadow.release(&b.history)
	*b = buffer{Allocation: allocation, freedBy: copyTask(task), changes: b.changes + 1}
	i := c.after(allocation.Address) - 1
	c.live, c.freed = slices.Delete(c.live, i, i+1), append(c.freed, b)
	if len(c.freed) > maxFreed {
		delete(c.buffers, c.freed[0].Allocation)
		c.freed = c.freed[1:]
	}
}

// LaunchStarted implements machine.Observer.
func (c *Checker) LaunchStarted(task *machine.Task, started *machine.Launch) {
	if len(c.launches) == 0 && !slices.ContainsFunc(c.publishers, func(t *machine.Task) bool { return !precedes(t, task) }) {
		c.handovers = handovers{}
	}
	if !maps.Equal(c.settled, task.Settled) {
		c.settled = task.Settled
		c.dropSettledLogs()
	}
	c.sweepTimeline()
	record := &launchRecord{task: copyTask(task), started: started, first: c.tick()}
	record.task.Settled = nil
	c.launches[started] = c.newLaunch(record)
}

func (c *Checker) newLaunch(record *launchRecord) *launch {
	return &launch{Checker: c, launchRecord: record, targets: map[*interp.Object]*target{}}
}

// LaunchEnded implements machine.Observer.
func (c *Checker) LaunchEnded(_ *machine.Task, ended *machine.Launch, _ *report.Launch) {
	c.launches[ended].releaseBlocks()
	delete(c.launches, ended)
	c.flush()
}

// Closed implements machine.Observer.
func (c *Checker) Closed(completed bool) {
	for _, b := range c.live {
		if completed && !b.Internal {
			c.test = b.Test
			c.reportUnreadCopies(b)
			c.sink(report.Finding{
				Kind: report.Leak, Severity: report.Warning, Count: 1, Location: b.Where, Test: b.Test,
				Text: say.F("the buffer of %s allocated here is never freed", say.Count(int(b.Size), "byte")),
			})
		}
	}
	c.releaseHeld(c.explained)
	for _, s := range append(c.spare.all, c.shadow) {
		s.close()
	}
}

// explained reports whether another finding says all that a held one would.
func (c *Checker) explained(key findingKey) bool {
	if key.kind == report.OutOfBounds {
		return c.strayLines[key.call] || key.site != nil && c.strayLines[lineOf(key.site)]
	}
	// A read that races with a write finds its memory unset only because it came first,
	// and writes that agree are no news where others differ.
	return c.racingSites[key.other] || key.site == nil && c.racingCalls[key.call]
}

// forgetAll treats every access so far as ordered before all later ones.
func (c *Checker) forgetAll() {
	c.forgotten, c.handovers = c.tick(), handovers{}
	for l := range maps.Values(c.launches) {
		for _, b := range l.blocks {
			if b != nil {
				b.forgetHandovers()
			}
		}
	}
	c.historyLost()
}

func (c *Checker) historyLost() {
	if key := (findingKey{kind: report.Limit}); c.seen[key] == nil {
		c.add(key, 1, report.Finding{
			Kind: report.Limit, Severity: report.Warning,
			Text: say.F("the record of accesses outgrew its memory and its oldest part was dropped, so some races may be missed; a smaller input is checked in full"),
		})
	}
}
