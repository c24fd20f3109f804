// Package pipes is the four pipes of a core in a hybrid kernel, with their
// flags and mutexes, for both executors. Scalar code issues work, and the
// executor asks for the next piece that may run, and does it.
//
// Copies and vector functions pass through a queue, and Next alone decides what
// leaves one. Unless a pipe is delayed it holds nothing back, so an executor that
// asks after each call does each piece when it is issued, unless the piece must wait.
package pipes

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
)

// Scalar code waits while a core has this much work, or this many bytes of arguments, queued.
const (
	maxQueued        = 1 << 14
	maxQueuedPacking = 1 << 20
)

// Call is one of an import, on its way through a pipe.
type Call struct {
	Import hostabi.Import
	// Pipe is Scalar for a barrier of all pipes.
	Pipe machine.Pipe
	// Order counts the core's calls from 1.
	Order uint64
	// Transfer is that of a copy or a fill, or the range of await_memory.
	Transfer
	// Writes is the last operand of await_memory.
	Writes bool
	Flag   Flag
	Mutex  uint8
	// Function, Block and Packed are those of vf_call. Index is the function's in the module.
	Function *ir.Kernel
	Index    uint64
	Block    machine.Dim3
	Packed   []byte

	// ticket numbers the sections of the mutex.
	ticket uint32
}

// Work is a call with what the executor knows of it.
type Work[T any] struct {
	Call
	Origin T
}

// Flag is set by the pipe Source, and waited for by Target.
type Flag struct {
	Source, Target machine.Pipe
	ID             uint8
}

// IsProgramsOwn tells the flags that a program names from those of queues and of the library.
func (f Flag) IsProgramsOwn() bool { return f.ID < 8 }

// Stage is how far a call has come. Only a copy, a fill and a vector function have Started.
type Stage uint8

// The calls of one pipe pass each stage in their Order.
const (
	Issued Stage = iota
	Started
	Ended
)

// Core is the pipes of one core. Start makes it ready.
type Core[T any] struct {
	// Watch is told of each stage of each call, unless it is nil.
	Watch func(Stage, *Work[T])

	launch *machine.Launch
	shared machine.Address
	queues [machine.Pipes]queue[Work[T]]
	// queued counts the work in all queues, with that in progress, and packing its arguments' bytes.
	queued, packing int
	issued          uint64
	// busy has the pipes whose first piece of work is in progress.
	busy [machine.Pipes]bool
	// flags counts the settings that no wait has taken, and set counts them all.
	flags   [machine.Pipes][machine.Pipes][hostabi.Flags]uint32
	set     uint64
	mutexes [hostabi.Mutexes]mutex
	// delayed is the pipe whose work runs only when it must, or Scalar for none. It is hurried until the next call.
	delayed machine.Pipe
	hurried bool
	// latest is the call that Watch has yet to hear of.
	latest *Work[T]
	// log is the block's part of a Journal, until that is full.
	log   *Log
	stack func(T) []ir.Pos
	// used is how much of the Unified Buffer the block has had so far.
	used uint32
	// packed serves each call whose function can start at once.
	packed []byte
}

// mutex counts the locks and unlocks that have been issued, and the sections that have ended.
type mutex struct{ locks, unlocks, ended uint32 }

// Start begins a block, whose shared window is at the given address.
func (c *Core[T]) Start(launch *machine.Launch, shared machine.Address) {
	c.launch, c.shared, c.used, c.issued, c.delayed = launch, shared, 0, 0, machine.Scalar
	for i := range c.queues {
		c.queues[i].clear()
	}
	c.queued, c.packing, c.busy, c.mutexes = 0, 0, [machine.Pipes]bool{}, [hostabi.Mutexes]mutex{}
	if c.set > 0 {
		c.flags, c.set = [machine.Pipes][machine.Pipes][hostabi.Flags]uint32{}, 0
	}
	c.use(launch.SharedBytes())
	clear(c.bytes(shared+machine.CoreStateOffset, hostabi.CoreStateSize))
}

func (c *Core[T]) bytes(address machine.Address, size uint64) []byte {
	bytes, _ := c.launch.Memory.Slice(address, size)
	return bytes
}

// use zeroes what the block gets for the first time, so that no result depends on the core that runs it.
func (c *Core[T]) use(end uint32) {
	if end > c.used {
		clear(c.bytes(c.shared.Add(uint64(c.used)), uint64(end-c.used)))
		c.used = end
	}
}

// Used is the most of the Unified Buffer that the block has had.
func (c *Core[T]) Used() uint32 { return c.used }

// Queued counts the work that has been issued and is not done.
func (c *Core[T]) Queued() int { return c.queued }

// Empty reports whether all the work that has been issued is done.
func (c *Core[T]) Empty() bool { return c.queued == 0 }

// Blocked reports whether scalar code must wait. Only Next changes that.
func (c *Core[T]) Blocked() bool {
	return c.queues[machine.Scalar].length > 0 || c.queued >= maxQueued || c.packing >= maxQueuedPacking
}

// Next gives the earliest copy, fill or vector function that may start, or nil.
// Its pipe does nothing else until Done. The work is valid until the next Issue.
func (c *Core[T]) Next() *Work[T] {
	for c.queued > 0 {
		var earliest, held *Work[T]
		moved := false
		for pipe := machine.Vector; pipe < machine.Pipes; pipe++ {
			moved = c.synchronise(pipe) || moved
			switch work := c.head(pipe); {
			case work == nil || !work.Occupies():
			case pipe == c.delayed && !c.hurried:
				held = work
			case earliest == nil || work.Order < earliest.Order:
				earliest = work
			}
		}
		switch {
		case moved:
		case earliest != nil:
			return c.start(earliest)
		// What an accessor conflicts with may be a vector function behind the held work.
		case held != nil && c.awaitsMemory():
			return c.start(held)
		// Scalar code comes last, since it may wait for all that the others can do.
		case c.synchronise(machine.Scalar):
		case held != nil && c.Blocked():
			return c.start(held)
		default:
			return nil
		}
	}
	return nil
}

func (c *Core[T]) start(work *Work[T]) *Work[T] {
	if c.busy[work.Pipe] = true; c.Watch != nil {
		c.Watch(Started, work)
	}
	return work
}

// Delay holds back a pipe's work for the rest of the block, until scalar code waits for it or Hurry is called.
// What a missing flag fails to order then happens in the wrong order, as it may on the chip.
func (c *Core[T]) Delay(pipe machine.Pipe) { c.delayed = pipe }

// Hurry lets delayed work run until the next call, for scalar code that may be watching memory for its result.
func (c *Core[T]) Hurry() { c.hurried = true }

func (c *Core[T]) awaitsMemory() bool {
	q := &c.queues[machine.Scalar]
	return q.length > 0 && q.at(0).Import == hostabi.AwaitMemory
}

// head is a pipe's first piece of work, unless that has started.
func (c *Core[T]) head(pipe machine.Pipe) *Work[T] {
	if c.queues[pipe].length == 0 || c.busy[pipe] {
		return nil
	}
	return c.queues[pipe].at(0)
}

// Occupies reports whether the call is work for the executor to do.
func (w *Call) Occupies() bool {
	return w.Import == hostabi.VFCall || w.Import == hostabi.Copy || w.Import == hostabi.Fill
}

// synchronise does the flags, barriers and mutexes at the head of a pipe, and reports whether there were any.
func (c *Core[T]) synchronise(pipe machine.Pipe) (moved bool) {
	for work := c.head(pipe); work != nil && !work.Occupies() && c.pass(work); work = c.head(pipe) {
		c.Done(pipe)
		moved = true
	}
	return moved
}

// Done ends a pipe's first piece of work.
func (c *Core[T]) Done(pipe machine.Pipe) {
	q := &c.queues[pipe]
	if c.Watch != nil {
		c.Watch(Ended, q.at(0))
	}
	c.busy[pipe], c.queued, c.packing = false, c.queued-1, c.packing-len(q.at(0).Packed)
	q.pop()
}

// pass does a piece of synchronisation, or reports false if it must wait.
func (c *Core[T]) pass(work *Work[T]) bool {
	switch work.Import {
	case hostabi.SetFlag, hostabi.WaitFlag:
		return c.passFlag(work.Import, work.Flag)
	case hostabi.Lock:
		return c.mutexes[work.Mutex].ended == work.ticket
	case hostabi.Unlock:
		c.mutexes[work.Mutex].ended++
	case hostabi.AwaitMemory:
		return !c.busy[machine.Vector] && !c.conflicts(work)
	default:
		return work.Pipe != machine.Scalar || c.queued == c.queues[machine.Scalar].length
	}
	return true
}

func (c *Core[T]) passFlag(imported hostabi.Import, f Flag) bool {
	switch settings := &c.flags[f.Source][f.Target][f.ID]; {
	case imported == hostabi.SetFlag:
		*settings++
		c.set++
	case *settings == 0:
		return false
	default:
		*settings--
		c.set--
	}
	return true
}

// conflicts reports whether a queued copy touches what scalar code is about to
// access. What a vector function touches is not known. One that is running is
// waited for, but not one that only later scalar code could let start.
func (c *Core[T]) conflicts(await *Work[T]) bool {
	for pipe := machine.Vector; pipe < machine.Pipes; pipe++ {
		for i := range c.queues[pipe].length {
			if c.queues[pipe].at(i).ConflictsWith(&await.Call) {
				return true
			}
		}
	}
	return false
}

// ConflictsWith reports whether the call is a copy or a fill that a call of await_memory must wait for.
func (w *Call) ConflictsWith(await *Call) bool {
	return (w.Import == hostabi.Copy || w.Import == hostabi.Fill) && (w.touches(w.To, w.ToStride, await.To, await.Length) ||
		await.Writes && !w.Fills && w.touches(w.From, w.FromStride, await.To, await.Length))
}

// AwaitsFunction reports whether scalar code waits only in case the running vector function conflicts with it.
func (c *Core[T]) AwaitsFunction() bool {
	return c.awaitsMemory() && !c.conflicts(c.queues[machine.Scalar].at(0))
}

// Kind tells what a copy, a fill or the call of a function is.
func (c *Call) Kind() machine.WorkKind {
	if c.Import != hostabi.VFCall {
		return machine.KindOfWork(c.Pipe, nil)
	}
	return machine.KindOfWork(c.Pipe, c.Function)
}
