package runner

import (
	"crypto/sha256"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/simtbox/simtbox/internal/toolchain"
)

const programCacheSize = 128 << 20

// programCache keeps compiled programs in the parent's memory, where no job
// can reach them. A compiler that a job has taken over can spoil only the
// entry of that job's own source.
type programCache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[[sha256.Size]byte, cachedProgram]
	size    int
}

type cachedProgram struct {
	program *toolchain.Program
	size    int
}

func newProgramCache() *programCache {
	c := &programCache{}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ [sha256.Size]byte, entry cachedProgram) { c.size -= entry.size })
	return c
}

func (c *programCache) get(key [sha256.Size]byte) (*toolchain.Program, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries.Get(key)
	return entry.program, ok
}

func (c *programCache) add(key [sha256.Size]byte, program *toolchain.Program, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, cachedProgram{program, size})
	for c.size += size; c.size > programCacheSize; {
		c.entries.RemoveOldest()
	}
}
