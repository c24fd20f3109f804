package profile

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

// schedulers is the number of warps that a core issues for at once.
const schedulers = 4

// Work is in quarters of the estimate's unit, which is about a cycle.
// docs/profile.md says which measurement each weight comes from.
const (
	workPerUnit  = 4
	launchWork   = 8000
	dispatchWork = 100
	atomicWork   = 1200
	plainAddWork = 400
)

// weightsFor gives the work that one count of each counter makes for a core.
// The more warps a block has, the more of their waiting overlaps.
func weightsFor(launch *machine.Launch) counts {
	warps := (launch.Block.Count() + hostabi.WarpSize - 1) / hostabi.WarpSize
	if launch.Kernel.Hybrid {
		// Each vector function has a block of its own, and most have this one.
		warps = machine.DefaultThreadBound / hostabi.WarpSize
	}
	return counts{
		instructions:     workPerUnit / min(warps, schedulers),
		divisions:        16,
		globalLines:      2,
		l2Lines:          10,
		l2Waits:          2000 / warps,
		ubufPasses:       6,
		ubufAtomicPasses: 7,
		localAccesses:    4,
		barriers:         40,
	}
}

func (c *counts) work(weights *counts) (sum uint64) {
	for i, n := range c {
		sum += n * weights[i]
	}
	return sum
}

// queue is the atomics that wait for one line of global memory.
type queue struct{ operations, work uint64 }

func (q queue) plus(other queue) queue {
	return queue{q.operations + other.operations, q.work + other.work}
}

// estimate adds up starting the blocks, the work of the busiest core and the
// longest queue of atomics. Each line gets its share of the last two.
func (l *launch) estimate() {
	busiestLine, longest := l.longestQueue()
	busiestCore, allCores := slices.Max(l.busy[:]), l.total.work(&l.weights)
	for _, line := range l.numbered {
		var share uint64
		if allCores > 0 {
			high, low := bits.Mul64(line.counts.work(&l.weights), busiestCore)
			share, _ = bits.Div64(high, low, allCores)
		}
		line.counts[estimatedCost] = (share + line.queues[busiestLine].work) / workPerUnit
		line.queues = nil
	}
	l.total[estimatedCost] = (launchWork + dispatchWork*l.Grid.Count() + busiestCore + longest.work) / workPerUnit
}

// longestQueue also sets the atomic_queue counters.
func (l *launch) longestQueue() (busiestLine uint64, longest queue) {
	all := map[uint64]queue{}
	for _, line := range l.numbered {
		for memoryLine, q := range line.queues {
			all[memoryLine] = all[memoryLine].plus(q)
			line.counts[atomicQueue] = max(line.counts[atomicQueue], q.operations)
		}
	}
	for memoryLine, q := range all {
		l.total[atomicQueue] = max(l.total[atomicQueue], q.operations)
		if q.work > longest.work || q.work == longest.work && memoryLine < busiestLine {
			busiestLine, longest = memoryLine, q
		}
	}
	return busiestLine, longest
}
