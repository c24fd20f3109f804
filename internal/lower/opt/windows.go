package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxStrides is the most rounds of a loop whose threads start at different distances from its end.
// A longer one may be better off with the whole block taking each round together.
const maxStrides = 8

// CountWindows makes a loop count from 0 if all threads take the same rounds: from x - 1 to x + 1, or
// from t to 1024 in steps of 256. It can then be unrolled, and all lanes are seen to leave it together.
func CountWindows(f *ssa.Function) {
	ssa.ShapeLoops(f)
	var candidates []ssa.Window
	for _, loop := range f.Loops {
		candidates = append(candidates, ssa.InductionOf(f, loop).Windows()...)
	}
	candidates = slices.DeleteFunc(candidates, func(w ssa.Window) bool { return w.Start.Op == ir.Const })
	if len(candidates) == 0 {
		return
	}
	ranges := ssa.FindRanges(f)
	var windows []ssa.Window
	var sizes []int64
	for _, w := range candidates {
		if size, ok := sizeOfWindow(w, ranges); ok && (len(windows) == 0 || windows[len(windows)-1].Phi.Block != w.Phi.Block) {
			windows, sizes = append(windows, w), append(sizes, size)
		}
	}
	for i, w := range windows {
		count := w.Split(f)
		w.Test.Op = ssa.Sized(ssa.WithSign(ssa.Generic(w.Test.Op)), count.Type)
		w.Test.Args[w.Side], w.Test.Args[1-w.Side] = count, f.Constant(count.Type, uint64(sizes[i]))
	}
	f.RemoveCopies()
}

// sizeOfWindow gives a distance from the first value to the end that may stand for every thread's.
func sizeOfWindow(w ssa.Window, ranges *ssa.Ranges) (size int64, ok bool) {
	const farthest = 1 << 29
	difference, t := differenceOf(w.End, w.Start), w.Phi.Type
	distance := ssa.Exactly(ssa.WrapTo(t, difference.constant-w.Addend))
	for _, term := range difference.terms {
		distance = distance.Plus(ranges.At(term.value, ssa.Preheader(w.Phi.Block.Loop)).Times(ssa.Exactly(ssa.WrapTo(t, term.scale))))
	}
	if !distance.Within(ssa.Range{Min: -farthest, Max: farthest}) {
		return 0, false
	}
	isExact := distance.Min == distance.Max
	if op := ssa.Generic(w.Test.Op); op == wasm.I32Eq || op == wasm.I32Ne {
		// Wrapping around makes no difference to it.
		return distance.Min, isExact
	}
	rounds := w.Rounds(distance.Min)
	return distance.Min, (isExact || rounds == w.Rounds(distance.Max) && rounds <= maxStrides) && ranges.ComparesSmall(w.Test)
}
