package ssa

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// MoveValues appends one block's values to another's.
func MoveValues(from, to *ir.Block) {
	for _, v := range from.Values {
		v.Block = to
	}
	to.Values, from.Values = append(to.Values, from.Values...), nil
}

// MoveEnd gives one block's terminator and edges to another.
func MoveEnd(from, to *ir.Block) {
	to.Kind, to.Control, to.Pos, to.Succs = from.Kind, from.Control, from.Pos, from.Succs
	for _, next := range to.Succs {
		next.Preds[next.PredIndex(from)] = to
	}
	from.Kind, from.Control, from.Succs = ir.Trap, nil, nil
}

// Expand passes each value through rewrite, which may add blocks of its own.
func (b *Builder) Expand(rewrite func(*ir.Value) *ir.Value) {
	blocks := b.Blocks
	b.Blocks = blocks[:1:1]
	for _, block := range blocks[1:] {
		end := b.EmptyBlock()
		MoveEnd(block, end)
		b.Start(block)
		b.RebuildBlock(block, rewrite)
		MoveEnd(end, b.Block)
	}
	b.Analyze()
	b.RemoveCopies()
}

// MergeEdges routes the edges from some predecessors of target through a new block,
// which the caller puts in its place.
func MergeEdges(f *Function, target *ir.Block, preds []*ir.Block) *ir.Block {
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
		Retarget(pred, target, via)
	}
	return via
}

// Retarget moves the end of one of pred's edges. The phis of to are the caller's to extend.
func Retarget(pred, from, to *ir.Block) {
	succs := slices.Clone(pred.Succs)
	succs[slices.Index(succs, from)] = to
	pred.Unlink(from)
	pred.Succs, to.Preds = succs, append(to.Preds, pred)
}

// Insertion collects new blocks by the old block that they go before or after.
type Insertion struct{ Before, After map[*ir.Block][]*ir.Block }

// NewInsertion starts a set of new blocks. Inserting them all at once keeps loops and indices
// valid until then.
func NewInsertion() Insertion {
	return Insertion{map[*ir.Block][]*ir.Block{}, map[*ir.Block][]*ir.Block{}}
}

// Apply puts the blocks in their places, and analyzes the function again.
func (in Insertion) Apply(f *Function) {
	var blocks []*ir.Block
	for _, b := range f.Blocks {
		blocks = append(append(append(blocks, in.Before[b]...), b), in.After[b]...)
	}
	f.Blocks = blocks
	f.Analyze()
}

// ShapeLoops gives each loop a preheader, which stands just before it and is
// the header's first predecessor, and one latch, which is its last block and
// only jumps back.
func ShapeLoops(f *Function) {
	in := NewInsertion()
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
		in.Before[header] = []*ir.Block{MergeEdges(f, header, entries)}
		in.After[loop.Last] = append(in.After[loop.Last], MergeEdges(f, header, latches))
	}
	in.Apply(f)
	f.RemoveCopies()
}

// Preheader gives the block that ShapeLoops has put before a loop.
func Preheader(loop *ir.Loop) *ir.Block { return loop.Header.Preds[0] }

// BlocksOf gives a loop's blocks, which are contiguous.
func BlocksOf(f *Function, loop *ir.Loop) []*ir.Block {
	return f.Blocks[loop.Header.Index : loop.Last.Index+1]
}

// OutermostExited gives the outermost loop that holds from but not to, or nil.
func OutermostExited(from, to *ir.Block) (left *ir.Loop) {
	for loop := from.Loop; !loop.Contains(to); loop = loop.Parent {
		left = loop
	}
	return left
}

// EachUseAt visits each operand with the block at whose end or in whose course it is read.
func EachUseAt(b *ir.Block, visit func(use **ir.Value, at *ir.Block)) {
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

// Cloner copies blocks into a function.
type Cloner struct {
	F      *Function
	Values map[*ir.Value]*ir.Value
	Blocks map[*ir.Block]*ir.Block
}

// NewCloner starts with no value mapped.
func NewCloner(f *Function) *Cloner {
	return &Cloner{f, map[*ir.Value]*ir.Value{}, map[*ir.Block]*ir.Block{}}
}

// Of gives a value's copy, or the value itself if it comes from outside the copied blocks.
func (c *Cloner) Of(v *ir.Value) *ir.Value {
	if copied := c.Values[v]; copied != nil {
		return copied
	}
	return v
}

// Clone copies the blocks, but for the values that are already mapped and the
// edges into the first block. Edges that leave them keep their targets.
func (c *Cloner) Clone(blocks []*ir.Block, move func(ir.Pos) ir.Pos) []*ir.Block {
	copies := make([]*ir.Block, len(blocks))
	for i, b := range blocks {
		copies[i] = c.F.NewBlock(b.Kind, move(b.Pos))
		c.Blocks[b] = copies[i]
		for v := range b.All {
			if v.Op == ir.Const {
				c.Values[v] = c.F.Constant(v.Type, v.Aux)
			} else if c.Values[v] == nil {
				c.Values[v] = c.F.Append(copies[i], v.Op, v.Type, move(v.Pos), slices.Clone(v.Args)...)
				c.Values[v].Aux = v.Aux
			}
		}
	}
	for i, b := range blocks {
		copies[i].Control = b.Control
		copies[i].EachUse(func(_ *ir.Value, use **ir.Value) { *use = c.Of(*use) })
		if i > 0 {
			for _, pred := range b.Preds {
				copies[i].Preds = append(copies[i].Preds, c.Blocks[pred])
			}
		}
		c.cloneEdges(b, blocks[0])
	}
	return copies
}

// cloneEdges gives a target outside the copied blocks one more predecessor, and its phis one
// more operand.
func (c *Cloner) cloneEdges(b, first *ir.Block) {
	copied := c.Blocks[b]
	for _, next := range b.Succs {
		switch inside := c.Blocks[next]; {
		case next == first:
		case inside != nil:
			copied.Succs = append(copied.Succs, inside)
		default:
			copied.Link(next)
			for _, phi := range next.Phis {
				phi.Args = append(phi.Args, c.Of(phi.Args[next.PredIndex(b)]))
			}
		}
	}
}

// UsedValues marks, by ID, the values that are an operand of anything.
func UsedValues(f *Function) []bool {
	used := make([]bool, f.NumValues)
	for _, b := range f.Blocks {
		b.EachUse(func(_ *ir.Value, use **ir.Value) { used[(*use).ID] = true })
	}
	return used
}

// ResolveVariables resolves the variables, and shares the zeros that they may have added.
func ResolveVariables(f *Function, variables *ir.Variables) {
	variables.Finish(1<<31 - 1)
	entry := f.Blocks[0]
	for _, v := range slices.Clone(entry.Values) {
		if v.Op == ir.Const && f.Constant(v.Type, v.Aux) != v {
			v.Become(f.Constant(v.Type, v.Aux))
		}
	}
	f.RemoveCopies()
}

// SizeOfSum is the number of operations that weaving makes of a wasm.F32SumF64.
const SizeOfSum = 20

// SizeOf estimates the operations in some blocks, for budgets and for fuel. It is at least 1.
func SizeOf(blocks []*ir.Block) (size int) {
	for _, b := range blocks {
		size += len(b.Succs) / 2
		for _, v := range b.Values {
			// Most extensions are those of indices, and go when addresses are narrowed.
			if v.Op == wasm.F32SumF64 {
				size += SizeOfSum
			} else if !IsExtension(v) {
				size++
			}
		}
	}
	return max(size, 1)
}
