package bridge

import (
	"hash/maphash"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/simtbox/simtbox/internal/data/arguments"
)

// storageHeader announces the memory of one array of a launch, or of several that overlap.
type storageHeader struct {
	Size uint64 `json:"size"`
	// Fixed is a key of whyFixed, if a change could not be carried back.
	Fixed string `json:"fixed"`
}

var whyFixed = map[string]string{
	"read-only": "the array is read-only",
	"tangled":   "the array overlaps another argument that has other strides, so the kernel cannot see both as one memory; pass a copy of one",
	"repeating": "the array's strides repeat its elements, as after broadcast_to or expand; pass a copy",
}

// staged is the storages that came with a launch.
type staged struct {
	storages []*arguments.Storage
	// hashes has those of each storage's chunks as it came. Only what a kernel changes goes
	// back, which is quicker, and lets threads share their inputs.
	hashes [][]uint64
	// err is why a storage has no memory.
	err error
}

// chunkSize stays in the cache from being read to being hashed.
const chunkSize = 256 << 10

var hashSeed = maphash.MakeSeed()

func (c *connection) stage(s *staged, headers []storageHeader) error {
	for _, header := range headers {
		storage, err := c.spares.take(header.Size)
		if err != nil {
			s.err = err
			if _, err := io.CopyN(io.Discard, c.in, int64(header.Size)); err != nil {
				return err
			}
			continue
		}
		s.storages = append(s.storages, storage)
		var hashes []uint64
		for chunk := range slices.Chunk(storage.Data, chunkSize) {
			if _, err := io.ReadFull(c.in, chunk); err != nil {
				return err
			}
			hashes = append(hashes, maphash.Bytes(hashSeed, chunk))
		}
		s.hashes = append(s.hashes, hashes)
	}
	return nil
}

func (s *staged) changed(index int) bool {
	hashes := s.hashes[index]
	for chunk := range slices.Chunk(s.storages[index].Data, chunkSize) {
		if maphash.Bytes(hashSeed, chunk) != hashes[0] {
			return true
		}
		hashes = hashes[1:]
	}
	return false
}

// spareTime is how long a launch's memory waits for another with arrays of the same sizes. Fresh pages cost more than filling them.
const spareTime = 2 * time.Second

type spares struct {
	mu       sync.Mutex
	storages []*arguments.Storage
	timer    *time.Timer
}

// take gives a storage with any content.
func (s *spares) take(size uint64) (*arguments.Storage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, storage := range s.storages {
		if uint64(len(storage.Data)) == size {
			s.storages = slices.Delete(s.storages, i, i+1)
			return storage, nil
		}
	}
	return newStorage(size)
}

func (s *spares) keep(used *staged) {
	s.releaseAll()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.storages = used.storages
	if slices.ContainsFunc(s.storages, func(storage *arguments.Storage) bool { return storage.Pages != nil }) {
		s.timer = time.AfterFunc(spareTime, s.releaseAll)
	}
}

func (s *spares) releaseAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.timer.Stop()
	}
	for _, storage := range s.storages {
		release(storage)
	}
	s.storages, s.timer = nil, nil
}
