package check

import (
	"encoding/binary"
	"maps"
	"math/bits"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// maxTraces is how many words of one object remember where their undefined bytes came from.
const maxTraces = 1 << 16

// contents tells which bytes of an object are initialised.
type contents struct {
	// defined has a bit for each byte, and a spare byte at its end.
	defined []byte
	// missing counts the bytes that are not, of size.
	missing, size uint64
	// traces is by word, and counts only for bytes that are not defined.
	traces map[uint64]trace
}

// trace is an undefined value that a kernel has stored.
type trace struct {
	taint interp.Taint
	// A thread of a block stored size bytes at an offset into the object.
	launch *machine.Launch
	block  uint64
	thread int
	site   *interp.Site
	object *interp.Object
	offset uint64
	size   uint32
	worth  worth
}

const traceWord = 4

func newContents(size uint64) contents {
	return contents{defined: make([]byte, size/8+2), missing: size, size: size}
}

// undefinedAt has a bit for each of up to 8 bytes that is not defined.
func (c *contents) undefinedAt(offset, size uint64) uint8 {
	return uint8(^binary.LittleEndian.Uint16(c.defined[offset/8:]) >> (offset % 8) & (1<<size - 1))
}

// set is the inverse of undefinedAt.
func (c *contents) set(offset, size uint64, undefined uint8) {
	if was := c.undefinedAt(offset, size); was != undefined {
		pair := c.defined[offset/8:]
		binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)^uint16(was^undefined)<<(offset%8))
		c.missing += uint64(bits.OnesCount8(undefined) - bits.OnesCount8(was))
	}
}

func (c *contents) define(offset, size uint64) {
	if c.missing > 0 {
		c.fill(offset, size, 0)
	}
}

func (c *contents) undefine(offset, size uint64) {
	c.fill(offset, size, ^uint64(0))
	c.dropTraces(offset, size)
}

func (c *contents) dropTraces(offset, size uint64) {
	first, past := offset/traceWord, (offset+size+traceWord-1)/traceWord
	if len(c.traces) < int(past-first) {
		maps.DeleteFunc(c.traces, func(word uint64, _ trace) bool { return word >= first && word < past })
		return
	}
	for word := first; word < past; word++ {
		delete(c.traces, word)
	}
}

func (c *contents) fill(offset, size uint64, undefined uint64) {
	for end := offset + size; offset < end; {
		if offset%8 == 0 && end-offset >= 64 {
			word := c.defined[offset/8:]
			c.missing += uint64(bits.OnesCount64(undefined) - bits.OnesCount64(^binary.LittleEndian.Uint64(word)))
			binary.LittleEndian.PutUint64(word, ^undefined)
			offset += 64
		} else {
			n := min(8-offset%8, end-offset)
			c.set(offset, n, uint8(undefined)>>(8-n))
			offset += n
		}
	}
}

// copyFrom follows a copy of bytes, which may be within one object.
func (c *contents) copyFrom(to uint64, source *contents, from, size uint64) {
	if source.missing == 0 {
		c.define(to, size)
		return
	}
	moved := map[uint64]trace{}
	for word, t := range source.traces {
		if word*traceWord-from < size {
			moved[(word*traceWord-from+to)/traceWord] = t
		}
	}
	backward := c == source && to > from
	for done := uint64(0); done < size; done += 8 {
		n, at := min(8, size-done), done
		if backward {
			at = size - done - n
		}
		c.set(to+at, n, source.undefinedAt(from+at, n))
	}
	if c.dropTraces(to, size); c.traces == nil {
		c.traces = moved
	} else if len(c.traces) < maxTraces {
		maps.Copy(c.traces, moved)
	}
}

// keepTrace remembers where the given undefined bytes of a store came from.
func (c *contents) keepTrace(offset uint64, undefined uint8, t trace) {
	if c.traces == nil {
		c.traces = map[uint64]trace{}
	}
	last := offset + uint64(bits.Len8(undefined)) - 1
	for word := (offset + uint64(bits.TrailingZeros8(undefined))) / traceWord; word <= last/traceWord; word++ {
		if len(c.traces) < maxTraces {
			c.traces[word] = t
		} else {
			delete(c.traces, word)
		}
	}
}

// traceOf finds the trace of the given undefined bytes.
func (c *contents) traceOf(offset uint64, undefined uint8) (trace, bool) {
	t, ok := c.traces[(offset+uint64(bits.TrailingZeros8(undefined)))/traceWord]
	return t, ok
}

// definedAround reports quickly whether a short span is all defined, with the bytes beside it.
func (c *contents) definedAround(start, end uint64) bool {
	if end > c.size || start > end || end-start > 512 {
		return false
	}
	for _, eight := range c.defined[start/8 : (end+7)/8] {
		if eight != 0xff {
			return false
		}
	}
	return true
}
