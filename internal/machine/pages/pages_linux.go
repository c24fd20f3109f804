package pages

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func discard(whole []byte) error { return unix.Madvise(whole, unix.MADV_DONTNEED) }

// SetDense says whether part is expected to be touched throughout. Huge pages
// then make it quicker to fill and to stride through.
func SetDense(part []byte, dense bool) {
	advice := unix.MADV_NOHUGEPAGE
	if dense {
		advice = unix.MADV_HUGEPAGE
	}
	if _, whole, _ := split(part, hugePage); len(whole) > 0 {
		_ = unix.Madvise(whole, advice) // only advice
	}
}

// setWhollyDense keeps a mapping in one piece, which move needs.
func setWhollyDense(mapping []byte) {
	if len(mapping) >= hugePage {
		_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) // only advice
	}
}

// move leaves the old addresses mapped, or another thread's mapping could take them. Linux can do that since 5.7.
func move(to, from []byte) {
	const flags = unix.MREMAP_MAYMOVE | unix.MREMAP_FIXED | unix.MREMAP_DONTUNMAP
	size := uintptr(len(from))
	if _, err := unix.MremapPtr(unsafe.Pointer(&from[0]), size, unsafe.Pointer(&to[0]), size, flags); err != nil {
		copy(to, from)
	}
}
