package process

import (
	"io"
	"net"
	"runtime"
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
	// spinTime is about what going to sleep and being woken takes, in nanoseconds.
	spinTime = 50_000
)

// ringSide counts the bytes that one side has written and taken.
type ringSide struct {
	written, taken atomic.Uint64
	asleep         atomic.Uint32
	_              [108]byte
}

type ringHead struct {
	program, device ringSide
	// spins is set if each side can have a processor of its own.
	spins uint32
}

// ring is two streams of bytes through shared memory. The program can change
// any of that at any time, so simtbox keeps its own counts, checks the
// program's each time that it loads them, and reads each byte once.
type ring struct {
	head                *ringHead
	toDevice, toProgram []byte
	written, taken      uint64
	// bell carries a byte to a side that is asleep, and ends with the program.
	bell *net.UnixConn
	// Once closing is set, only what had been written by then is read: up to last.
	closing *atomic.Bool
	closed  bool
	last    uint64
	// broken is set when the program's counts make no sense.
	broken bool
}

var spins = runtime.NumCPU() > 1

func newRing(memory []byte, bell *net.UnixConn, closing *atomic.Bool) *ring {
	r := &ring{
		head:     (*ringHead)(unsafe.Pointer(&memory[0])),
		toDevice: memory[ringHeadSize:][:ringSize], toProgram: memory[ringHeadSize+ringSize:][:ringSize], bell: bell, closing: closing,
	}
	if *r.head = (ringHead{}); spins {
		r.head.spins = 1
	}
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

// flush shows the program what has been written and read.
func (r *ring) flush() {
	r.head.device.taken.Store(r.taken)
	r.head.device.written.Store(r.written)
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
	if r.head.device.written.Load() != r.written {
		r.flush()
	}
	for start := machine.Now(); spins && !r.closed && !r.broken && machine.Now()-start < spinTime; {
		for range 64 {
			if n := count(r); n > 0 {
				return n
			}
		}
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
	if r.taken += uint64(n); r.taken%ringPiece == 0 {
		r.flush()
	}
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
		if r.written += uint64(n); r.written%ringPiece == 0 {
			r.flush()
		}
	}
	return done, nil
}
