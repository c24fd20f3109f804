package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// maxRow is the most operations in a round, and leastRounds the fewest rounds that are worth turning.
	maxRow      = 1000
	leastRounds = 8
	// leastTotalled is the fewest that repay joining the lanes' shares, if that is all there is to do.
	leastTotalled = 24
)

// TurnRows vectorises along a thread's own loop, where that goes through a row and its neighbours'
// rows are far away. The loop's round becomes a function of its own, whose threads are the
// rounds. An ssa.OpRow runs most of them, if a test shows that none touches what another
// stores. The loop stays, for the last few or else for all.
func TurnRows(f *ssa.Function) {
	ssa.ShapeLoops(f)
	var candidates []*ssa.Induction
	for _, loop := range f.Loops {
		if induction := ssa.InductionOf(f, loop); isRow(induction) {
			candidates = append(candidates, induction)
		}
	}
	if len(candidates) == 0 {
		return
	}
	across, ranges := plan.ShapesOf(f), ssa.FindRanges(f)
	var chosen []*row
	// Inner loops come first, and rule out those around them.
	for _, induction := range slices.Backward(candidates) {
		if len(chosen) > 0 && induction.Loop.Contains(chosen[len(chosen)-1].Loop.Header) {
			continue
		}
		r := &row{Induction: induction, Builder: f.NewBuilder(false), ranges: ranges}
		r.total, _ = totalOf(induction)
		if r.isBetterThan(across) && r.findReaches() && r.extractRound() {
			chosen = append(chosen, r)
		}
	}
	for _, r := range chosen {
		r.runBeforeLoop()
	}
}

// isRow reports whether a loop is counted and hands nothing but counters and a total from round to
// round, and whether it stores a little further in each or else makes its total from consecutive elements.
func isRow(induction *ssa.Induction) bool {
	loop := induction.Loop
	if loop.Last.Index-loop.Header.Index > maxRow || ssa.SizeOf(induction.Blocks) > maxRow {
		return false
	}
	t, ok := totalOf(induction)
	if !ok {
		return false
	}
	var fills, reads, strays bool
	for _, b := range induction.Blocks {
		for _, v := range b.Values {
			if !plan.CanVersion(v) || ssa.IsAtomic(v) {
				return false
			}
			if !ssa.IsAccess(v) {
				continue
			}
			step, size := induction.Step(v.Args[0]), int64(ssa.AccessSize(v))
			isNear := !step.Unknown && step.Size != 0 && step.Distance() <= ssa.Quad*size
			fills, reads, strays = fills || isNear && ssa.IsStore(v), reads || isNear, strays || step.Unknown || step.Distance() > size
		}
	}
	_, isCounted := induction.Limits()
	return isCounted && (fills || t.phi != nil && reads && !strays && induction.MostRounds(nil) >= leastTotalled)
}

// row is a loop that may be turned.
type row struct {
	*ssa.Induction
	*ssa.Builder
	ranges  *ssa.Ranges
	reaches []reach
	// total has no phi if the loop has none.
	total total
	// mostRounds bounds those that are run side by side.
	mostRounds int64
	// round is the function, and inputs are what it takes from the thread.
	round  *ssa.Function
	inputs []*ir.Value
}

// isBetterThan compares how many accesses are contiguous in each direction.
func (r *row) isBetterThan(across *plan.Shapes) bool {
	if across == nil {
		return false
	}
	r.mostRounds = r.MostRounds(r.ranges)
	score := 0
	for _, b := range r.Blocks {
		for _, v := range b.Values {
			if !ssa.IsAccess(v) {
				continue
			}
			stride, regular := across.Of(v.Args[0]).Stride()
			score += ease(v, r.Step(v.Args[0])) - ease(v, ssa.Step{Size: stride, Unknown: !regular})
		}
	}
	return score > 0 && r.mostRounds >= leastRounds
}

// ease rates an access by the distance between its lanes.
func ease(access *ir.Value, step ssa.Step) int {
	switch size := int64(ssa.AccessSize(access)); {
	case step.Unknown || step.Distance() > ssa.Quad*size || step.Size == 0 && ssa.IsStore(access):
		return 0
	case step.Distance() > size:
		return 1
	}
	return 2
}

// extractRound copies the loop into a function that does the round whose number is its thread's.
func (r *row) extractRound() bool {
	r.round = ssa.NewFunction(r.Name)
	r.round.Checks, r.round.Hybrid = r.Checks, r.Hybrid
	r.round.Given[ssa.Source{Op: ssa.OpThread}] = ssa.Range{Max: r.mostRounds}
	b, c, header := r.round.NewBuilder(false), ssa.NewCloner(r.round), r.Loop.Header
	b.Block, b.Pos = b.Blocks[0], header.Pos
	b.Split()
	for _, block := range r.Blocks {
		block.EachUse(func(_ *ir.Value, use **ir.Value) {
			if v := *use; !r.Loop.Contains(v.Block) && c.Values[v] == nil {
				c.Values[v] = r.input(b, v)
			}
		})
	}
	for _, phi := range header.Phis {
		if counter, ok := ssa.CounterOf(phi); ok {
			c.Values[phi] = counterAfter(b, counter, b.Value(ssa.OpThread, wasm.I32, 0), c.Of)
		} else {
			c.Values[phi] = b.Constant(phi.Type, uint64(r.total.neutral))
		}
	}
	// No round of the row leaves the loop.
	exit := b.EmptyBlock()
	for _, block := range r.Blocks {
		for _, next := range block.Succs {
			if !r.Loop.Contains(next) {
				c.Blocks[next] = exit
			}
		}
	}
	blocks := c.Clone(r.Blocks, func(pos ir.Pos) ir.Pos { return pos })
	for _, block := range blocks {
		if at := slices.Index(block.Succs, exit); at >= 0 {
			block.Kind, block.Control, block.Succs = ir.Jump, nil, slices.Delete(block.Succs, at, at+1)
		}
	}
	b.Jump(blocks[0])
	b.Blocks, b.Block = append(b.Blocks, blocks...), blocks[len(blocks)-1]
	if t := r.total; t.phi != nil {
		b.Value(ssa.OpShare, wasm.Void, uint64(t.op), b.With(wasm.I32Xor, c.Of(t.phi.Args[1]), t.neutral))
	}
	b.Block.Kind = ir.Return
	Simplify(r.round)
	return len(r.inputs) < abi.MaxRowInputs
}

// input gives the round's function one of the thread's values.
func (r *row) input(b *ssa.Builder, v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return b.Constant(v.Type, v.Aux)
	}
	source := ssa.Source{Op: ssa.OpInput, Aux: uint64(len(r.inputs))}
	if r.inputs = append(r.inputs, v); ssa.IsInt(v.Type) {
		b.Given[source] = r.ranges.At(v, ssa.Preheader(r.Loop))
	}
	return b.Value(source.Op, v.Type, source.Aux)
}

// counterAfter gives a counter's value after some rounds, from what `of` gives for its start and increments.
func counterAfter(b *ssa.Builder, counter ssa.Counter, rounds *ir.Value, of func(*ir.Value) *ir.Value) *ir.Value {
	if counter.Phi.Type == wasm.I64 {
		rounds = b.Op(wasm.I64ExtendI32U, rounds)
	}
	sum := of(counter.Start)
	for _, increment := range counter.Increments {
		sum = b.Add(sum, b.Op(wasm.I32Mul, rounds, of(increment)))
	}
	return sum
}

// runBeforeLoop lets the loop start where the row has stopped.
func (r *row) runBeforeLoop() {
	r.Block, r.Pos = ssa.Preheader(r.Loop), r.Loop.Header.Pos
	limits, _ := r.Limits()
	rounds := r.I32(int(r.mostRounds))
	for _, limit := range limits {
		rounds = limit.SureRounds(r.Builder, rounds)
	}
	rounds = r.With(wasm.I32And, rounds, -ssa.Quad)
	// All lanes go the same way, so that those with equal counts stay together in the loop.
	rounds = r.Choose(r.Value(ssa.OpAny, wasm.I32, 0, r.mayOverlap(rounds)), r.I32(0), rounds)
	r.Rows = append(r.Rows, r.round)
	shares := r.Value(ssa.OpRow, wasm.Void, uint64(len(r.Rows)-1), append([]*ir.Value{rounds}, r.inputs...)...)
	for _, phi := range r.Loop.Header.Phis {
		if counter, ok := ssa.CounterOf(phi); ok {
			phi.Args[0] = counterAfter(r.Builder, counter, rounds, func(v *ir.Value) *ir.Value { return v })
		} else {
			shares.Type = phi.Type
			phi.Args[0] = r.total.with(r.Builder, phi.Args[0], shares)
		}
	}
	for _, b := range r.Blocks {
		r.Cold[b] = true
	}
}
