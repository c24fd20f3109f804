package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// maxStriding is the most operations in a loop that is copied, and leastStride the step in elements from which the block takes each round together.
	maxStriding = 1500
	leastStride = 128
	// maxSpread bounds how far apart a block's counters may be.
	maxSpread = 1 << 16
)

// striding is a loop whose threads count side by side, from places near each other, up to one end.
type striding struct {
	counter ssa.Counter
	// least is the part of the start that the block shares, to which a thread adds at most spread.
	least  sum
	spread int64
	// op is the comparison with the end under which the loop goes on.
	op  ir.Op
	end *ir.Value
}

// SplitWholeRounds puts before each grid-stride loop a copy for the rounds in which the whole block
// takes part. Its test is uniform, so it needs no masks, and the loop itself is left with the ragged end.
func SplitWholeRounds(f *ssa.Function) {
	ssa.ShapeLoops(f)
	if len(f.Loops) == 0 {
		return
	}
	isUniform := plan.FindUniform(f)
	found, chosen, room := map[*ir.Loop]striding{}, map[*ir.Loop]int{}, unrolledKernel-ssa.SizeOf(f.Blocks[1:])
	inChosen := map[*ir.Loop]bool{}
	for _, loop := range f.Loops {
		if inChosen[loop] = inChosen[loop.Parent]; inChosen[loop] {
			continue
		}
		size := ssa.SizeOf(ssa.BlocksOf(f, loop))
		if s, ok := stridingOf(f, loop, isUniform); ok && size <= min(maxStriding, room) {
			found[loop], chosen[loop], inChosen[loop], room = s, 1, true, room-size
		}
	}
	tests := map[*ir.Loop]*ir.Value{}
	for _, loop := range f.Loops {
		if s, ok := found[loop]; ok {
			tests[loop] = s.addTest(f, loop)
		}
	}
	variables, escaping := readEscaping(f, chosen)
	in := ssa.NewInsertion()
	for _, loop := range f.Loops {
		if test := tests[loop]; test != nil {
			in.Before[loop.Header] = copyWholeRounds(f, loop, test, variables, escaping[ssa.Preheader(loop)])
		}
	}
	in.Apply(f)
	ssa.ResolveVariables(f, variables)
}

func stridingOf(f *ssa.Function, loop *ir.Loop, isUniform func(*ir.Value, *ir.Block) bool) (s striding, ok bool) {
	header := loop.Header
	// Threads that disagreed on the copy's test would miss each other at its barriers and warp functions.
	differs := func(v *ir.Value) bool { return !isUniform(v, header) }
	if header.Kind != ir.If || !ssa.IsIntCompare(header.Control.Op) || loop.Contains(header.Succs[0]) == loop.Contains(header.Succs[1]) ||
		slices.ContainsFunc(header.Values, ssa.MustRun) {
		return s, false
	}
	s.op, s.end = ssa.Generic(header.Control.Op), header.Control.Args[1]
	index := header.Control.Args[0]
	if !loop.Contains(header.Succs[0]) {
		s.op = ssa.Negated[s.op]
	}
	if loop.Contains(s.end.Block) {
		s.op, s.end, index = ssa.Mirrored[s.op], index, s.end
	}
	phi, addend := ssa.SplitConstant(index)
	if s.counter, ok = ssa.CounterOf(phi); !ok || phi.Block != header || loop.Contains(s.end.Block) || differs(s.end) ||
		slices.ContainsFunc(s.counter.Increments, differs) || ssa.WithSign(s.op) != wasm.I32LtS && ssa.WithSign(s.op) != wasm.I32LeS {
		return s, false
	}
	start, own := sumOf(s.counter.Start), ssa.Exactly(0)
	for _, t := range start.terms {
		if differs(t.value) {
			own = own.Plus(f.RangeOf(t.value).Times(ssa.Exactly(t.scale)))
		} else {
			s.least.terms = append(s.least.terms, t)
		}
	}
	s.least.constant, s.spread = start.constant+addend+own.Min, int64(own.Width())
	induction := ssa.InductionOf(f, loop)
	step := induction.Step(phi)
	hasCut := slices.ContainsFunc(induction.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, ssa.IsCut) })
	return s, own.Width() > 0 && own.Width() < maxSpread && (hasCut || step.Unknown || step.Size >= leastStride)
}

// addTest gives a value of the header that tells whether every thread of the block passes the loop's own test.
func (s striding) addTest(f *ssa.Function, loop *ir.Loop) *ir.Value {
	b, header, t := f.NewBuilder(false), loop.Header, s.counter.Phi.Type
	b.Block, b.Pos = ssa.Preheader(loop), header.Pos
	least := f.Append(header, ir.Phi, t, header.Pos, s.least.build(b, t))
	next := least
	for _, increment := range s.counter.Increments {
		next = f.Append(loop.Last, ssa.Sized(wasm.I32Add, t), t, header.Pos, next, increment)
	}
	least.Args = append(least.Args, next)
	// Once the least is below the end, their distance cannot wrap around.
	b.Block = header
	return b.Op(wasm.I32And, b.Op(s.op, least, s.end), b.With(wasm.I32GtU, b.Op(wasm.I32Sub, s.end, least), s.spread))
}

// copyWholeRounds gives the copy's blocks, which go before the loop's.
func copyWholeRounds(f *ssa.Function, loop *ir.Loop, test *ir.Value, variables *ir.Variables, escaping []*ir.Value) []*ir.Block {
	header, preheader, c := loop.Header, ssa.Preheader(loop), ssa.NewCloner(f)
	copies := c.Clone(ssa.BlocksOf(f, loop), func(pos ir.Pos) ir.Pos { return pos })
	for _, v := range escaping {
		variables.Write(v.Block, int(v.ID), v)
		variables.Write(c.Blocks[v.Block], int(v.ID), c.Of(v))
	}
	first, last, rest := copies[0], copies[len(copies)-1], f.NewBlock(ir.Jump, header.Pos)
	preheader.Succs, rest.Succs, header.Preds[0] = nil, []*ir.Block{header}, rest
	preheader.Link(first)
	last.Link(first)
	if !loop.Contains(header.Succs[0]) {
		slices.Reverse(first.Succs)
	}
	first.Unlink(first.Succs[1])
	first.Link(rest)
	first.Control = c.Of(test)
	for _, phi := range header.Phis {
		phi.Args[0] = c.Of(phi)
	}
	return append(copies, rest)
}
