package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

func moveValues(from, to *ir.Block) {
	for _, v := range from.Values {
		v.Block = to
	}
	to.Values, from.Values = append(to.Values, from.Values...), nil
}

// moveEnd gives one block's terminator and edges to another.
func moveEnd(from, to *ir.Block) {
	to.Kind, to.Control, to.Pos, to.Succs = from.Kind, from.Control, from.Pos, from.Succs
	for _, next := range to.Succs {
		next.Preds[next.PredIndex(from)] = to
	}
	from.Kind, from.Control, from.Succs = ir.Trap, nil, nil
}

// expand passes each value through rewrite, which may add blocks of its own.
func (b *builder) expand(rewrite func(*ir.Value) *ir.Value) {
	blocks := b.Blocks
	b.Blocks = blocks[:1:1]
	for _, block := range blocks[1:] {
		end := b.newBlock()
		moveEnd(block, end)
		b.start(block)
		b.rebuildBlock(block, rewrite)
		moveEnd(end, b.block)
	}
	b.Analyze()
	b.RemoveCopies()
}

// gather routes the edges from some predecessors of target through a new block,
// which the caller puts in its place.
func gather(f *function, target *ir.Block, preds []*ir.Block) *ir.Block {
	via := f.NewBlock(ir.Jump, preds[len(preds)-1].Pos)
	for _, phi := range target.Phis {
		joined := f.Append(via, ir.Phi, phi.Type, phi.Pos)
		for _, pred := range preds {
			joined.Args = append(joined.Args, phi.Args[target.PredIndex(pred)])
		}
		phi.Args = append(phi.Args, joined)
	}
	via.Link(target)
	for _, pred := range preds {
		retarget(pred, target, via)
	}
	return via
}

// retarget moves the end of one of pred's edges. The phis of to are the caller's to extend.
func retarget(pred, from, to *ir.Block) {
	succs := slices.Clone(pred.Succs)
	succs[slices.Index(succs, from)] = to
	pred.Unlink(from)
	pred.Succs, to.Preds = succs, append(to.Preds, pred)
}

// insertion collects new blocks by the old block that they go before or after.
type insertion struct{ before, after map[*ir.Block][]*ir.Block }

func newInsertion() insertion {
	return insertion{map[*ir.Block][]*ir.Block{}, map[*ir.Block][]*ir.Block{}}
}

func (in insertion) apply(f *function) {
	var blocks []*ir.Block
	for _, b := range f.Blocks {
		blocks = append(append(append(blocks, in.before[b]...), b), in.after[b]...)
	}
	f.Blocks = blocks
	f.Analyze()
}

// shapeLoops gives each loop a preheader, which stands just before it and is
// the header's first predecessor, and one latch, which is its last block and
// only jumps back.
func shapeLoops(f *function) {
	in := newInsertion()
	for _, loop := range slices.Backward(f.Loops) {
		header := loop.Header
		var entries, latches []*ir.Block
		for _, pred := range header.Preds {
			if pred.Index < header.Index {
				entries = append(entries, pred)
			} else {
				latches = append(latches, pred)
			}
		}
		in.before[header] = []*ir.Block{gather(f, header, entries)}
		in.after[loop.Last] = append(in.after[loop.Last], gather(f, header, latches))
	}
	in.apply(f)
	f.RemoveCopies()
}

func preheader(loop *ir.Loop) *ir.Block { return loop.Header.Preds[0] }

func blocksOf(f *function, loop *ir.Loop) []*ir.Block {
	return f.Blocks[loop.Header.Index : loop.Last.Index+1]
}

// outermostLeft gives the outermost loop that holds from but not to, or nil.
func outermostLeft(from, to *ir.Block) (left *ir.Loop) {
	for loop := from.Loop; !loop.Contains(to); loop = loop.Parent {
		left = loop
	}
	return left
}

// eachUseAt visits each operand with the block at whose end or in whose course it is read.
func eachUseAt(b *ir.Block, visit func(use **ir.Value, at *ir.Block)) {
	for _, phi := range b.Phis {
		for i := range phi.Args {
			visit(&phi.Args[i], b.Preds[i])
		}
	}
	for _, v := range b.Values {
		for i := range v.Args {
			visit(&v.Args[i], b)
		}
	}
	if b.Control != nil {
		visit(&b.Control, b)
	}
}

// cloner copies blocks into a function.
type cloner struct {
	f      *function
	values map[*ir.Value]*ir.Value
	blocks map[*ir.Block]*ir.Block
}

func newCloner(f *function) *cloner {
	return &cloner{f, map[*ir.Value]*ir.Value{}, map[*ir.Block]*ir.Block{}}
}

func (c *cloner) of(v *ir.Value) *ir.Value {
	if copied := c.values[v]; copied != nil {
		return copied
	}
	return v
}

// clone copies the blocks, but for the values that are already mapped and the
// edges into the first block. Edges that leave them keep their targets.
func (c *cloner) clone(blocks []*ir.Block, move func(ir.Pos) ir.Pos) []*ir.Block {
	copies := make([]*ir.Block, len(blocks))
	for i, b := range blocks {
		copies[i] = c.f.NewBlock(b.Kind, move(b.Pos))
		c.blocks[b] = copies[i]
		for v := range b.All {
			if v.Op == ir.Const {
				c.values[v] = c.f.constant(v.Type, v.Aux)
			} else if c.values[v] == nil {
				c.values[v] = c.f.Append(copies[i], v.Op, v.Type, move(v.Pos), slices.Clone(v.Args)...)
				c.values[v].Aux = v.Aux
			}
		}
	}
	for i, b := range blocks {
		copies[i].Control = b.Control
		copies[i].EachUse(func(_ *ir.Value, use **ir.Value) { *use = c.of(*use) })
		if i > 0 {
			for _, pred := range b.Preds {
				copies[i].Preds = append(copies[i].Preds, c.blocks[pred])
			}
		}
		c.cloneEdges(b, blocks[0])
	}
	return copies
}

func (c *cloner) cloneEdges(b, first *ir.Block) {
	copied := c.blocks[b]
	for _, next := range b.Succs {
		switch inside := c.blocks[next]; {
		case next == first:
		case inside != nil:
			copied.Succs = append(copied.Succs, inside)
		default:
			copied.Link(next)
			for _, phi := range next.Phis {
				phi.Args = append(phi.Args, c.of(phi.Args[next.PredIndex(b)]))
			}
		}
	}
}

func usedValues(f *function) []bool {
	used := make([]bool, f.NumValues)
	for _, b := range f.Blocks {
		b.EachUse(func(_ *ir.Value, use **ir.Value) { used[(*use).ID] = true })
	}
	return used
}

// finish resolves the variables, and shares the zeros that they may have added.
func finish(f *function, variables *ir.Variables) {
	variables.Finish(1<<31 - 1)
	entry := f.Blocks[0]
	for _, v := range slices.Clone(entry.Values) {
		if v.Op == ir.Const && f.constant(v.Type, v.Aux) != v {
			v.Become(f.constant(v.Type, v.Aux))
		}
	}
	f.RemoveCopies()
}

func sizeOf(blocks []*ir.Block) (size int) {
	for _, b := range blocks {
		size += len(b.Values) + len(b.Succs)/2
	}
	return max(size, 1)
}
