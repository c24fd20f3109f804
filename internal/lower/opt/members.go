package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// BoundMembers shows the range of each pointer that is read from a struct argument, by
// masking it to its class. Its accesses are then checked like those of a pointer argument.
func BoundMembers(u *ssa.Unit) {
	classes := map[abi.Member]abi.Class{}
	for i, member := range abi.Members(u.Kernel) {
		// The function's last parameter is its stack pointer, and no argument.
		classes[member] = u.Config.Classes.Of(len(u.Kernel.Func.Params) - 1 + i)
	}
	if len(classes) == 0 {
		return
	}
	b := binder{u, u.Code.NewBuilder(true)}
	b.Rebuild(func(v *ir.Value) *ir.Value {
		if v.Op != wasm.I64Load {
			return b.Place(v)
		}
		member, ok := b.memberAt(v.Args[0])
		if !ok || !classes[member].InWindow() {
			return b.Place(v)
		}
		least, greatest := classes[member].Bounds(machine.Address(u.Config.Base))
		distance := b.With(wasm.I32And, b.Op(wasm.I32Load, v.Args[0]), greatest-least)
		return b.With(wasm.I32Add, b.toPointer(distance), least)
	})
}

// memberAt recognises an address at a constant distance from what binder.argument gives.
func (b binder) memberAt(v *ir.Value) (_ abi.Member, ok bool) {
	address := sumOf(v)
	if len(address.terms) != 1 || address.terms[0].scale != 1 || address.terms[0].value.Op != wasm.I64ExtendI32U {
		return abi.Member{}, false
	}
	setting := address.terms[0].value.Args[0]
	member := abi.Member{Argument: (int(setting.Aux) - abi.StateArgs) / 8, Offset: uint64(address.constant) - uint64(b.Config.Base)}
	return member, setting.Op == ssa.OpSetting && setting.Aux >= abi.StateArgs && b.Config.Classes.Of(member.Argument).InWindow()
}
