package confine

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const folderPattern = "simtbox-jobs-*"

// NewFolder makes a temporary folder for children's scratch folders. It stays
// locked until remove, so that those left by killed servers can be told apart;
// they are removed here.
func NewFolder() (dir string, remove func(), err error) {
	earlier, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPattern))
	for _, path := range earlier {
		// A new folder may not have its lock yet.
		if info, err := os.Lstat(path); err == nil && info.IsDir() && time.Since(info.ModTime()) > time.Minute {
			if lock, err := LockFolder(path); err == nil {
				_, _ = os.RemoveAll(path), lock.Close()
			}
		}
	}
	if dir, err = os.MkdirTemp("", folderPattern); err != nil {
		return "", nil, err
	}
	lock, err := LockFolder(dir)
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, func() { _, _ = os.RemoveAll(dir), lock.Close() }, nil
}

// LockFolder takes a lock that lasts until the file is closed or the process
// ends. If another process has it, the error is syscall.EWOULDBLOCK.
func LockFolder(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}
