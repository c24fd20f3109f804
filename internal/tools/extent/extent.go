// Package extent sums up many accesses as a few ranges of addresses.
package extent

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// maxRanges bounds the memory of a Set.
const maxRanges = 8192

// Range is the bytes from Start up to, but without, End.
type Range struct{ Start, End machine.Address }

// Set is a set of bytes. The zero value is empty.
type Set struct {
	ranges []Range
	// Sparse tells that the set has had too many gaps, and is one range around them all.
	Sparse bool
}

// AddLanes adds what some lanes of an access touch, less a base address.
func (s *Set) AddLanes(a *interp.Access, lanes interp.Mask, base machine.Address) {
	for lane := range lanes.Lanes() {
		start := a.Address(lane) - base
		s.Add(Range{start, start.Add(uint64(a.Size))})
	}
}

// Add adds a range.
func (s *Set) Add(r Range) {
	if n := len(s.ranges); n > 0 {
		if last := &s.ranges[n-1]; s.Sparse || r.Start <= last.End && last.Start <= r.End {
			*last = Range{min(last.Start, r.Start), max(last.End, r.End)}
			return
		}
	}
	if s.ranges = append(s.ranges, r); len(s.ranges) == 2*maxRanges {
		s.Ranges(maxRanges)
	}
}

// Ranges gives the set in order, after making it Sparse if it has more ranges than the limit.
func (s *Set) Ranges(limit int) []Range {
	slices.SortFunc(s.ranges, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	merged := s.ranges[:0]
	for _, r := range s.ranges {
		if last := len(merged) - 1; last >= 0 && r.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, r.End)
		} else {
			merged = append(merged, r)
		}
	}
	if s.ranges = merged; len(merged) > limit {
		s.ranges, s.Sparse = []Range{{merged[0].Start, merged[len(merged)-1].End}}, true
	}
	return s.ranges
}

// FirstShared gives the lowest address in both of two ordered lists.
func FirstShared(a, b []Range) (address machine.Address, shared bool) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].End <= b[0].Start:
			a = a[1:]
		case b[0].End <= a[0].Start:
			b = b[1:]
		default:
			return max(a[0].Start, b[0].Start), true
		}
	}
	return 0, false
}

// Len counts the ranges that the set keeps, of which some may join.
func (s *Set) Len() int { return len(s.ranges) }
