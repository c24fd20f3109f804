// Package pages reserves large ranges of addresses that cost memory only where
// they are touched.
package pages

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	readWrite = unix.PROT_READ | unix.PROT_WRITE
	anonymous = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	hugePage  = 2 << 20
)

// Reserve maps size bytes of zeros.
func Reserve(size uint64) ([]byte, error) { return unix.Mmap(-1, 0, int(size), readWrite, anonymous) }

// Release unmaps what Reserve gave.
func Release(mapping []byte) error { return unix.Munmap(mapping) }

// Zero clears part of a reservation, and gives its whole pages back to the system.
func Zero(part []byte) {
	head, whole, tail := split(part, os.Getpagesize())
	clear(head)
	clear(tail)
	if len(whole) > 0 && discard(whole) != nil {
		clear(whole)
	}
}

// split finds the aligned units within part.
func split(part []byte, unit int) (head, whole, tail []byte) {
	start := min(int(-addressOf(part)%uintptr(unit)), len(part))
	end := start + (len(part)-start)/unit*unit
	return part[:start], part[start:end], part[end:]
}
