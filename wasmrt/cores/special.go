package cores

import (
	"slices"
	"sync"
	"time"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
)

// Code is faster if the integers of its launch are constants, but a program whose sizes keep
// changing must not compile for ever. So a kernel has a bounded number of such variants, and
// beyond its first few each must be paid for by time spent in code that knew less.
const (
	maxSpecial = 8
	// A launch of manyThreads or more is likely to repay its compilation, and gets one of the first eagerSpecial.
	eagerSpecial = 3
	manyThreads  = 1 << 15
)

// specials is the history of one variant of a kernel, from which its launches' constants are chosen.
type specials struct {
	mu sync.Mutex
	// sets are those that have code. Code without any constants stands in for all others.
	sets []abi.Constants
	// stable is what the launches have had in common that lacked code of their own, and spent is their time.
	stable abi.Constants
	spent  time.Duration
}

func (*specials) close() {}

// choose gives the most constants that there is, or should be, code for.
func (s *specials) choose(launch *machine.Launch, all abi.Constants) (best abi.Constants) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The cores of one launch mostly give a vector function different arguments.
	isEager := launch.Of == nil && (len(s.sets) == 0 || len(s.sets) < eagerSpecial && launch.Grid.Count() >= manyThreads/launch.Block.Count())
	if isEager && !slices.Contains(s.sets, all) {
		s.sets = append(s.sets, all)
	}
	for _, set := range s.sets {
		if len(set) > len(best) && set.Common(all) == set {
			best = set
		}
	}
	return best
}

// charge notes the time that a launch with all the constants took in code for some of them.
func (s *specials) charge(all, used abi.Constants, took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if all == used || len(s.sets) == maxSpecial {
		return
	}
	if s.spent == 0 {
		s.stable = all
	}
	s.stable, s.spent = s.stable.Common(all), s.spent+took
	if s.spent < compilingTime<<len(s.sets) {
		return
	}
	if s.spent = 0; len(s.stable) > len(used) && !slices.Contains(s.sets, s.stable) {
		s.sets = append(s.sets, s.stable)
	}
}

// specialise gives the constants for a launch's code, and a function to call with the time that it ran.
func (c *Compiler) specialise(launch *machine.Launch, classes abi.Classes) (abi.Constants, func(time.Duration)) {
	held := c.specials.acquire(variantOf(launch, classes, ""), func() *specials { return &specials{} })
	defer c.specials.release(held)
	history, all := held.value, abi.ConstantsOf(launch, classes)
	used := history.choose(launch, all)
	return used, func(took time.Duration) { history.charge(all, used, took) }
}
