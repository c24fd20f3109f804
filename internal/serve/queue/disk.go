package queue

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
)

// shareFiles brings the embedded server's files of shares to the disk. JetStream
// can sync each write only for all streams at once, which would slow every job.
type shareFiles struct {
	dataDir string
	sync    func(path string) error

	mu     sync.Mutex
	synced map[string]fs.FileInfo
}

// SyncShares makes each change to the shares reach the disk before it is
// answered. The folder is the one that Embed was given.
func (s *Store) SyncShares(dir string) {
	s.shareFiles = &shareFiles{dataDir: filepath.Clean(dir), sync: syncFile, synced: map[string]fs.FileInfo{}}
}

// flush does nothing for an outside server, whose own settings decide.
func (f *shareFiles) flush() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	stream := filepath.Join(f.dataDir, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams", streamName(sharesStream))
	for folder := stream; folder != f.dataDir; {
		folder = filepath.Dir(folder)
		if err := f.syncIfChanged(folder); err != nil {
			return err
		}
	}
	return filepath.WalkDir(stream, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = f.syncIfChanged(path)
		}
		if errors.Is(err, fs.ErrNotExist) && path != stream {
			return nil // JetStream has removed it meanwhile.
		}
		return err
	})
}

func (f *shareFiles) syncIfChanged(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// A file of messages grows with each. A folder's time is too coarse to go by.
	if old := f.synced[path]; old != nil && !info.IsDir() && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return nil
	}
	if err = f.sync(path); err == nil {
		f.synced[path] = info
	}
	return err
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
