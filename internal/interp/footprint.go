package interp

import (
	"iter"
	"math"
	"math/bits"
	"sync"

	"github.com/simtbox/simtbox/internal/machine"
)

// A wave holds if no byte that one block of the launch has written is touched by another.
// Each worker marks the bytes of its own blocks, and the marks are compared when the wave is over.

const (
	pageBytes = 2048
	pageWords = pageBytes / 64
	// markedBytes is what a worker keeps for a page.
	markedBytes = 4 * pageWords * 8
)

// pageNumber is an address divided by pageBytes.
type pageNumber uint64

func (n pageNumber) start() machine.Address { return machine.Address(n * pageBytes) }

// marked has a bit for each byte of a page.
type marked struct{ read, written [pageWords]uint64 }

// absorb adds the marks of other blocks in some words, and reports whether they go together.
func (m *marked) absorb(other *marked, from, past int) bool {
	var clash uint64
	for i := from; i < past; i++ {
		clash |= m.written[i]&(other.read[i]|other.written[i]) | m.read[i]&other.written[i]
		m.read[i] |= other.read[i]
		m.written[i] |= other.written[i]
	}
	return clash == 0
}

// touchedPage is what one worker has done to a page in a wave.
type touchedPage struct {
	number pageNumber
	// present is of the running block, which has marks only in the words between from and past.
	from, past int
	// written tells that the running block has written here, and saved that some block has.
	written, saved   bool
	present, earlier marked
}

// hull is the least range that holds some accesses.
type hull struct{ start, end machine.Address }

func (h *hull) cover(other hull) {
	if h.end == 0 {
		*h = other
	} else if other.end != 0 {
		h.start, h.end = min(h.start, other.start), max(h.end, other.end)
	}
}

func (h hull) meets(other hull) bool { return h.start < other.end && other.start < h.end }

// usage is how a buffer is used. Most are only read, and after the first wave such reads are not marked.
type usage struct {
	read, unmarked, written, updated hull
	buffer                           *machine.Allocation
	marksReads                       bool
	// revisitedIn is the latest block that has touched a byte twice, and written it.
	revisitedIn uint64
}

// footprint is what one worker's blocks have done to buffers in a wave.
type footprint struct {
	claims *claims
	// bytes weighs the records of the present share.
	bytes uint64
	// block counts the worker's from 1.
	block  uint64
	usages map[*machine.Allocation]*usage
	// lately spares most lookups in usages, as recent does in pages.
	lately [8]*usage
	pages  map[pageNumber]*touchedPage
	recent [1 << 9]*touchedPage
	// open are the pages of the running block.
	open, spare []*touchedPage
	// copies has the pages that this worker was the first to write, as they were. The first copied are in use.
	copies []*[pageBytes]byte
	copied int
}

func (f *footprint) usageOf(buffer *machine.Allocation) *usage {
	u := &f.lately[uint64(buffer.Address)*golden>>61]
	if *u != nil && (*u).buffer == buffer {
		return *u
	}
	if f.usages[buffer] == nil {
		f.usages[buffer] = &usage{buffer: buffer, marksReads: f.claims.wave == 1 || f.claims.usages[buffer].written.end != 0}
	}
	*u = f.usages[buffer]
	return *u
}

func newFootprint() footprint {
	return footprint{block: 1, usages: map[*machine.Allocation]*usage{}, pages: map[pageNumber]*touchedPage{}}
}

// Revisits reports whether a worker's running block has touched some byte of a buffer twice, and written it.
func (e *Execution) Revisits(buffer *machine.Allocation) bool {
	return e.worker.usageOf(buffer).revisitedIn == e.worker.block
}

// HasWritten reports whether a worker's running block has written all these bytes of a buffer.
func (e *Execution) HasWritten(address machine.Address, size uint64) bool {
	for end := address.Add(size); address < end; {
		number, word, marks, n := firstWord(address, end)
		if page := e.worker.find(number); page == nil || page.present.written[word]&marks != marks {
			return false
		}
		address = address.Add(n)
	}
	return true
}

// Written yields the ranges of a buffer that a worker's blocks have written in the wave that is being kept.
func (e *Execution) Written(buffer *machine.Allocation) iter.Seq2[machine.Address, uint64] {
	return func(yield func(machine.Address, uint64) bool) {
		within := e.worker.usageOf(buffer).written
		for p := range e.worker.pagesIn(within) {
			for run := range p.earlier.writtenRuns {
				start, end := max(p.number.start()+run.start, within.start), min(p.number.start()+run.end, within.end)
				if start < end && !yield(start, end.Sub(start)) {
					return
				}
			}
		}
	}
}

// pagesIn yields those that meet a range, by the shorter way.
func (f *footprint) pagesIn(within hull) iter.Seq[*touchedPage] {
	first, past := pageNumber(within.start/pageBytes), pageNumber((within.end+pageBytes-1)/pageBytes)
	return func(yield func(*touchedPage) bool) {
		if past-first > pageNumber(len(f.pages)) {
			for number, p := range f.pages {
				if number >= first && number < past && !yield(p) {
					return
				}
			}
			return
		}
		for number := first; number < past; number++ {
			if p := f.pages[number]; p != nil && !yield(p) {
				return
			}
		}
	}
}

// writtenRuns yields them as offsets into the page.
func (m *marked) writtenRuns(yield func(hull) bool) {
	// next finds the first bit from an offset on that differs from those of a word.
	next := func(at machine.Address, unlike uint64) machine.Address {
		for ; at < pageBytes; at = at&^63 + 64 {
			if rest := (m.written[at/64] ^ unlike) >> (at % 64); rest != 0 {
				return at + machine.Address(bits.TrailingZeros64(rest))
			}
		}
		return pageBytes
	}
	for start := next(0, 0); start < pageBytes; {
		end := next(start, math.MaxUint64)
		if !yield(hull{start, end}) {
			return
		}
		start = next(end, 0)
	}
}

// firstWord gives the marks of as much of a range as one word holds.
func firstWord(start, end machine.Address) (page pageNumber, word int, marks, size uint64) {
	size = min(end.Sub(start), 64-uint64(start%64))
	return pageNumber(start / pageBytes), int(start / 64 % pageWords), math.MaxUint64 >> ((64 - size) & 63) << (start % 64), size
}

// note precedes the part of an access that goes to one buffer.
func (f *footprint) note(a *Access, part Part, memory *machine.Memory) {
	o := part.Object
	u, all := f.usageOf(o.Allocation), hull{max(a.Lowest, o.Start), min(a.Highest.Add(uint64(a.Size)), o.Start.Add(o.Size))}
	switch {
	case a.IsBlindUpdate():
		u.updated.cover(all)
		return
	case a.Kind != Load:
		u.written.cover(all)
	case u.marksReads:
		u.read.cover(all)
		memory = nil
	default:
		u.unmarked.cover(all)
		return
	}
	if part.Mask == a.Mask && (a.IsRun() || a.Kind == Load && a.Lowest == a.Highest) {
		f.mark(u, all.start, all.end, memory)
		return
	}
	addresses := a.Addresses.Bits()
	for rest := part.Mask; rest != 0; {
		start := machine.Address(addresses[rest.First()])
		end := start
		for ; rest != 0 && addresses[rest.First()] == uint64(end); rest &= rest - 1 {
			end = end.Add(uint64(a.Size))
		}
		f.mark(u, start, end, memory)
	}
}

// noteRange is note for all the bytes of a range.
func (f *footprint) noteRange(buffer *machine.Allocation, all hull, writes bool, memory *machine.Memory) {
	switch u := f.usageOf(buffer); {
	case writes:
		u.written.cover(all)
		f.mark(u, all.start, all.end, memory)
	case u.marksReads:
		u.read.cover(all)
		f.mark(u, all.start, all.end, nil)
	default:
		u.unmarked.cover(all)
	}
}

// mark is given the memory for a write, and nil for a read.
func (f *footprint) mark(u *usage, start, end machine.Address, written *machine.Memory) {
	for start < end {
		number, word, marks, size := firstWord(start, end)
		p := f.recent[number%pageNumber(len(f.recent))]
		if p == nil || p.number != number || p.past == 0 {
			p = f.openPage(number)
		}
		p.from, p.past, start = min(p.from, word), max(p.past, word+1), start.Add(size)
		before := p.present.written[word]
		if written == nil {
			p.present.read[word] |= marks
		} else {
			if !p.written {
				f.save(p, written)
			}
			before |= p.present.read[word]
			p.present.written[word] |= marks
		}
		if before&marks != 0 {
			u.revisitedIn = f.block
		}
	}
}

func (f *footprint) find(number pageNumber) *touchedPage {
	if p := f.recent[number%pageNumber(len(f.recent))]; p != nil && p.number == number {
		return p
	}
	return f.pages[number]
}

func (f *footprint) openPage(number pageNumber) *touchedPage {
	p := f.find(number)
	if p == nil {
		if last := len(f.spare) - 1; last >= 0 {
			p, f.spare = f.spare[last], f.spare[:last]
		} else {
			p = &touchedPage{}
		}
		*p, f.pages[number] = touchedPage{number: number}, p
	}
	if p.past == 0 {
		p.from, f.open, f.bytes = pageWords, append(f.open, p), f.bytes+markedBytes
	}
	f.recent[number%pageNumber(len(f.recent))] = p
	return p
}

// save precedes a block's first write to a page. The first worker to come makes the copy.
func (f *footprint) save(p *touchedPage, memory *machine.Memory) {
	p.written, f.bytes = true, f.bytes+pageBytes
	if p.saved {
		return
	}
	p.saved = true
	shard := f.claims.shardOf(p.number)
	shard.Lock()
	defer shard.Unlock()
	if shard.before[p.number] == nil {
		if f.copied == len(f.copies) {
			f.copies = append(f.copies, new([pageBytes]byte))
		}
		bytes, _ := memory.Slice(p.number.start(), pageBytes)
		copy(f.copies[f.copied][:], bytes)
		if shard.before == nil {
			shard.before = map[pageNumber]*[pageBytes]byte{}
		}
		shard.before[p.number] = f.copies[f.copied]
		f.copied++
	}
}

// endBlock reports whether the block goes with the worker's earlier ones.
func (f *footprint) endBlock() bool {
	apart := true
	for _, p := range f.open {
		apart = p.earlier.absorb(&p.present, p.from, p.past) && apart
		clear(p.present.read[p.from:p.past])
		clear(p.present.written[p.from:p.past])
		p.past, p.written = 0, false
	}
	f.block++
	f.open = f.open[:0]
	return apart
}

func (f *footprint) clear() {
	if len(f.pages) > 0 {
		for _, p := range f.pages {
			f.spare = append(f.spare, p)
		}
		clear(f.pages)
		clear(f.recent[:])
	}
	clear(f.usages)
	clear(f.lately[:])
	f.open, f.copied = f.open[:0], 0
}

// claims is what the blocks of a launch's waves have done to buffers.
type claims struct {
	// wave counts the waves from 1.
	wave   uint32
	usages map[*machine.Allocation]usage
	pages  map[pageNumber]*marked
	// shards has the pages that the present wave has written, as they were before it.
	shards *[16]shard
}

type shard struct {
	sync.Mutex
	before map[pageNumber]*[pageBytes]byte
	_      [48]byte // a cache line to itself
}

func newClaims() claims {
	return claims{usages: map[*machine.Allocation]usage{}, pages: map[pageNumber]*marked{}, shards: new([16]shard)}
}

func (c *claims) shardOf(number pageNumber) *shard { return &c.shards[number/16%16] }

// allWritten stands for the marks of a page that is full, which most are.
var allWritten = func() (m marked) {
	for i := range m.written {
		m.written[i] = math.MaxUint64
	}
	return m
}()

// admit adds the footprints of a wave, and reports whether it holds.
func (c *claims) admit(all []*footprint) bool {
	for _, f := range all {
		for _, more := range f.usages {
			u := c.usages[more.buffer]
			u.read.cover(more.read)
			u.unmarked.cover(more.unmarked)
			u.written.cover(more.written)
			u.updated.cover(more.updated)
			if c.usages[more.buffer] = u; u.written.meets(u.unmarked) || u.updated.meets(u.read) || u.updated.meets(u.unmarked) || u.updated.meets(u.written) {
				return false
			}
		}
		for number, p := range f.pages {
			if !c.admitPage(number, &p.earlier) {
				return false
			}
		}
	}
	for i := range c.shards {
		clear(c.shards[i].before)
	}
	return true
}

func (c *claims) admitPage(number pageNumber, marks *marked) bool {
	switch known := c.pages[number]; {
	case known == &allWritten:
		return false
	case known != nil:
		if !known.absorb(marks, 0, pageWords) {
			return false
		}
		marks = known
	case marks.written != allWritten.written:
		c.pages[number] = new(*marks)
	}
	if marks.written == allWritten.written {
		c.pages[number] = &allWritten
	}
	return true
}

// undo restores the bytes that a wave has written, and only those: the host may be writing beside them.
func (c *claims) undo(all []*footprint, memory *machine.Memory) {
	for _, f := range all {
		for number, p := range f.pages {
			if !p.saved {
				continue
			}
			bytes, _ := memory.Slice(number.start(), pageBytes)
			for i, before := range c.shardOf(number).before[number] {
				if (p.present.written[i/64]|p.earlier.written[i/64])>>(i%64)&1 != 0 {
					bytes[i] = before
				}
			}
		}
	}
}
