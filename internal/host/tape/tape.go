// Package tape records what a program reads of the world outside it, so that
// another run can be given the same: the host's clocks and random devices. It
// also notices when that run goes another way all the same.
package tape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/simtbox/simtbox/internal/say"
)

// Source is a kind of reading. Each has a track of its own, so that a run
// which reads one more often still gets the others right.
type Source int

// The sources. Their numbers are part of the format, and of runtime/program/readings.cpp.
const (
	WallClock Source = iota
	MonotonicClock
	// ElapsedTime is the time between two events of the device.
	ElapsedTime
	Random
	ProcessorClock
	// digests has, for each launch, that of all that the program had sent to the device.
	digests
	numTracks
)

// version is the first byte of an encoded tape.
const version = 2

// tracksOf says how many tracks each version has.
var tracksOf = map[byte]Source{1: ProcessorClock, version: numTracks}

// maxTrack bounds the bytes of a track: about half a million clock readings.
const maxTrack = 1 << 20

// Tape either records or plays. The nil Tape passes every reading through. It
// is safe for concurrent use.
type Tape struct {
	mutex   sync.Mutex
	playing bool
	// compares is set if the runs have one schedule, and so should do the same.
	compares        bool
	ranOut, differs bool
	tracks          [numTracks]track
}

// track holds the differences between successive readings, as varints.
type track struct {
	data []byte
	last int64
	// shift keeps a clock going on from its last recorded reading.
	shift int64
}

// New makes a tape that records. With compare, those who play it can tell whether they repeat its run.
func New(compare bool) *Tape { return &Tape{compares: compare} }

// Play makes a tape that gives the readings of Bytes, in their order.
func Play(encoded []byte, compare bool) (*Tape, error) {
	t := &Tape{playing: true}
	if len(encoded) == 0 {
		return t, nil
	}
	count, known := tracksOf[encoded[0]]
	if !known {
		return nil, fmt.Errorf("the recorded clocks have format %d, from another release of simtbox", encoded[0])
	}
	rest := encoded[1:]
	for i := range count {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil, errors.New("the recorded clocks are cut short")
		}
		t.tracks[i].data, rest = rest[n:][:size], rest[n:][size:]
	}
	t.compares = compare && len(t.tracks[digests].data) > 0
	return t, nil
}

// Plays tells a tape that plays from one that records.
func (t *Tape) Plays() bool { return t != nil && t.playing }

// Pass takes a fresh reading, and gives the one that the program is to see.
func (t *Tape) Pass(source Source, fresh int64) int64 {
	if t == nil {
		return fresh
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	reading, ok := t.tracks[source].pass(fresh, t.playing)
	if t.ranOut = t.ranOut || !ok; ok {
		return reading
	} else if source == ElapsedTime || source == Random {
		return fresh
	}
	return fresh + t.tracks[source].shift
}

func (t *track) pass(fresh int64, playing bool) (reading int64, ok bool) {
	if !playing {
		if len(t.data) < maxTrack {
			t.data, t.last = binary.AppendVarint(t.data, fresh-t.last), fresh
		}
		return fresh, true
	}
	difference, n := binary.Varint(t.data)
	if n > 0 {
		t.data = t.data[n:]
		t.last += difference
		t.shift = t.last - fresh
	}
	return t.last, n > 0
}

// Compares reports whether Compare does anything.
func (t *Tape) Compares() bool { return t != nil && t.compares }

// Compare takes the digest of what the program has done so far.
func (t *Tape) Compare(digest uint32) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	recorded, ok := t.tracks[digests].pass(int64(digest), t.playing)
	t.differs = t.differs || ok && recorded != int64(digest)
}

// Departure says how a run that the tape was played to has left the recorded one, if it has.
func (t *Tape) Departure() say.Text {
	if t == nil {
		return say.Text{}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case t.differs:
		return say.F("the program gave the device other data or launches than in its first run")
	case t.ranOut:
		return say.F("the program read a clock or a random device more often than was recorded")
	}
	return say.Text{}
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
