package replay

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// enter gives each round of a loop on one line a step of its own.
func (r *recorder) enter(w *interp.Warp, code *ir.Block, _ int) {
	if !r.follows(w) || isWhole(w) || !code.IsHeader() || !r.places.isUsersLoop(r.execution.Module.Lines, code.Loop) {
		return
	}
	r.warps[r.indexOf(w)].newRound |= w.Active
	r.open.isOver = r.open.isOver || r.open.header == code
	r.open.header = code
}

// beforeMark puts the change of a loop's counter into the step of the round that it is for, if the loop is on one line.
func (r *recorder) beforeMark(w *interp.Warp, mark *ir.Value) (isCounter bool) {
	isCounter, known := r.counters[mark]
	if !known {
		loop, lines := mark.Block.Loop, r.execution.Module.Lines
		isCounter = loop != nil && r.places.of(w).is(lines.Innermost(uint32(headOf(loop)))) && steers(loop, mark.Args[1])
		r.counters[mark] = isCounter
	}
	if isCounter && r.open.shows {
		r.open.isOver, r.open.header = true, nil
	}
	return isCounter
}

// headOf gives the place of a loop's test, or without one that of its jump back.
func headOf(loop *ir.Loop) ir.Pos {
	if test := testOf(loop); test != nil {
		return test.Pos
	}
	return loop.Last.Pos
}

// testOf gives the block that ends a loop at its start or its end, or nil.
func testOf(loop *ir.Loop) *ir.Block {
	for _, code := range []*ir.Block{loop.Header, loop.Last} {
		if isExit(loop, code) {
			return code
		}
	}
	return nil
}

func isExit(loop *ir.Loop, code *ir.Block) bool {
	return code.Kind == ir.If && (!loop.Contains(code.Succs[0]) || !loop.Contains(code.Succs[1]))
}

// steers reports whether a marked value goes into a loop's next round, whose end or addresses depend on it.
func steers(loop *ir.Loop, marked *ir.Value) bool {
	for marked.Op == wasm.I64ExtendI32U || marked.Op == wasm.I32ReinterpretF32 || marked.Op == wasm.I64ReinterpretF64 {
		marked = marked.Args[0]
	}
	var work []*ir.Value
	seen := map[*ir.Block]bool{}
	for blocks := []*ir.Block{loop.Header}; len(blocks) > 0; blocks = blocks[1:] {
		code := blocks[0]
		if seen[code] || !loop.Contains(code) {
			continue
		}
		seen[code], blocks = true, append(blocks, code.Succs...)
		if isExit(loop, code) {
			work = append(work, code.Control)
		}
		for _, v := range code.Values {
			for _, operand := range v.AddressOperands() {
				work = append(work, v.Args[operand])
			}
		}
	}
	for visited := map[*ir.Value]bool{}; len(work) > 0; work = work[1:] {
		switch v := work[0]; {
		case visited[v] || !loop.Contains(v.Block):
		case v.Op == ir.Phi && v.Block == loop.Header:
			if slices.Contains(v.Args, marked) {
				return true
			}
		default:
			visited[v], work = true, append(work, v.Args...)
		}
	}
	return false
}
