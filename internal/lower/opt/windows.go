package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// CountWindows makes a loop from x - 1 to x + 1 count from 0. It can then be unrolled, and all
// lanes are seen to leave it together.
func CountWindows(f *ssa.Function) {
	ssa.ShapeLoops(f)
	var windows []ssa.Window
	for _, loop := range f.Loops {
		if window, ok := ssa.InductionOf(f, loop).Window(); ok {
			windows = append(windows, window)
		}
	}
	if len(windows) == 0 {
		return
	}
	ranges := ssa.FindRanges(f)
	for _, w := range slices.DeleteFunc(windows, func(w ssa.Window) bool { return !ranges.ComparesSmall(w.Test) }) {
		count := w.Split(f)
		w.Test.Op = ssa.Sized(ssa.WithSign(ssa.Generic(w.Test.Op)), count.Type)
		w.Test.Args[w.Side], w.Test.Args[1-w.Side] = count, f.Constant(count.Type, uint64(w.Size))
	}
	f.RemoveCopies()
}
