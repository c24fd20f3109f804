package plan

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

const (
	// A width is worth timing if it promises at most rivalMargin times the least cost.
	rivalMargin = 8
	// maxRivalled is the size of the largest kernel that is compiled again for that.
	maxRivalled = 5000
)

// rivalsOf lists the other widths that may prove faster than the chosen one. The narrowest comes
// first, since the estimate errs most where few lanes have work.
func (p *Plan) rivalsOf(chosen int, costs map[int]float64) (rivals []int) {
	if ssa.SizeOf(p.Thread.Blocks) > maxRivalled || !slices.ContainsFunc(p.Thread.Blocks, p.isSteeredByData) || p.showsOrder() {
		return nil
	}
	for width, cost := range costs {
		if width != chosen && cost <= rivalMargin*costs[chosen] {
			rivals = append(rivals, width)
		}
	}
	slices.Sort(rivals)
	return rivals
}

// isSteeredByData reports whether it takes the threads' values to tell how many go each way from a block.
func (p *Plan) isSteeredByData(b *ir.Block) bool {
	if b.IsHeader() && p.TeamFlow.isRagged(b.Loop) {
		return true
	}
	return b.Kind == ir.If && len(LiveSuccs(b)) == 2 &&
		ssa.DependsOn(b.Control, func(v *ir.Value) bool { return ssa.IsLoad(v) && p.TeamFlow.Of(v).Varying }, ssa.FactDepth)
}

// showsOrder reports whether a launch that succeeds could tell which code has run a block, by
// the order of its atomic updates or its output, or by a warning that each code gives once.
func (p *Plan) showsOrder() bool {
	if p.ByWarp || p.Thread.Hybrid || len(p.Waits) > 0 {
		return true
	}
	for v := range p.Thread.All {
		isQuiet := p.Doomed[v.Block.Index] || v.Calls(hostabi.Barrier) && p.TeamFlow.Together(v.Block)
		if ssa.IsAtomic(v) || v.Op == ir.Intrinsic && !isQuiet {
			return true
		}
	}
	return false
}
