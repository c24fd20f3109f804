package check

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// maxStoredTaints is how many words of one object remember where their undefined bytes came from.
const maxStoredTaints = 1 << 16

// contents tells which bytes of an object are initialised.
type contents struct {
	// defined has a bit for each byte, and a spare byte at its end. It is nil
	// while all bytes are alike, so that a large buffer costs little.
	defined []byte
	// missing counts the bytes that are not, of size.
	missing, size uint64
	// taints is by word, and counts only for bytes that are not defined.
	taints map[uint64]storedTaint
}

// storedTaint is an undefined value that a kernel has stored.
type storedTaint struct {
	taint interp.Taint
	// A thread of a block stored size bytes at an offset into the object.
	launch       *machine.Launch
	block        uint64
	thread       int
	site         *interp.Site
	object       *interp.Object
	offset       uint64
	size         uint32
	significance significance
}

const taintWord = 4

func newContents(size uint64) contents {
	return contents{missing: size, size: size}
}

// undefinedAt has a bit for each of up to 8 bytes that is not defined.
func (c *contents) undefinedAt(offset, size uint64) uint8 {
	if c.defined == nil {
		return uint8(c.undefinedWord(0) & (1<<size - 1))
	}
	return uint8(^binary.LittleEndian.Uint16(c.defined[offset/8:]) >> (offset % 8) & (1<<size - 1))
}

// set is the inverse of undefinedAt.
func (c *contents) set(offset, size uint64, undefined uint8) {
	if was := c.undefinedAt(offset, size); was != undefined {
		c.expand()
		pair := c.defined[offset/8:]
		binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)^uint16(was^undefined)<<(offset%8))
		c.missing += uint64(bits.OnesCount8(undefined) - bits.OnesCount8(was))
	}
}

// wordBytes is how many bytes undefinedWord and setWord cover, from a multiple of 8 on.
const wordBytes = 64

func (c *contents) undefinedWord(offset uint64) uint64 {
	switch {
	case c.defined != nil:
		return ^binary.LittleEndian.Uint64(c.defined[offset/8:])
	case c.missing == 0:
		return 0
	}
	return math.MaxUint64
}

// setWord writes only a change, which leaves most of a large bitmap without memory.
func (c *contents) setWord(offset, undefined uint64) {
	if was := c.undefinedWord(offset); was != undefined {
		c.expand()
		binary.LittleEndian.PutUint64(c.defined[offset/8:], ^undefined)
		c.missing += uint64(bits.OnesCount64(undefined) - bits.OnesCount64(was))
	}
}

// expand makes the bitmap, before a change.
func (c *contents) expand() {
	switch {
	case c.defined != nil:
	case c.missing == 0:
		c.defined = bytes.Repeat([]byte{0xff}, int(c.size/8+2))
	default:
		c.defined = make([]byte, c.size/8+2)
	}
}

// countUndefined counts those of a range's bytes, and finds the first.
func (c *contents) countUndefined(start, size uint64) (first, count uint64) {
	for offset, end := start, start+size; offset < end; {
		var n, undefined uint64
		if offset%8 == 0 && end-offset >= wordBytes {
			n, undefined = wordBytes, c.undefinedWord(offset)
		} else {
			n = min(8-offset%8, end-offset)
			undefined = uint64(c.undefinedAt(offset, n))
		}
		if count == 0 {
			first = offset + uint64(bits.TrailingZeros64(undefined))
		}
		count += uint64(bits.OnesCount64(undefined))
		offset += n
	}
	return first, count
}

func (c *contents) define(offset, size uint64) {
	if size == c.size {
		c.defined, c.missing = nil, 0
	} else if c.missing > 0 {
		c.fill(offset, size, 0)
	}
}

// definedInLanes reports whether size bytes are defined at each lane's address less base. Not all of the contents may be.
func (c *contents) definedInLanes(addresses *interp.Lanes, base uint64, size uint32, lanes interp.Mask) bool {
	defined, all := c.defined, uint16(1)<<size-1
	for ; lanes != 0 && defined != nil; lanes &= lanes - 1 {
		if offset := addresses[lanes.First()] - base; binary.LittleEndian.Uint16(defined[offset/8:])>>(offset%8)&all != all {
			return false
		}
	}
	return lanes == 0
}

func (c *contents) defineInLanes(addresses *interp.Lanes, base uint64, size uint32, lanes interp.Mask) {
	c.expand()
	defined, all, added := c.defined, uint16(1)<<size-1, 0
	for ; lanes != 0; lanes &= lanes - 1 {
		offset := addresses[lanes.First()] - base
		pair := defined[offset/8:][:2]
		missing := all << (offset % 8) &^ binary.LittleEndian.Uint16(pair)
		binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)|missing)
		added += bits.OnesCount16(missing)
	}
	c.missing -= uint64(added)
}

// forget makes all undefined, and keeps the bitmap's memory.
func (c *contents) forget() {
	if c.missing != c.size {
		clear(c.defined)
	}
	c.missing = c.size
	clear(c.taints)
}

func (c *contents) undefine(offset, size uint64) {
	if c.missing == c.size && len(c.taints) == 0 {
		return
	}
	c.fill(offset, size, ^uint64(0))
	c.dropTaints(offset, size)
}

func (c *contents) dropTaints(offset, size uint64) {
	if len(c.taints) == 0 {
		return
	}
	first, past := offset/taintWord, (offset+size+taintWord-1)/taintWord
	if len(c.taints) < int(past-first) {
		maps.DeleteFunc(c.taints, func(word uint64, _ storedTaint) bool { return word >= first && word < past })
		return
	}
	for word := first; word < past; word++ {
		delete(c.taints, word)
	}
}

func (c *contents) fill(offset, size uint64, undefined uint64) {
	for end := offset + size; offset < end; {
		if offset%8 == 0 && end-offset >= wordBytes {
			c.setWord(offset, undefined)
			offset += wordBytes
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
	moved := map[uint64]storedTaint{}
	for word, t := range source.taints {
		if word*taintWord-from < size {
			moved[(word*taintWord-from+to)/taintWord] = t
		}
	}
	backward := c == source && to > from
	for done := uint64(0); done < size; {
		if (to|from)%8 == 0 && !backward && size-done >= wordBytes {
			c.setWord(to+done, source.undefinedWord(from+done))
			done += wordBytes
			continue
		}
		n, at := min(8, size-done), done
		if backward {
			at = size - done - n
		}
		c.set(to+at, n, source.undefinedAt(from+at, n))
		done += n
	}
	c.dropTaints(to, size)
	if c.taints == nil {
		c.taints = moved
	} else if len(c.taints) < maxStoredTaints {
		maps.Copy(c.taints, moved)
	}
}

// keepTaint remembers where the given undefined bytes of a store came from.
func (c *contents) keepTaint(offset uint64, undefined uint8, t storedTaint) {
	if c.taints == nil {
		c.taints = map[uint64]storedTaint{}
	}
	last := offset + uint64(bits.Len8(undefined)) - 1
	for word := (offset + uint64(bits.TrailingZeros8(undefined))) / taintWord; word <= last/taintWord; word++ {
		if len(c.taints) < maxStoredTaints {
			c.taints[word] = t
		} else {
			delete(c.taints, word)
		}
	}
}

// taintOf finds the stored taint of the given undefined bytes.
func (c *contents) taintOf(offset uint64, undefined uint8) (storedTaint, bool) {
	t, ok := c.taints[(offset+uint64(bits.TrailingZeros8(undefined)))/taintWord]
	return t, ok
}

// undefinedBitsAt is undefinedAt by the bit.
func (c *contents) undefinedBitsAt(offset uint64, size uint32) uint64 {
	undefined := c.undefinedAt(offset, uint64(size))
	t, _ := c.taintOf(offset, undefined)
	return t.undefinedBits(offset, size, undefined)
}

// definedAround reports quickly whether a short span is all defined, with the bytes beside it.
func (c *contents) definedAround(start, end uint64) bool {
	if c.defined == nil || end > c.size || start > end || end-start > 512 {
		return false
	}
	marks := c.defined[start/8 : (end+7)/8]
	for ; len(marks) >= 8; marks = marks[8:] {
		if binary.LittleEndian.Uint64(marks) != math.MaxUint64 {
			return false
		}
	}
	for _, eight := range marks {
		if eight != 0xff {
			return false
		}
	}
	return true
}
