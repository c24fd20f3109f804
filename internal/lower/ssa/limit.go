package ssa

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Limit is a test in each round of a loop, which compares a value that moves in even steps with one from outside.
type Limit struct {
	test, moving, end *ir.Value
	step              int64
	// op is the Generic comparison of the two under which the loop goes on.
	op ir.Op
	// holds is the test's outcome under which it does.
	holds bool
	in    *Induction
}

// maxLimitStep keeps a step from overflowing.
const maxLimitStep = 1 << 30

// Limits gives those of a loop, and whether it has no other way to end.
func (in *Induction) Limits() (limits []Limit, all bool) {
	all = true
	var split func(condition *ir.Value, holds bool, depth int)
	split = func(condition *ir.Value, holds bool, depth int) {
		isBoth := condition.Op == wasm.I32And && holds && in.f.IsBool(condition.Args[0]) && in.f.IsBool(condition.Args[1])
		if depth > 0 && (isBoth || condition.Op == wasm.I32Or && !holds) {
			split(condition.Args[0], holds, depth-1)
			split(condition.Args[1], holds, depth-1)
		} else if limit, ok := in.limitOf(condition, holds); ok {
			limits = append(limits, limit)
		} else {
			all = false
		}
	}
	for _, b := range in.Blocks {
		switch stays := slices.IndexFunc(b.Succs, in.Loop.Contains); {
		case stays >= 0 && in.Loop.Contains(b.Succs[len(b.Succs)-1-stays]):
		case stays >= 0 && b.Loop == in.Loop && b.Dominates(in.Loop.Last):
			split(b.Control, stays == 0, 2)
		default:
			all = false
		}
	}
	return limits, all && len(limits) > 0
}

// limitOf accepts only a value that moves towards its end.
func (in *Induction) limitOf(condition *ir.Value, holds bool) (l Limit, ok bool) {
	try := func(x *ir.Value, op ir.Op, end *ir.Value) {
		if step := in.Step(x); !step.Unknown && (!step.extended || x.Type == wasm.I32) && !in.Loop.Contains(end.Block) {
			l = Limit{condition, x, end, WrapTo(x.Type, step.Size), op, holds, in}
		}
	}
	if IsIntCompare(condition.Op) {
		eachComparison(condition, holds, try)
	} else if holds {
		try(condition, wasm.I32Ne, in.f.I32(0))
	}
	towards := []ir.Op{wasm.I32Ne, wasm.I32LtS, wasm.I32LeS}
	if l.step < 0 {
		towards = []ir.Op{wasm.I32Ne, wasm.I32GtS, wasm.I32GeS}
	}
	return l, l.step != 0 && magnitude(l.step) < maxLimitStep && slices.Contains(towards, WithSign(l.op))
}

// SureRounds builds, before the loop, a 32-bit number of rounds up to a most that the test is sure to allow.
func (l Limit) SureRounds(b *Builder, most *ir.Value) *ir.Value {
	first := l.in.First(b, l.moving)
	distance := b.Op(wasm.I32Sub, l.end, first)
	if l.step < 0 {
		distance = b.Op(wasm.I32Sub, first, l.end)
	}
	step := int64(magnitude(l.step))
	// If this overflows it only gives fewer rounds.
	switch WithSign(l.op) {
	case wasm.I32LtS, wasm.I32GtS:
		distance = b.With(wasm.I32Add, distance, step-1)
	case wasm.I32LeS, wasm.I32GeS:
		distance = b.With(wasm.I32Add, distance, step)
	}
	rounds := b.With(wasm.I32DivU, distance, step)
	if rounds.Type == wasm.I64 {
		rounds = b.Choose(b.With(wasm.I32LtU, rounds, math.MaxInt32), b.Op(wasm.I32WrapI64, rounds), most)
	}
	return b.Choose(b.Op(l.op, first, l.end), b.Choose(b.Op(wasm.I32LtU, rounds, most), rounds, most), b.I32(0))
}

// MostRounds estimates how many rounds the test allows at most. It ignores overflow, so it may
// guide a choice but proves nothing. Without ranges it knows only windows of a fixed size.
func (l Limit) MostRounds(ranges *Ranges) int64 {
	phi, addend := SplitConstant(l.moving)
	if phi.Op != ir.Phi {
		return math.MaxInt32
	}
	from, to := phi.Args[0], l.end
	if l.step < 0 {
		from, to, addend = to, from, -addend
	}
	distance, known := usualDistance(from, to, FactDepth)
	if preheader := Preheader(l.in.Loop); !known && ranges != nil {
		distance, known = ranges.At(to, preheader).Plus(ranges.At(from, preheader).Times(Exactly(-1))).Max, true
	}
	if !known || distance < 0 {
		return math.MaxInt32
	}
	return min((distance-addend)/int64(magnitude(l.step)), math.MaxInt32-1) + 1
}

// Window is a counter that a comparison tests against an end.
type Window struct {
	Counter
	// Test compares its operand Side, which is the counter plus Addend, with End.
	Test, End *ir.Value
	Side      int
	Addend    int64
	limit     Limit
}

// Windows gives those among the loop's limits.
func (in *Induction) Windows() (windows []Window) {
	limits, _ := in.Limits()
	for _, l := range limits {
		phi, addend := SplitConstant(l.moving)
		if counter, ok := CounterOf(phi); ok && IsIntCompare(l.test.Op) {
			windows = append(windows, Window{counter, l.test, l.end, slices.Index(l.test.Args, l.moving), addend, l})
		}
	}
	return windows
}

// Stays is the outcome of the test under which the loop goes on.
func (w Window) Stays() bool { return w.limit.holds }

// Rounds gives how often the test lets the loop go on, if the end is some distance above the
// first value and nothing wraps around. It is 0 if the counter misses the end.
func (w Window) Rounds(distance int64) int64 {
	step := w.limit.step
	if step < 0 {
		step, distance = -step, -distance
	}
	switch op := WithSign(w.limit.op); {
	case distance < 0, op == wasm.I32Ne && distance%step != 0:
		return 0
	case op == wasm.I32LeS || op == wasm.I32GeS:
		return distance/step + 1
	}
	return (distance + step - 1) / step
}

// FixedRounds gives how often the test lets the loop go on, if both ends are small constants, and otherwise 0.
func (w Window) FixedRounds() int64 {
	isSmall := func(n int64) bool { return n >= 0 && n < maxLimitStep }
	if w.Start.Op != ir.Const || w.End.Op != ir.Const {
		return 0
	}
	first, end := Signed(w.Start)+w.Addend, Signed(w.End)
	if rounds := w.Rounds(end - first); isSmall(first) && isSmall(end) && isSmall(first+rounds*w.limit.step) {
		return rounds
	}
	return 0
}

// usualDistance finds the constant between the ends of a window, also if they are clamped.
func usualDistance(from, to *ir.Value, depth int) (_ int64, found bool) {
	from, fromAddend := SplitConstant(from)
	to, toAddend := SplitConstant(to)
	var choices [][2]*ir.Value
	switch {
	case from == to:
		return toAddend - fromAddend, true
	case from.Op == ir.Const && to.Op == ir.Const:
		return Signed(to) - Signed(from), depth == FactDepth
	case depth == 0:
	case from.Op == wasm.Select:
		choices = [][2]*ir.Value{{from.Args[0], to}, {from.Args[1], to}}
	case to.Op == wasm.Select:
		choices = [][2]*ir.Value{{from, to.Args[0]}, {from, to.Args[1]}}
	}
	for _, ends := range choices {
		if distance, found := usualDistance(ends[0], ends[1], depth-1); found {
			return distance + toAddend - fromAddend, true
		}
	}
	return 0, false
}
