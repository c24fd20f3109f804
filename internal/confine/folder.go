package confine

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

const folderPattern = "simtbox-jobs-*"

// NewFolder makes a temporary folder for children's scratch folders. It stays
// locked until remove, so that those left by killed servers can be told apart;
// they are removed here.
func NewFolder() (dir string, remove func(), err error) {
	earlier, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPattern))
	for _, path := range earlier {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			if lock, err := LockFolder(path); err == nil {
				_, _ = os.RemoveAll(path), lock.Close()
			}
		}
	}
	// Until it is locked, a server that starts at the same moment may take it for one of those.
	for {
		if dir, err = os.MkdirTemp("", folderPattern); err != nil {
			return "", nil, err
		}
		lock, err := LockFolder(dir)
		if err == nil {
			if _, err = os.Lstat(dir); err == nil {
				return dir, func() { _, _ = os.RemoveAll(dir), lock.Close() }, nil
			}
			_ = lock.Close()
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, os.ErrNotExist) {
			return "", nil, errors.Join(err, os.Remove(dir))
		}
	}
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
