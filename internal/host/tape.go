package host

import "encoding/binary"

// maxTape bounds a recording: a program that spins on a clock reads it millions of times.
const maxTape = 4 << 20

// Tape holds the times that a program read, so that a second run can take the
// same path. The zero Tape records. It serves one run at a time.
type Tape struct {
	// Readings has, as varints, each reading's difference from the last of its clock.
	Readings []byte `json:"readings"`
	// Truncated tells that the program read more than the tape holds. Past its
	// end, a replay sees time go on at the real rate.
	Truncated bool `json:"truncated,omitempty"`

	playing bool
	// last is each clock's latest reading, and skew how far that was from the real time.
	last, skew [clockCount]int64
}

type clock int

const (
	wallClock clock = iota
	monotonicClock
	// eventClock gives the times between events.
	eventClock
	clockCount
)

// Replay gives a tape that plays this one's readings back.
func (t *Tape) Replay() *Tape {
	return &Tape{Readings: t.Readings, Truncated: t.Truncated, playing: true}
}

// replaying reports whether the next reading will come from the tape.
func (t *Tape) replaying() bool { return t != nil && t.playing && len(t.Readings) > 0 }

// read gives the time that the program is to see when a clock really shows now.
func (t *Tape) read(c clock, now int64) int64 {
	switch {
	case t == nil:
	case t.replaying():
		difference, size := binary.Varint(t.Readings)
		if size <= 0 {
			size = len(t.Readings)
		}
		t.Readings = t.Readings[size:]
		t.last[c] += difference
		if c != eventClock {
			t.skew[c] = t.last[c] - now
		}
		return t.last[c]
	case t.playing:
		return now + t.skew[c]
	case len(t.Readings) < maxTape:
		t.Readings, t.last[c] = binary.AppendVarint(t.Readings, now-t.last[c]), now
	default:
		t.Truncated = true
	}
	return now
}
