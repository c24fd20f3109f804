package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// CountBits works out at once the loops that only count while they clear a word's lowest
// bit, or shift it out, until none is left. Such a loop then starts in its last round.
func CountBits(f *ssa.Function) {
	ssa.ShapeLoops(f)
	b := f.NewBuilder(false)
	for _, loop := range f.Loops {
		word := wordOf(f, loop)
		if word == nil || slices.ContainsFunc(loop.Header.Phis, func(phi *ir.Value) bool { return phi != word && !isCounter(phi) }) {
			continue
		}
		b.Block, b.Pos = ssa.Preheader(loop), loop.Header.Pos
		rounds := roundsToClear(b, word)
		if rounds == nil {
			continue
		}
		for _, phi := range loop.Header.Phis {
			counter, _ := ssa.CounterOf(phi)
			count := rounds
			if phi.Type == wasm.I64 {
				count = b.Op(wasm.I64ExtendI32U, rounds)
			}
			for _, increment := range counter.Increments {
				phi.Args[0] = b.Add(phi.Args[0], b.Op(wasm.I32Mul, count, increment))
			}
		}
		word.Args[0] = f.Constant(word.Type, 0)
	}
}

// wordOf gives the phi whose being zero is the only branch of a loop without effects, or nil.
func wordOf(f *ssa.Function, loop *ir.Loop) *ir.Value {
	header := loop.Header
	if header.Kind != ir.If || loop.Contains(header.Succs[0]) == loop.Contains(header.Succs[1]) ||
		slices.ContainsFunc(ssa.BlocksOf(f, loop), func(b *ir.Block) bool {
			return b != header && (b.Kind != ir.Jump || b.Loop != loop) || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !ssa.IsPure(v) })
		}) {
		return nil
	}
	word, op := header.Control, wasm.I32Ne
	if ssa.IsIntCompare(word.Op) && ssa.IsConstOf(word.Args[1], 0) {
		word, op = word.Args[0], ssa.Generic(word.Op)
	}
	if loop.Contains(header.Succs[1]) {
		op = ssa.Negated[op]
	}
	if word.Op != ir.Phi || word.Block != header || op != wasm.I32Ne && op != wasm.I32GtU {
		return nil
	}
	return word
}

// roundsToClear gives, in 32 bits, the rounds after which the phi is zero, or nil.
func roundsToClear(b *ssa.Builder, word *ir.Value) (rounds *ir.Value) {
	first, next := word.Args[0], word.Args[1]
	isOneLess := func(v *ir.Value) bool { base, addend := ssa.SplitConstant(v); return base == word && addend == -1 }
	switch op := ssa.Generic(next.Op); {
	case op == wasm.I32And && slices.Contains(next.Args, word) && slices.ContainsFunc(next.Args, isOneLess):
		rounds = b.Op(wasm.I32Popcnt, first)
	case op == wasm.I32ShrU && next.Args[0] == word && ssa.IsConstOf(next.Args[1], 1):
		rounds = b.Op(wasm.I32Sub, b.Constant(word.Type, ssa.BitsOf(word.Type)), b.Op(wasm.I32Clz, first))
	default:
		return nil
	}
	if word.Type == wasm.I64 {
		return b.Op(wasm.I32WrapI64, rounds)
	}
	return rounds
}
