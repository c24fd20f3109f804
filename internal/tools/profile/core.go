package profile

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
)

// maxPending bounds the words of requests that a core holds back.
const maxPending = 1 << 20

// core is the state of a resident block.
//
// The interpreter runs one warp far ahead of the next, which would flatter the
// cache. So each warp's requests are held back until a barrier, and then reach
// the cache in turns, as those of warps that run side by side do.
type core struct {
	block uint64
	// counts are those of the block that have a weight.
	counts counts
	cache  *cache
	// A hybrid kernel has these. Its scalar code has a cache of its own.
	pipes       *pipework
	scalarCache *cache
	// pending has each warp's requests: a word with the source line's number,
	// the kind and a count, and then that many lines of memory.
	pending      [][]uint64
	pendingWords int
	turns        [][]uint64
	// copies are those announced in the running basic block.
	copies []structCopy
}

type requestKind uint32

const (
	load requestKind = iota
	store
	uncachedLoad
	uncachedStore
	dropLines
	dropAll
)

// The fields of a request's first word.
const (
	countBits = 7
	kindBits  = 3
)

func (c *core) start(b *interp.Block, cacheLines int) {
	if c.cache == nil || c.cache.capacity != cacheLines {
		c.cache = newCache(cacheLines)
	}
	c.cache.clear()
	if b.IsScalar() {
		if c.scalarCache == nil || c.scalarCache.capacity != cacheLines {
			c.scalarCache = newCache(cacheLines)
		}
		c.scalarCache.clear()
	}
	c.block, c.pipes = b.Linear, nil
	c.makeRoom(b)
}

func (c *core) makeRoom(b *interp.Block) {
	for len(c.pending) < len(b.Warps) {
		c.pending = append(c.pending, nil)
	}
}

func (l *launch) request(c *core, w *interp.Warp, at *line, kind requestKind, lines []uint64) {
	if w.Block.IsScalar() {
		l.serve(c, c.scalarCache, at, kind, lines)
		return
	}
	header := (uint64(at.number)<<kindBits|uint64(kind))<<countBits | uint64(len(lines))
	c.pending[w.Index] = append(append(c.pending[w.Index], header), lines...)
	c.pendingWords += 1 + len(lines)
	if c.pendingWords > maxPending {
		l.drain(c)
	}
}

func (l *launch) drain(c *core) {
	if c.pendingWords == 0 {
		return
	}
	turns := append(c.turns[:0], c.pending...)
	for len(turns) > 0 {
		turns = slices.DeleteFunc(turns, func(requests []uint64) bool { return len(requests) == 0 })
		for i, requests := range turns {
			header := requests[0]
			end := 1 + header%(1<<countBits)
			l.serve(c, c.cache, l.numbered[header>>(countBits+kindBits)], requestKind(header>>countBits%(1<<kindBits)), requests[1:end])
			turns[i] = requests[end:]
		}
	}
	c.turns, c.pendingWords = turns, 0
	for i := range c.pending {
		c.pending[i] = c.pending[i][:0]
	}
}

func (l *launch) serve(c *core, from *cache, at *line, kind requestKind, lines []uint64) {
	fromL2 := uint64(len(lines))
	switch kind {
	case load:
		for _, line := range lines {
			if from.touch(line) {
				fromL2--
			}
		}
		at.counts[cacheHits] += uint64(len(lines)) - fromL2
		at.counts[cacheMisses] += fromL2
	case store:
		for _, line := range lines {
			from.touch(line)
		}
	case dropLines:
		for _, line := range lines {
			from.drop(line)
		}
		return
	case dropAll:
		from.clear()
		return
	case uncachedLoad, uncachedStore:
	}
	l.count(c, at, l2Lines, fromL2)
	if fromL2 > 0 && (kind == load || kind == uncachedLoad) {
		l.count(c, at, l2Waits, 1)
	}
}
