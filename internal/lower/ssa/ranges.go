package ssa

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// There is one set of rules for the ranges of integers, and two ways to apply it.
// RangeOf looks a few operations deep and needs no analysis, so the builder can
// use it on code that is half written. Ranges also follows loops and branches.

// Source names a value that comes from the launch, such as a setting.
type Source struct {
	Op  ir.Op
	Aux uint64
}

// rangeFrom gives the range of any value but a phi, from those of its operands.
func (f *Function) rangeFrom(v *ir.Value, of func(*ir.Value) Range) Range {
	switch op := Generic(v.Op); {
	case !IsInt(v.Type):
	case op == ir.Const:
		return Exactly(Signed(v))
	case len(v.Args) == 0:
		if r, known := f.Given[Source{v.Op, v.Aux}]; known {
			return r.Wrapped(v.Type)
		}
	case IsCompare(op):
		return Range{0, 1}
	case op >= wasm.I32Clz && op <= wasm.I32Popcnt:
		return Range{0, int64(BitsOf(v.Type))}
	case op == wasm.I32Load8U || op == wasm.I32Load16U:
		return Range{0, 1<<(8*AccessSize(v)) - 1}
	case op == wasm.I32Load8S || op == wasm.I32Extend8S:
		return Range{math.MinInt8, math.MaxInt8}
	case op == wasm.I32Load16S || op == wasm.I32Extend16S:
		return Range{math.MinInt16, math.MaxInt16}
	case op == wasm.Select:
		return rangeOfSelect(v, of)
	case isTruncation(op):
		return rangeOfTruncation(v, of)
	case op == wasm.I32Sub && divisionUndone(v) != nil:
		division := divisionUndone(v)
		return applyRule(Generic(division.Op)+wasm.I32RemS-wasm.I32DivS, division, of)
	case op == wasm.I32Sub && isRoundedDown(v.Args[1], v.Args[0]):
		return Range{0, 1<<v.Args[1].Args[1].Aux - 1}
	case rangeRules[op] != nil:
		return applyRule(op, v, of)
	}
	return AllOf(v.Type)
}

// applyRule gives the range of an operation on v's operands.
func applyRule(op ir.Op, v *ir.Value, of func(*ir.Value) Range) Range {
	x, y := of(v.Args[0]), Range{}
	if len(v.Args) > 1 {
		y = of(v.Args[1])
	}
	if x.isEmpty() || y.isEmpty() {
		return noValues
	}
	return rangeRules[op](x, y, v.Type).Wrapped(v.Type)
}

// divisionUndone gives x / d if a difference is x - x / d * d, and otherwise nil.
func divisionUndone(difference *ir.Value) *ir.Value {
	if product := difference.Args[1]; Generic(product.Op) == wasm.I32Mul {
		for i, q := range product.Args {
			if WithSign(Generic(q.Op)) == wasm.I32DivS && q.Args[0] == difference.Args[0] && q.Args[1] == product.Args[1-i] {
				return q
			}
		}
	}
	return nil
}

// isRoundedDown reports whether v is x >> n << n, for a constant n.
func isRoundedDown(v, x *ir.Value) bool {
	if Generic(v.Op) != wasm.I32Shl || v.Args[1].Op != ir.Const || v.Args[1].Aux >= 31 {
		return false
	}
	q := v.Args[0]
	return (Generic(q.Op) == wasm.I32ShrU || Generic(q.Op) == wasm.I32ShrS) && q.Args[0] == x && q.Args[1] == v.Args[1]
}

// rangeOfSelect sees through minima, maxima and clamps, which choose what they compare.
func rangeOfSelect(v *ir.Value, of func(*ir.Value) Range) Range {
	arms, condition := [2]Range{of(v.Args[0]), of(v.Args[1])}, v.Args[2]
	rangeOf := func(x *ir.Value) Range {
		if side := slices.Index(v.Args[:2], x); side >= 0 {
			return arms[side]
		}
		return of(x)
	}
	all := noValues
	for side, r := range arms {
		if IsIntCompare(condition.Op) {
			eachComparison(condition, side == 0, func(x *ir.Value, op ir.Op, y *ir.Value) {
				if x == v.Args[side] {
					r = r.where(op, rangeOf(y))
				}
			})
		}
		all = all.Union(r)
	}
	return all
}

// eachComparison tells what the outcome of an integer comparison says of each of its operands.
func eachComparison(compare *ir.Value, holds bool, visit func(x *ir.Value, op ir.Op, y *ir.Value)) {
	if len(compare.Args) < 2 {
		return
	}
	op := Generic(compare.Op)
	if !holds {
		op = Negated[op]
	}
	visit(compare.Args[0], op, compare.Args[1])
	visit(compare.Args[1], Mirrored[op], compare.Args[0])
}

// RangeOf gives a range that the integer v never leaves.
func (f *Function) RangeOf(v *ir.Value) Range { return f.rangeWithin(v, FactDepth) }

func (f *Function) rangeWithin(v *ir.Value, depth int) Range {
	if depth == 0 && (v.Op == wasm.Select || isTruncation(v.Op) || rangeRules[Generic(v.Op)] != nil) {
		return AllOf(v.Type)
	}
	return f.rangeFrom(v, func(arg *ir.Value) Range { return f.rangeWithin(arg, depth-1) })
}

// Bound gives an unsigned value that the integer v never exceeds.
func (f *Function) Bound(v *ir.Value) uint64 { return f.RangeOf(v).unsignedMax(v.Type) }

// IsBool reports whether v is always 0 or 1.
func (f *Function) IsBool(v *ir.Value) bool { return f.Bound(v) <= 1 }

// IsNonNegative reports whether v means the same signed as unsigned.
func (f *Function) IsNonNegative(v *ir.Value) bool { return f.RangeOf(v).Min >= 0 }

// Ranges has the ranges of a thread's integers. They hold for the lanes that
// are active, which have passed the branches that a range may rest on.
type Ranges struct {
	f     *Function
	byID  []Range
	facts map[*ir.Value][]fact
}

// fact says that `value op other` holds in the blocks that from dominates, or
// without another value that it lies within a range.
type fact struct {
	from   *ir.Block
	op     ir.Op
	other  *ir.Value
	within Range
}

// maxFacts bounds what is kept of one value, so that asking for it takes constant time.
const maxFacts = 24

// FindRanges analyzes a function.
func FindRanges(f *Function) *Ranges {
	f.I32(0) // facts compare with it, so it needs its ID first
	rs := &Ranges{f, slices.Repeat([]Range{noValues}, int(f.NumValues)), map[*ir.Value][]fact{}}
	for _, b := range f.Blocks {
		if len(b.Preds) == 1 && b.Preds[0].Kind == ir.If {
			rs.learn(b.Preds[0].Control, b.Preds[0].Succs[0] == b, b, FactDepth)
		}
	}
	// Counters grow until nothing changes. The last sweeps take back what widening gave too much.
	const patientSweeps, tighteningSweeps = 12, 2
	for sweep := 0; ; sweep++ {
		grow := func(old, now Range, t ir.Type) Range { return widen(old, old.Union(now), t) }
		if sweep >= patientSweeps {
			grow = func(_, _ Range, t ir.Type) Range { return AllOf(t) }
		}
		if !rs.sweep(grow) {
			break
		}
	}
	for range min(tighteningSweeps, len(f.Loops)*tighteningSweeps) {
		rs.sweep(func(old, now Range, _ ir.Type) Range { return old.Intersect(now) })
	}
	return rs
}

// learn records what follows in a block from the outcome of a condition.
func (rs *Ranges) learn(condition *ir.Value, holds bool, from *ir.Block, depth int) {
	record := func(x *ir.Value, op ir.Op, y *ir.Value) { rs.record(x, fact{from: from, op: op, other: y}) }
	switch {
	case depth == 0:
	case condition.Op == wasm.I32And && holds, condition.Op == wasm.I32Or && !holds:
		rs.learn(condition.Args[0], holds, from, depth-1)
		rs.learn(condition.Args[1], holds, from, depth-1)
	case (condition.Op == wasm.I32Eq || condition.Op == wasm.I32Ne) && IsConstOf(condition.Args[1], 0):
		rs.learn(condition.Args[0], holds == (condition.Op == wasm.I32Ne), from, depth-1)
	case IsIntCompare(condition.Op):
		eachComparison(condition, holds, record)
	case holds:
		record(condition, wasm.I32Ne, rs.f.I32(0))
	}
}

func (rs *Ranges) record(v *ir.Value, known fact) {
	if facts := rs.facts[v]; len(facts) == maxFacts {
		// The first are the outermost guards, and the last is the nearest.
		facts[maxFacts-1] = known
	} else if v.Op != ir.Const {
		rs.facts[v] = append(facts, known)
	}
}

// Assume notes that v lies within a range from the caller's place in a block on.
// The caller must go through the code in its order, and not ask about earlier places again.
func (rs *Ranges) Assume(v *ir.Value, within Range, from *ir.Block) {
	rs.record(v, fact{from: from, within: within})
}

// sweep computes each range once, and reports whether that of a loop's phi has changed.
func (rs *Ranges) sweep(merge func(old, now Range, t ir.Type) Range) (changed bool) {
	for _, b := range rs.f.Blocks {
		for _, phi := range b.Phis {
			r := noValues
			for i, arg := range phi.Args {
				r = r.Union(rs.at(arg, b.Preds[i], 0))
			}
			if old := rs.byID[phi.ID]; b.IsHeader() {
				r = merge(old, r, phi.Type)
				changed = changed || r != old
			}
			rs.byID[phi.ID] = r
		}
		operand := func(arg *ir.Value) Range { return rs.at(arg, b, 0) }
		for _, v := range b.Values {
			rs.byID[v.ID] = rs.f.rangeFrom(v, operand)
		}
	}
	return changed
}

// widen moves each end that has grown to the next of a few limits, so that a
// counter need not be followed round by round. Stopping short of the type's
// limit lets one more step be added without overflow.
func widen(old, grown Range, t ir.Type) Range {
	all := AllOf(t)
	if old.isEmpty() {
		return grown
	}
	if limits := []int64{0, -1, -1 << 28, all.Min}; grown.Min < old.Min {
		grown.Min = limits[slices.IndexFunc(limits, func(limit int64) bool { return limit <= grown.Min })]
	}
	if limits := []int64{1 << 28, all.Max - 1, all.Max}; grown.Max > old.Max {
		grown.Max = limits[slices.IndexFunc(limits, func(limit int64) bool { return limit >= grown.Max })]
	}
	return grown
}

// Of gives the range of v where it is computed. It is empty if no lane does.
func (rs *Ranges) Of(v *ir.Value) Range { return rs.byID[v.ID] }

// ComparesSmall reports whether a comparison's operands are far from wrapping around, so that
// the sign of their difference decides it.
func (rs *Ranges) ComparesSmall(v *ir.Value) bool {
	limit := int64(1) << (BitsOf(v.Args[0].Type) - 3)
	small := Range{-limit, limit}
	if op := Generic(v.Op); op != WithSign(op) {
		small.Min = 0
	}
	return rs.At(v.Args[0], v.Block).Within(small) && rs.At(v.Args[1], v.Block).Within(small)
}

// At gives the range of v for the lanes that run a block.
func (rs *Ranges) At(v *ir.Value, b *ir.Block) Range {
	// A value may be computed before the guards of its operands, so it is worked out again from them.
	const depth = 4
	if r := rs.at(v, b, depth); !r.isEmpty() {
		return r
	}
	// No lane comes here, so any answer is right. This one is safe to compute with.
	return Exactly(0)
}

// at computes v again from its operands, to some depth, and then applies what is known of it
// in the block.
func (rs *Ranges) at(v *ir.Value, b *ir.Block, depth int) Range {
	if v.Op == ir.Const {
		return Exactly(Signed(v))
	}
	r := rs.byID[v.ID]
	if depth > 0 && IsPure(v) {
		r = r.Intersect(rs.f.rangeFrom(v, func(arg *ir.Value) Range { return rs.at(arg, b, depth-1) }))
	}
	for _, known := range rs.facts[v] {
		switch {
		case !known.from.Dominates(b):
		case known.other == nil:
			r = r.Intersect(known.within)
		case known.other.Op == ir.Const:
			r = r.where(known.op, Exactly(Signed(known.other)))
		default:
			r = r.where(known.op, rs.byID[known.other.ID])
		}
	}
	return r
}
