package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// maxInterleaved is the largest stack of which a group's copies fit in the first cache.
	maxInterleaved = 2048
	// maxPieces bounds the accesses, each of which becomes much code.
	maxPieces = 512
	// nominalBottom stands for the lowest address of every thread's stack.
	nominalBottom = 1 << 20
)

// interleaveStack lays out the stacks of neighbouring threads word by word, as
// the chip does, so that lanes with the same index make one vector access. A
// pointer then has the same nominal value in all threads, and is translated at
// each access, which needs every one of them to be known.
func interleaveStack(c *compiler) {
	size := int64(c.kernel.StackSize)
	if size > maxInterleaved || canPromote(c.f, size) {
		return
	}
	onStack := stackPointers(c.f)
	if !onlyAccessed(c.f, onStack) {
		return
	}
	zeros, aligned, pieces := lowZerosOfAll(c.f), map[*ir.Value]int{}, 0
	for v := range c.f.All {
		if isAccess(v) && onStack[v.Args[0]] {
			aligned[v] = 1 << min(zeros[v.Args[0].ID], 2)
			pieces += max(int(accessSize(v))/aligned[v], 1)
		}
	}
	if pieces > min(maxPieces, 2*len(aligned)+maxWidth) {
		return
	}
	c.program.StackBytes = uint64(size) * uint64((c.paddedThreads+maxWidth-1)&-maxWidth)
	b := binder{c, c.f.builder(true)}
	b.rebuild(func(v *ir.Value) *ir.Value {
		switch {
		case v.Op == opStackTop:
			return b.i32(nominalBottom + int(size))
		case aligned[v] == 0:
			return b.place(v)
		case isStore(v):
			b.storeInterleaved(v, int64(aligned[v]))
			return nil
		}
		return b.loadInterleaved(v, int64(aligned[v]))
	})
}

// interleaved translates a nominal address.
func (b binder) interleaved(address *ir.Value, alignment int64) *ir.Value {
	first := b.with(wasm.I32Mul, b.with(wasm.I32And, b.thread(), -maxWidth), int64(b.kernel.StackSize))
	lane := b.with(wasm.I32Mul, b.with(wasm.I32And, b.thread(), maxWidth-1), stackWord)
	own, offset := b.add(b.add(b.pointerSetting(StateStacks), first), lane), b.with(wasm.I32Sub, address, nominalBottom)
	if alignment < stackWord {
		own, offset = b.add(own, b.with(wasm.I32And, offset, stackWord-1)), b.with(wasm.I32And, offset, -stackWord)
	}
	return b.add(own, b.with(wasm.I32Mul, offset, maxWidth))
}

// loadInterleaved reads in pieces what may span words.
func (b binder) loadInterleaved(load *ir.Value, alignment int64) *ir.Value {
	size, t := int64(accessSize(load)), integerLike(load.Type)
	if size <= alignment {
		return b.op(load.Op, b.interleaved(load.Args[0], alignment))
	}
	whole := b.constant(t, 0)
	for at := int64(0); at < size; at += alignment {
		op := plainLoad(i32, uint8(alignment), load.Op.Info().Signed && at+alignment == size)
		piece := b.op(op, b.interleaved(b.with(wasm.I32Add, load.Args[0], at), alignment))
		if t == i64 {
			piece = b.op(wasm.I64ExtendI32U, piece)
		}
		whole = b.op(wasm.I32Or, whole, b.with(wasm.I32Shl, piece, 8*at))
	}
	return b.reinterpret(whole, load.Type)
}

func (b binder) storeInterleaved(store *ir.Value, alignment int64) {
	size, value := int64(accessSize(store)), store.Args[1]
	if size <= alignment {
		b.op(store.Op, b.interleaved(store.Args[0], alignment), value)
		return
	}
	for at := int64(0); at < size; at += alignment {
		piece := b.with(wasm.I32ShrU, b.reinterpret(value, integerLike(value.Type)), 8*at)
		if piece.Type == i64 {
			piece = b.op(wasm.I32WrapI64, piece)
		}
		b.op(plainStore(i32, uint8(alignment)), b.interleaved(b.with(wasm.I32Add, store.Args[0], at), alignment), piece)
	}
}

// stackPointers finds the values that may come from the stack's address by
// adding to it and choosing.
func stackPointers(f *function) map[*ir.Value]bool {
	onStack := map[*ir.Value]bool{}
	for changed := true; changed; {
		changed = false
		for v := range f.All {
			derived := v.Op == opStackTop
			for _, arg := range pointerOperands(v) {
				derived = derived || onStack[arg]
			}
			if derived && !onStack[v] {
				onStack[v], changed = true, true
			}
		}
	}
	return onStack
}

func pointerOperands(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.Phi:
		return v.Args
	case wasm.I32Add, wasm.Select:
		return v.Args[:2]
	case wasm.I32Sub:
		return v.Args[:1]
	}
	return nil
}

// onlyAccessed reports whether those values point into the stack for certain,
// and nothing depends on where that is.
func onlyAccessed(f *function, onStack map[*ir.Value]bool) bool {
	for _, b := range f.Blocks {
		if onStack[b.Control] {
			return false
		}
	}
	for v := range f.All {
		pointers := 0
		for _, arg := range v.Args {
			if onStack[arg] {
				pointers++
			}
		}
		var harmless bool
		switch {
		case pointers == 0:
			harmless = true
		case v.Op == ir.Phi:
			harmless = pointers == len(v.Args)
		case v.Op == wasm.Select:
			harmless = pointers == 2 && !onStack[v.Args[2]]
		case v.Op == wasm.I32Add:
			harmless = pointers == 1
		case v.Op == wasm.I32Sub || isLoad(v) || isStore(v):
			harmless = pointers == 1 && onStack[v.Args[0]]
		case isIntCompare(v.Op):
			harmless = pointers == 2
		}
		if !harmless {
			return false
		}
	}
	return true
}
