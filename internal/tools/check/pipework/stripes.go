package pipework

import "github.com/simtbox/simtbox/internal/machine"

// An operation's accesses mostly step evenly, and those of its warps lie side by side. They are gathered
// until it ends or another pipe acts, so that the footprint gets a few long ranges.

const (
	// maxGathered bounds the accesses that wait for their operation's end.
	maxGathered = 4096
	// lookBack is how many places in the code can gather at once.
	lookBack = 8
)

// stripes are count ranges of one size, each a stride after the last.
type stripes struct {
	touch
	start               machine.Address
	size, stride, count uint64
}

// take adds a range that continues them.
func (s *stripes) take(start machine.Address, size uint64) bool {
	switch distance := start.Sub(s.start); {
	case start < s.start:
		return false
	case s.count == 1 && distance <= s.size:
		s.size = max(s.size, distance+size)
	case size != s.size || s.count > 1 && distance != s.stride*s.count:
		return false
	case s.count == 1:
		s.stride, s.count = distance, 2
	default:
		s.count++
	}
	return true
}

// widen adds stripes that lie right behind these.
func (s *stripes) widen(next *stripes) bool {
	if next.start != s.start.Add(s.size) || next.count != s.count || s.count > 1 && next.stride != s.stride {
		return false
	}
	if s.size += next.size; s.count > 1 && s.size >= s.stride {
		s.size, s.count = s.size+(s.count-1)*s.stride, 1
	}
	return true
}

// latestOf finds the last of some stripes that are of a touch, if those are among the last few.
func latestOf(all []stripes, t *touch) *stripes {
	for i := len(all) - 1; i >= max(len(all)-lookBack, 0); i-- {
		if s := &all[i]; s.site == t.site && s.by == t.by && s.class == t.class && s.object == t.object {
			return s
		}
	}
	return nil
}

// gather reports whether the range starts new stripes.
func (c *Core) gather(t *touch, start machine.Address, size uint64) bool {
	if s := latestOf(c.gathered, t); s != nil && s.take(start, size) {
		return false
	}
	if len(c.gathered) == maxGathered {
		c.Flush()
	}
	c.gathered = append(c.gathered, stripes{touch: *t, start: start, size: size, count: 1})
	return true
}

// Flush judges the accesses that have been gathered.
func (c *Core) Flush() {
	merged := c.gathered[:0]
	for _, s := range c.gathered {
		if before := latestOf(merged, &s.touch); before == nil || !before.widen(&s) {
			merged = append(merged, s)
		}
	}
	for i := range merged {
		c.enter(&merged[i])
	}
	c.gathered = c.gathered[:0]
}
