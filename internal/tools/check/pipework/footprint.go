package pipework

import (
	"math/bits"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// The record of what a block's pipes have touched. For each pipe and class of access it keeps the latest
// operation on each byte: whatever follows that one follows the earlier ones of its pipe too.

const patchSize = 512

// operation is one piece of a pipe's work, or what scalar code does between two calls.
type operation struct {
	pipe  machine.Pipe
	order uint64
	// follows is what precedes it.
	follows pipes.Clock
	// site is the call, which is made for the round-th time in its block. Scalar code has none.
	site  *interp.Site
	round int
	// function is that of the user's which it runs, if any.
	function string
	kind     machine.WorkKind
	// talks tells that a vector function and scalar code have met in a volatile word, and so keep an order of their own.
	talks bool
}

// class says what an access does. Atomic is set for volatile ones too.
type class struct{ writes, atomic bool }

func (c class) verb() say.Phrase { return report.OpOf(c.writes).Verb() }

// touch is an operation's access to some bytes, at one place in the source.
type touch struct {
	by     *operation
	site   *interp.Site
	object *interp.Object
	class  class
}

func (t *touch) conflicts(other *touch) bool {
	return (t.class.writes || other.class.writes) && (!t.class.atomic || !other.class.atomic)
}

// layer is a touch of some of a patch's bytes.
type layer struct {
	touch
	bytes byteSet
}

type byteSet [patchSize / 64]uint64

func (s *byteSet) add(start, end uint64) {
	for word := start / 64; word*64 < end; word++ {
		from, past := max(start, word*64)-word*64, min(end-word*64, 64)
		s[word] |= ^uint64(0) >> (64 - (past - from)) << from
	}
}

// firstShared gives the lowest byte of both sets.
func (s *byteSet) firstShared(other *byteSet) (at uint64, found bool) {
	for word, own := range s {
		if shared := own & other[word]; shared != 0 {
			return uint64(word*64 + bits.TrailingZeros64(shared)), true
		}
	}
	return 0, false
}

// remove reports whether nothing is left.
func (s *byteSet) remove(other *byteSet) bool {
	var left uint64
	for word := range s {
		s[word] &^= other[word]
		left |= s[word]
	}
	return left == 0
}

type patch struct {
	start  machine.Address
	layers []layer
}

// add lets a touch replace those of its pipe and class.
func (p *patch) add(t *touch, bytes *byteSet) {
	var own, empty *layer
	for i := range p.layers {
		switch l := &p.layers[i]; {
		case l.class != t.class || l.by.pipe != t.by.pipe:
		case l.by != t.by:
			if l.bytes.remove(bytes) {
				empty = l
			}
		case l.site == t.site:
			own = l
		}
	}
	// An empty layer does no harm, and waits to be used again.
	switch {
	case own != nil:
		for word, added := range bytes {
			own.bytes[word] |= added
		}
	case empty != nil:
		empty.touch, empty.bytes = *t, *bytes
	default:
		p.layers = append(p.layers, layer{*t, *bytes})
	}
}

// footprint is the patches of one block.
type footprint struct {
	patches map[machine.Address]*patch
	// recent spares most lookups.
	recent  [64]*patch
	spare   []*patch
	visited byteSet
}

func (f *footprint) clearFootprint() {
	for _, p := range f.patches {
		p.layers, f.spare = p.layers[:0], append(f.spare, p)
	}
	clear(f.patches)
	clear(f.recent[:])
}

func (f *footprint) patchAt(start machine.Address) *patch {
	recent := &f.recent[start/patchSize%machine.Address(len(f.recent))]
	if *recent != nil && (*recent).start == start {
		return *recent
	}
	p := f.patches[start]
	if p == nil {
		if last := len(f.spare) - 1; last >= 0 {
			p, f.spare = f.spare[last], f.spare[:last]
		} else {
			p = &patch{}
		}
		if f.patches == nil {
			f.patches = map[machine.Address]*patch{}
		}
		p.start, f.patches[start] = start, p
	}
	*recent = p
	return p
}

// visit calls a function with the bytes that some stripes have of each patch.
func (f *footprint) visit(s *stripes, each func(*patch, *byteSet)) {
	var p *patch
	bytes := &f.visited
	for i := range s.count {
		start := s.start.Add(i * s.stride)
		for end := start.Add(s.size); start < end; start = p.start + patchSize {
			if p != nil && start.Sub(p.start) >= patchSize {
				each(p, bytes)
				p = nil
			}
			if p == nil {
				p, *bytes = f.patchAt(start/patchSize*patchSize), byteSet{}
			}
			bytes.add(start.Sub(p.start), min(end.Sub(p.start), patchSize))
		}
	}
	if p != nil {
		each(p, bytes)
	}
}
