package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// walkRounds is how many rounds of a walk become one.
	walkRounds = 4
	// maxWalk is the most operations in a round, and nearStep the most bytes between two.
	maxWalk  = 64
	nearStep = 64
)

// UnrollWalks repeats the body of each small loop that walks along memory. The
// copies keep the exits that they may take, and their accesses share one bounds check.
// It leaves those that TurnRows may want.
func UnrollWalks(f *ssa.Function) {
	unrollWalks(f, func(induction *ssa.Induction) bool { return !isRow(induction) })
}

// UnrollLeftRows does the same for those of them that have not been turned.
func UnrollLeftRows(f *ssa.Function) {
	unrollWalks(f, func(induction *ssa.Induction) bool { return !f.Cold[induction.Loop.Header] && isRow(induction) })
}

func unrollWalks(f *ssa.Function, wanted func(*ssa.Induction) bool) {
	ssa.ShapeLoops(f)
	outer, chosen, room := map[*ir.Loop]bool{}, map[*ir.Loop]int{}, unrolledKernel-ssa.SizeOf(f.Blocks[1:])
	fixed := map[*ir.Loop][]ssa.Window{}
	for _, loop := range slices.Backward(f.Loops) {
		outer[loop.Parent] = true
		if outer[loop] {
			continue
		}
		induction := ssa.InductionOf(f, loop)
		if size := ssa.SizeOf(induction.Blocks); size <= min(maxWalk, room/walkRounds) && isWalk(induction) && wanted(induction) {
			chosen[loop], room = walkRounds, room-(walkRounds-1)*size
			fixed[loop] = slices.DeleteFunc(induction.Windows(), func(w ssa.Window) bool { return w.FixedRounds() == 0 })
		}
	}
	variables, escaping := readEscaping(f, chosen)
	in := ssa.NewInsertion()
	for _, loop := range f.Loops {
		if chosen[loop] > 0 {
			in.After[loop.Last] = repeatBody(f, loop, fixed[loop], variables, escaping[ssa.Preheader(loop)])
		}
	}
	in.Apply(f)
	ssa.ResolveVariables(f, variables)
}

// isWalk reports whether some access moves on by a few bytes in each round, and
// nothing in the loop makes threads wait for each other.
func isWalk(induction *ssa.Induction) (walks bool) {
	for _, b := range induction.Blocks {
		for _, v := range b.Values {
			if ssa.IsAtomic(v) || ssa.IsCut(v) || v.Op == ir.Intrinsic {
				return false
			} else if ssa.IsAccess(v) {
				s := induction.Step(v.Args[0])
				walks = walks || !s.Unknown && s.Size != 0 && s.Distance() <= nearStep
			}
		}
	}
	return walks
}

// repeatBody gives the copies that follow the loop's own blocks. A window of fixed rounds can end in only one of them.
func repeatBody(f *ssa.Function, loop *ir.Loop, fixed []ssa.Window, variables *ir.Variables, escaping []*ir.Value) (copies []*ir.Block) {
	header, previous := loop.Header, ssa.NewCloner(f)
	for _, v := range escaping {
		variables.Write(v.Block, int(v.ID), v)
	}
	var rounds [][]*ir.Block
	for round := int64(1); round < walkRounds; round++ {
		var blocks []*ir.Block
		previous, blocks = cloneRound(loop, previous, 1, variables, escaping)
		rounds = append(rounds, blocks)
		for _, w := range fixed {
			if w.FixedRounds()%walkRounds == round {
				continue
			}
			test, same := previous.Of(w.Test), f.I32(0)
			test.Op, test.Args = wasm.I32Ne, []*ir.Value{same, same}
			if w.Stays() {
				test.Op = wasm.I32Eq
			}
		}
	}
	last := loop.Last
	last.Succs = nil
	for _, blocks := range rounds {
		last.Link(blocks[0])
		last, copies = blocks[len(blocks)-1], append(copies, blocks...)
	}
	last.Succs, header.Preds[1] = []*ir.Block{header}, last
	for _, phi := range header.Phis {
		phi.Args[1] = previous.Of(phi.Args[1])
	}
	return copies
}
