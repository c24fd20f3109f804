package pages

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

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
