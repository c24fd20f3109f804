package ir

import "slices"

// Analyze drops the blocks that cannot be reached, and works out Index, Loop,
// Dominator and Loops from the order of the rest.
func (f *Func) Analyze() {
	f.dropUnreachable()
	f.findLoops()
	f.findDominators()
}

func (f *Func) dropUnreachable() {
	reached := make([]bool, f.NumBlocks)
	reached[f.Blocks[0].ID] = true
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool {
		if !reached[b.ID] {
			for len(b.Succs) > 0 {
				b.Unlink(b.Succs[0])
			}
			return true
		}
		for _, next := range b.Succs {
			reached[next.ID] = true
		}
		return false
	})
	for i, b := range f.Blocks {
		b.Index = int32(i)
	}
}

func (f *Func) findLoops() {
	f.Loops = nil
	var open *Loop
	for _, b := range f.Blocks {
		for !open.Contains(b) {
			open = open.Parent
		}
		if last := lastBackEdge(b); last != nil {
			// A loop ends no earlier than those that start inside it.
			for outer := open; !outer.Contains(last); outer = outer.Parent {
				outer.Last = last
			}
			open = &Loop{Header: b, Last: last, Parent: open, Depth: open.depth() + 1}
			f.Loops = append(f.Loops, open)
		}
		b.Loop = open
	}
}

func (l *Loop) depth() int {
	if l == nil {
		return 0
	}
	return l.Depth
}

func lastBackEdge(header *Block) *Block {
	var last *Block
	for _, pred := range header.Preds {
		if pred.Index >= header.Index && (last == nil || pred.Index > last.Index) {
			last = pred
		}
	}
	return last
}

// IsHeader reports whether the block starts a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// findDominators needs one sweep, since the order is topological and a back
// edge changes no dominator.
func (f *Func) findDominators() {
	for _, b := range f.Blocks {
		var dominator *Block
		for _, pred := range slices.Backward(b.Preds) {
			if pred.Index < b.Index {
				dominator = commonDominator(dominator, pred)
			}
		}
		b.setDominator(dominator)
	}
	sizes := make([]int32, len(f.Blocks))
	for i, b := range slices.Backward(f.Blocks) {
		sizes[i]++
		if b.Dominator != nil {
			sizes[b.Dominator.Index] += sizes[i]
		}
	}
	for i, b := range f.Blocks {
		b.domEnter = 0
		if parent := b.Dominator; parent != nil {
			b.domEnter = parent.domLeave
			parent.domLeave += sizes[i]
		}
		b.domLeave = b.domEnter + 1
	}
}

// setDominator gives the jumps the lengths of a skew binary number's digits.
func (b *Block) setDominator(parent *Block) {
	b.Dominator, b.domJump, b.domDepth = parent, b, 0
	if parent == nil {
		return
	}
	b.domJump, b.domDepth = parent, parent.domDepth+1
	if far := parent.domJump; parent.domDepth-far.domDepth == far.domDepth-far.domJump.domDepth {
		b.domJump = far.domJump
	}
}

// commonDominator is the last block that dominates both; a may be nil.
func commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if a.domDepth < b.domDepth {
			a, b = b, a
		}
		switch {
		case a.domDepth > b.domDepth && a.domJump.domDepth >= b.domDepth:
			a = a.domJump
		case a.domDepth > b.domDepth:
			a = a.Dominator
		case a.domJump != b.domJump:
			a, b = a.domJump, b.domJump
		default:
			a, b = a.Dominator, b.Dominator
		}
	}
	return b
}

// Dominates reports whether every path to other passes b, or is b.
func (b *Block) Dominates(other *Block) bool {
	return b.domEnter <= other.domEnter && other.domEnter < b.domLeave
}

// sinkLoopTails moves out of each loop the code at which all its exits meet.
// LLVM is free to put that inside a WebAssembly loop, where lanes would run it
// without waiting for each other.
func (f *Func) sinkLoopTails() {
	moved := false
	for _, loop := range f.Loops {
		extent := f.Blocks[loop.Header.Index : loop.Last.Index+1]
		tail := loopTail(loop, extent)
		if len(tail) == 0 {
			continue
		}
		first := loop.Header.Index
		kept := slices.DeleteFunc(slices.Clone(extent), func(b *Block) bool { return tail[b] })
		sunk := slices.DeleteFunc(slices.Clone(extent), func(b *Block) bool { return !tail[b] })
		for i, b := range append(kept, sunk...) {
			extent[i], b.Index = b, first+int32(i)
		}
		moved = true
	}
	if moved {
		f.Analyze()
	}
}

// loopTail gives the blocks of the extent from the exits' meeting point on.
func loopTail(loop *Loop, extent []*Block) map[*Block]bool {
	cycle := cycleOf(loop)
	pending := map[*Block]bool{}
	addExits := func(b *Block) {
		for _, next := range b.Succs {
			if !cycle[next] && next.Kind != Trap && (next.Index > b.Index || !loop.Contains(next)) {
				pending[next] = true
			}
		}
	}
	for b := range cycle {
		addExits(b)
	}
	tail := map[*Block]bool{}
	for _, b := range extent {
		if tail[b] || pending[b] && len(pending) == 1 {
			tail[b] = true
			for _, next := range b.Succs {
				tail[next] = true
			}
		} else if pending[b] {
			delete(pending, b)
			addExits(b)
		}
	}
	return tail
}

// cycleOf gives the blocks from which the loop can go round again.
func cycleOf(loop *Loop) map[*Block]bool {
	cycle := map[*Block]bool{loop.Header: true}
	for work := []*Block{loop.Header}; len(work) > 0; work = work[1:] {
		for _, pred := range work[0].Preds {
			if loop.Contains(pred) && !cycle[pred] {
				cycle[pred] = true
				work = append(work, pred)
			}
		}
	}
	return cycle
}
