//go:build !linux

package pages

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// discard maps fresh pages in place, since madvise need not zero them here.
func discard(whole []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&whole[0]), uintptr(len(whole)), readWrite, anonymous|unix.MAP_FIXED)
	return err
}

// SetDense says whether part is expected to be touched throughout. Only Linux
// takes such advice.
func SetDense([]byte, bool) {}

func setWhollyDense([]byte) {}

func move(to, from []byte) { copy(to, from) }
