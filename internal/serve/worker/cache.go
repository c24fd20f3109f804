package worker

import (
	"crypto/sha256"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const cacheSize = 64 << 20

type digest = [sha256.Size]byte

// cache keeps what children have compiled in the parent's memory, where no job
// can reach it. A child that its input has taken over can spoil only the entry
// of that same input.
type cache[T any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[digest, entry[T]]
	size    int
}

type entry[T any] struct {
	value T
	size  int
}

func newCache[T any]() *cache[T] {
	c := &cache[T]{}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ digest, evicted entry[T]) { c.size -= evicted.size })
	return c
}

func (c *cache[T]) get(key digest) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, ok := c.entries.Get(key)
	return found.value, ok
}

func (c *cache[T]) add(key digest, value T, size int) {
	if size > cacheSize/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, entry[T]{value, size})
	for c.size += size; c.size > cacheSize; {
		c.entries.RemoveOldest()
	}
}
