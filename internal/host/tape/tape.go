// Package tape records what a program reads of the world outside it, so that
// another run can be given the same: the host's clocks and random devices.
package tape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
)

// Source is a kind of reading. Each has a track of its own, so that a run
// which reads one more often still gets the others right.
type Source int

// The sources. Their numbers are part of the format.
const (
	WallClock Source = iota
	MonotonicClock
	// ElapsedTime is the time between two events of the device.
	ElapsedTime
	Random
	numSources
)

// version is the first byte of an encoded tape.
const version = 1

// maxTrack bounds the bytes of a track: about half a million clock readings.
const maxTrack = 1 << 20

// Tape either records or plays. The nil Tape passes every reading through. It
// is safe for concurrent use.
type Tape struct {
	mutex   sync.Mutex
	playing bool
	ranOut  bool
	tracks  [numSources]track
}

// track holds the differences between successive readings, as varints.
type track struct {
	data []byte
	last int64
	// shift keeps a clock going on from its last recorded reading.
	shift int64
}

// New makes a tape that records.
func New() *Tape { return &Tape{} }

// Play makes a tape that gives the readings of Bytes, in their order.
func Play(encoded []byte) (*Tape, error) {
	t := &Tape{playing: true}
	if len(encoded) == 0 {
		return t, nil
	}
	if encoded[0] != version {
		return nil, fmt.Errorf("the recorded clocks have format %d, from another release of simtbox", encoded[0])
	}
	rest := encoded[1:]
	for i := range t.tracks {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil, errors.New("the recorded clocks are cut short")
		}
		t.tracks[i].data, rest = rest[n:][:size], rest[n:][size:]
	}
	return t, nil
}

// Pass takes a fresh reading, and gives the one that the program is to see.
func (t *Tape) Pass(source Source, fresh int64) int64 {
	if t == nil {
		return fresh
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	track := &t.tracks[source]
	if !t.playing {
		if len(track.data) < maxTrack {
			track.data, track.last = binary.AppendVarint(track.data, fresh-track.last), fresh
		}
		return fresh
	}
	if difference, n := binary.Varint(track.data); n > 0 {
		track.data = track.data[n:]
		track.last += difference
		track.shift = track.last - fresh
		return track.last
	}
	t.ranOut = true
	if source == WallClock || source == MonotonicClock {
		return fresh + track.shift
	}
	return fresh
}

// RanOut reports whether a playing tape was asked for more than it has.
func (t *Tape) RanOut() bool {
	if t == nil {
		return false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.ranOut
}

// Bytes encodes what has been recorded.
func (t *Tape) Bytes() []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	encoded := []byte{version}
	for _, track := range t.tracks {
		encoded = append(binary.AppendUvarint(encoded, uint64(len(track.data))), track.data...)
	}
	return encoded
}
