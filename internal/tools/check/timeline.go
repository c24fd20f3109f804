package check

import (
	"math"
	"sort"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// stamp is a logical time. It advances at whatever may order accesses, and each
// belongs to one block, so it tells who made an access as well as when.
type stamp uint64

// cell records an access in 64 bits: from the top, its stamp, site and thread.
// Zero is none. Cells compare as their stamps do.
type cell uint64

const (
	// The threads from pipeThreads on stand for the pipes, in scalar code and copies.
	pipeThreads = machine.MaxThreads
	threadBits  = 12
	siteBits    = 16
	threadMask  = 1<<threadBits - 1
	// unknownSite stands for those whose number does not fit.
	unknownSite = 1<<siteBits - 1
)

func (s stamp) firstCell() cell { return cell(s) << (siteBits + threadBits) }

func newCell(s stamp, site *interp.Site, thread int) cell {
	return s.firstCell() | cell(min(site.ID, unknownSite))<<threadBits | cell(thread)
}

func (c cell) stamp() stamp { return stamp(c >> (siteBits + threadBits)) }
func (c cell) thread() int  { return int(c & threadMask) }

func (c cell) site(e *interp.Execution) *interp.Site {
	if id := int(c >> threadBits & unknownSite); id != unknownSite {
		return e.Site(id)
	}
	return nil
}

// launchRecord is what outlives a launch.
type launchRecord struct {
	task  *machine.Task
	first stamp
	// met follows the latest sync_all.
	met     stamp
	started *machine.Launch
	// order gives the linear index of the block in a place.
	order func(uint64) uint64
}

// copyTask copies a task, since the device's own holds on to all that it worked with.
func copyTask(task *machine.Task) *machine.Task { return new(*task) }

func sameTask(t, u *machine.Task) bool { return t.Stream == u.Stream && t.Sequence == u.Sequence }

// precedes reports whether task t is ordered before u, or is u.
func precedes(t, u *machine.Task) bool {
	return u.After[t.Stream] >= t.Sequence || t.Stream == u.Stream && t.Sequence <= u.Sequence
}

// blockTurn is a run of stamps that belong to one block. In a timeline it
// also stands for the turns of further blocks, each stride stamps after the last.
type blockTurn struct {
	first, born     stamp
	further, stride uint32
	launch          *launchRecord
	// place is the block's in the launch's order.
	place uint64
	// threads is the launch, or the dispatch of the block's latest vector function.
	threads *machine.Launch
}

func (s *blockTurn) linear() uint64 { return s.launch.order(s.place) }

// extend takes in the next turn, if that is like its own.
func (s *blockTurn) extend(next *blockTurn) bool {
	count, distance := uint64(s.further)+1, next.first-s.first
	if next.launch != s.launch || next.threads != s.threads || next.place != s.place+count || next.born != s.born+distance ||
		distance > math.MaxUint32 || count > 1 && uint64(distance) != count*uint64(s.stride) {
		return false
	}
	s.further, s.stride = uint32(count), uint32(uint64(distance)/count)
	return true
}

// maker gives the launch or the dispatch that has made an access.
func (s *blockTurn) maker(c cell) *machine.Launch {
	switch whole := s.launch.started; {
	case c.thread() < pipeThreads:
		return s.threads
	case c.thread() > pipeThreads:
		return whole.Dispatch(machine.Pipe(c.thread()-pipeThreads), &ir.Kernel{}, whole.Block)
	default:
		return whole
	}
}

func (s *blockTurn) who(c cell) say.Text {
	return s.maker(c).Who(s.threads.Grid.At(s.linear()), c.thread())
}

// leastSweep is how many turns a timeline has before it looks for those that it can do without.
const leastSweep = 1 << 14

// timeline issues stamps, and knows whose they are.
type timeline struct {
	now stamp
	// An access before forgotten counts as ordered before all others.
	forgotten stamp
	// settled has the tasks that nothing can race with any more.
	settled machine.Clock
	turns   []blockTurn
	// sweepAt is the number of turns at which to sweep next.
	sweepAt int
	// latest is the block that has last had stamps, and running the same while its turn goes on.
	latest, running *block
	// found is the latest answer of turnAt, which holds up to foundUntil.
	found      blockTurn
	foundUntil stamp
	// sites resolves those of cells.
	sites *interp.Execution
}

func (t *timeline) tick() stamp {
	t.now++
	return t.now
}

func (t *timeline) isSettled(task *machine.Task) bool { return t.settled[task.Stream] >= task.Sequence }

// resume starts a block's turn.
func (t *timeline) resume(b *block, launch *launchRecord, place uint64) {
	turn := blockTurn{first: t.tick(), born: b.born, launch: launch, place: place, threads: b.threads}
	if t.latest != b {
		b.resumed = turn.first
	}
	t.latest, t.running = b, b
	if last := len(t.turns) - 1; last < 0 || !t.turns[last].extend(&turn) {
		t.turns = append(t.turns, turn)
	}
}

func (t *timeline) indexAt(s stamp) int {
	return sort.Search(len(t.turns), func(i int) bool { return t.turns[i].first > s }) - 1
}

// turnAt takes the stamp of a cell that is not forgotten. The answer holds until the next call.
func (t *timeline) turnAt(s stamp) *blockTurn {
	if s >= t.found.first && s < t.foundUntil {
		return &t.found
	}
	i := t.indexAt(s)
	t.found, t.foundUntil = t.turns[i], t.now+1
	if i+1 < len(t.turns) {
		t.foundUntil = t.turns[i+1].first
	}
	if f := &t.found; f.further > 0 {
		later := min((s-f.first)/stamp(f.stride), stamp(f.further))
		f.first, f.born, f.place = f.first+later*stamp(f.stride), f.born+later*stamp(f.stride), f.place+uint64(later)
		if later < stamp(f.further) {
			t.foundUntil = f.first + stamp(f.stride)
		}
	}
	return &t.found
}

// sweepTimeline keeps the turns in proportion to the histories. It drops those of settled
// launches at the start, and if that is not enough all that no access refers to any more.
func (c *Checker) sweepTimeline() {
	if len(c.turns) < c.sweepAt {
		return
	}
	for ; len(c.turns) > 1 && c.isSettled(c.turns[0].launch.task); c.turns = c.turns[1:] {
		c.forgotten, c.turns[0] = max(c.forgotten, c.turns[1].first), blockTurn{}
	}
	if len(c.turns) > c.sweepAt/2 {
		needed := c.turnsInUse()
		kept := make([]blockTurn, 0, len(c.turns))
		for i, turn := range c.turns {
			if needed[i] || c.launches[turn.launch.started] != nil {
				kept = append(kept, turn)
			}
		}
		c.turns = kept
	}
	c.sweepAt, c.foundUntil = max(leastSweep, 2*len(c.turns)), 0
}

func (c *Checker) turnsInUse() []bool {
	needed := make([]bool, len(c.turns))
	for _, b := range c.live {
		c.catchUp(&b.history)
		var last stamp
		b.each(0, b.Size, conflicts[plainWrite], func(_ uint64, access cell, _ class) bool {
			if when := access.stamp(); when != last && when >= c.forgotten {
				last, needed[c.indexAt(when)] = when, true
			}
			return true
		})
	}
	return needed
}
