package interp

import (
	"context"
	"maps"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Progress is the outcome of a launch's turn.
type Progress int

// The outcomes.
const (
	Finished Progress = iota
	// Paused has more to do.
	Paused
	// Stalled can do nothing until someone else changes memory.
	Stalled
)

// How many instructions run before the next warp, block or launch has a turn.
// A block that has polled memory may be waiting for another, and yields sooner.
const (
	warpQuantum         = 1 << 14
	pollingBlockQuantum = 1 << 18
	blockQuantum        = 1 << 21
	turnQuantum         = 1 << 20
	// patience replaces blockQuantum until the first block has made way, so that long blocks can be in waves.
	patience = 1 << 28
)

// leastBatch is the size of the first batch.
const leastBatch = 64

// batch is blocks between which a launch does not pause, unless one makes way. It
// then sits out the turns that it has overdrawn. So no one can look into a wave.
type batch struct {
	// first and past are places in the launch's order, and started is a value of the machine's clock.
	first, past, started uint64
}

// Execution is a launch under way. Blocks run one after another. One that waits
// or takes long makes way for others, up to as many as the chip holds.
type Execution struct {
	*machine.Launch
	// Threads is the size of a block.
	Threads int

	*whole
	// stack is the whole of a thread's stack.
	stack     *Object
	arguments []*Register
	entry     *function
	// access, call and their like are reused from one event to the next.
	access   Access
	call     Call
	probe    Probe
	operands [3]*Register
	piece    [3]Register
	ends     ends
	// threadIndex has each warp's threadIdx.
	threadIndex [][3]Register
	// lentWindow is the shared window of a dispatch that runs alone, and lentAt its call.
	lentWindow machine.Address
	lentAt     *Site
	// lentStacks is set in a dispatch whose stacks are in the first core's room for them.
	lentStacks machine.Address

	dealer *Dealer
	// noRoom says why fewer blocks can be resident than on the chip, if that is so.
	noRoom error
	// running is the block whose turn it is. The other residents are suspended,
	// and spare blocks have ended.
	running          *Block
	suspended, spare []*Block
	admitNext        bool
	// interleaves is set once a block has made way. Until then the launch runs in batches.
	interleaves bool
	batch       batch
	// blockCost is the instructions of a block in the latest batch.
	blockCost, overdrawn uint64
	// forks has the tools' Fork hooks, and is nil if one lacks it. The crew is set while blocks run in waves.
	forks []func(*Execution) Hooks
	crew  *crew
	// onlyRepeated is set if the latest turn has stalled, and changed nothing.
	onlyRepeated bool
}

// whole is what a launch has in common with its dispatches.
type whole struct {
	machine    *Machine
	observer   machine.Observer
	hooks      Hooks
	window     machine.Region
	farBuffers [maxFarBuffers]*machine.Allocation
	ctx        context.Context
	// worker is set in a worker's view of the launch.
	worker *worker
	objects
	membersLeft int
	order       shuffle
	// firstBlock is below the serial number of none of the launch's blocks.
	firstBlock uint64
	// version changes whenever something does that a waiting warp might see.
	version uint64
	// idled counts the times that a warp has become idle.
	idled uint64
	fault *report.Finding

	spareDispatches map[dispatchKey]*Block
	copiers         [machine.Pipes]*Block
	// transferred counts the accesses of copies.
	transferred uint64
}

// Order gives the linear index of the block that has a place in the launch's order.
func (e *Execution) Order() func(place uint64) uint64 { return e.order.at }

// Only makes the launch run just the block with this linear index.
func (e *Execution) Only(block uint64) { e.order = shuffle{first: block, count: 1} }

// Run gives the launch a turn. A fault finishes it, and the end of ctx is a timeout fault.
func (e *Execution) Run(ctx context.Context) (Progress, *report.Finding) {
	e.ctx = ctx
	e.version++
	e.onlyRepeated = false
	if e.overdrawn >= turnQuantum {
		e.overdrawn -= turnQuantum
		return Paused, nil
	}
	for end, version := e.machine.clock+turnQuantum, e.version; e.fault == nil; {
		if e.running == nil && !e.interleaves && e.dealer.dealt == e.batch.past {
			if e.endBatch(); e.machine.clock >= end {
				e.overdrawn = e.machine.clock - end
				return Paused, nil
			}
			e.startBatch()
		}
		if e.crew != nil {
			e.runWave()
			continue
		}
		if e.running == nil {
			if progress, ok := e.chooseBlock(); !ok {
				e.onlyRepeated = progress == Stalled && e.version == version && (e.noRoom == nil || e.undealt() == 0)
				return progress, e.fault
			}
		}
		idled := e.idled
		e.runBlock(e.running)
		// The next turn would have to prove each warp idle anew, so one must suffice for all.
		if e.idled != idled && e.version == version {
			end = e.machine.clock + turnQuantum
		}
		if e.interleaves && e.machine.clock >= end && e.fault == nil {
			return Paused, nil
		}
	}
	return Finished, e.fault
}

func (e *Execution) endBatch() {
	if b := &e.batch; b.past > b.first {
		e.blockCost, b.first = max((e.machine.clock-b.started)/(b.past-b.first), 1), b.past
		e.experience().blockCost = e.blockCost
	}
}

func (e *Execution) startBatch() {
	size := uint64(leastBatch)
	if e.blockCost > 0 {
		size = max(size, turnQuantum/e.blockCost)
	} else if e.mayRunWaves() {
		e.hireCrew()
	}
	e.batch.past, e.batch.started = min(e.batch.first+size, e.order.count), e.machine.clock
}

// OnlyRepeated reports whether the latest turn has changed nothing, and left all waiting for memory to change.
func (e *Execution) OnlyRepeated() bool { return e.onlyRepeated }

// chooseBlock sets running, or says why no block can run.
func (e *Execution) chooseBlock() (Progress, bool) {
	next := slices.IndexFunc(e.suspended, func(b *Block) bool { return !b.stalled() })
	if e.admitNext || next < 0 {
		if seat, place := e.takeBlock(); seat != nil {
			e.running = seat
			seat.start(e.order.at(place), place)
			return Paused, true
		}
	}
	switch {
	case next >= 0:
		e.running = e.suspended[next]
		e.suspended = slices.Delete(e.suspended, next, next+1)
		e.running.resume()
		return Paused, true
	case e.noRoom != nil && e.undealt() > 0 && e.holdsAllSeats():
		e.fail(nil, *e.AtKernel(report.Limit, report.Error, say.Cause(e.noRoom)))
	case len(e.suspended) > 0:
		if e.noRoom != nil && e.undealt() > 0 {
			e.Device.Report(e.FewerResidents(e.noRoom))
		}
		return Stalled, false
	}
	return Finished, false
}

// runBlock gives one of the block's warps a turn.
func (e *Execution) runBlock(b *Block) {
	w, ended := b.turn()
	if ended {
		b.end()
		e.running, e.spare, e.admitNext = nil, append(e.spare, b), false
		return
	}
	if e.fault != nil || w != nil && (w.state == yielded || w.state == atBarrier) && w.interrupted() {
		return
	}
	if b.makesWay(w) {
		e.running, e.suspended, e.admitNext, e.interleaves = nil, append(e.suspended, b), true, true
	}
}

// makesWay reports whether a block should let others run, after a turn of the given warp or of none.
func (b *Block) makesWay(ran *Warp) bool {
	e := b.Execution
	spent, quantum := e.machine.clock-b.resumedAt, uint64(patience)
	switch {
	case b.pollsOthers:
		quantum = pollingBlockQuantum
	case e.interleaves:
		quantum = blockQuantum
	}
	return spent >= quantum || (ran == nil || ran.state == yielded) && b.stalled()
}

// interrupted ends the launch if its context has ended.
func (w *Warp) interrupted() bool {
	if w.execution.ctx.Err() == nil {
		return false
	}
	w.fail(report.Timeout, w.Active.First(), w.execution.StillRunning())
	return true
}

func (e *Execution) fail(w *Warp, finding report.Finding) {
	if w != nil {
		w.state = faulted
	}
	e.fault = &finding
	if e.hooks.Faulted != nil {
		e.hooks.Faulted(w, e.fault)
	}
}

// Close gives back what the launch has borrowed.
func (e *Execution) Close() {
	if e.crew != nil {
		e.dismissCrew()
	}
	blocks := slices.Concat(e.suspended, e.spare)
	if e.running != nil {
		blocks = append(blocks, e.running)
	}
	for _, b := range slices.AppendSeq(blocks, maps.Values(e.spareDispatches)) {
		b.close()
	}
	e.running, e.suspended, e.spare, e.spareDispatches = nil, nil, nil, nil
}

// shape sets what depends on the function and the block.
func (e *Execution) shape() {
	e.Threads, e.stack = int(e.Block.Count()), &Object{Space: Local, Size: uint64(e.Kernel.StackSize)}
	e.threadIndex = make([][3]Register, (e.Threads+laneBits)/WarpSize)
	for warp := range e.threadIndex {
		e.indexWarp(&e.threadIndex[warp], warp*WarpSize)
	}
}

// indexWarp sets the threadIdx of a warp that starts with the given thread.
func (e *Execution) indexWarp(axes *[3]Register, first int) {
	start, row, lanes := e.Block.At(uint64(first)), e.Block[0], min(uint32(e.Threads-first), WarpSize)
	for axis := range axes {
		axes[axis].fill(uint64(start[axis]))
	}
	switch shift := uint8(bits.TrailingZeros32(row)); {
	case start[0]+lanes <= row:
		axes[0].setPattern(Stepping(uint64(start[0]), 1), short)
	case WarpSize%row == 0 && start[1]+lanes/row <= e.Block[1]:
		axes[0].setPattern(Pattern{0, steps{1, -int32(row), shift}}, short)
		axes[1].setPattern(Pattern{uint64(start[1]), steps{0, 1, shift}}, short)
	default:
		for lane := range WarpSize {
			for axis, n := range e.Block.At(uint64(first + lane)) {
				axes[axis].overwrite()[lane] = uint64(n)
			}
		}
	}
}
