package cores

import (
	"sync"
	"time"
)

// Where data decides which lanes run, only the clock can tell the best width for a kernel. So its rivals
// challenge the leader in turn, on neighbouring blocks of one launch, and go on doing so since the data may change.
const (
	// A challenger must win all heats but one, which may have met cold caches or an interrupt.
	heats = 6
	// The time in the leader before a trial grows from the first rest to the longest.
	firstRest, longestRest = 2 * compilingTime, 128 * compilingTime
	// A rest also lasts so many times what the last challenger took.
	restPerTrial = 16
)

// contest is the standing of a program, which is entrant 0, and of its rivals.
type contest struct {
	mu sync.Mutex
	// last is the latest challenger.
	leader, last int
	rest, rested time.Duration
}

// standing gives the leader of so many entrants, and its challenger if a trial is due. Otherwise they are the same.
func (c *contest) standing(entrants int) (leader, challenger int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rested < max(c.rest, firstRest) {
		return c.leader, c.leader
	}
	if challenger = (c.last + 1) % entrants; challenger == c.leader {
		challenger = (challenger + 1) % entrants
	}
	return c.leader, challenger
}

// charge counts time outside trials.
func (c *contest) charge(took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rested += took
}

// begin starts the next rest at once, since a launch may end before its trial does.
func (c *contest) begin(challenger int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.rested, c.rest = challenger, 0, min(4*max(c.rest, firstRest), longestRest)
}

func (c *contest) conclude(t *trial, won bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if won {
		c.leader = t.challenger
	} else {
		c.rest = max(c.rest, restPerTrial*t.spent[challenging])
	}
}

const (
	defending = iota
	challenging
)

// trial times two entrants. Its turns 2n and 2n+1 make a heat.
type trial struct {
	challenger int
	codes      [2]*loaded
	dealt      int
	perBlock   [heats][2]time.Duration
	spent      [2]time.Duration
	won, lost  int
}

// sideOf lets each side start every other heat, in case odd and even blocks differ.
func sideOf(turn int) int { return (turn + 1) / 2 % 2 }

// note takes the time of a turn, and tells whether that has decided the trial.
func (t *trial) note(turn int, blocks uint64, took time.Duration) (decided, won bool) {
	heat, side := &t.perBlock[turn/2], sideOf(turn)
	heat[side], t.spent[side] = max(took/time.Duration(blocks), 1), t.spent[side]+took
	switch {
	case heat[1-side] == 0:
	case heat[challenging] < heat[defending]-heat[defending]/8:
		t.won++
	case heat[challenging] > heat[defending]+compilingTime:
		// So long a block is not slowed by cold caches, and another would be dear.
		return true, false
	default:
		t.lost++
	}
	return t.lost > 1 || t.won+t.lost == heats, t.lost <= 1 && t.spent[challenging] < t.spent[defending]
}
