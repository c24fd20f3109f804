package interp

import (
	"encoding/binary"
	"math"
)

// These work on all lanes of a value, with the processor's vectors where hasVectors.

func fillLanes(to *Lanes, bits uint64) {
	if hasVectors {
		vectorFill(to, bits)
		return
	}
	for lane := range to {
		to[lane] = bits
	}
}

// spreadLanes writes out a pattern, and keeps only the bits of width.
func spreadLanes(to *Lanes, p Pattern, width uint64) {
	if hasVectors {
		vectorSpread(to, p.Base, int64(p.Step), int64(p.Jump), uint64(p.RowShift), width)
		return
	}
	for lane := range to {
		to[lane] = p.At(lane) & width
	}
}

// Spread writes out the pattern.
func (p Pattern) Spread(to *Lanes) { spreadLanes(to, p, ^uint64(0)) }

func nonzeroLanes(lanes *Lanes) (found Mask) {
	if hasVectors {
		return vectorNonzero(lanes)
	}
	for lane, bits := range lanes {
		found |= Mask(truth(bits != 0)) << (lane & laneBits)
	}
	return found
}

// lanesAbove finds those in which some bits are more than a limit.
func lanesAbove(lanes *Lanes, bits, limit uint64) (found Mask) {
	if hasVectors {
		return vectorAbove(lanes, bits, limit)
	}
	for lane, value := range lanes {
		found |= Mask(truth(value&bits > limit)) << (lane & laneBits)
	}
	return found
}

// blendLanes takes the lanes of the mask from one value, and the rest from another.
func blendLanes(to, inside, outside *Lanes, mask Mask) {
	if hasVectors {
		vectorBlend(to, inside, outside, mask)
		return
	}
	for lane := range to {
		bits, other := inside[lane], outside[lane]
		if !mask.Has(lane) {
			bits = other
		}
		to[lane] = bits
	}
}

// boundsOf gives the least and the greatest of the mask's lanes, and all of them or-ed. It may spoil scratch.
func boundsOf(lanes *Lanes, mask Mask, scratch *Lanes) (least, greatest, anyBits uint64) {
	if hasVectors && mask.Count() > WarpSize/4 {
		if mask != AllLanes {
			vectorFill(scratch, lanes[mask.First()])
			vectorBlend(scratch, lanes, scratch, mask)
			lanes = scratch
		}
		return vectorBounds(lanes)
	}
	least = math.MaxUint64
	for ; mask != 0; mask &= mask - 1 {
		bits := lanes[mask.First()]
		least, greatest, anyBits = min(least, bits), max(greatest, bits), anyBits|bits
	}
	return least, greatest, anyBits
}

// words is a 32-bit word of memory for each lane.
type words = [4 * WarpSize]byte

func loadWords(to *Lanes, from *words) {
	if hasVectors {
		vectorLoad(to, from)
		return
	}
	for lane := range to {
		to[lane] = uint64(binary.LittleEndian.Uint32(from[4*lane:]))
	}
}

// storeWords reports whether it has changed any.
func storeWords(to *words, from *Lanes) (changed bool) {
	if hasVectors {
		return vectorStore(to, from)
	}
	before := *to
	for lane, bits := range from {
		binary.LittleEndian.PutUint32(to[4*lane:], uint32(bits))
	}
	return before != *to
}

// gatherWords loads from the lanes' addresses, of which memory has the one at base first.
//
//go:noinline
func gatherWords(to *Lanes, memory []byte, addresses *Lanes, base uint64, lanes Mask) {
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.First()
		at := addresses[lane] - base
		to[lane] = uint64(binary.LittleEndian.Uint32(memory[at : at+4 : at+4]))
	}
}

// scatterWords is its inverse, and reports whether it has changed any. Inlined, both would run out of registers.
//
//go:noinline
func scatterWords(memory []byte, addresses *Lanes, base uint64, from *Lanes, lanes Mask) bool {
	var changed uint32
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.First()
		at, word := addresses[lane]-base, uint32(from[lane])
		bytes := memory[at : at+4 : at+4]
		changed |= binary.LittleEndian.Uint32(bytes) ^ word
		binary.LittleEndian.PutUint32(bytes, word)
	}
	return changed != 0
}
