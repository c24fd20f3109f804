package wasmrt

import (
	"slices"
	"sort"

	"github.com/simtbox/simtbox/internal/machine"
)

// span is a range of device addresses.
type span struct{ start, end machine.Address }

func (s span) size() uint64 { return s.end.Sub(s.start) }
func (s span) isFar() bool  { return s.start >= machine.FarBase }

// holes are the unused spans, in order, with no two adjacent.
type holes []span

// takeLow takes the lowest span of that size, if it ends at or below the ceiling.
func (h *holes) takeLow(size uint64, ceiling machine.Address) (span, bool) {
	for i, hole := range *h {
		if hole.size() >= size && hole.start.Add(size) <= ceiling {
			(*h)[i].start += machine.Address(size)
			h.dropIfEmpty(i)
			return span{hole.start, hole.start.Add(size)}, true
		}
	}
	return span{}, false
}

// takeHigh takes the highest span of that size.
func (h *holes) takeHigh(size uint64) (span, bool) {
	for i, hole := range slices.Backward(*h) {
		if hole.size() >= size {
			(*h)[i].end -= machine.Address(size)
			h.dropIfEmpty(i)
			return span{hole.end - machine.Address(size), hole.end}, true
		}
	}
	return span{}, false
}

func (h *holes) dropIfEmpty(i int) {
	if (*h)[i].size() == 0 {
		*h = slices.Delete(*h, i, i+1)
	}
}

func (h *holes) give(s span) {
	last := sort.Search(len(*h), func(i int) bool { return (*h)[i].start >= s.end })
	first := last
	if last < len(*h) && (*h)[last].start == s.end {
		s.end = (*h)[last].end
		last++
	}
	if first > 0 && (*h)[first-1].end == s.start {
		first--
		s.start = (*h)[first].start
	}
	*h = slices.Replace(*h, first, last, s)
}
