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

// Range is a part of a reservation.
type Range struct{ Start, Size uint64 }

// Reset makes a whole reservation zeros again. The pages of some ranges, which must be in order
// and a page apart, stay with it. After an error it is only fit to be released.
func Reset(mapping []byte, kept []Range) error {
	page, done := uint64(os.Getpagesize()), uint64(0)
	for _, r := range append(kept, Range{Start: uint64(len(mapping))}) {
		start, end := r.Start/page*page, (r.Start+r.Size+page-1)/page*page
		if start > done {
			if err := discard(mapping[done:start]); err != nil {
				return err
			}
		}
		clear(mapping[start:end])
		done = end
	}
	return nil
}

// split finds the aligned units within part.
func split(part []byte, unit int) (head, whole, tail []byte) {
	start := min(int(-addressOf(part)%uintptr(unit)), len(part))
	end := start + (len(part)-start)/unit*unit
	return part[:start], part[start:end], part[end:]
}
