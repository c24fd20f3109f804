package pages

import (
	"bytes"
	"testing"
)

func TestZeroClearsExactlyItsPart(t *testing.T) {
	const size = 1 << 18
	mapping, err := Reserve(size)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range [][2]int{{0, size}, {1, 2}, {100, 70000}, {1 << 16, 1 << 17}, {4095, 4097}, {5, 5}} {
		want := bytes.Repeat([]byte{1}, size)
		copy(mapping, want)
		clear(want[part[0]:part[1]])
		if Zero(mapping[part[0]:part[1]]); !bytes.Equal(mapping, want) {
			t.Errorf("zeroing %v cleared other bytes", part)
		}
	}
	if err := Release(mapping); err != nil {
		t.Fatal(err)
	}
}

func TestMovableGoesThereAndBackAgainAndAgain(t *testing.T) {
	for _, size := range []int{1, 4096, 100_000, 5<<20 + 1} {
		m, err := NewMovable(size)
		if err != nil {
			t.Fatal(err)
		}
		for round := range 3 {
			reservation, err := Reserve(m.Room() + 1<<16)
			if err != nil {
				t.Fatal(err)
			}
			room := reservation[round*4096:][:m.Room()]
			there := room[m.MoveTo(room):][:size]
			if all := bytes.Count(room, []byte{byte(round)}); bytes.Count(there, []byte{byte(round)}) != size || round > 0 && all != size {
				t.Fatalf("%d bytes, round %d: the room has other bytes", size, round)
			}
			// What lands around the bytes must not come along.
			copy(room, bytes.Repeat([]byte{byte(round + 1)}, len(room)))
			m.MoveBack()
			if err := Release(reservation); err != nil || bytes.Count(m.Bytes, []byte{byte(round + 1)}) != size {
				t.Fatalf("%d bytes, round %d: other bytes came back; %v", size, round, err)
			}
		}
		if err := m.Release(); err != nil {
			t.Error(err)
		}
	}
}
