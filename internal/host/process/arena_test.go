package process

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBlocksAreApartAndOutliveTheirFreeing(t *testing.T) {
	a, err := newArena(64 * boardSize())
	if err != nil {
		t.Fatal(err)
	}
	defer a.close()
	var live []*block
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		b, err := a.allocate(1 + random.Uint64N(8*boardSize()))
		if err != nil {
			i := random.IntN(len(live))
			a.free(live[i])
			// Another thread's copy may still be under way.
			clear(live[i].bytes)
			live = slices.Delete(live, i, i+1)
			continue
		}
		if b.offset < boardSize() || slices.ContainsFunc(live, func(other *block) bool { return b.offset < other.end() && other.offset < b.end() }) {
			t.Fatalf("the bytes from %d to %d are in use", b.offset, b.end())
		}
		live = append(live, b)
	}
	a.reset()
	if _, err := a.allocate(63 * boardSize()); err != nil {
		t.Errorf("all but the board: %v", err)
	}
}
