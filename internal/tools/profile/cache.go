package profile

import "github.com/simtbox/simtbox/internal/machine"

const bucketBits = 12

// cacheLines gives the data cache what shared memory leaves of the core's buffer.
func cacheLines(sharedBytes uint32) int {
	return max(min(machine.UsableBuffer-int(sharedBytes), machine.MaxCache)/machine.LineSize, 1)
}

// cache is a fully associative cache that drops the least recently used line.
// Entry 0 is the head of the ring of entries by age, and the end of every chain.
type cache struct {
	capacity int
	entries  []cacheEntry
	buckets  [1 << bucketBits]uint16
}

type cacheEntry struct {
	line                uint64
	newer, older, chain uint16
}

// noLine is the line of an entry that was dropped.
const noLine = 1<<64 - 1

func newCache(capacity int) *cache {
	return &cache{capacity: capacity, entries: make([]cacheEntry, 1, capacity+1)}
}

func (c *cache) bucket(line uint64) *uint16 { return &c.buckets[uint32(line)*golden>>(32-bucketBits)] }

func (c *cache) find(line uint64) uint16 {
	at := *c.bucket(line)
	for at != 0 && c.entries[at].line != line {
		at = c.entries[at].chain
	}
	return at
}

// touch makes a line the newest, and reports whether it was there.
func (c *cache) touch(line uint64) (hit bool) {
	at := c.find(line)
	hit = at != 0
	if hit {
		c.unlink(at)
	} else {
		at = c.vacate()
		bucket := c.bucket(line)
		c.entries[at].line, c.entries[at].chain, *bucket = line, *bucket, at
	}
	c.link(at, c.entries[0].older, 0)
	return hit
}

// vacate gives an entry that is in no chain and not in the ring.
func (c *cache) vacate() uint16 {
	if len(c.entries) <= c.capacity {
		c.entries = append(c.entries, cacheEntry{})
		return uint16(len(c.entries) - 1)
	}
	oldest := c.entries[0].newer
	c.unlink(oldest)
	c.unchain(oldest)
	return oldest
}

func (c *cache) drop(line uint64) {
	if at := c.find(line); at != 0 {
		c.unchain(at)
		c.unlink(at)
		c.link(at, 0, c.entries[0].newer)
	}
}

func (c *cache) clear() {
	for _, entry := range c.entries[1:] {
		*c.bucket(entry.line) = 0
	}
	c.entries = append(c.entries[:0], cacheEntry{})
}

func (c *cache) link(at, older, newer uint16) {
	c.entries[at].older, c.entries[at].newer = older, newer
	c.entries[older].newer, c.entries[newer].older = at, at
}

func (c *cache) unlink(at uint16) {
	entry := c.entries[at]
	c.entries[entry.older].newer, c.entries[entry.newer].older = entry.newer, entry.older
}

func (c *cache) unchain(at uint16) {
	entry := &c.entries[at]
	if entry.line == noLine {
		return
	}
	link := c.bucket(entry.line)
	for *link != at {
		link = &c.entries[*link].chain
	}
	*link, entry.line = entry.chain, noLine
}
