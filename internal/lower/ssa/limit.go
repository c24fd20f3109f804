package ssa

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Limit is the test in a loop's header that compares a counter, plus a constant, with a value from outside.
type Limit struct {
	counter      Counter
	addend, step int64
	// op is the Generic comparison of the two under which the loop goes on.
	op  ir.Op
	end *ir.Value
}

// maxLimitStep keeps a step from overflowing.
const maxLimitStep = 1 << 30

// Limit gives that test, if the loop has one and its counter moves towards the end.
func (in *Induction) Limit() (l Limit, ok bool) {
	header := in.Loop.Header
	if header.Kind != ir.If || !IsIntCompare(header.Control.Op) || in.Loop.Contains(header.Succs[0]) == in.Loop.Contains(header.Succs[1]) {
		return Limit{}, false
	}
	eachComparison(header.Control, in.Loop.Contains(header.Succs[0]), func(x *ir.Value, op ir.Op, end *ir.Value) {
		phi, addend := SplitConstant(x)
		if counter, isCounter := CounterOf(phi); isCounter && phi.Block == header && !in.Loop.Contains(end.Block) && !in.Step(phi).Unknown {
			l = Limit{counter, addend, WrapTo(phi.Type, in.Step(phi).Size), op, end}
		}
	})
	towards := []ir.Op{wasm.I32Ne, wasm.I32LtS, wasm.I32LeS}
	if l.step < 0 {
		towards = []ir.Op{wasm.I32Ne, wasm.I32GtS, wasm.I32GeS}
	}
	return l, l.step != 0 && magnitude(l.step) < maxLimitStep && slices.Contains(towards, WithSign(l.op))
}

// SureRounds builds a 32-bit number of rounds, up to a most, that the test is sure to allow.
func (l Limit) SureRounds(b *Builder, most int64) *ir.Value {
	first := b.With(wasm.I32Add, l.counter.Start, l.addend)
	distance := b.Op(wasm.I32Sub, l.end, first)
	if l.step < 0 {
		distance = b.Op(wasm.I32Sub, first, l.end)
	}
	rounds := b.With(wasm.I32DivU, distance, int64(magnitude(l.step)))
	rounds = b.Choose(b.With(wasm.I32LtU, rounds, most), rounds, b.Constant(rounds.Type, uint64(most)))
	if rounds.Type == wasm.I64 {
		rounds = b.Op(wasm.I32WrapI64, rounds)
	}
	return b.Choose(b.Op(l.op, first, l.end), rounds, b.I32(0))
}

// MostRounds estimates how often the loop goes round at most. It ignores overflow, so it may
// guide a choice but proves nothing.
func (l Limit) MostRounds(ranges *Ranges, preheader *ir.Block) int64 {
	from, to := l.ends()
	distance, isUsual := usualDistance(from, to, FactDepth)
	if !isUsual {
		distance = ranges.At(to, preheader).Plus(ranges.At(from, preheader).Times(Exactly(-1))).Max
	}
	if distance < 0 && WithSign(l.op) != l.op {
		return math.MaxInt32
	}
	return min(distance/int64(magnitude(l.step)), math.MaxInt32-1) + 1
}

// IsWindow reports whether the loop mostly has a fixed number of rounds, up to a most.
func (l Limit) IsWindow(most int64) bool {
	from, to := l.ends()
	distance, isUsual := usualDistance(from, to, FactDepth)
	return isUsual && distance/int64(magnitude(l.step)) <= most
}

func (l Limit) ends() (lower, upper *ir.Value) {
	if l.step < 0 {
		return l.end, l.counter.Start
	}
	return l.counter.Start, l.end
}

// usualDistance finds the constant between the ends of a window, also if they are clamped.
func usualDistance(from, to *ir.Value, depth int) (_ int64, found bool) {
	from, fromAddend := SplitConstant(from)
	to, toAddend := SplitConstant(to)
	var choices [][2]*ir.Value
	switch {
	case from == to:
		return toAddend - fromAddend, true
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
