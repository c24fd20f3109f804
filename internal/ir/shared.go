package ir

import (
	"maps"
	"slices"
)

// placeShared lays out shared objects from an offset on, and gives their offsets and their end.
func (g callGraph) placeShared(objects []int, from uint32) (offsets map[int]uint32, end uint32) {
	offsets = map[int]uint32{}
	for _, object := range objects {
		offsets[object] = 0
	}
	next := uint64(from)
	for _, index := range slices.Sorted(maps.Keys(offsets)) {
		object := g.Description.Objects[index]
		start := min(roundUp(next, max(uint64(object.Align), sharedAlign)), maxFrame)
		offsets[index] = uint32(start)
		next = min(start+uint64(object.Size), maxFrame)
	}
	return offsets, uint32(roundUp(next, sharedAlign))
}

// separateShared is the most that a hybrid kernel's arrays may take with bytes of their own. Operators leave that much of
// the Unified Buffer to SIMT's data cache, which is not simulated.
const separateShared = 32 << 10

// placeHybrid lays out the shared objects of scalar code and of its vector functions. Only one of those runs at a time, so
// their local arrays may lie over each other, as on the chip. It then gives the offsets that each of them sees.
func (g callGraph) placeHybrid(kernel *Kernel, ofScalarCode []int) (own map[uint64]map[int]uint32) {
	all, isScalars := slices.Clone(ofScalarCode), map[int]bool{}
	for index := range kernel.VectorFunctions {
		all = append(all, g.vectorFunctions[index].shared...)
	}
	if kernel.SharedOffsets, kernel.StaticShared = g.placeShared(all, 0); kernel.StaticShared <= separateShared {
		return nil
	}
	for _, object := range ofScalarCode {
		isScalars[object] = true
	}
	isCommon := func(object int) bool { return isScalars[object] || !g.Description.Objects[object].InFunction }
	common, end := g.placeShared(slices.DeleteFunc(all, func(object int) bool { return !isCommon(object) }), 0)
	kernel.SharedOffsets, kernel.StaticShared, own = common, end, map[uint64]map[int]uint32{}
	for index := range kernel.VectorFunctions {
		offsets, ownEnd := g.placeShared(slices.DeleteFunc(slices.Clone(g.vectorFunctions[index].shared), isCommon), end)
		maps.Copy(offsets, common)
		own[index], kernel.StaticShared = offsets, max(kernel.StaticShared, ownEnd)
	}
	return own
}
