package process

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// arena is the one file of memory that a program shares with simtbox: the
// board, the rings and pinned memory. The program cannot change its size, and
// all of it stays mapped here. So no access of simtbox's can fault, not even a
// copy of memory that another thread frees meanwhile.
type arena struct {
	file  *os.File
	bytes []byte

	mu sync.Mutex
	// blocks go from the end of the file down, as the program's mappings of them do.
	// The system can then join neighbours, and allows only about 65,000 mappings.
	blocks []*block
}

// block is a part of the arena.
type block struct {
	offset uint64
	bytes  []byte
}

func (b *block) end() uint64 { return b.offset + uint64(len(b.bytes)) }

var errNoRoom = errors.New("there is no room")

func wholePages(size uint64) uint64 {
	page := uint64(os.Getpagesize())
	return (size + page - 1) / page * page
}

func boardSize() uint64 { return wholePages(uint64(unsafe.Sizeof(board{}))) }

func newArena(size uint64) (*arena, error) {
	// Under `ulimit -v`, most addresses are left to the device and to Go.
	var addresses unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &addresses); err != nil {
		return nil, err
	}
	size = wholePages(min(size, addresses.Cur/8))
	file, err := sharedFile(int64(size))
	if err != nil {
		return nil, fmt.Errorf("making the memory that the program shares: %w", err)
	}
	// Without MAP_NORESERVE, QEMU counts all of it as in use.
	bytes, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mapping the memory that the program shares: %w", err), file.Close())
	}
	return &arena{file: file, bytes: bytes}, nil
}

func (a *arena) size() uint64 { return uint64(len(a.bytes)) }

// emptyBoard gives the board, which is at the start.
func (a *arena) emptyBoard() *board {
	clear(a.bytes[:boardSize()])
	return (*board)(unsafe.Pointer(&a.bytes[0]))
}

func (a *arena) allocate(size uint64) (*block, error) {
	if size > a.size() {
		return nil, errNoRoom
	}
	size = wholePages(size)
	a.mu.Lock()
	defer a.mu.Unlock()
	// Each gap is tried, from the one below the lowest block up.
	for i, start := len(a.blocks), boardSize(); i >= 0; i-- {
		end := a.size()
		if i > 0 {
			end = a.blocks[i-1].offset
		}
		if end-start >= size {
			a.blocks = slices.Insert(a.blocks, i, &block{end - size, a.bytes[end-size : end : end]})
			return a.blocks[i], nil
		}
		if i > 0 {
			start = a.blocks[i-1].end()
		}
	}
	return nil, errNoRoom
}

func (a *arena) free(b *block) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.blocks = slices.DeleteFunc(a.blocks, func(other *block) bool { return other == b })
	discard(b.bytes)
}

// reset frees every block, for the next run.
func (a *arena) reset() {
	discard(a.bytes)
	a.blocks = nil
}

func (a *arena) close() {
	_ = unix.Munmap(a.bytes) // it is a whole mapping
	_ = a.file.Close()
}
