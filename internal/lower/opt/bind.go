package opt

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// binder replaces the kernel's imports by what they mean for one block shape.
type binder struct {
	*ssa.Unit
	*ssa.Builder
}

// Bind replaces imports, addresses of objects and bulk operations by plain code for one block
// shape. Barriers, fences, atomics and calls of the host stay, since the plan must see them.
func Bind(u *ssa.Unit) {
	b := binder{u, u.Code.NewBuilder(false)}
	b.Expand(func(v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.Intrinsic:
			return b.bind(v)
		case ir.Address:
			return b.address(int(v.Aux))
		case wasm.MemoryCopy:
			b.copyMemory(v.Args[0], v.Args[1], v.Args[2])
		case wasm.MemoryFill:
			b.fillMemory(v.Args[0], v.Args[1], v.Args[2])
		case wasm.I32Eqz, wasm.I64Eqz:
			return b.With(wasm.I32Eq, v.Args[0], 0)
		case ir.Narrow:
			return b.saturate(v.Args[0])
		default:
			return b.plainAccess(v)
		}
		return nil
	})
}

// address gives that of one of the module's objects. Shared ones lie in the window of
// whichever core runs the block.
func (b binder) address(object int) *ir.Value {
	switch b.Module.Description.Objects[object].Space {
	case hostabi.SpaceShared:
		return b.With(wasm.I32Add, b.windowAddress(abi.StateShared, wasm.I32), int64(b.Kernel.SharedOffsets[object]))
	case hostabi.SpaceDynamicShared:
		return b.dynamicShared()
	}
	return b.I32(int(b.Config.Addresses[object]))
}

func (b binder) dynamicShared() *ir.Value {
	return b.With(wasm.I32Add, b.windowAddress(abi.StateShared, wasm.I32), int64(b.Kernel.StaticShared))
}

// bind gives the value that stands for an import's result, or nil.
func (b binder) bind(v *ir.Value) *ir.Value {
	switch imported := hostabi.Import(v.Aux); imported {
	case hostabi.ThreadIdx:
		return b.onAxis(v.Args[0], b.threadIndex)
	case hostabi.BlockIdx:
		return b.onAxis(v.Args[0], func(axis int) *ir.Value { return b.Value(ssa.OpBlockIndex, wasm.I32, uint64(axis)) })
	case hostabi.BlockDim:
		return b.onAxis(v.Args[0], func(axis int) *ir.Value { return b.I32(int(b.Config.Block[axis])) })
	case hostabi.GridDim:
		return b.onAxis(v.Args[0], func(axis int) *ir.Value { return b.setting(abi.StateGrid + 4*axis) })
	case hostabi.LaneID:
		return b.lane()
	case hostabi.SharedBase:
		return b.dynamicShared()
	case hostabi.SharedSize:
		return b.setting(abi.StateDynShared)
	case hostabi.SharedWindow:
		return b.windowAddress(abi.StateShared, wasm.I32)
	case hostabi.CoreState:
		return b.With(wasm.I32Add, b.windowAddress(abi.StateShared, wasm.I32), machine.CoreStateOffset)
	case hostabi.UBSize:
		return b.I32(int(machine.UBSize(b.Kernel)))
	case hostabi.UBBuffer:
		// The call has refused any offset that the mask would change.
		b.Value(ir.Intrinsic, wasm.Void, v.Aux, v.Args...)
		return b.Add(b.dynamicShared(), b.With(wasm.I32And, v.Args[0], machine.SharedWindowSize-1))
	case hostabi.StackBase:
		return b.With(wasm.I32Sub, b.toInt(b.Value(ssa.OpStackTop, b.Module.Pointer, 0)), int64(b.Kernel.StackSize))
	case hostabi.StackSize:
		return b.I32(int(b.Kernel.StackSize))
	case hostabi.Undefined:
		return b.Constant(wasm.I64, 0)
	case hostabi.MarkLocal, hostabi.MarkTolerant:
		return v.Args[0]
	case hostabi.MarkAccess, hostabi.MarkVariable, hostabi.MarkTensor, hostabi.MarkLanes, hostabi.Probe32, hostabi.Probe64:
		return nil
	case hostabi.CacheHint, hostabi.CacheInvalidate, hostabi.CacheInvalidateAll:
		// There is no cache to bypass, but a loop may be waiting for fresh data.
		return b.Value(ir.Intrinsic, wasm.Void, uint64(hostabi.CacheInvalidateAll))
	case hostabi.GroupSync:
		return b.Value(ssa.OpCut, wasm.Void, 0)
	case hostabi.ActiveMask:
		return b.ballot(b.I32(1))
	case hostabi.Ballot:
		return b.ballot(v.Args[0])
	case hostabi.Shuffle, hostabi.ShuffleUp, hostabi.ShuffleDown, hostabi.ShuffleXor:
		return b.shuffle(imported, v.Args[0], v.Args[1], v.Args[2])
	case hostabi.Print, hostabi.AssertFail, hostabi.Warn, hostabi.Fail:
		for _, i := range v.AddressOperands() {
			v.Args[i] = b.saturate(v.Args[i])
		}
	case hostabi.Reduce:
		return b.reduce(hostabi.CombineOp(v.Args[1].Aux), v.Args[0])
	}
	return b.Place(v)
}

// onAxis chooses among all three axes. The axis is nearly always a constant, and then the rest
// folds away.
func (b binder) onAxis(axis *ir.Value, of func(axis int) *ir.Value) *ir.Value {
	return b.Choose(axis, b.Choose(b.With(wasm.I32Eq, axis, 1), of(1), of(2)), of(0))
}

// threadIndex takes a coordinate from the linear index. The outermost one needs no remainder,
// which would hide its shape.
func (b binder) threadIndex(axis int) *ir.Value {
	shape, below := b.Config.Block, int64(1)
	for _, extent := range shape[:axis] {
		below *= int64(extent)
	}
	index := b.With(wasm.I32DivU, b.thread(), below)
	if extent := int64(shape[axis]); extent == 1 || below*extent < int64(shape.Count()) {
		return b.With(wasm.I32RemU, index, extent)
	}
	return index
}

// saturate does ir.Narrow, which also makes addresses fit for a call of the host.
func (b binder) saturate(v *ir.Value) *ir.Value {
	if v.Type == wasm.I32 {
		return v
	}
	return b.Choose(b.With(wasm.I32LtU, v, 1<<32), b.toInt(v), b.I32(ir.ForeignAddress))
}

// plainAccess makes 32-bit accesses of the 64-bit ones that touch fewer bytes.
func (b binder) plainAccess(v *ir.Value) *ir.Value {
	info := v.Op.Info()
	switch {
	case info.Class == wasm.Load && v.Type == wasm.I64 && info.Size < 8:
		loaded := b.Op(ssa.PlainLoad(wasm.I32, info.Size, info.Signed), v.Args[0])
		if info.Signed {
			return b.Op(wasm.I64ExtendI32S, loaded)
		}
		return b.Op(wasm.I64ExtendI32U, loaded)
	case info.Class == wasm.Store && v.Args[1].Type == wasm.I64 && info.Size < 8:
		return b.Op(ssa.PlainStore(wasm.I32, info.Size), v.Args[0], b.Op(wasm.I32WrapI64, v.Args[1]))
	}
	return b.Place(v)
}
