package opt

import (
	"maps"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// PlaceConstants puts in the integers that the code is specialised for. Divisors, strides and
// limits are then known, and with them the ranges of indices and the alignment of groups.
func PlaceConstants(u *ssa.Unit) {
	known := maps.Collect(u.Config.Constants.All)
	if len(known) == 0 {
		return
	}
	for axis := range u.Config.Block {
		if extent, ok := known[abi.Input{Setting: uint16(abi.StateGrid + 4*axis)}]; ok {
			u.Code.Given[ssa.Source{Op: ssa.OpBlockIndex, Aux: uint64(axis)}] = ssa.Range{Max: int64(extent) - 1}
		}
	}
	b := binder{u, u.Code.NewBuilder(true)}
	b.Rebuild(func(v *ir.Value) *ir.Value {
		if bits, ok := b.constantIn(v, known); ok {
			return b.Constant(v.Type, bits)
		}
		return b.Place(v)
	})
}

// constantIn gives the bits of a setting, or of whole words that are read from a struct argument.
func (b binder) constantIn(v *ir.Value, known map[abi.Input]uint64) (bits uint64, ok bool) {
	if v.Op == ssa.OpSetting {
		bits, ok = known[abi.Input{Setting: uint16(v.Aux)}]
		return bits, ok
	}
	if v.Op != wasm.I32Load && v.Op != wasm.I64Load {
		return 0, false
	}
	member, ok := b.memberAt(v.Args[0])
	if !ok || member.Offset%4 != 0 || member.Offset >= 1<<16 {
		return 0, false
	}
	for word := range ssa.AccessSize(v) / 4 {
		part, isKnown := known[abi.Input{Setting: uint16(abi.StateArgs + 8*member.Argument), Word: uint16(member.Offset/4 + word + 1)}]
		bits, ok = bits|part<<(32*word), ok && isKnown
	}
	return bits, ok
}
