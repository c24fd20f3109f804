package cores

import "sync"

// maxKept is how many kernels a cache holds, unless more are in use.
const maxKept = 1024

// cache keeps values that are costly to make, and closes one only while nobody uses it.
type cache[K comparable, V interface{ close() }] struct {
	mu      sync.Mutex
	entries map[K]*entry[V]
}

type entry[V any] struct {
	value V
	users int
}

// acquire gives the key's entry, which the caller must release.
func (c *cache[K, V]) acquire(key K, create func() V) *entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.entries[key]
	if found == nil {
		c.shrink(maxKept - 1)
		if c.entries == nil {
			c.entries = map[K]*entry[V]{}
		}
		found = &entry[V]{value: create()}
		c.entries[key] = found
	}
	found.users++
	return found
}

func (c *cache[K, V]) release(held *entry[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	held.users--
}

// clear closes all the values that are not in use.
func (c *cache[K, V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shrink(0)
}

func (c *cache[K, V]) shrink(size int) {
	for key, kept := range c.entries {
		if len(c.entries) <= size {
			return
		}
		if kept.users == 0 {
			delete(c.entries, key)
			kept.value.close()
		}
	}
}
