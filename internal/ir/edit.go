package ir

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
)

// NewBlock makes a block, which the caller puts in its place in f.Blocks.
func (f *Func) NewBlock(kind BlockKind, pos Pos) *Block {
	f.NumBlocks++
	return &Block{ID: f.NumBlocks - 1, Kind: kind, Pos: pos}
}

// NewValue makes a value of the block, which the caller puts in its place.
func (f *Func) NewValue(b *Block, op Op, t Type, pos Pos, args ...*Value) *Value {
	f.NumValues++
	return &Value{ID: f.NumValues - 1, Op: op, Type: t, Pos: pos, Args: args, Block: b}
}

// Append makes a value at the end of the block, or a phi at its start.
func (f *Func) Append(b *Block, op Op, t Type, pos Pos, args ...*Value) *Value {
	v := f.NewValue(b, op, t, pos, args...)
	if op == Phi {
		b.Phis = append(b.Phis, v)
	} else {
		b.Values = append(b.Values, v)
	}
	return v
}

// AppendConst makes a constant at the end of the block.
func (f *Func) AppendConst(b *Block, t Type, pos Pos, bits uint64) *Value {
	v := f.Append(b, Const, t, pos)
	v.Aux = bits
	return v
}

// Link adds an edge. The caller gives the target's phis their new argument.
func (b *Block) Link(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// PredIndex is the place of pred among the block's predecessors.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// Unlink removes the edge to a successor, with its arguments of phis.
func (b *Block) Unlink(to *Block) {
	i := to.PredIndex(b)
	to.Preds = slices.Delete(to.Preds, i, i+1)
	for _, phi := range to.Phis {
		if phi.Op == Phi {
			phi.Args = slices.Delete(phi.Args, i, i+1)
		}
	}
	b.Succs = slices.DeleteFunc(b.Succs, func(s *Block) bool { return s == to })
}

// Become makes v a Copy of another value, until Func.RemoveCopies.
func (v *Value) Become(other *Value) { v.Op, v.Aux, v.Args = Copy, 0, []*Value{other} }

// Resolve follows copies.
func (v *Value) Resolve() *Value {
	target := v
	for target.Op == Copy {
		target = target.Args[0]
	}
	for v.Op == Copy {
		v, v.Args[0] = v.Args[0], target
	}
	return target
}

// Calls reports whether v is a call of the import.
func (v *Value) Calls(i hostabi.Import) bool { return v.Op == Intrinsic && v.Aux == uint64(i) }

// IsProbe reports whether v is a call of a probe import, which only the checker needs.
func (v *Value) IsProbe() bool { return v.Op == Intrinsic && hostabi.Import(v.Aux).IsProbe() }

// RemoveCopies drops every Copy, and every phi that can have only one value.
func (f *Func) RemoveCopies() {
	f.collapsePhis()
	isCopy := func(v *Value) bool { return v.Op == Copy }
	for _, b := range f.Blocks {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, isCopy), slices.DeleteFunc(b.Values, isCopy)
		b.EachUse(func(_ *Value, use **Value) { *use = (*use).Resolve() })
	}
}

// collapsePhis starts with sweeps, which settle nearly all code. They would take
// quadratic time on a chain of phis that each depend on a later one.
func (f *Func) collapsePhis() {
	const sweeps = 4
	for range sweeps {
		changed := false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				changed = phi.CollapsePhi() || changed
			}
		}
		if !changed {
			return
		}
	}
	var work []*Value
	users := map[*Value][]*Value{}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			work = append(work, phi)
			for _, arg := range phi.Args {
				users[arg.Resolve()] = append(users[arg.Resolve()], phi)
			}
		}
	}
	queued := map[*Value]bool{}
	for ; len(work) > 0; work = work[1:] {
		phi := work[0]
		queued[phi] = false
		if !phi.CollapsePhi() {
			continue
		}
		// Only a phi that used both can have fewer values now, so the shorter list has it.
		target := phi.Resolve()
		few, many := users[phi], users[target]
		if len(few) > len(many) {
			few, many = many, few
		}
		users[target] = append(many, few...)
		for _, user := range append(slices.Clip(few), target) {
			if !queued[user] {
				queued[user], work = true, append(work, user)
			}
		}
	}
}

// CollapsePhi turns a phi that can have only one value into a Copy of it.
func (v *Value) CollapsePhi() bool {
	if v.Op != Phi {
		return false
	}
	var only *Value
	for _, arg := range v.Args {
		arg = arg.Resolve()
		if arg == v || arg == only {
			continue
		} else if only != nil {
			return false
		}
		only = arg
	}
	if only != nil {
		v.Become(only)
	}
	return only != nil
}

// EachUse visits each operand in the block. The user of the block's Control is nil.
func (b *Block) EachUse(visit func(user *Value, use **Value)) {
	for v := range b.All {
		for i := range v.Args {
			visit(v, &v.Args[i])
		}
	}
	if b.Control != nil {
		visit(nil, &b.Control)
	}
}

// All yields the block's phis and then its other values.
func (b *Block) All(yield func(*Value) bool) {
	for _, list := range [...][]*Value{b.Phis, b.Values} {
		for _, v := range list {
			if !yield(v) {
				return
			}
		}
	}
}

// All yields every value, in the order of the blocks.
func (f *Func) All(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for v := range b.All {
			if !yield(v) {
				return
			}
		}
	}
}
