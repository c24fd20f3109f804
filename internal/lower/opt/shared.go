package opt

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// FindSharedWrites sets Unit.SharedWrites, if ranges show that a block can write only a small part of its shared
// memory. The next block needs only that cleared, and arrays are often sized for a larger block than they get.
func FindSharedWrites(u *ssa.Unit) {
	const leastWorthIt, nearGap = 1024, 512
	if u.Kernel.StaticShared < leastWorthIt || u.Module.Pointer != wasm.I64 || u.Code.Hybrid {
		return
	}
	ranges, spaces := ssa.FindRanges(u.Code), ssa.FindSpaces(u.Code)
	var writes []ssa.Range
	for v := range u.Code.All {
		if !ssa.IsAccess(v) || ssa.IsLoad(v) || spaces.IsOuter(v.Args[0]) {
			continue
		}
		address := sumOf(v.Args[0])
		if slices.ContainsFunc(address.terms, func(t term) bool { return t.isSetting(abi.StateStacks) }) {
			continue
		}
		offsets, bases := ssa.Range{Max: 7}.Plus(ssa.Exactly(address.constant-int64(u.Config.Base))), 0
		for _, t := range address.terms {
			if t.isSetting(abi.StateShared) {
				bases++
			} else {
				offsets = offsets.Plus(ranges.At(t.value, v.Block).Times(ssa.Exactly(t.scale)))
			}
		}
		if bases != 1 || offsets.Max >= int64(u.Kernel.StaticShared)+8 {
			return
		}
		writes = append(writes, ssa.Range{Min: max(offsets.Min, 0) &^ 15, Max: max(offsets.Max, 0)})
	}
	slices.SortFunc(writes, func(x, y ssa.Range) int { return cmp.Compare(x.Min, y.Min) })
	var parts []ssa.Range
	for _, r := range writes {
		if last := len(parts) - 1; last >= 0 && r.Min <= parts[last].Max+nearGap {
			parts[last].Max = max(parts[last].Max, r.Max)
		} else {
			parts = append(parts, r)
		}
	}
	left := int64(u.Kernel.StaticShared) / 2
	for _, r := range parts {
		left -= r.Max - r.Min + nearGap/4
	}
	if left > 0 {
		u.SharedWrites = parts
	}
}

// isSetting reports whether the term is a distance from the window's start that the core's state has.
func (t term) isSetting(offset uint64) bool {
	return t.scale == 1 && ssa.IsExtension(t.value) && t.value.Args[0].Op == ssa.OpSetting && t.value.Args[0].Aux == offset
}
