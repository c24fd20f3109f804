package lower

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	i32  = wasm.I32
	i64  = wasm.I64
	f32  = wasm.F32
	f64  = wasm.F64
	v128 = wasm.V128
	void = wasm.Void
)

// Operations of a thread's code, beside those of package ir.
const (
	// opThread is the thread's linear index in its block.
	opThread ir.Op = ir.FirstFreeOp + iota
	// opBlockIndex is blockIdx on the axis Aux.
	opBlockIndex
	// opSetting is the field at offset Aux of the core's state.
	opSetting
	// opStackTop is the thread's first stack pointer.
	opStackTop
	// opPublish stores its operand, or for an inactive lane the constant that
	// follows it, in the per-thread array at offset Aux of the core's state.
	opPublish
	// opPeer reads that array at a thread's index.
	opPeer
	// opCut makes a whole warp finish what comes before it.
	opCut
	// opLeft is its operand as it was when the lane left the operand's loop.
	opLeft

	// Operations of a block's code. Device accesses there have a static offset in Aux.

	// opStateLoad and opStateStore access the core's state at the static offset Aux.
	opStateLoad
	opStateStore
	// opHost calls the host function.
	opHost
)

var opNames = [...]string{
	"thread", "block_index", "setting", "stack_top", "publish", "peer", "cut", "left", "state_load", "state_store", "host",
}

func opName(op ir.Op) string {
	if op >= ir.FirstFreeOp {
		return opNames[op-ir.FirstFreeOp]
	}
	return ir.OpName(op)
}

func isVectorOp(op ir.Op) bool { return op >= wasm.V128Load && op < wasm.MemoryAtomicNotify }

func isConst(v *ir.Value) bool { return v.Op == ir.Const || v.Op == wasm.V128Const }

func isConstOf(v *ir.Value, bits uint64) bool { return v.Op == ir.Const && v.Aux == bits }

// isPure reports whether v depends only on its operands and cannot trap, so
// that it can be computed anywhere, for any lane.
func isPure(v *ir.Value) bool {
	switch v.Op {
	case ir.Const, wasm.Select, opThread, opBlockIndex, opSetting, opStackTop:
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
	return v.Op == opStateLoad && (v.Aux < StateBlocksLeft || v.Aux >= StateArgs && v.Aux < stateArrays)
}

// isLoad reports whether v is a plain read of device memory.
func isLoad(v *ir.Value) bool {
	return v.Op.Info().Class == wasm.Load || isVectorOp(v.Op) && !isPure(v) && v.Type != void
}

// isStore reports whether v is a plain write to device memory.
func isStore(v *ir.Value) bool { return v.Op.Info().Class == wasm.Store || v.Op == wasm.V128Store }

// isAtomic reports whether v is an atomic or volatile access.
func isAtomic(v *ir.Value) bool {
	return v.Op.Info().Class >= wasm.AtomicLoad || v.Calls(hostabi.Atomic) || v.Calls(hostabi.Atomic64)
}

// isAccess reports whether v's first operand is a device address.
func isAccess(v *ir.Value) bool { return isLoad(v) || isStore(v) || isAtomic(v) }

// accessSize is the number of bytes that a WebAssembly access touches.
func accessSize(v *ir.Value) uint64 {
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

// isNeeded reports whether v must run even if nothing uses its result.
func isNeeded(v *ir.Value) bool {
	switch v.Op {
	case ir.Phi, ir.Param, opPeer, opLeft, opStateLoad:
		return false
	}
	return !isPure(v) && !isLoad(v)
}

func isIntCompare(op ir.Op) bool { return op >= wasm.I32Eqz && op <= wasm.I64GeU }
func isCompare(op ir.Op) bool    { return op >= wasm.I32Eqz && op <= wasm.F64Ge }
func isInt(t ir.Type) bool       { return t == i32 || t == i64 }

// generic gives the 32-bit twin of a 64-bit integer comparison or arithmetic
// operation, and any other operation as it is.
func generic(op ir.Op) ir.Op {
	switch {
	case op >= wasm.I64Eqz && op <= wasm.I64GeU:
		return op - wasm.I64Eqz + wasm.I32Eqz
	case op >= wasm.I64Clz && op <= wasm.I64Rotr:
		return op - wasm.I64Clz + wasm.I32Clz
	}
	return op
}

// sized undoes generic for operands of type t.
func sized(op ir.Op, t ir.Type) ir.Op {
	switch {
	case t != i64:
	case op >= wasm.I32Eqz && op <= wasm.I32GeU:
		return op - wasm.I32Eqz + wasm.I64Eqz
	case op >= wasm.I32Clz && op <= wasm.I32Rotr:
		return op - wasm.I32Clz + wasm.I64Clz
	}
	return op
}

// Each generic comparison's negation, and its twin with the operands swapped.
var (
	negated = map[ir.Op]ir.Op{
		wasm.I32Eq: wasm.I32Ne, wasm.I32LtS: wasm.I32GeS, wasm.I32LtU: wasm.I32GeU, wasm.I32GtS: wasm.I32LeS, wasm.I32GtU: wasm.I32LeU,
		wasm.I32Ne: wasm.I32Eq, wasm.I32GeS: wasm.I32LtS, wasm.I32GeU: wasm.I32LtU, wasm.I32LeS: wasm.I32GtS, wasm.I32LeU: wasm.I32GtU,
	}
	mirrored = map[ir.Op]ir.Op{
		wasm.I32Eq: wasm.I32Eq, wasm.I32LtS: wasm.I32GtS, wasm.I32LtU: wasm.I32GtU, wasm.I32LeS: wasm.I32GeS, wasm.I32LeU: wasm.I32GeU,
		wasm.I32Ne: wasm.I32Ne, wasm.I32GtS: wasm.I32LtS, wasm.I32GtU: wasm.I32LtU, wasm.I32GeS: wasm.I32LeS, wasm.I32GeU: wasm.I32LeU,
	}
)

func bitsOf(t ir.Type) uint64 { return 8 * uint64(t.Size()) }

// signed is the value of an integer constant.
func signed(v *ir.Value) int64 { return wrapTo(v.Type, int64(v.Aux)) }

func wrapTo(t ir.Type, n int64) int64 {
	if t == i32 {
		return int64(int32(n))
	}
	return n
}

func resultType(op ir.Op, args []*ir.Value) ir.Type {
	switch op {
	case wasm.Select:
		return args[0].Type
	case wasm.I32x4ExtractLane, wasm.I32x4Bitmask:
		return i32
	case wasm.I64x2ExtractLane:
		return i64
	case wasm.F32x4ExtractLane:
		return f32
	case wasm.F64x2ExtractLane:
		return f64
	case wasm.V128Store:
		return void
	}
	if isVectorOp(op) {
		return v128
	}
	return op.Info().Result
}

// lastLane masks a thread's index to its lane in the warp.
const lastLane = hostabi.WarpSize - 1

func isCut(v *ir.Value) bool { return v.Op == opCut || v.Calls(hostabi.Barrier) }

// plainLoad finds the instruction that reads size bytes as a value of type t.
func plainLoad(t ir.Type, size uint8, signed bool) ir.Op {
	for op := wasm.I32Load; ; op++ {
		if info := op.Info(); info.Result == t && info.Size == size && (info.Signed == signed || uint64(size)*8 == bitsOf(t)) {
			return op
		}
	}
}

func plainStore(t ir.Type, size uint8) ir.Op {
	for op := wasm.I32Store; ; op++ {
		if info := op.Info(); info.Params[1] == t && info.Size == size {
			return op
		}
	}
}
