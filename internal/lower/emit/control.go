package emit

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// placeLabels decides where the construct that each branch target follows opens:
// before a block, or just inside a loop. It has to hold all the branches, and nest.
func (e *emitter) placeLabels() map[label][]*ir.Block {
	follows := map[label][]*ir.Block{}
	type extent struct{ first, end *ir.Block }
	var closed []extent
	sources := map[*ir.Block]*ir.Block{}
	for _, l := range findLeaps(e.Code, e.Config.LeapDistance) {
		source := leapSource(e.Code, l.target)
		sources[l.target], e.leaps[source] = source, append(e.leaps[source], l)
	}
	for _, b := range e.Code.Blocks {
		first := cmp.Or(sources[b], b)
		for _, pred := range b.Preds {
			if pred.Index < first.Index {
				first = pred
			}
		}
		if first == b || sources[b] == nil && first.Index == b.Index-1 && first.Kind == ir.Jump && first.Loop.Contains(b) {
			continue
		}
		if left := ssa.OutermostExited(first, b); left != nil {
			first = left.Header
		}
		for ; len(closed) > 0 && closed[len(closed)-1].end.Index > first.Index; closed = closed[:len(closed)-1] {
			if earlier := closed[len(closed)-1].first; earlier.Index < first.Index {
				first = earlier
			}
		}
		closed = append(closed, extent{first, b})
		at := label{first, first.IsHeader() && first.Loop.Contains(b)}
		follows[at] = append(follows[at], b)
	}
	return follows
}

func (e *emitter) open(op ir.Op, l label) {
	e.code.Open(op)
	e.depths[l], e.labels = len(e.labels), append(e.labels, l)
}

// openAll opens a construct for each target, so that the nearest closes first.
func (e *emitter) openAll(targets []*ir.Block) {
	for _, target := range slices.Backward(targets) {
		e.open(wasm.Block, label{block: target})
	}
}

func (e *emitter) close() {
	e.code.Op(wasm.End)
	e.labels = e.labels[:len(e.labels)-1]
}

// branch goes to a loop's start if the edge leads back, and otherwise to the end of the
// construct that the target follows.
func (e *emitter) branch(from, to *ir.Block) {
	e.code.Op(wasm.Br, uint32(len(e.labels)-1-e.depths[label{to, to.Index <= from.Index}]))
}

// end writes a block's terminator, and falls through to the following block where it can.
func (e *emitter) end(b, following *ir.Block) {
	switch b.Kind {
	case ir.Return:
		e.storeFields()
		e.code.Op(wasm.Return)
		return
	case ir.Trap:
		e.code.Op(wasm.Unreachable)
		return
	}
	last := b.Succs[0]
	if b.Kind == ir.If {
		side := 1 - e.unlikelySide(b, following)
		// Unlike br_if, an if always shares one instruction with its comparison.
		last = b.Succs[1-side]
		e.condition(b.Control, b, side == 1)
		e.open(wasm.If, label{})
		e.jump(b, b.Succs[side], nil)
		// Without an else, wazero forgets on the other side which bounds it has checked.
		e.code.Op(wasm.Else)
		e.close()
	} else {
		e.endOperations()
	}
	e.jump(b, last, following)
}

// endOperations starts a new basic block for the jump. In a block that jumps to
// a join, wazero reloads a value into the register that the join wants it in,
// even if that holds a half-finished result, which is then lost.
func (e *emitter) endOperations() {
	e.code.Open(wasm.Block)
	e.code.Op(wasm.End)
}

// jump takes an edge, without an instruction if its target follows.
func (e *emitter) jump(from, to, following *ir.Block) {
	e.setPhis(from, to)
	if len(to.Values) == 0 && to.Kind == ir.Jump && to.Succs[0].Index < to.Index && to.Succs[0].Loop.Contains(from) {
		// Going round at once saves the usual path a jump over the refuelling.
		e.setPhis(to, to.Succs[0])
		e.branch(from, to.Succs[0])
	} else if to != following || to == from || !from.Loop.Contains(to) {
		e.branch(from, to)
	}
}

// unlikelySide picks the arm for the else, which wazero lays out last.
func (e *emitter) unlikelySide(b, following *ir.Block) int {
	unlikeliness := func(next *ir.Block) int {
		switch {
		case leavesLoop(b.Loop, next):
			return 3
		case e.Code.Cold[next] && len(next.Preds) == 1:
			return 2
		case next != following:
			return 1
		}
		return 0
	}
	if unlikeliness(b.Succs[1]) > unlikeliness(b.Succs[0]) {
		return 1
	}
	return 0
}

// leavesLoop reports whether a block is outside the loop, or only leads there.
func leavesLoop(loop *ir.Loop, b *ir.Block) bool {
	return !loop.Contains(b) || b.Kind == ir.Jump && !loop.Contains(b.Succs[0])
}

// setPhis passes all the values over the operand stack, since one phi may be another's
// operand.
func (e *emitter) setPhis(from, to *ir.Block) {
	for _, phi := range to.Phis {
		e.get(phi.Args[to.PredIndex(from)])
	}
	for _, phi := range slices.Backward(to.Phis) {
		e.code.Op(wasm.LocalSet, e.local(phi))
	}
}

// loopExits is where a loop goes on, and the values that are used from there on.
type loopExits struct {
	targets []*ir.Block
	values  []*ir.Value
}

// findExits gives what a bypass of each loop has to define.
func findExits(f *ssa.Function) map[*ir.Loop]*loopExits {
	exits := map[*ir.Loop]*loopExits{}
	for _, loop := range f.Loops {
		exits[loop] = &loopExits{}
	}
	type escape struct {
		v    *ir.Value
		loop *ir.Loop
	}
	seen := map[escape]bool{}
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			for loop := b.Loop; !loop.Contains(next); loop = loop.Parent {
				if e := exits[loop]; !slices.Contains(e.targets, next) {
					e.targets = append(e.targets, next)
				}
			}
		}
		ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
			for v, loop := *use, (*use).Block.Loop; !loop.Contains(at); loop = loop.Parent {
				if !seen[escape{v, loop}] {
					seen[escape{v, loop}], exits[loop].values = true, append(exits[loop].values, v)
				}
			}
		})
	}
	return exits
}

// bypass adds branches around a loop that are never taken. wazero counts all
// that a loop's header dominates as part of the loop, and would keep the loop's
// inputs in registers for the rest of the function.
func (e *emitter) bypass(loop *ir.Loop, exits *loopExits) {
	for _, target := range exits.targets {
		e.neverBranch(loop.Header, target, exits.values)
	}
}

// neverBranch writes a branch that is not taken. It defines the values that it skips, or their old ones would have to be kept.
func (e *emitter) neverBranch(from, to *ir.Block, skipped []*ir.Value) {
	e.code.Const(wasm.I32, 0)
	e.open(wasm.If, label{})
	for _, v := range slices.Concat(skipped, to.Phis) {
		e.get(e.Code.Constant(v.Type, 0))
		e.code.Op(wasm.LocalSet, e.local(v))
	}
	e.branch(from, to)
	e.close()
}
