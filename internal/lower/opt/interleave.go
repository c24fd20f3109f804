package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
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

// InterleaveStack lays out the stacks of neighbouring threads word by word, as
// the chip does, so that lanes with the same index make one vector access. A
// pointer then has the same nominal value in all threads, and is translated at
// each access, which needs every one of them to be known.
func InterleaveStack(u *ssa.Unit) {
	size := int64(u.Kernel.StackSize)
	if size > maxInterleaved || canPromote(u.Code, size) {
		return
	}
	onStack := stackPointers(u.Code)
	if !onlyAccessed(u.Code, onStack) {
		return
	}
	zeros, aligned, pieces := ssa.LowZerosOfAll(u.Code), map[*ir.Value]int{}, 0
	for v := range u.Code.All {
		if ssa.IsAccess(v) && onStack[v.Args[0]] {
			aligned[v] = 1 << min(zeros[v.Args[0].ID], 2)
			pieces += max(int(ssa.AccessSize(v))/aligned[v], 1)
		}
	}
	if pieces > min(maxPieces, 2*len(aligned)+ssa.MaxWidth) {
		return
	}
	u.Program.StackBytes = uint64(size) * uint64((u.PaddedThreads+ssa.MaxWidth-1)&-ssa.MaxWidth)
	b := binder{u, u.Code.NewBuilder(true)}
	b.Rebuild(func(v *ir.Value) *ir.Value {
		switch {
		case v.Op == ssa.OpStackTop:
			return b.Constant(v.Type, nominalBottom+uint64(size))
		case aligned[v] == 0:
			return b.Place(v)
		case ssa.IsStore(v):
			b.storeInterleaved(v, int64(aligned[v]))
			return nil
		}
		return b.loadInterleaved(v, int64(aligned[v]))
	})
}

// interleaved translates a nominal address.
func (b binder) interleaved(address *ir.Value, alignment int64) *ir.Value {
	first := b.With(wasm.I32Mul, b.With(wasm.I32And, b.thread(), -ssa.MaxWidth), int64(b.Kernel.StackSize))
	lane := b.With(wasm.I32Mul, b.With(wasm.I32And, b.thread(), ssa.MaxWidth-1), stackWord)
	own := b.Add(b.pointerSetting(abi.StateStacks), b.toPointer(b.Add(first, lane)))
	return b.Add(own, b.Value(ssa.OpInterleaved, address.Type, uint64(alignment), b.With(wasm.I32Sub, address, nominalBottom)))
}

// loadInterleaved reads in pieces what may span words.
func (b binder) loadInterleaved(load *ir.Value, alignment int64) *ir.Value {
	size, t := int64(ssa.AccessSize(load)), integerLike(load.Type)
	if size <= alignment {
		return b.Op(load.Op, b.interleaved(load.Args[0], alignment))
	}
	whole := b.Constant(t, 0)
	for at := int64(0); at < size; at += alignment {
		op := ssa.PlainLoad(wasm.I32, uint8(alignment), load.Op.Info().Signed && at+alignment == size)
		piece := b.Op(op, b.interleaved(b.With(wasm.I32Add, load.Args[0], at), alignment))
		if t == wasm.I64 {
			piece = b.Op(wasm.I64ExtendI32U, piece)
		}
		whole = b.Op(wasm.I32Or, whole, b.With(wasm.I32Shl, piece, 8*at))
	}
	return b.Reinterpret(whole, load.Type)
}

// storeInterleaved writes in pieces what may span words, which do not lie side by side.
func (b binder) storeInterleaved(store *ir.Value, alignment int64) {
	size, value := int64(ssa.AccessSize(store)), store.Args[1]
	if size <= alignment {
		b.Op(store.Op, b.interleaved(store.Args[0], alignment), value)
		return
	}
	for at := int64(0); at < size; at += alignment {
		piece := b.With(wasm.I32ShrU, b.Reinterpret(value, integerLike(value.Type)), 8*at)
		if piece.Type == wasm.I64 {
			piece = b.Op(wasm.I32WrapI64, piece)
		}
		b.Op(ssa.PlainStore(wasm.I32, uint8(alignment)), b.interleaved(b.With(wasm.I32Add, store.Args[0], at), alignment), piece)
	}
}

// stackPointers finds the values that may come from the stack's address by
// adding to it and choosing.
func stackPointers(f *ssa.Function) map[*ir.Value]bool {
	onStack := map[*ir.Value]bool{}
	for changed := true; changed; {
		changed = false
		for v := range f.All {
			derived := v.Op == ssa.OpStackTop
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

// pointerOperands gives the operands that could be the pointer from which v is derived.
func pointerOperands(v *ir.Value) []*ir.Value {
	switch ssa.Generic(v.Op) {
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
func onlyAccessed(f *ssa.Function, onStack map[*ir.Value]bool) bool {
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
		switch op := ssa.Generic(v.Op); {
		case pointers == 0:
			harmless = true
		case v.Op == ir.Phi:
			harmless = pointers == len(v.Args)
		case v.Op == wasm.Select:
			harmless = pointers == 2 && !onStack[v.Args[2]]
		case op == wasm.I32Add:
			harmless = pointers == 1
		case op == wasm.I32Sub || ssa.IsLoad(v) || ssa.IsStore(v):
			harmless = pointers == 1 && onStack[v.Args[0]]
		case ssa.IsIntCompare(v.Op):
			harmless = pointers == 2
		}
		if !harmless {
			return false
		}
	}
	return true
}
