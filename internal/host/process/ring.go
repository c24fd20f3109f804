package process

import (
	"io"
	"net"
	"sync/atomic"
	"unsafe"

	"github.com/simtbox/simtbox/internal/machine"
)

const (
	ringHeadSize = 64 << 10
	ringSize     = 512 << 10
	// ringMemory is a head and a ring for each direction.
	ringMemory = ringHeadSize + 2*ringSize
	// ringPiece is how much of a long transfer is shown to the other side at a time, so that both copy at once.
	ringPiece = 32 << 10
	// spinTime, in nanoseconds, outlasts the waking of the other side.
	spinTime = 100_000
	// maxRest is the most waits that go without spinning after one has spun in vain.
	maxRest = 255
)

// ringSide counts the bytes that one side has written and taken.
type ringSide struct {
	written, taken atomic.Uint64
	asleep         atomic.Uint32
	_              [108]byte
}

type ringHead struct {
	program, device ringSide
}

// ring is two streams of bytes through shared memory. The program can change
// any of that at any time, so simtbox keeps its own counts, checks the
// program's each time that it loads them, and reads each byte once.
type ring struct {
	head                *ringHead
	toDevice, toProgram []byte
	written, taken      uint64
	// flushed is written, as of the last flush.
	flushed uint64
	// rest is how many waits go without spinning now, and lastRest how many did after the last vain spin.
	rest, lastRest int
	// bell carries a byte to a side that is asleep, and ends with the program.
	bell *net.UnixConn
	// Once closing is set, only what had been written by then is read: up to last.
	closing *atomic.Bool
	closed  bool
	last    uint64
	// broken is set when the program's counts make no sense.
	broken bool
}

func newRing(memory []byte, bell *net.UnixConn, closing *atomic.Bool) *ring {
	r := &ring{
		head:     (*ringHead)(unsafe.Pointer(&memory[0])),
		toDevice: memory[ringHeadSize:][:ringSize], toProgram: memory[ringHeadSize+ringSize:][:ringSize], bell: bell, closing: closing,
	}
	*r.head = ringHead{}
	return r
}

func (r *ring) close() {
	if !r.closed {
		r.closed, r.last = true, r.head.program.written.Load()
	}
}

// checked takes a number of bytes in a ring, as the program's counts give it.
func (r *ring) checked(count uint64) uint64 {
	if r.broken = r.broken || count > ringSize; r.broken {
		return 0
	}
	return count
}

func (r *ring) unread() uint64 {
	if r.closed {
		return r.checked(r.last - r.taken)
	}
	return r.checked(r.head.program.written.Load() - r.taken)
}

func (r *ring) room() uint64 {
	if used := r.checked(r.written - r.head.program.taken.Load()); !r.broken && !r.closed {
		return ringSize - used
	}
	return 0
}

// show lets the program see what has been written and read.
func (r *ring) show() {
	r.head.device.taken.Store(r.taken)
	r.head.device.written.Store(r.written)
}

// advanced shows each piece of a long transfer, and wakes the program only for half a ring.
func (r *ring) advanced(count uint64) {
	if count%(ringSize/2) == 0 {
		r.flush()
	} else if count%ringPiece == 0 {
		r.show()
	}
}

// flush also wakes the program.
func (r *ring) flush() {
	r.show()
	r.flushed = r.written
	if asleep := &r.head.program.asleep; asleep.Load() != 0 && asleep.Swap(0) != 0 {
		_, _ = r.bell.Write([]byte{0}) // if it has gone, the next wait finds that
	}
}

// await gives the count as soon as it is not 0, or 0 if it never will be.
func (r *ring) await(count func(*ring) uint64) uint64 {
	if r.closing.Load() {
		r.close()
	}
	if n := count(r); n > 0 {
		return n
	}
	if r.flushed != r.written {
		r.flush()
	}
	if n := r.spin(count); n > 0 {
		return n
	}
	r.flush()
	defer r.head.device.asleep.Store(0)
	for {
		r.head.device.asleep.Store(1)
		if n := count(r); n > 0 || r.closed || r.broken {
			return n
		}
		var bells [16]byte
		if _, err := r.bell.Read(bells[:]); err != nil {
			r.close()
		}
	}
}

// spin waits without sleeping. That only holds the program up if the two share a
// processor, and wastes one if the program is busy, so it gets rarer while it fails.
func (r *ring) spin(count func(*ring) uint64) uint64 {
	if r.rest > 0 {
		r.rest--
		return 0
	}
	for start := machine.Now(); !r.closed && !r.broken && machine.Now()-start < spinTime; {
		for range 64 {
			if n := count(r); n > 0 {
				r.lastRest /= 2
				return n
			}
		}
	}
	r.rest, r.lastRest = r.lastRest, min(2*r.lastRest+1, maxRest)
	return 0
}

func (r *ring) failure() error {
	if r.broken {
		return errViolation
	}
	return io.EOF
}

func (r *ring) Read(into []byte) (int, error) {
	available := r.await((*ring).unread)
	if available == 0 {
		return 0, r.failure()
	}
	n := copy(into, r.toDevice[r.taken%ringSize:][:min(available, ringPiece-r.taken%ringPiece)])
	r.taken += uint64(n)
	r.advanced(r.taken)
	return n, nil
}

func (r *ring) Write(from []byte) (done int, err error) {
	for done < len(from) {
		room := r.await((*ring).room)
		if room == 0 {
			return done, r.failure()
		}
		n := copy(r.toProgram[r.written%ringSize:][:min(room, ringPiece-r.written%ringPiece)], from[done:])
		done += n
		r.written += uint64(n)
		r.advanced(r.written)
	}
	return done, nil
}
