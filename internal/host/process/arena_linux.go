package process

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func sharedFile(size int64) (*os.File, error) {
	descriptor, err := unix.MemfdCreate("simtbox", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), "shared memory")
	if err = file.Truncate(size); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// discard gives pages back to the system, and makes them zero.
func discard(shared []byte) { _ = unix.Madvise(shared, unix.MADV_REMOVE) }
