package ir

import (
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/internal/wasm"
)

// Verify checks the invariants of an analyzed function.
func (f *Func) Verify() error {
	defined := make([]bool, f.NumValues)
	for v := range f.All {
		if defined[v.ID] {
			return fmt.Errorf("%s is defined twice", v)
		}
		defined[v.ID] = true
	}
	seen := make([]bool, f.NumValues)
	for i, b := range f.Blocks {
		if int(b.Index) != i {
			return fmt.Errorf("%s has a stale index", b)
		}
		if err := b.verifyEdges(); err != nil {
			return fmt.Errorf("%s: %w", b, err)
		}
		for v := range b.All {
			if err := v.verify(b, defined, seen); err != nil {
				return fmt.Errorf("%s in %s: %w", v, b, err)
			}
			seen[v.ID] = true
		}
		if c := b.Control; c != nil && (!seen[c.ID] || !c.Block.Dominates(b)) {
			return fmt.Errorf("%s: its control %s is not available", b, c)
		}
	}
	return nil
}

func (b *Block) verifyEdges() error {
	if want := map[BlockKind]int{Jump: 1, If: 2}[b.Kind]; len(b.Succs) != want || want == 2 && b.Succs[0] == b.Succs[1] {
		return fmt.Errorf("it has the successors %v", b.Succs)
	}
	for _, next := range b.Succs {
		if next.PredIndex(b) < 0 {
			return fmt.Errorf("%s does not know it as a predecessor", next)
		}
		if next.Index <= b.Index && !next.Dominates(b) {
			return fmt.Errorf("the edge to %s goes against the order", next)
		}
		entered := next.Loop
		if next.IsHeader() {
			entered = entered.Parent
		}
		if !entered.Contains(b) {
			return fmt.Errorf("the edge to %s enters a loop from the side", next)
		}
	}
	for _, pred := range b.Preds {
		if !slices.Contains(pred.Succs, b) {
			return fmt.Errorf("%s does not know it as a successor", pred)
		}
	}
	return nil
}

func (v *Value) verify(b *Block, defined, seen []bool) error {
	if v.Block != b || v.Op == Copy || v.Op == Phi && len(v.Args) != len(b.Preds) {
		return fmt.Errorf("it is a copy, in the wrong block, or a phi with the arguments %v", v.Args)
	}
	for i, arg := range v.Args {
		available := seen[arg.ID] && arg.Block.Dominates(b)
		if v.Op == Phi {
			available = defined[arg.ID] && arg.Block.Dominates(b.Preds[i])
		}
		if !available {
			return fmt.Errorf("its operand %s is not available", arg)
		}
		want := arg.Type
		if info := v.Op.Info(); info.Class >= wasm.Load && i == 0 && arg.Type == wasm.I64 {
			continue // a 64-bit module's address
		} else if info.Class != wasm.Other {
			want = info.Params[i]
		} else if v.Op == Phi || v.Op == wasm.Select && i < 2 {
			want = v.Type
		}
		if arg.Type != want {
			return fmt.Errorf("its operand %s is %s, not %s", arg, arg.Type, want)
		}
	}
	return nil
}
