// Package ir holds WebAssembly code in SSA form. Both executors start from it:
// the interpreter runs it as lifted, and lower rewrites it.
//
// A function's blocks stand in a topological order in which each loop is
// contiguous, and that order defines how a warp runs divergent code. Every block
// has a set of lanes that wait at it. The warp runs the first block that has
// any, and passes them on to its successors. Lanes that take a back edge wait
// until no lane is left in the rest of that loop. So lanes rejoin at the first
// block that they have in common, and no later than the post-dominator.
package ir

import "github.com/simtbox/simtbox/internal/wasm"

// Type is the type of a value.
type Type = wasm.Type

// Op is a WebAssembly instruction with its usual operands and meaning, or one
// of the operations below. Loads, stores and atomics take an address of the
// type Module.Pointer, with any static offset already added. So do copies, fills
// and imports; see AddressOperands. Select is (ifTrue, ifFalse, condition).
type Op = wasm.Opcode

// The operations that WebAssembly lacks.
const (
	// Const has the bits in Aux, zero-extended.
	Const Op = wasm.FirstFreeOpcode + iota
	// Param is the function's parameter number Aux.
	Param
	// Phi has one argument for each of its block's predecessors.
	Phi
	// Copy stands for its argument while a pass is at work.
	Copy
	// Address is the i32 address of Description.Objects[Aux].
	Address
	// Narrow turns a 64-bit stack pointer or table index into an i32: its low
	// half if the high half is zero, and otherwise ForeignAddress.
	Narrow
	// Intrinsic is a call of the hostabi.Import in Aux.
	Intrinsic
	// Call calls Module.Funcs[Aux].
	Call
	// CallIndirect calls Module.Table[last argument], whose Signature must be Aux.
	CallIndirect
	// FirstFreeOp is where a pass may start to number operations of its own.
	FirstFreeOp
)

// ForeignAddress is what Narrow gives for too large a number. No stack and no
// table reaches it.
const ForeignAddress = 0x7fff0000

// Pos is the offset of an instruction in the module's code section.
type Pos uint32

// Value is one operation and its result. GlobalGet and GlobalSet have the
// global's index in Aux; each thread has its own globals.
type Value struct {
	// ID is below Func.NumValues.
	ID   int32
	Op   Op
	Type Type
	// Align is the alignment in bytes that a memory access promises.
	Align uint8
	Pos   Pos
	Aux   uint64
	Args  []*Value
	Block *Block
}

// BlockKind says how a block ends.
type BlockKind uint8

// The ways to end a block.
const (
	Jump   BlockKind = iota // to Succs[0]
	If                      // to Succs[0] if Control is not zero, else to Succs[1], a different block
	Return                  // with Control, if the function has a result
	Trap                    // WebAssembly's unreachable
)

// Block is a basic block.
type Block struct {
	// ID is below Func.NumBlocks. Index is the block's place in Func.Blocks.
	ID, Index int32
	Kind      BlockKind
	// Pos is the place of the instruction that ends the block.
	Pos          Pos
	Phis, Values []*Value
	Control      *Value
	Preds, Succs []*Block
	// Loop is the innermost loop that holds the block, or nil.
	Loop *Loop
	// Dominator is the immediate dominator, or nil for the entry.
	Dominator *Block

	domEnter, domLeave, domDepth int32
	// domJump is a dominator further up, by which any is reached in logarithmic time.
	domJump *Block
}

// Loop is the blocks from Header to Last. Beside the cycle itself it holds the
// blocks that the source has inside the loop, such as the code before a break.
type Loop struct {
	Header, Last *Block
	Parent       *Loop
	Depth        int
}

// Contains reports whether b is in the loop or one nested in it. The nil loop
// is the whole function.
func (l *Loop) Contains(b *Block) bool {
	return l == nil || l.Header.Index <= b.Index && b.Index <= l.Last.Index
}

// Func is a function. Its last parameter is one that WebAssembly does not show:
// the i32 stack pointer, which every call passes on as its last argument
// (before the table index of CallIndirect).
type Func struct {
	Name   string
	Index  int
	Params []Type
	// Result is wasm.Void if there is none.
	Result Type
	// Signature is the same for functions of the same type.
	Signature int
	// FrameSize is the number of bytes of stack that one call takes for itself.
	// With DynamicFrame it may take any amount more.
	FrameSize    uint32
	DynamicFrame bool
	// Blocks starts with the entry, which has no predecessor.
	Blocks []*Block
	// Loops lists outer loops before those inside them.
	Loops                []*Loop
	NumValues, NumBlocks int32
}
