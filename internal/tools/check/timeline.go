package check

import (
	"slices"
	"sort"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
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
}

// copyTask copies a task, since the device's own holds on to all that it worked with.
func copyTask(task *machine.Task) *machine.Task { return new(*task) }

func sameTask(t, u *machine.Task) bool { return t.Stream == u.Stream && t.Sequence == u.Sequence }

// precedes reports whether task t is ordered before u, or is u.
func precedes(t, u *machine.Task) bool {
	return u.After[t.Stream] >= t.Sequence || t.Stream == u.Stream && t.Sequence <= u.Sequence
}

// blockTurn is a run of stamps that belong to one block.
type blockTurn struct {
	first, born stamp
	launch      *launchRecord
	linear      uint64
	// threads is the launch, or the dispatch of the block's latest vector function.
	threads *machine.Launch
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

func (s *blockTurn) who(c cell) string {
	return s.maker(c).Who(s.threads.Grid.At(s.linear), c.thread())
}

// Beyond these the older half of the timeline is forgotten.
const (
	maxTurns    = 1 << 21
	maxLaunches = 1 << 17
)

// timeline issues stamps, and knows whose they are.
type timeline struct {
	now stamp
	// An access before forgotten counts as ordered before all others.
	forgotten stamp
	turns     []blockTurn
	// switches counts the turns whose launch differs from the one before.
	switches int
	running  *block
	// found is the latest answer of turnAt.
	found int
	// sites resolves those of cells.
	sites *interp.Execution
}

func (t *timeline) tick() stamp {
	t.now++
	return t.now
}

// resume starts a block's turn. It reports whether it had to forget accesses that the launch could race with.
func (t *timeline) resume(b *block, launch *launchRecord, linear uint64) (lost bool) {
	if len(t.turns) >= maxTurns || t.switches >= maxLaunches {
		lost = slices.ContainsFunc(t.turns[:len(t.turns)/2], func(old blockTurn) bool {
			return old.launch == launch || !precedes(old.launch.task, launch.task)
		})
		t.turns = slices.Delete(t.turns, 0, len(t.turns)/2)
		t.forgotten, t.found, t.switches = max(t.forgotten, t.turns[0].first), 0, t.switches/2
	}
	if last := len(t.turns) - 1; last < 0 || t.turns[last].launch != launch {
		t.switches++
	}
	t.running, b.resumed = b, t.tick()
	t.turns = append(t.turns, blockTurn{b.resumed, b.born, launch, linear, b.threads})
	return lost
}

// turnAt takes the stamp of a cell that is not forgotten.
func (t *timeline) turnAt(s stamp) *blockTurn {
	if s < t.turns[t.found].first || t.found+1 < len(t.turns) && s >= t.turns[t.found+1].first {
		t.found = sort.Search(len(t.turns), func(i int) bool { return t.turns[i].first > s }) - 1
	}
	return &t.turns[t.found]
}
