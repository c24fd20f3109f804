package interp

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
)

// The schedule has blocks run one after another. As long as they do nothing that another could
// notice, any order gives the same, so workers run a wave of them side by side. If the wave
// turns out to be anything else it is undone, and the rest of the launch runs in series.
//
// Where waves begin and whether they hold depends on the program alone. One core runs the same waves as many.

const (
	// leastWave is also the size of the first, after which that of its blocks' records is known.
	leastWave = 4
	// A wave is planned to have records of plannedBytes, and is given up at mostBytes.
	plannedBytes, mostBytes = 32 << 20, 96 << 20
	// leastWork is the instructions below which a launch is over before workers could start.
	leastWork = 1 << 12
	// maxRest is how many launches of a kernel at most run in series because an earlier one had to.
	maxRest = 64
)

// experience is what earlier launches of a kernel have shown.
type experience struct {
	// blockCost is the instructions of a block, or 0.
	blockCost uint64
	// rest counts the launches that will not try waves, of pause after the latest failure.
	rest, pause int
}

// crew runs the waves of one launch.
type crew struct {
	execution *Execution
	claims    claims
	// seat has the addresses that every worker's block has.
	seat *Block
	// helpers has a goroutine's inbox for each worker but the first, which is the caller of Run.
	helpers []chan *wave
	// size is the most blocks that the next wave may have.
	size uint64
}

// wave is some blocks that follow each other in the launch's order.
type wave struct {
	past      uint64
	workers   uint64
	next      atomic.Uint64
	unsettled atomic.Int64
	bytes     atomic.Uint64
	failed    atomic.Bool
	// over is closed once all blocks are settled.
	over chan struct{}
}

// share is blocks of a wave that one worker has run.
type share struct {
	worker       *worker
	first, count uint64
}

// mayRunWaves decides for a launch that is about to start its first block.
func (e *Execution) mayRunWaves() bool {
	m, past := e.machine, e.experience()
	if m.config.Workers == 0 || e.order.count < 2 || e.forks == nil || m.leaks || e.Module.Foreign || isUnbounded(e.Kernel) ||
		past.blockCost != 0 && past.blockCost < leastWork/e.order.count {
		return false
	}
	past.rest--
	return past.rest < 0
}

// isUnbounded tells a kernel that may have more sites than are kept. Which are would depend on timing.
func isUnbounded(kernel *ir.Kernel) bool {
	for _, function := range kernel.VectorFunctions {
		if function.Unbounded {
			return true
		}
	}
	return kernel.Unbounded
}

func (e *Execution) experience() *experience {
	all := e.machine.experience
	if all[e.Kernel] == nil {
		all[e.Kernel] = &experience{}
	}
	return all[e.Kernel]
}

func (e *Execution) hireCrew() {
	seat, err := e.newBlock(0)
	if err != nil {
		return
	}
	e.dealer.seats++
	e.spare = append(e.spare, seat)
	c := &crew{execution: e, seat: seat, size: leastWave, claims: newClaims()}
	for number := range int(min(uint64(e.machine.config.Workers), e.order.count, machine.ResidentBlocks)) {
		if w := e.machine.worker(number); number > 0 {
			c.helpers = append(c.helpers, make(chan *wave, 1))
			go c.help(w, c.helpers[number-1])
		}
	}
	e.crew = c
}

func (e *Execution) dismissCrew() {
	c := e.crew
	for _, inbox := range c.helpers {
		close(inbox)
	}
	for _, w := range c.workers() {
		w.leave(c)
	}
	e.crew = nil
}

func (c *crew) workers() []*worker { return c.execution.machine.workers[:1+len(c.helpers)] }

func (c *crew) help(w *worker, inbox chan *wave) {
	for next := receive(inbox); next != nil; next = receive(inbox) {
		w.work(c, next)
	}
}

// receive looks for a while before it sleeps, since to wake a core takes as long as a small wave.
func receive[T any](from chan T) T {
	for range 1 << 15 {
		select {
		case value := <-from:
			return value
		default:
		}
	}
	return <-from
}

// runWave runs the next blocks of the batch, or else ends the crew's work.
func (e *Execution) runWave() {
	c, first := e.crew, e.dealer.dealt
	count := min(c.size, e.batch.past-first)
	c.claims.wave++
	next := &wave{past: first + count, workers: uint64(len(c.workers())), over: make(chan struct{})}
	next.next.Store(first)
	next.unsettled.Store(int64(count))
	for _, inbox := range c.helpers[:min(uint64(len(c.helpers)), count-1)] {
		select {
		case <-inbox: // it has slept through the last wave
		default:
		}
		inbox <- next
	}
	if e.hooks.WaveStarted != nil {
		e.hooks.WaveStarted()
	}
	c.workers()[0].work(c, next)
	receive(next.over)

	past := e.experience()
	if !c.settle(next) {
		if first == 0 {
			past.pause = min(2*past.pause+1, maxRest)
			past.rest = past.pause - 1
		}
		e.dismissCrew()
		return
	}
	past.pause, e.dealer.dealt = 0, next.past
	c.size = max(leastWave, plannedBytes/(next.bytes.Load()/count+1))
	if next.past == e.order.count {
		e.dismissCrew()
	}
}

// take gives the next blocks, fewer and fewer so that all workers end together.
func (v *wave) take() (first, count uint64) {
	for {
		first = v.next.Load()
		count = min(v.past-first, (v.past-first)/(2*v.workers)+1)
		if count == 0 || v.next.CompareAndSwap(first, first+count) {
			return first, count
		}
	}
}

// settle keeps a wave that has run or undoes it, and reports whether it has kept it.
func (c *crew) settle(v *wave) bool {
	var shares []share
	var busy []*footprint
	for _, w := range c.workers() {
		if w.panicked != nil {
			panic(w.panicked)
		}
		if len(w.shares) > 0 {
			shares, busy = append(shares, w.shares...), append(busy, &w.footprint)
		}
	}
	held := !v.failed.Load() && c.claims.admit(busy)
	if held {
		slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.first, b.first) })
		for _, s := range shares {
			c.keep(s)
		}
	} else {
		c.claims.undo(busy, c.execution.Memory)
	}
	for _, w := range c.workers() {
		w.clear()
	}
	return held
}

// keep makes blocks count as if the launch itself had run them.
func (c *crew) keep(s share) {
	e, w := c.execution, s.worker
	for _, ran := range w.ran[w.kept:][:s.count] {
		for _, u := range w.updates[ran.firstUpdate:ran.pastUpdate] {
			bytes, _ := e.Memory.Slice(u.address, uint64(u.size))
			write(bytes, u.size, u.combine(read(bytes, u.size), u.operand))
		}
		e.machine.clock += ran.cost
		e.observer.BlocksRan(e.Launch, w.number, ran.linear, 1, ran.start, ran.end)
	}
	if s.first == 0 && e.Kernel.Hybrid {
		e.dealer.meeting.Leave(e.Grid.At(e.order.at(0)))
	}
	w.kept += int(s.count)
	e.machine.blocks += s.count
	e.version++
	if kept := w.jobs[c].hooks.Kept; kept != nil {
		kept()
	}
}

// seatMemory is the range that holds a block's shared window and stacks, with those of its vector functions.
func (b *Block) seatMemory() (start machine.Address, size uint64) {
	return b.Shared, b.functionStacks.Add(b.functionRoom).Sub(b.Shared)
}
