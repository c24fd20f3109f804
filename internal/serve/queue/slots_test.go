package queue

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func hasSlot(turn *Turn) bool {
	select {
	case <-turn.granted:
		return true
	default:
		return false
	}
}

func TestClientsTakeTurns(t *testing.T) {
	for _, test := range []struct {
		slots        int
		joined, want string
	}{
		{1, "aaaab", "abaaa"},
		{1, "aaabbbc", "abcabab"},
		{2, "aaaaabb", "aababaa"},
		{3, "aaaaabc", "aaabcaa"},
	} {
		slots, order := NewSlots(test.slots), ""
		var waiting, running []*Turn
		for client := range strings.SplitSeq(test.joined, "") {
			waiting = append(waiting, slots.Join(client))
		}
		for range test.joined {
			waiting = slices.DeleteFunc(waiting, func(turn *Turn) bool {
				if hasSlot(turn) {
					running, order = append(running, turn), order+turn.client
				}
				return hasSlot(turn)
			})
			running[0].End()
			running = running[1:]
		}
		if order != test.want {
			t.Errorf("with %d slots, %s start as %s, want %s", test.slots, test.joined, order, test.want)
		}
	}
}

func TestSlotsAreNeitherLostNorOverbooked(t *testing.T) {
	const count = 3
	random, slots := rand.New(rand.NewPCG(1, 2)), NewSlots(count)
	var turns []*Turn
	for step := 0; step < 5000 || len(turns) > 0; step++ {
		if len(turns) == 0 || step < 5000 && random.IntN(2) == 0 {
			turns = append(turns, slots.Join(string(rune('a'+random.IntN(4)))))
		} else {
			i := random.IntN(len(turns))
			turns[i].End()
			turns = slices.Delete(turns, i, i+1)
		}
		if waiting := slices.DeleteFunc(slices.Clone(turns), hasSlot); len(turns)-len(waiting) != min(count, len(turns)) {
			t.Fatalf("at step %d, %d of %d jobs wait", step, len(waiting), len(turns))
		}
	}
	if len(slots.lines) > 0 {
		t.Errorf("idle clients are remembered: %v", slots.lines)
	}
}
