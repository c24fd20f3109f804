package check

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
)

func TestContentsAgreeWithAFlagForEachByte(t *testing.T) {
	const size = 704
	random := rand.New(rand.NewPCG(5, 6))
	// Whole and aligned ranges have ways of their own.
	pick := func(length uint64) uint64 { return random.Uint64N(size-length+1) &^ (7 * random.Uint64N(2)) }
	both, undefined := [2]contents{newContents(size), newContents(size)}, [2][]bool{}
	for i := range undefined {
		undefined[i] = slices.Repeat([]bool{true}, size)
	}
	for step := range 5000 {
		i, length := random.IntN(2), min(1+random.Uint64N(size+100), size)
		start := pick(length)
		switch random.IntN(4) {
		case 3:
			var addresses interp.Lanes
			width, lanes, defined := 1<<random.IntN(4), interp.Mask(random.Uint32()&random.Uint32()|1)>>random.IntN(32)|1, true
			for lane := range lanes.Lanes() {
				addresses[lane] = 1000 + pick(uint64(width))
				defined = defined && !slices.Contains(undefined[i][addresses[lane]-1000:][:width], true)
			}
			if both[i].missing > 0 && both[i].definedInLanes(&addresses, 1000, uint32(width), lanes) != defined {
				t.Fatalf("step %d: lanes %#x of %v are defined: %v", step, lanes, addresses, !defined)
			}
			both[i].defineInLanes(&addresses, 1000, uint32(width), lanes)
			for lane := range lanes.Lanes() {
				clear(undefined[i][addresses[lane]-1000:][:width])
			}
		case 0:
			both[i].define(start, length)
			clear(undefined[i][start : start+length])
		case 1:
			both[i].undefine(start, length)
			copy(undefined[i][start:], slices.Repeat([]bool{true}, int(length)))
		default:
			source, from := random.IntN(2), pick(length)
			both[i].copyFrom(start, &both[source], from, length)
			copy(undefined[i][start:], undefined[source][from:from+length])
		}
		var missing, inRange uint64
		start = pick(length)
		for offset, want := range undefined[i] {
			if got := both[i].undefinedAt(uint64(offset), 1) != 0; got != want {
				t.Fatalf("step %d: byte %d is undefined: %v", step, offset, got)
			}
			if want {
				missing++
			}
			if want && uint64(offset)-start < length {
				inRange++
			}
		}
		first, count := both[i].countUndefined(start, length)
		if both[i].missing != missing || count != inRange || count > 0 && int(first-start) != slices.Index(undefined[i][start:], true) {
			t.Fatalf("step %d: %d missing and %d from %d on; want %d and %d", step, both[i].missing, count, first, missing, inRange)
		}
	}
}
