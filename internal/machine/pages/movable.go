package pages

import (
	"os"
	"sync/atomic"
	"unsafe"
)

// Movable is memory that can go into a reservation and back, on Linux without a copy.
type Movable struct {
	// Bytes start as zeros, at a multiple of 512. They must not be used between MoveTo and MoveBack.
	Bytes []byte

	// mapping is the whole pages around Bytes, which start at offset. away is where they are meanwhile.
	mapping, away []byte
	offset        int
}

var movablesMade atomic.Uint32

// NewMovable reserves size bytes, which are expected to be touched throughout.
func NewMovable(size int) (*Movable, error) {
	// Arrays that all start a page would compete for the same cache sets.
	offset, page := int(movablesMade.Add(1)%8*512), os.Getpagesize()
	mapping, err := Reserve(uint64((offset+size)/page+1) * uint64(page))
	if err != nil {
		return nil, err
	}
	setWhollyDense(mapping)
	return &Movable{Bytes: mapping[offset:][:size:size], mapping: mapping, offset: offset}, nil
}

// unit is the largest page that the mapping may have. Its pages move whole only by a multiple of that.
func (m *Movable) unit() int {
	if len(m.mapping) >= hugePage {
		return hugePage
	}
	return os.Getpagesize()
}

// Room is the size that MoveTo needs.
func (m *Movable) Room() uint64 { return uint64(len(m.mapping) + m.unit()) }

// MoveTo puts Bytes into a part of a reservation, and gives their offset there.
func (m *Movable) MoveTo(room []byte) uint64 {
	start := int((addressOf(m.mapping) - addressOf(room)) % uintptr(m.unit()))
	m.away = room[start:][:len(m.mapping)]
	move(m.away, m.mapping)
	return uint64(start + m.offset)
}

// MoveBack fetches Bytes as they are now. What it leaves in their place is not defined.
func (m *Movable) MoveBack() {
	move(m.mapping, m.away)
	m.away = nil
	clear(m.mapping[:m.offset])
	clear(m.mapping[m.offset+len(m.Bytes):])
}

// Release ends the use of Bytes.
func (m *Movable) Release() error { return Release(m.mapping) }

func addressOf(part []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(part))) }
