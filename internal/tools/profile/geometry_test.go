package profile

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// The chip's manual gives banks, groups, subbanks and rows, not 32 banks of words.
func degreeByTheManual(addresses []uint64, size uint64) int {
	type port struct{ group, subbank uint64 }
	words := map[port]map[uint64]bool{}
	degree := 0
	for _, address := range addresses {
		for a := address; a < address+size; a++ {
			p := port{a / 32 % 16 % 8, a / 8 % 4}
			if words[p] == nil {
				words[p] = map[uint64]bool{}
			}
			words[p][a/8] = true
			degree = max(degree, len(words[p]))
		}
	}
	return degree
}

func TestGeometryAgreesWithCountingBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		size, spread := uint64(1)<<random.IntN(4), uint64(8)<<random.IntN(12)
		addresses := make([]uint64, 1+random.IntN(32))
		bytes, lines := map[uint64]bool{}, map[uint64]bool{}
		atAddress := map[uint64]int{}
		for i := range addresses {
			addresses[i] = 1000 + random.Uint64N(spread)
			atAddress[addresses[i]]++
			for a := addresses[i]; a < addresses[i]+size; a++ {
				bytes[a], lines[a/128] = true, true
			}
		}
		if got, want := mostAtOneAddress(addresses), slices.Max(slices.Collect(maps.Values(atAddress))); got != want {
			t.Fatalf("%v has %d at one address, want %d", addresses, got, want)
		}
		gotLines, gotBytes := coalesce(nil, sorted(slices.Clone(addresses)), uint32(size))
		if !slices.Equal(gotLines, slices.Sorted(maps.Keys(lines))) || int(gotBytes) != len(bytes) {
			t.Fatalf("%d bytes at %v: lines %v and %d bytes", size, addresses, gotLines, gotBytes)
		}
		if got, want := conflictDegree(addresses, uint32(size)), degreeByTheManual(addresses, size); got != want {
			t.Fatalf("%d bytes at %v: degree %d, want %d", size, addresses, got, want)
		}
	}
}

func TestCacheAgreesWithAList(t *testing.T) {
	const capacity = 300
	random := rand.New(rand.NewPCG(3, 4))
	c := newCache(capacity)
	var byAge []uint64
	for step := range 100_000 {
		line := random.Uint64N(2*capacity) * 4096
		at := slices.Index(byAge, line)
		if at >= 0 {
			byAge = slices.Delete(byAge, at, at+1)
		}
		switch choice := random.IntN(10_000); {
		case choice == 0:
			c.clear()
			byAge = nil
		case choice < 500:
			c.drop(line)
		default:
			if hit := c.touch(line); hit != (at >= 0) {
				t.Fatalf("step %d: hit is %v", step, hit)
			}
			if byAge = append(byAge, line); len(byAge) > capacity {
				byAge = byAge[1:]
			}
		}
	}
}
