package tape

import (
	"math"
	"testing"
)

func TestPlaysEachSourceInItsOwnOrder(t *testing.T) {
	recording := New(false)
	readings := []int64{5, math.MinInt64, math.MaxInt64, -1}
	for _, reading := range readings {
		if got := recording.Pass(Random, reading); got != reading {
			t.Errorf("recording turned %d into %d", reading, got)
		}
		recording.Pass(WallClock, 77)
	}
	playing, err := Play(recording.Bytes(), false)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range readings {
		if got := playing.Pass(Random, 0); got != want {
			t.Errorf("played %d, want %d", got, want)
		}
	}
	if got := playing.Pass(WallClock, 0); got != 77 || playing.ranOut {
		t.Errorf("the clock played %d; ran out: %v", got, playing.ranOut)
	}
}

func TestClockGoesOnPastTheEnd(t *testing.T) {
	// Format 1, with one reading of the monotonic clock: 1000.
	playing, err := Play([]byte{1, 0, 2, 0xd0, 0x0f, 0, 0}, true)
	if err != nil {
		t.Fatal(err)
	}
	first, second := playing.Pass(MonotonicClock, 10), playing.Pass(MonotonicClock, 13)
	if first != 1000 || second != 1003 || !playing.ranOut {
		t.Errorf("got %d and %d; ran out: %v", first, second, playing.ranOut)
	}
}

func TestRunThatGoesAnotherWayIsNoticed(t *testing.T) {
	recording := New(true)
	recording.Compare(7)
	for digest, departs := range map[uint32]bool{7: false, 8: true} {
		playing, err := Play(recording.Bytes(), true)
		if err != nil {
			t.Fatal(err)
		}
		if playing.Compare(digest); (playing.Departure().Message != "") != departs {
			t.Errorf("after %d: %q", digest, playing.Departure())
		}
	}
}

func TestRecordingIsBounded(t *testing.T) {
	recording := New(false)
	for i := range int64(2 * maxTrack) {
		recording.Pass(MonotonicClock, i)
	}
	if size := len(recording.Bytes()); size > maxTrack+20 {
		t.Errorf("the tape has %d bytes", size)
	}
}

func FuzzPlay(f *testing.F) {
	f.Add([]byte{1, 0, 2, 0xd0, 0x0f, 0, 0})
	f.Add([]byte{1, 9})
	f.Add([]byte{2})
	f.Fuzz(func(t *testing.T, encoded []byte) {
		playing, err := Play(encoded, true)
		if err != nil {
			return
		}
		for range len(encoded) + 1 {
			playing.Pass(Random, 0)
		}
		if !playing.ranOut {
			t.Error("the tape has more readings than bytes")
		}
	})
}
