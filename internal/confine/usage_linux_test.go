package confine

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// Like a removed file, the device's memory has no link, and it may be closed while it is being measured.
func TestMemoryThatIsBeingClosedIsNoRemovedFile(t *testing.T) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			default:
			}
			memory, err := unix.MemfdCreate("device", unix.MFD_CLOEXEC)
			if err != nil {
				t.Error(err)
				return
			}
			_ = unix.Ftruncate(memory, 1<<30)
			_ = unix.Close(memory)
		}
	}()
	defer func() { close(stop); <-stopped }()
	dir := t.TempDir()
	for range 500 {
		if size := removedFilesSize(os.Getpid(), dir, 1<<20); size > 1<<20 {
			t.Fatalf("%d bytes of removed files are counted", size)
		}
	}
}
