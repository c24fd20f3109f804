package ssa

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Operations of a thread's code, beside those of package ir.
const (
	// OpThread is the thread's linear index in its block.
	OpThread ir.Op = ir.FirstFreeOp + iota
	// OpBlockIndex is blockIdx on the axis Aux.
	OpBlockIndex
	// OpSetting is the field at offset Aux of the core's state.
	OpSetting
	// OpStackTop is the thread's first stack pointer.
	OpStackTop
	// OpPublish stores its operand, or for an inactive lane the constant that
	// follows it, in the per-thread array at offset Aux of the core's state.
	OpPublish
	// OpPeer reads that array at a thread's index.
	OpPeer
	// OpCut makes a whole warp finish what comes before it.
	OpCut
	// OpAtExit is its operand as it was when the lane left the operand's loop.
	OpAtExit
	// OpInterleaved is how far from a thread's first word the byte at an offset of its
	// stack lies, once the stacks are interleaved. Aux is the offset's alignment.
	OpInterleaved
	// OpCheck faults unless its operands pass Function.Checks[Aux].
	OpCheck
	// OpStop ends the launch at a site whose kind is Aux.
	OpStop
	// OpMulHigh is the upper half of the product of two unsigned 32-bit integers.
	OpMulHigh
	// OpRow runs Function.Rows[Aux] for as many rounds as its first operand says, which is a
	// multiple of Quad. There OpThread is the round, and OpInput is operand 1 + Aux of the OpRow.
	// If the round ends in an OpShare, the OpRow gives all its operands, joined by the operation Aux:
	// a sum, or, xor, or I32GtU for the unsigned maximum.
	OpRow
	OpInput
	OpShare
	// OpLowest and OpHighest are the same in all lanes of a group. Counting up from the one to the
	// other, which may wrap around, passes each lane's operand. OpAboveLowest is that count to the lane's own.
	OpLowest
	OpHighest
	OpAboveLowest
	// OpIsFull tells whether all lanes of the group are active, and OpAny is not zero if some active lane's operand is not.
	OpIsFull
	OpAny

	// Operations of a block's code. Device accesses there have a static offset in Aux.

	// OpStateLoad and OpStateStore access the core's state at the static offset Aux.
	OpStateLoad
	OpStateStore
	// OpHost calls the host function.
	OpHost
	// OpFaultIf traps as an access outside memory does, if its operand is not zero.
	OpFaultIf

	LastOp = OpFaultIf
)

var opNames = [...]string{
	"thread", "block_index", "setting", "stack_top", "publish", "peer", "cut", "at_exit", "interleaved", "check",
	"stop", "mul_high", "row", "input", "share", "lowest", "highest", "above_lowest", "is_full", "any",
	"state_load", "state_store", "host", "fault_if",
}

// OpName names an operation of any stage, for listings.
func OpName(op ir.Op) string {
	if op >= ir.FirstFreeOp {
		return opNames[op-ir.FirstFreeOp]
	}
	return ir.OpName(op)
}

func isVectorOp(op ir.Op) bool { return op >= wasm.V128Load && op < wasm.MemoryAtomicNotify }

// IsConst reports whether v is a scalar or vector constant.
func IsConst(v *ir.Value) bool { return v.Op == ir.Const || v.Op == wasm.V128Const }

// IsConstOf reports whether v is the scalar constant with these bits.
func IsConstOf(v *ir.Value, bits uint64) bool { return v.Op == ir.Const && v.Aux == bits }

// IsPure reports whether v depends only on its operands and cannot trap, so
// that it can be computed anywhere, for any lane.
func IsPure(v *ir.Value) bool {
	switch v.Op {
	case ir.Const, wasm.Select, OpThread, OpBlockIndex, OpSetting, OpStackTop, OpInterleaved, OpMulHigh, OpInput, OpLowest, OpHighest, OpAboveLowest:
		return true
	}
	if isVectorOp(v.Op) {
		return v.Op > wasm.V128Store && v.Op != wasm.V128Load32Zero
	}
	if ir.MayTrap(v.Op) {
		return !v.CanTrap()
	}
	return v.Op.Info().Class == wasm.Numeric
}

// isSetting reports whether v reads a field that stays the same while a block runs.
func isSetting(v *ir.Value) bool {
	return v.Op == OpStateLoad && (v.Aux < abi.StateBlocksLeft || v.Aux >= abi.StateArgs && v.Aux < abi.StateArrays)
}

// IsLoad reports whether v is a plain read of device memory.
func IsLoad(v *ir.Value) bool {
	return v.Op.Info().Class == wasm.Load || isVectorOp(v.Op) && !IsPure(v) && v.Type != wasm.Void
}

// IsStore reports whether v is a plain write to device memory.
func IsStore(v *ir.Value) bool { return v.Op.Info().Class == wasm.Store || v.Op == wasm.V128Store }

// IsAtomic reports whether v is an atomic or volatile access.
func IsAtomic(v *ir.Value) bool {
	return v.Op.Info().Class >= wasm.AtomicLoad || v.Calls(hostabi.Atomic) || v.Calls(hostabi.Atomic64)
}

// IsAccess reports whether v's first operand is a device address.
func IsAccess(v *ir.Value) bool { return IsLoad(v) || IsStore(v) || IsAtomic(v) }

// AccessSize is the number of bytes that a WebAssembly access touches.
func AccessSize(v *ir.Value) uint64 {
	switch v.Op {
	case wasm.V128Load, wasm.V128Store:
		return 16
	case wasm.V128Load16x4S, wasm.V128Load16x4U:
		return 8
	case wasm.V128Load32Zero:
		return 4
	}
	return uint64(v.Op.Info().Size)
}

// MustRun reports whether v is needed even if nothing uses its result. A load is, because it may fault.
func MustRun(v *ir.Value) bool { return HasEffect(v) || IsLoad(v) }

// HasEffect reports whether v changes anything, or must keep its place among those that do.
func HasEffect(v *ir.Value) bool {
	switch v.Op {
	case ir.Phi, ir.Param, OpPeer, OpAtExit, OpStateLoad, OpIsFull, OpAny:
		return false
	}
	return !IsPure(v) && !IsLoad(v)
}

// IsIntCompare reports whether op compares integers of either size.
func IsIntCompare(op ir.Op) bool { return op >= wasm.I32Eqz && op <= wasm.I64GeU }

// IsCompare reports whether op compares integers or floats, and so gives 0 or 1.
func IsCompare(op ir.Op) bool { return op >= wasm.I32Eqz && op <= wasm.F64Ge }

// IsDivision reports whether a Generic operation gives a quotient or a remainder.
func IsDivision(op ir.Op) bool { return op >= wasm.I32DivS && op <= wasm.I32RemU }

// IsOfGroup reports whether v tells a thread about the other lanes of its group.
func IsOfGroup(v *ir.Value) bool { return v.Op >= OpLowest && v.Op <= OpAny }

// signedOps each come just before their unsigned twins.
var signedOps = []ir.Op{wasm.I32LtS, wasm.I32GtS, wasm.I32LeS, wasm.I32GeS, wasm.I32DivS, wasm.I32RemS}

// Unsigned gives the twin without a sign of a Generic comparison or division, if it has one.
func Unsigned(op ir.Op) ir.Op {
	if slices.Contains(signedOps, op) {
		return op + 1
	}
	return op
}

// WithSign undoes Unsigned.
func WithSign(op ir.Op) ir.Op {
	if slices.Contains(signedOps, op-1) {
		return op - 1
	}
	return op
}

// IsInt reports whether t is a scalar integer.
func IsInt(t ir.Type) bool { return t == wasm.I32 || t == wasm.I64 }

// Generic gives the 32-bit twin of a 64-bit integer comparison or arithmetic
// operation, and any other operation as it is.
func Generic(op ir.Op) ir.Op {
	switch {
	case op >= wasm.I64Eqz && op <= wasm.I64GeU:
		return op - wasm.I64Eqz + wasm.I32Eqz
	case op >= wasm.I64Clz && op <= wasm.I64Rotr:
		return op - wasm.I64Clz + wasm.I32Clz
	}
	return op
}

// Sized undoes Generic for operands of type t.
func Sized(op ir.Op, t ir.Type) ir.Op {
	switch {
	case t != wasm.I64:
	case op >= wasm.I32Eqz && op <= wasm.I32GeU:
		return op - wasm.I32Eqz + wasm.I64Eqz
	case op >= wasm.I32Clz && op <= wasm.I32Rotr:
		return op - wasm.I32Clz + wasm.I64Clz
	}
	return op
}

// Each generic comparison's negation, and its twin with the operands swapped.
var (
	Negated = map[ir.Op]ir.Op{
		wasm.I32Eq: wasm.I32Ne, wasm.I32LtS: wasm.I32GeS, wasm.I32LtU: wasm.I32GeU, wasm.I32GtS: wasm.I32LeS, wasm.I32GtU: wasm.I32LeU,
		wasm.I32Ne: wasm.I32Eq, wasm.I32GeS: wasm.I32LtS, wasm.I32GeU: wasm.I32LtU, wasm.I32LeS: wasm.I32GtS, wasm.I32LeU: wasm.I32GtU,
	}
	Mirrored = map[ir.Op]ir.Op{
		wasm.I32Eq: wasm.I32Eq, wasm.I32LtS: wasm.I32GtS, wasm.I32LtU: wasm.I32GtU, wasm.I32LeS: wasm.I32GeS, wasm.I32LeU: wasm.I32GeU,
		wasm.I32Ne: wasm.I32Ne, wasm.I32GtS: wasm.I32LtS, wasm.I32GtU: wasm.I32LtU, wasm.I32GeS: wasm.I32LeS, wasm.I32GeU: wasm.I32LeU,
	}
)

// BitsOf is the size of a type in bits.
func BitsOf(t ir.Type) uint64 { return 8 * uint64(t.Size()) }

// Signed is the value of an integer constant.
func Signed(v *ir.Value) int64 { return WrapTo(v.Type, int64(v.Aux)) }

// WrapTo cuts n to the size of an integer type, and extends its sign again.
func WrapTo(t ir.Type, n int64) int64 {
	if t == wasm.I32 {
		return int64(int32(n))
	}
	return n
}

// ResultType gives the type that a WebAssembly operation makes of its operands.
func ResultType(op ir.Op, args []*ir.Value) ir.Type {
	switch op {
	case wasm.Select:
		return args[0].Type
	case wasm.I32x4ExtractLane, wasm.I32x4Bitmask, wasm.I8x16Bitmask:
		return wasm.I32
	case wasm.I64x2ExtractLane:
		return wasm.I64
	case wasm.F32x4ExtractLane:
		return wasm.F32
	case wasm.F64x2ExtractLane:
		return wasm.F64
	case wasm.V128Store:
		return wasm.Void
	}
	if isVectorOp(op) {
		return wasm.V128
	}
	return op.Info().Result
}

// UsesDivider reports whether op is a root or a division of floats.
func UsesDivider(op ir.Op) bool {
	return op == wasm.F32Div || op == wasm.F32Sqrt || op == wasm.F64Div || op == wasm.F64Sqrt
}

// LastLane masks a thread's index to its lane in the warp.
const LastLane = hostabi.WarpSize - 1

// IsCut reports whether a segment must end after v.
func IsCut(v *ir.Value) bool { return v.Op == OpCut || v.Calls(hostabi.Barrier) }

// PlainLoad finds the instruction that reads size bytes as a value of type t.
func PlainLoad(t ir.Type, size uint8, signed bool) ir.Op {
	for op := wasm.I32Load; ; op++ {
		if info := op.Info(); info.Result == t && info.Size == size && (info.Signed == signed || uint64(size)*8 == BitsOf(t)) {
			return op
		}
	}
}

// PlainStore finds the instruction that writes size bytes of a value of type t.
func PlainStore(t ir.Type, size uint8) ir.Op {
	for op := wasm.I32Store; ; op++ {
		if info := op.Info(); info.Params[1] == t && info.Size == size {
			return op
		}
	}
}

// StatePlace names what an access to the state may touch. A field or a slot of a
// frame is always accessed whole, at the same static offset; the arrays count as one.
func StatePlace(access *ir.Value) uint64 {
	if access.Aux >= abi.StateWarps && access.Aux < abi.StateArgs || access.Aux >= abi.StateArrays && access.Aux < abi.FrameStart {
		return abi.StateArrays
	}
	return access.Aux
}
