package opt

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// The window is 2 GiB of the 4 that a low half can tell apart, and an access to
// the other 2 traps by itself. So an address that is up to 2 GiB before or after
// the window needs no check, and a check may put its limits anywhere in there:
//
//	  wraps  |     traps     |    window    |     traps     |  wraps
//	         |<------------------ may pass ---------------->|
//	                         |<-must pass ->|
//
// That slack pays for leaving out of a check all that is roughly known: the
// pointer, constants and small indices. What remains is mostly one 32-bit index.

const (
	// leastSlack is what is kept of it, for neighbouring lanes and accesses to share a check.
	leastSlack = 1 << 24
	// privateReach is how far from the window's other end an index into a shared or
	// local array may fault, though its address is valid. It would have to be nearly 2 GiB.
	privateReach = 1 << 26
)

// check is the test that an access needs: that the sum of some terms lies within limits.
type check struct {
	terms     []term
	limits    ssa.Range
	tolerance int64
	// isIndex says that 32 bits are enough to compute the sum.
	isIndex bool
}

// passing gives the sums that may get past the check.
func (c *check) passing() ssa.Range {
	return c.limits.Plus(ssa.Range{Min: -c.tolerance, Max: c.tolerance})
}

// checkPlanner goes through the accesses in their order, since each check tells more about
// later ones.
type checkPlanner struct {
	window ssa.Range
	ranges *ssa.Ranges
	spaces *ssa.Spaces
	// latest has the last check of each list of terms.
	latest map[string]placedCheck
}

// placedCheck is what an earlier check has let through, for the blocks that its own dominates.
type placedCheck struct {
	block   *ir.Block
	passing ssa.Range
}

// planChecks gives a check for each access that needs one.
func planChecks(u *ssa.Unit) map[*ir.Value]*check {
	base := int64(u.Config.Base)
	p := checkPlanner{
		window: ssa.Range{Min: base, Max: base + machine.WindowSize - 1},
		ranges: ssa.FindRanges(u.Code), spaces: ssa.FindSpaces(u.Code), latest: map[string]placedCheck{},
	}
	checks := map[*ir.Value]*check{}
	for v := range u.Code.All {
		if ssa.IsAccess(v) {
			checks[v] = p.checkOf(v.Args[0], v.Block)
		}
	}
	return checks
}

// boundedTerm is a term with the range of its product.
type boundedTerm struct {
	term
	ssa.Range
}

// checkOf gives nil if the address cannot wrap around.
func (p *checkPlanner) checkOf(address *ir.Value, at *ir.Block) *check {
	s := sumOf(address)
	mustPass, mayPass := p.window, p.window.Plus(ssa.Range{Min: -machine.WindowSize, Max: machine.WindowSize})
	whole := ssa.Exactly(s.constant)
	var terms []boundedTerm
	for _, t := range s.terms {
		r := p.ranges.At(t.value, at).Times(ssa.Exactly(t.scale))
		terms, whole = append(terms, boundedTerm{t, r}), whole.Plus(r)
	}
	if whole.Within(mayPass) {
		return nil
	}

	// Leaving a term out widens what must pass of the others, and narrows what may.
	slices.SortStableFunc(terms, func(x, y boundedTerm) int { return cmp.Compare(x.claim(), y.claim()) })
	var rest []term
	for _, t := range terms {
		likely := t.Range
		if t.isPointer() && t.Width() > 2*privateReach && p.spaces.IsPrivate(t.value) && p.spaces.IsPrivate(address) {
			likely = ssa.Range{Min: t.Min + privateReach, Max: t.Max - privateReach}
		}
		must := ssa.Range{Min: mustPass.Min - likely.Max, Max: mustPass.Max - likely.Min}
		may := ssa.Range{Min: mayPass.Min - t.Min, Max: mayPass.Max - t.Max}
		if t.Within(ssa.Range{Min: -1 << 40, Max: 1 << 40}) && must.Min-may.Min >= leastSlack {
			mustPass, mayPass = must, may
		} else {
			rest = append(rest, t.term)
		}
	}
	slack := mustPass.Min - mayPass.Min
	c := &check{terms: rest, tolerance: slack / 4}
	c.limits.Min = mayPass.Min + slack/2 - s.constant
	c.limits.Max = c.limits.Min + min(int64(mayPass.Width())-slack, math.MaxUint32)

	// The constant is as large as the kernel likes, so the limits too are modulo 2^64.
	if c.limits.Within(ssa.Range{Min: -1 << 42, Max: 1 << 42}) && c.limits.Min < c.limits.Max {
		if p.isCheckedBefore(c, mayPass.Plus(ssa.Exactly(-s.constant)), at) {
			return nil
		}
		p.narrowToIndex(c, at)
	}
	return c
}

// isPointer guesses that a term is the one that the others are added to.
func (t boundedTerm) isPointer() bool {
	return t.scale == 1 && t.Min >= 0 && t.Width() >= machine.WindowSize/4 && t.Width() <= machine.WindowSize+privateReach
}

// claim orders the terms by how much it helps to leave them out: the pointer, and then the smallest.
func (t boundedTerm) claim() uint64 {
	if t.isPointer() {
		return 0
	}
	return t.Width()
}

// isCheckedBefore looks for a check of the same terms that has let only
// acceptable sums through. If there is none, c becomes the one to look at.
func (p *checkPlanner) isCheckedBefore(c *check, acceptable ssa.Range, at *ir.Block) bool {
	var key []byte
	for _, t := range c.terms {
		key = fmt.Append(key, t.value.ID, t.scale, ";")
	}
	if old, ok := p.latest[string(key)]; ok && old.block.Dominates(at) && old.passing.Within(acceptable) {
		return true
	}
	p.latest[string(key)] = placedCheck{at, c.passing()}
	return false
}

// narrowToIndex counts the sum in elements instead of bytes, if it then has at most 2^32 values.
func (p *checkPlanner) narrowToIndex(c *check, at *ir.Block) {
	var size int64
	for _, t := range c.terms {
		size = commonDivisor(size, t.scale)
	}
	if size <= 0 || bits.Len64(uint64(size)) > 30 {
		return
	}
	var index ssa.Range
	terms := slices.Clone(c.terms)
	for i := range terms {
		terms[i].scale /= size
		index = index.Plus(p.ranges.At(terms[i].value, at).Times(ssa.Exactly(terms[i].scale)))
	}
	// Rounding inwards loses no multiple of the size.
	limits := index.Intersect(ssa.Range{Min: -floorDivide(-c.limits.Min, size), Max: floorDivide(c.limits.Max, size)})
	if !index.Within(ssa.Range{Min: -1 << 32, Max: 1 << 32}) || index.Width() > math.MaxUint32 || limits.Min > limits.Max {
		return
	}
	// Just below an unsigned index's 0 lie its largest values, which must not pass.
	c.tolerance = min(c.tolerance/size, limits.Min+math.MaxUint32-index.Max, index.Min+math.MaxUint32-limits.Max)
	c.terms, c.limits, c.isIndex = terms, limits, true
	if t := terms[0]; len(terms) == 1 && t.scale == 1 {
		p.assume(t.value, c.passing().Intersect(index), at)
	}
}

// assume passes on what a check has shown to the value that the index is made
// from, so that a[i + 1] needs none after a[i].
func (p *checkPlanner) assume(v *ir.Value, within ssa.Range, at *ir.Block) {
	p.ranges.Assume(v, within, at)
	if base, addend := ssa.SplitConstant(v); base != v {
		p.assume(base, within.Plus(ssa.Exactly(addend).Times(ssa.Exactly(-1))).Wrapped(v.Type), at)
	} else if ssa.IsExtension(v) {
		p.assume(v.Args[0], within.Wrapped(wasm.I32), at)
	}
}

func commonDivisor(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func floorDivide(n, divisor int64) int64 { return (n - (n%divisor+divisor)%divisor) / divisor }
