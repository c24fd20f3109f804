package interp

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// stackGap keeps a small overrun of one thread's stack out of the next one's.
const stackGap = 64

// Block is a resident block. A later block of the launch reuses it, with its
// Warps, its Core and its addresses.
type Block struct {
	Execution *Execution
	Index     machine.Dim3
	Linear    uint64
	// Order counts the launch's blocks as they start.
	Order uint64
	// Core tells the launch's resident blocks apart, and is below machine.ResidentBlocks.
	Core  int
	Warps []*Warp
	// Shared is the address of the shared window.
	Shared machine.Address
	// Stacks is the address of thread 0's stack, and each next one is StackStride later.
	Stacks      machine.Address
	StackStride uint32
	// StackUsed is how many bytes at the top of each stack may have been used.
	StackUsed uint32
	// Stepping is for a BlockStarted hook to set.
	Stepping bool

	// core is set in a hybrid kernel, and issuedAt in its dispatches.
	core     *core
	issuedAt *Site
	// The first core of a hybrid kernel has functionRoom bytes for the stacks of its vector
	// functions, so that their addresses do not depend on what earlier blocks have called.
	functionStacks machine.Address
	functionRoom   uint64

	serial  uint64
	release func()
	// queue is the warps in the order of their turns, from next on.
	queue  []*Warp
	next   int
	random random
	// polls counts the reads by which a warp could notice another's progress.
	polls uint64
	// pollsOthers tells that one since resumedAt could notice another block's.
	pollsOthers         bool
	barriers, resumedAt uint64
	startedAt           int64
}

func (e *Execution) newBlock(number int) (*Block, error) {
	b := &Block{Execution: e, Core: number, StackUsed: e.Kernel.StackSize, Shared: e.lentWindow, issuedAt: e.lentAt, release: func() {}}
	if e.Kernel.Hybrid {
		b.core = &core{scalar: b}
	}
	if e.Kernel.StackSize > 0 {
		b.StackStride = e.Kernel.StackSize + stackGap
	}
	if number == 0 && !e.machine.config.Concurrent {
		for _, function := range e.Kernel.VectorFunctions {
			if function.StackSize > 0 && e.Kernel.Hybrid {
				b.functionRoom = min(max(b.functionRoom, stacksRoom(function, machine.MaxThreads)), maxFunctionRoom)
			}
		}
	}
	if e.lentStacks != 0 {
		b.Stacks = e.lentStacks + stackGap
	} else if err := b.borrowMemory(); err != nil {
		return nil, err
	}
	warps := make([]Warp, len(e.threadIndex))
	for i := range warps {
		warps[i] = Warp{Block: b, Index: i, execution: e, hooks: &e.hooks}
		b.Warps = append(b.Warps, &warps[i])
	}
	b.queue = slices.Clone(b.Warps)
	return b, nil
}

const maxFunctionRoom = 4 << 20

func stacksRoom(function *ir.Kernel, threads uint64) uint64 {
	return stackGap + uint64(function.StackSize+stackGap)*threads
}

// borrowMemory gives the block its stacks, and unless it is a dispatch its shared window.
func (b *Block) borrowMemory() error {
	e, window := b.Execution, uint64(machine.SharedWindowSize)
	if e.Of != nil {
		window = 0
	}
	size := window + b.stackBytes() + b.functionRoom
	if size == 0 {
		return nil
	}
	if size > math.MaxInt32-stackGap {
		return say.Errorf("no room in device memory for %d stacks of %d bytes", e.Threads, e.Kernel.StackSize)
	}
	start, release, err := e.Device.Scratch(uint32(size + stackGap))
	if window > 0 {
		b.Shared = start
	}
	b.Stacks, b.release = start.Add(window+stackGap), release
	b.functionStacks = b.Stacks.Add(b.stackBytes())
	return err
}

func (b *Block) close() {
	if b.IsScalar() && b.core.function != nil {
		b.core.function.close()
	}
	for _, w := range b.Warps {
		for w.frame != nil {
			w.popFrame()
		}
	}
	b.release()
}

func (b *Block) stackBytes() uint64 { return uint64(b.StackStride) * uint64(b.Execution.Threads) }

func (b *Block) stackOf(thread int) machine.Address {
	return b.Stacks.Add(uint64(thread) * uint64(b.StackStride))
}

// StackOwner gives the linear index of the thread in or beside whose stack an address lies.
func (b *Block) StackOwner(address machine.Address) (thread int, ok bool) {
	offset := address.Sub(b.Stacks) + stackGap/2
	if offset >= b.stackBytes() {
		return 0, false
	}
	return int(offset / uint64(b.StackStride)), true
}

// Owns reports whether an address is in the shared window or on a stack of the block, or of its scalar code.
func (b *Block) Owns(address machine.Address) bool {
	_, own := b.StackOwner(address)
	_, scalars := b.Scalar().StackOwner(address)
	return own || scalars || address.Sub(b.Shared) < machine.SharedWindowSize
}

// onStacks reports whether an access stays within the threads' own memory.
func (b *Block) onStacks(a *Access) bool {
	return a.Lowest >= b.Stacks && a.Highest.Sub(b.Stacks) < b.stackBytes()
}

func (b *Block) start(linear, order uint64) {
	e := b.Execution
	e.machine.blocks++
	b.Linear, b.Index, b.Order, b.serial = linear, e.Grid.At(linear), order, e.machine.blocks
	b.Stepping, b.startedAt, b.random = false, machine.Now(), newRandom(e.order.key, linear)
	if b.core != nil {
		b.core.start()
	} else if e.Of == nil {
		b.zero(b.Shared, e.SharedBytes())
	}
	b.startThreads()
	if e.hooks.BlockStarted != nil {
		e.hooks.BlockStarted(b)
	}
}

func (b *Block) startThreads() {
	e := b.Execution
	if 4*b.StackUsed+stackGap >= b.StackStride {
		b.zero(b.Stacks, uint32(b.stackBytes()))
		b.StackUsed = 0
	}
	for thread := 0; thread < e.Threads && b.StackUsed > 0; thread++ {
		b.zero(b.stackOf(thread).Add(uint64(e.Kernel.StackSize-b.StackUsed)), b.StackUsed)
	}
	b.StackUsed = 0
	for _, w := range b.Warps {
		w.reset()
	}
	b.shuffleWarps()
	b.resume()
}

func (b *Block) zero(address machine.Address, size uint32) {
	bytes, _ := b.Execution.Memory.Slice(address, uint64(size))
	clear(bytes)
}

func (b *Block) resume() { b.resumedAt, b.pollsOthers = b.Execution.machine.clock, false }

func (b *Block) shuffleWarps() {
	b.next = 0
	if b.Execution.machine.config.Seed == 0 {
		return
	}
	for i, w := range b.Warps {
		j := b.random.below(i + 1)
		b.queue[i] = b.queue[j]
		b.queue[j] = w
	}
}

// turn runs one of the block's warps. It gives nil if none could run, or if the block has ended.
func (b *Block) turn() (ran *Warp, ended bool) {
	if b.core != nil {
		return b.core.turn()
	}
	w := b.nextWarp()
	if w != nil {
		w.run()
	}
	return w, w == nil
}

// nextWarp gives the warp whose turn it is, or nil when all have ended.
func (b *Block) nextWarp() *Warp {
	for {
		waiting := false
		for range b.queue {
			w := b.queue[b.next]
			b.next++
			if b.next == len(b.queue) {
				b.next = 0
			}
			if w.state == yielded {
				return w
			}
			waiting = waiting || w.state == atBarrier
		}
		if !waiting {
			return nil
		}
		b.releaseBarrier()
	}
}

func (b *Block) end() {
	e := b.Execution
	if e.hooks.BlockEnded != nil {
		e.hooks.BlockEnded(b)
	}
	e.observer.BlocksRan(e.Launch, b.Core, b.Linear, 1, b.startedAt, machine.Now())
}
