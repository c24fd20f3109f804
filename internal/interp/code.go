package interp

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
)

// function is an ir.Func made ready to run.
type function struct {
	source *ir.Func
	entry  *basicBlock
	loops  int
	// A frame's registers are the parameters, then the constants, then its own.
	constants []*Register
	own       int
	// placed has each value's register by ID, or 0 for a phi that is not needed.
	placed []register
	// outlives has the values that are used after their loop.
	outlives valueSet
	// spare frames are not in use.
	spare []*frame
}

// register is an index into a frame's registers.
type register int32

// basicBlock is a basic block, or the latch at which a loop's lanes gather to go round again.
type basicBlock struct {
	// rank is the place in the order in which a divergent warp runs blocks.
	rank int
	// source is nil in a latch.
	source *ir.Block
	code   []instruction
	// cost is the same with and without what only stepping needs, as the schedule must be.
	cost int
	// end holds the control value, and stands for the block's last instruction.
	end instruction
	// conditionAt is where the condition is worked out, in a block that branches.
	conditionAt ir.Pos
	edges       [2]edge
	// detour is worked out when the condition is first undefined.
	detour *detour
	// loop is set in a header and in its latch.
	loop *loop
	// reachesBarrier and reachesSignal tell whether a barrier, or a write that
	// another thread could wait for, can follow in this function or its callees.
	reachesBarrier, reachesSignal bool
}

func (b *basicBlock) firstPos() ir.Pos {
	if len(b.code) > 0 {
		return b.code[0].pos
	}
	return b.end.pos
}

type edge struct {
	to    *basicBlock
	moves []move
}

type move struct {
	to, from register
	// outlives tells that lanes which have left the loop may still need their value.
	outlives bool
}

type loop struct {
	index  int
	header *basicBlock
	// steering are the phis that can influence what the loop does.
	steering []register
}

type opcode uint8

const (
	opNumeric opcode = iota
	// opTrapping is a numeric instruction that can trap.
	opTrapping
	opSelect
	// opKeep copies a result to where lanes that have left its loop keep theirs.
	opKeep
	opAddress
	opAccess
	opCopyRange
	opFillRange
	opImport
	opProbe
	opCall
	opGlobalGet
	opGlobalSet
)

type instruction struct {
	op         opcode
	derives    derivation
	watchesNaN bool
	// result and operands that are absent are the constant zero.
	result, a, b, c register
	operation
	screen screen
	value  *ir.Value
	pos    ir.Pos
	site   *Site
	// access is set for opAccess, and arguments and callee for opCall. The imports of scalar code have arguments too.
	access    *accessForm
	arguments []register
	callee    *function
}

// accessForm is what an access is like wherever it goes.
type accessForm struct {
	kind             AccessKind
	size, align      uint32
	atomic, observed bool
	waits            bool
	// pointer tells that the result may be used as an address.
	pointer bool
	// extend is the instruction that extends the sign of the result, if any.
	extend  ir.Op
	combine func(old, operand uint64) uint64
}

func (in *instruction) imported() hostabi.Import { return hostabi.Import(in.value.Aux) }
