package interp

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// valueSet is indexed by ir.Value.ID.
type valueSet []bool

// closure adds the roots to the set, and the operands that follow picks of each member.
func (set valueSet) closure(work []*ir.Value, follow func(*ir.Value) []*ir.Value) valueSet {
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if !set[v.ID] {
			set[v.ID] = true
			work = append(work, follow(v)...)
		}
	}
	return set
}

func operands(v *ir.Value) []*ir.Value { return v.Args }

func isAccess(v *ir.Value) bool {
	return v.Op.Info().Class >= wasm.Load || v.Calls(hostabi.Atomic) || v.Calls(hostabi.Atomic64)
}

func isCall(v *ir.Value) bool { return v.Op == ir.Call || v.Op == ir.CallIndirect }

// isPlace reports whether an import only gives an index or an address.
func isPlace(imported hostabi.Import) bool {
	return imported <= hostabi.StackSize || imported == hostabi.CoreState || imported == hostabi.UBSize
}

// hasEffect reports whether a value must be computed even if nothing uses it.
func hasEffect(v *ir.Value) bool {
	switch v.Op {
	case ir.Intrinsic:
		imported := hostabi.Import(v.Aux)
		return !isPlace(imported) && !imported.IsProbe() && imported != hostabi.MarkVariable && imported != hostabi.MarkLanes &&
			imported != hostabi.Undefined && imported != hostabi.MarkTolerant
	case wasm.GlobalSet, wasm.MemoryCopy, wasm.MemoryFill:
		return true
	}
	return isCall(v) || isAccess(v) || v.CanTrap()
}

// roots lists the blocks' control values and the values that pick accepts.
func roots(blocks []*ir.Block, pick func(*ir.Value) bool) (found []*ir.Value) {
	for _, b := range blocks {
		for _, v := range b.Values {
			if pick(v) {
				found = append(found, v)
			}
		}
		if b.Control != nil {
			found = append(found, b.Control)
		}
	}
	return found
}

// neededValues gives those that must be computed.
func neededValues(f *ir.Func, with extras) valueSet {
	pick := func(v *ir.Value) bool {
		return hasEffect(v) || with.stepping && v.Calls(hostabi.MarkVariable) || with.probing && v.IsProbe() || with.masking && v.Calls(hostabi.MarkLanes)
	}
	return make(valueSet, f.NumValues).closure(roots(f.Blocks, pick), operands)
}

// eachUse visits the operands of the needed values. A phi uses its operand at
// the end of the predecessor.
func eachUse(f *ir.Func, needed valueSet, visit func(used *ir.Value, in *ir.Block)) {
	for _, b := range f.Blocks {
		for v := range b.All {
			for i, arg := range v.Args {
				if needed[v.ID] && v.Op == ir.Phi {
					visit(arg, b.Preds[i])
				} else if needed[v.ID] {
					visit(arg, b)
				}
			}
		}
		if b.Control != nil {
			visit(b.Control, b)
		}
	}
}

// pointerValues gives the values from which an address may be derived.
func pointerValues(f *ir.Func) valueSet {
	var addresses []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if isAccess(v) {
				addresses = append(addresses, v.Args[0])
			} else if isCall(v) || v.Op == wasm.MemoryCopy || v.Op == wasm.MemoryFill || v.Calls(hostabi.MarkTolerant) {
				addresses = append(addresses, v.Args...)
			}
		}
		if b.Kind == ir.Return && b.Control != nil {
			addresses = append(addresses, b.Control)
		}
	}
	return make(valueSet, f.NumValues).closure(addresses, func(v *ir.Value) []*ir.Value {
		switch {
		case v.Op == wasm.Select:
			return v.Args[:2]
		case v.Op == ir.Phi || derivationOf(v) != derivesNothing:
			return v.Args
		}
		return nil
	})
}

func blocksOf(f *ir.Func, loop *ir.Loop) []*ir.Block {
	return f.Blocks[loop.Header.Index : loop.Last.Index+1]
}

// steeringPhis gives the header's phis that can influence what a loop does. One
// that only counts the rounds is not among them. Scratch is empty before and after.
func steeringPhis(f *ir.Func, loop *ir.Loop, scratch valueSet) (phis []*ir.Value) {
	var seen []*ir.Value
	scratch.closure(roots(blocksOf(f, loop), hasEffect), func(v *ir.Value) []*ir.Value {
		seen = append(seen, v)
		if !loop.Contains(v.Block) {
			return nil
		}
		return v.Args
	})
	for _, v := range seen {
		scratch[v.ID] = false
		if v.Op == ir.Phi && v.Block == loop.Header {
			phis = append(phis, v)
		}
	}
	return phis
}

// signals reports whether a value may be a write that another thread waits for.
func signals(v *ir.Value) bool {
	if class := v.Op.Info().Class; class == wasm.AtomicUpdate && v.Op.UpdateBase() == wasm.I32AtomicRMWAdd {
		return v.Args[1].Op != ir.Const || v.Args[1].Aux != 0
	} else if class == wasm.Load || class == wasm.AtomicLoad {
		return false
	}
	return isAccess(v) || isCall(v)
}

// onlyReads reports whether a loop leaves no trace.
func onlyReads(f *ir.Func, loop *ir.Loop) bool {
	return !slices.ContainsFunc(blocksOf(f, loop), func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
			return signals(v) || isBarrier(v) || v.Calls(hostabi.Clock)
		})
	})
}

func isBarrier(v *ir.Value) bool { return v.Calls(hostabi.Barrier) }

// reaching gives, by index, the blocks from which a value that pick accepts can
// be reached without passing a barrier.
func reaching(f *ir.Func, pick func(*ir.Value) bool) []bool {
	reaches, closed := make([]bool, len(f.Blocks)), make([]bool, len(f.Blocks))
	var work []*ir.Block
	for _, b := range f.Blocks {
		i := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return pick(v) || isBarrier(v) })
		closed[b.Index] = i >= 0 && !pick(b.Values[i])
		if i >= 0 {
			work = append(work, b)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if b := work[0]; !reaches[b.Index] && !closed[b.Index] {
			reaches[b.Index] = true
			work = append(work, b.Preds...)
		}
	}
	return reaches
}

// rankBlocks visits the blocks in an order in which a divergent warp can run
// them, and each loop after its last block. Seed 0 gives ir's own order. Any
// other in which loops are contiguous and edges go forward makes lanes rejoin
// at the same blocks.
func rankBlocks(f *ir.Func, seed uint64, block func(*ir.Block), latch func(*ir.Loop)) {
	choice := newRandom(seed, uint64(f.Index))
	unranked := make([]int, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			if next.Index > b.Index {
				unranked[next.Index]++
			}
		}
	}
	// ready is by loop, each in descending order. A header is ready in the loop around its own.
	ready := map[*ir.Loop][]*ir.Block{nil: {f.Blocks[0]}}
	makeReady := func(b *ir.Block) {
		around := b.Loop
		if b.IsHeader() {
			around = around.Parent
		}
		at, _ := slices.BinarySearchFunc(ready[around], b, func(x, y *ir.Block) int { return int(y.Index - x.Index) })
		ready[around] = slices.Insert(ready[around], at, b)
	}
	var rank func(*ir.Loop)
	rank = func(loop *ir.Loop) {
		for len(ready[loop]) > 0 {
			i := len(ready[loop]) - 1
			if seed != 0 {
				i = choice.below(i + 1)
			}
			b := ready[loop][i]
			ready[loop] = slices.Delete(ready[loop], i, i+1)
			block(b)
			for _, next := range b.Succs {
				if next.Index > b.Index {
					unranked[next.Index]--
					if unranked[next.Index] == 0 {
						makeReady(next)
					}
				}
			}
			if b.IsHeader() {
				rank(b.Loop)
				latch(b.Loop)
			}
		}
	}
	rank(nil)
}
