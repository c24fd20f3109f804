package profile

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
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

// weighted lists the counters that make work for a core.
var weighted = [...]counter{instructions, divisions, globalLines, l2Lines, l2Waits, ubufPasses, ubufAtomicPasses, localAccesses, barriers}

// workload has the work that each of them makes.
type workload [len(weighted)]uint64

func (w workload) sum() (sum uint64) {
	for _, work := range w {
		sum += work
	}
	return sum
}

// weightsFor gives the work that one count of each counter makes for a core.
// The more warps a block has, the more of their waiting overlaps.
func weightsFor(launch *machine.Launch) counts {
	warps := warpsOf(launch.Shape())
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
	busiest := slices.MaxFunc(l.busy[:], func(a, b workload) int { return cmp.Compare(a.sum(), b.sum()) })
	busiestCore, allCores := busiest.sum(), l.total.work(&l.weights)
	for _, line := range l.numbered {
		var share uint64
		if allCores > 0 {
			high, low := bits.Mul64(line.counts.work(&l.weights), busiestCore)
			share, _ = bits.Div64(high, low, allCores)
		}
		line.counts[estimatedCost] = (share + line.queues[busiestLine].work) / workPerUnit
		line.queues = nil
	}
	l.terms = report.Counters{}
	var work uint64
	// Each term takes over what rounding left of those before it, so that they add up.
	add := func(term string, more uint64) {
		if cost := (work+more)/workPerUnit - work/workPerUnit; cost > 0 {
			l.terms[term] = cost
		}
		work += more
	}
	add(launchTerm, launchWork)
	add(blocksTerm, dispatchWork*l.Grid.Count())
	add(atomicQueue.String(), longest.work)
	for i, which := range weighted {
		add(which.String(), busiest[i])
	}
	l.total[estimatedCost] = work / workPerUnit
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
