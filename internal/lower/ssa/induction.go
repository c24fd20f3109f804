package ssa

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Induction tells how the values of one loop change from round to round. It
// needs the form that ShapeLoops gives, and works out only what it is asked.
type Induction struct {
	Loop   *ir.Loop
	Blocks []*ir.Block
	f      *Function
	steps  map[*ir.Value]Step
	firsts map[*ir.Value]*ir.Value
}

// InductionOf starts the analysis of a loop.
func InductionOf(f *Function, loop *ir.Loop) *Induction {
	return &Induction{loop, BlocksOf(f, loop), f, map[*ir.Value]Step{}, map[*ir.Value]*ir.Value{}}
}

// IsInvariant reports whether v's operands all come from outside the loop.
func IsInvariant(v *ir.Value, loop *ir.Loop) bool {
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return loop.Contains(arg.Block) })
}

// Counter is a phi of a loop's header to which each round adds the same.
type Counter struct {
	Phi, Start *ir.Value
	// Increments come from outside the loop, and sum to one round's step.
	Increments []*ir.Value
}

// CounterOf gives v as a counter of its own block's loop, if it is one.
func CounterOf(v *ir.Value) (_ Counter, ok bool) {
	if v.Op != ir.Phi || !v.Block.IsHeader() || !IsInt(v.Type) {
		return Counter{}, false
	}
	counter := Counter{Phi: v, Start: v.Args[0]}
	for next := v.Args[1]; next != v; {
		side := slices.IndexFunc(next.Args, func(arg *ir.Value) bool { return !v.Block.Loop.Contains(arg.Block) })
		if Generic(next.Op) != wasm.I32Add || side < 0 {
			return Counter{}, false
		}
		counter.Increments, next = append(counter.Increments, next.Args[side]), next.Args[1-side]
	}
	return counter, true
}

// Split rewrites the counter as its start plus a new one that starts at zero.
// Lanes that start apart can then share the new one. The old phi is left as a copy.
func (c Counter) Split(f *Function) (count *ir.Value) {
	header, t, pos := c.Phi.Block, c.Phi.Type, c.Phi.Pos
	count = f.Append(header, ir.Phi, t, pos, f.Constant(t, 0))
	next := count
	for _, increment := range c.Increments {
		next = f.Append(header.Loop.Last, Sized(wasm.I32Add, t), t, pos, next, increment)
	}
	count.Args = append(count.Args, next)
	sum := f.NewValue(header, Sized(wasm.I32Add, t), t, pos, c.Start, count)
	header.Values = slices.Insert(header.Values, 0, sum)
	c.Phi.Become(sum)
	return count
}

// Step is how much a value grows from one round of a loop to the next. Once
// addresses are narrowed, that of a 32-bit value is exact modulo 2^32.
type Step struct {
	Size    int64
	Unknown bool
	// extended says that the value has passed through 32 bits, where it may wrap around.
	extended bool
}

// Distance is the size without its sign.
func (s Step) Distance() int64 { return max(s.Size, -s.Size) }

func (s Step) plus(other Step) Step {
	return Step{s.Size + other.Size, s.Unknown || other.Unknown, s.extended || other.extended}
}
func (s Step) times(n int64) Step { return Step{s.Size * n, s.Unknown, s.extended} }

// Step gives the step of an integer.
func (in *Induction) Step(v *ir.Value) Step {
	s, seen := in.steps[v]
	if seen || !in.Loop.Contains(v.Block) {
		return s
	}
	counter, isCounter := CounterOf(v)
	switch op := Generic(v.Op); {
	case isCounter && v.Block == in.Loop.Header:
		for _, increment := range counter.Increments {
			s = s.plus(Step{Size: Signed(increment), Unknown: increment.Op != ir.Const})
		}
	case op == wasm.I32Add:
		s = in.Step(v.Args[0]).plus(in.Step(v.Args[1]))
	case op == wasm.I32Sub:
		s = in.Step(v.Args[0]).plus(in.Step(v.Args[1]).times(-1))
	case op == wasm.I32Shl && v.Args[1].Op == ir.Const:
		s = in.Step(v.Args[0]).times(1 << (v.Args[1].Aux % BitsOf(v.Type)))
	case op == wasm.I32Mul && v.Args[1].Op == ir.Const:
		s = in.Step(v.Args[0]).times(Signed(v.Args[1]))
	case op == OpInterleaved:
		s = in.Step(v.Args[0]).times(MaxWidth)
	case op == wasm.I32WrapI64 || IsExtension(v):
		s = in.Step(v.Args[0])
		s.extended = true
	default:
		s.Unknown = true
	}
	in.steps[v] = s
	return s
}

// First builds, in the preheader, what a value whose step is known is in the first round.
func (in *Induction) First(b *Builder, v *ir.Value) *ir.Value {
	switch {
	case !in.Loop.Contains(v.Block):
		return v
	case v.Op == ir.Phi:
		return v.Args[0]
	case in.firsts[v] == nil:
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = in.First(b, arg)
		}
		in.firsts[v] = b.Value(v.Op, v.Type, v.Aux, args...)
	}
	return in.firsts[v]
}

// MostRounds is the least of what the loop's limits estimate.
func (in *Induction) MostRounds(ranges *Ranges) int64 {
	most := int64(math.MaxInt32)
	limits, _ := in.Limits()
	for _, limit := range limits {
		most = min(most, limit.MostRounds(ranges))
	}
	return most
}

// Trips gives the most times that the loop's header can run, by following its
// constants, or 0 if that may be more than limit.
func (in *Induction) Trips(limit int) int {
	known := map[*ir.Value]uint64{}
	valueOf := func(v *ir.Value) (uint64, bool) {
		if v.Op == ir.Const {
			return v.Aux, true
		}
		bits, ok := known[v]
		return bits, ok
	}
	for trip := 1; trip <= limit; trip++ {
		next := map[*ir.Value]uint64{}
		for _, phi := range in.Loop.Header.Phis {
			if bits, ok := valueOf(phi.Args[min(trip-1, 1)]); ok {
				next[phi] = bits
			}
		}
		if len(next) == 0 {
			break
		}
		known = next
		for _, b := range in.Blocks {
			for _, v := range b.Values {
				if bits, ok := Evaluate(v, valueOf); ok {
					known[v] = bits
				}
			}
			if b.Kind != ir.If || b.Loop != in.Loop || !b.Dominates(in.Loop.Last) {
				continue
			}
			if bits, ok := valueOf(b.Control); ok && !in.Loop.Contains(b.Succs[1-min(bits, 1)]) {
				return trip
			}
		}
	}
	return 0
}

// Evaluate computes a pure operation, if valueOf knows its operands.
func Evaluate(v *ir.Value, valueOf func(*ir.Value) (uint64, bool)) (uint64, bool) {
	if !IsPure(v) || v.Op.Info().Class != wasm.Numeric {
		return 0, false
	}
	x, knownX := valueOf(v.Args[0])
	y, knownY := valueOf(v.Args[len(v.Args)-1])
	if !knownX || !knownY {
		return 0, false
	}
	return ir.Eval(v.Op, x, y)
}

// IsCounted reports whether what the loop reads has no say in when it ends.
func (in *Induction) IsCounted() bool {
	seen := map[*ir.Value]bool{}
	var dependsOnMemory func(v *ir.Value) bool
	dependsOnMemory = func(v *ir.Value) bool {
		if seen[v] || !in.Loop.Contains(v.Block) {
			return false
		}
		seen[v] = true
		computed := IsPure(v) || ir.MayTrap(v.Op) || v.Op == ir.Phi && v.Block == in.Loop.Header
		return !computed || slices.ContainsFunc(v.Args, dependsOnMemory)
	}
	hasExit := false
	for _, b := range in.Blocks {
		if !slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return !in.Loop.Contains(next) }) {
			continue
		}
		if b.Kind != ir.If || !b.Dominates(in.Loop.Last) || dependsOnMemory(b.Control) {
			return false
		}
		hasExit = true
	}
	return hasExit
}

// CountsInnerLoop reports whether a loop inside this one starts from, or runs
// up to, a value of this one that starts as a constant.
func (in *Induction) CountsInnerLoop() bool {
	const depth = 2
	isOwn := func(v *ir.Value) bool { return v.Op == ir.Phi && v.Block == in.Loop.Header && v.Args[0].Op == ir.Const }
	return slices.ContainsFunc(in.Blocks, func(b *ir.Block) bool {
		if b.Loop == in.Loop || !b.IsHeader() {
			return false
		}
		return b.Kind == ir.If && DependsOn(b.Control, isOwn, depth) ||
			slices.ContainsFunc(b.Phis, func(phi *ir.Value) bool { return DependsOn(phi.Args[0], isOwn, depth) })
	})
}
