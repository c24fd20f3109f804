package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// maxReach bounds the bytes that an access of a row covers, so that distances modulo 2^32 tell all.
	maxReach = 1 << 29
	// maxPairs bounds the tests before a row.
	maxPairs = 128
)

// reach says where an access of a row may go: in round r to the bytes `within`, counted
// from the sum of the terms in the first round plus r steps.
type reach struct {
	terms   []term
	step    int64
	within  ssa.Range
	isStore bool
}

func (x reach) width() int64 { return x.within.Max - x.within.Min + 1 }

// findReaches reports whether all the accesses can be bounded, and each store has a place of its own in each round.
func (r *row) findReaches() bool {
	stores := 0
	for _, b := range r.Blocks {
		for _, v := range b.Values {
			if ssa.IsAccess(v) && !r.addReach(v) {
				return false
			}
		}
	}
	for _, x := range r.reaches {
		step := max(x.step, -x.step)
		if x.isStore && x.width() > step || x.width() > maxReach {
			return false
		} else if x.isStore {
			stores++
		}
		r.mostRounds = min(r.mostRounds, maxReach/max(step, 1))
	}
	return stores*len(r.reaches) <= maxPairs && r.mostRounds >= leastRounds
}

// addReach joins accesses that differ only in what is bounded, as those of a stencil do.
func (r *row) addReach(access *ir.Value) bool {
	address := sumOf(access.Args[0])
	x := reach{within: ssa.Range{Max: int64(ssa.AccessSize(access)) - 1}, isStore: ssa.IsStore(access)}
	for _, t := range address.terms {
		if step := r.Step(t.value); !step.Unknown {
			x.terms, x.step = append(x.terms, t), ssa.WrapTo(wasm.I32, x.step+step.Size*t.scale)
		} else {
			x.within = x.within.Plus(r.ranges.At(t.value, access.Block).Times(ssa.Exactly(t.scale)))
		}
	}
	if x.within.Width() >= maxReach {
		return false
	}
	first := ssa.WrapTo(wasm.I32, x.within.Min+address.constant)
	x.within = ssa.Range{Min: first, Max: first + x.width() - 1}
	for i, other := range r.reaches {
		both := other.within.Union(x.within)
		isNear := both.Width() < uint64(max(x.step, -x.step)) || !x.isStore && both.Width() < uint64(x.width()+other.width()+nearStep)
		if isNear && other.isStore == x.isStore && slices.Equal(other.terms, x.terms) {
			r.reaches[i].within = both
			return true
		}
	}
	r.reaches = append(r.reaches, x)
	return true
}

// mayOverlap is not zero if one of some rounds may touch what another stores.
func (r *row) mayOverlap(rounds *ir.Value) *ir.Value {
	firsts, starts, sizes := make([]*ir.Value, len(r.reaches)), make([]*ir.Value, len(r.reaches)), make([]*ir.Value, len(r.reaches))
	steps := r.With(wasm.I32Sub, rounds, 1)
	for i, x := range r.reaches {
		firsts[i] = r.I32(int(x.within.Min))
		for _, t := range x.terms {
			firsts[i] = r.Add(firsts[i], r.With(wasm.I32Mul, r.First(r.Builder, t.value), t.scale))
		}
		starts[i] = r.Add(firsts[i], r.With(wasm.I32Mul, steps, min(x.step, 0)))
		sizes[i] = r.With(wasm.I32Add, r.With(wasm.I32Mul, steps, max(x.step, -x.step)), x.width())
	}
	startsIn := func(i, j int) *ir.Value { return r.Op(wasm.I32LtU, r.Op(wasm.I32Sub, starts[i], starts[j]), sizes[j]) }
	overlap := r.I32(0)
	for i, store := range r.reaches {
		for j, other := range r.reaches {
			if !store.isStore || other.isStore && j <= i {
				continue
			}
			meet := r.Op(wasm.I32Or, startsIn(i, j), startsIn(j, i))
			// Two that keep within one step of each other meet only in the same round, as in an update in place.
			if step := max(store.step, -store.step); other.step == store.step && other.width() <= step {
				distance := r.With(wasm.I32Add, r.Op(wasm.I32Sub, firsts[j], firsts[i]), step-store.width())
				meet = r.Op(wasm.I32And, meet, r.With(wasm.I32GtU, distance, 2*step-store.width()-other.width()))
			}
			overlap = r.Op(wasm.I32Or, overlap, meet)
		}
	}
	return r.Op(wasm.I32And, overlap, r.With(wasm.I32Ne, rounds, 0))
}
