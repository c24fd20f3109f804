package interp

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Tool watches the threads of launches. Most are a machine.Observer as well.
type Tool interface {
	// Watch follows the observer's LaunchStarted.
	Watch(*Execution) Hooks
}

// Hooks are the events of one launch, in the order of the schedule, which no
// hook can change. A nil hook costs nothing. An event of a warp concerns its
// Active lanes, and what it points to is valid only during the call.
type Hooks struct {
	// BlockStarted comes when the block's shared memory and stacks are zero.
	BlockStarted func(*Block)
	// BlockEnded does not come for a block that a fault cuts short.
	BlockEnded func(*Block)
	// DispatchStarted and DispatchEnded bracket a vector function, whose Block has the
	// Core of the scalar code. A copy has no such events, and only Accessing and Accessed.
	DispatchStarted, DispatchEnded func(*Block)
	// Piped tells of each stage of each call that the scalar code of a block makes of its pipes.
	// The accesses of a piece of work come between its start and its end.
	Piped func(scalar *Block, stage pipes.Stage, work *PipeWork)
	// Met comes when the last block has come to sync_all.
	Met func()
	// Enter starts a basic block, which has this many instructions that do work.
	Enter func(w *Warp, code *ir.Block, instructions int)
	// Step precedes each instruction, in blocks that are Stepping. Only a
	// launch with this hook calls the mark_variable import.
	Step func(*Warp, *ir.Value)
	// Branch ends a basic block of kind ir.If. The lanes in taken go to Succs[0].
	Branch func(w *Warp, code *ir.Block, taken Mask)
	// Accessing precedes an access, even one that faults, and Accessed follows
	// it. A copy or fill of a range comes as loads and stores of up to 8 bytes.
	Accessing, Accessed func(*Warp, *Access)
	// MovingRow offers a row of a copy that stays within its objects. If the hook takes it, the row is moved at once, and has no
	// accesses. That happens only if no other tool watches those.
	MovingRow func(*Warp, *Row) bool
	// Called follows a call of an import, other than the atomics, which are
	// accesses, and those that only give an index or an address. After a call of
	// barrier the warp waits until Released.
	Called func(*Warp, *Call)
	// Released ends a barrier. Unless every thread was at the same one,
	// divergence is the warning that will be reported, which the hook may change.
	Released func(b *Block, divergence *report.Finding)
	// Exited comes when the active lanes return from the kernel.
	Exited func(*Warp)
	// Misused tells that what these lanes do next depends on undefined bits.
	Misused func(w *Warp, use Use, value *Register, lanes Mask)
	// Probed is a call of a probe import, unless its operands are plainly in order.
	// Only a launch with this hook makes them, and has
	// MadeNaN, which follows an instruction that gives those lanes a NaN from operands that held none.
	Probed  func(*Warp, *Probe)
	MadeNaN func(w *Warp, instruction *ir.Value, lanes Mask)
	// Masked is a call of mark_lanes. Only a launch with this hook makes them.
	Masked func(w *Warp, used, lanes *Register)
	// Foresee gives what a load that is not made would give, if that is valid and defined. One tool may have it.
	Foresee func(w *Warp, lane int, address machine.Address, size uint32) (bits uint64, known bool)
	// Faulted ends the launch. The warp is nil if none is to blame.
	Faulted func(*Warp, *report.Finding)

	// Fork lets blocks run in waves, which they do only if every tool that has hooks has this one. It
	// gives the hooks for a worker's view of the launch, on that worker's goroutine. They get the events
	// of its blocks in place of these, must change nothing outside until Kept, and may GiveUp.
	Fork func(worker *Execution) Hooks
	// WaveStarted is for work that can be done while the workers run.
	WaveStarted func()
	// Kept and Dismissed are a fork's, and come while no worker runs. Kept tells that the worker's next run
	// of blocks with consecutive Orders counts, and comes next in the launch. What is not kept by Dismissed never will be.
	Kept      func()
	Dismissed func()
}

// Call is a warp's call of an import.
type Call struct {
	Import      hostabi.Import
	Instruction *ir.Value
	// Args is empty for the imports that only scalar code has.
	Args []*Register
	// Result is nil if there is none.
	Result *Register
}

// AccessKind says what an Access does to memory.
type AccessKind uint8

// The kinds of access. Those from Exchange on read and write in one atomic step.
const (
	Load AccessKind = iota
	Store
	Exchange
	CompareExchange
	Update
)

// Verb gives the kind as a sentence about one thread has it.
func (k AccessKind) Verb() say.Phrase {
	return [...]say.Phrase{"reads", "writes", "updates", "updates", "updates"}[k]
}

// Access is one memory instruction of a warp. Lanes take effect lowest first.
type Access struct {
	Kind AccessKind
	// Atomic is set for volatile loads and stores too.
	Atomic bool
	// Observed tells that the kernel uses the Result.
	Observed bool
	// Waits tells that the access is in a loop that does nothing but read,
	// which only another thread's write can make end.
	Waits bool
	Mask  Mask
	// Size is at most 8 bytes. Align is what the instruction promises.
	Size, Align uint32
	// Instruction is the load, store, copy, fill or call.
	Instruction *ir.Value
	// Addresses are device addresses.
	Addresses *Register
	// Pattern gives the addresses, if they are Regular.
	Pattern Pattern
	Regular bool
	// Lowest and Highest are the extremes of the lanes' addresses. Any power of two that divides AnyBits divides them all.
	Lowest, Highest, AnyBits machine.Address
	// Data is what is stored or combined, and nil for a Load. Expected is what
	// a CompareExchange looks for.
	Data, Expected *Register
	// Result is what was in memory, once Accessed, and nil for a Store.
	Result *Register
	// Parts divides Mask by object. Most accesses have one.
	Parts []Part

	scratch Lanes
}

// Part is the lanes of an access that aim at one object, which they may miss.
// The object is nil where the address neither derives from one nor is near one.
type Part struct {
	Object *Object
	Mask   Mask
}

// Address is the first byte that a lane touches.
func (a *Access) Address(lane int) machine.Address { return a.Addresses.Address(lane) }

// Object is what a lane aims at, or nil.
func (a *Access) Object(lane int) *Object {
	for _, part := range a.Parts {
		if part.Mask.Has(lane) {
			return part.Object
		}
	}
	return nil
}

// join makes each hook call the other's as well.
func (h *Hooks) join(other Hooks) {
	switch {
	case other.Accessing == nil && other.Accessed == nil:
	case h.Accessing == nil && h.Accessed == nil:
		h.MovingRow = other.MovingRow
	default:
		h.MovingRow = nil
	}
	join1(&h.BlockStarted, other.BlockStarted)
	join1(&h.BlockEnded, other.BlockEnded)
	join1(&h.DispatchStarted, other.DispatchStarted)
	join1(&h.DispatchEnded, other.DispatchEnded)
	join3(&h.Piped, other.Piped)
	join0(&h.Met, other.Met)
	join3(&h.Enter, other.Enter)
	join2(&h.Step, other.Step)
	join3(&h.Branch, other.Branch)
	join2(&h.Accessing, other.Accessing)
	join2(&h.Accessed, other.Accessed)
	join2(&h.Called, other.Called)
	join2(&h.Released, other.Released)
	join1(&h.Exited, other.Exited)
	join4(&h.Misused, other.Misused)
	join2(&h.Probed, other.Probed)
	join3(&h.MadeNaN, other.MadeNaN)
	join3(&h.Masked, other.Masked)
	join2(&h.Faulted, other.Faulted)
	join0(&h.WaveStarted, other.WaveStarted)
	join0(&h.Kept, other.Kept)
	join0(&h.Dismissed, other.Dismissed)
	if other.Foresee != nil {
		h.Foresee = other.Foresee
	}
}

func join0(hook *func(), next func()) {
	if first := *hook; first == nil {
		*hook = next
	} else if next != nil {
		*hook = func() { first(); next() }
	}
}

func join1[A any](hook *func(A), next func(A)) {
	if first := *hook; first == nil {
		*hook = next
	} else if next != nil {
		*hook = func(a A) { first(a); next(a) }
	}
}

func join2[A, B any](hook *func(A, B), next func(A, B)) {
	if first := *hook; first == nil {
		*hook = next
	} else if next != nil {
		*hook = func(a A, b B) { first(a, b); next(a, b) }
	}
}

func join3[A, B, C any](hook *func(A, B, C), next func(A, B, C)) {
	if first := *hook; first == nil {
		*hook = next
	} else if next != nil {
		*hook = func(a A, b B, c C) { first(a, b, c); next(a, b, c) }
	}
}

func join4[A, B, C, D any](hook *func(A, B, C, D), next func(A, B, C, D)) {
	if first := *hook; first == nil {
		*hook = next
	} else if next != nil {
		*hook = func(a A, b B, c C, d D) { first(a, b, c, d); next(a, b, c, d) }
	}
}
