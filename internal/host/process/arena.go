package process

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// arena is the one file of memory that a program shares with simtbox: the
// board, the rings and pinned memory. The program cannot change its size, so
// that bounds what it can share, and no access of simtbox's can fault.
type arena struct {
	file *os.File
	size uint64

	mu sync.Mutex
	// blocks are in the order of their offsets.
	blocks []*block
}

// block is a part of the arena, as simtbox has mapped it.
type block struct {
	offset uint64
	bytes  []byte
}

func (b *block) end() uint64 { return b.offset + uint64(len(b.bytes)) }

var errNoRoom = errors.New("there is no room")

func newArena(size uint64) (*arena, error) {
	file, err := sharedFile(int64(size))
	if err != nil {
		return nil, fmt.Errorf("making the memory that the program shares: %w", err)
	}
	return &arena{file: file, size: size}, nil
}

func (a *arena) allocate(size uint64) (*block, error) {
	if size > a.size {
		return nil, errNoRoom
	}
	page := uint64(os.Getpagesize())
	size = (size + page - 1) / page * page
	a.mu.Lock()
	defer a.mu.Unlock()
	// The gap before each block is tried, from the one after the last block down.
	for i, end := len(a.blocks), a.size; i >= 0; i-- {
		var start uint64
		if i > 0 {
			start = a.blocks[i-1].end()
		}
		if end-start >= size {
			bytes, err := unix.Mmap(int(a.file.Fd()), int64(start), int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
			if err != nil {
				return nil, err
			}
			a.blocks = slices.Insert(a.blocks, i, &block{start, bytes})
			return a.blocks[i], nil
		}
		if i > 0 {
			end = a.blocks[i-1].offset
		}
	}
	return nil, errNoRoom
}

func (a *arena) free(b *block) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.blocks = slices.DeleteFunc(a.blocks, func(other *block) bool { return other == b })
	b.release()
}

func (b *block) release() {
	discard(b.bytes)
	_ = unix.Munmap(b.bytes) // it is a whole mapping
}

// reset frees every block, for the next run.
func (a *arena) reset() {
	for _, b := range a.blocks {
		b.release()
	}
	a.blocks = nil
}
