package plan

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// chooseWidth gives the flow for the number of lanes per group that promises
// the least time per thread, and tells the program of its rivals.
func chooseWidth(u *ssa.Unit, p *Plan) (best *Flow) {
	costs := map[int]float64{}
	p.sharing, p.followed = findSharing(p.Thread)
	p.even = findEvenLoops(p.Thread)
	for _, width := range []int{1, ssa.Quad, 2 * ssa.Quad, ssa.MaxWidth} {
		forced := u.Config.Width != 0
		if wanted := cmp.Or(u.Config.Width, u.Config.Rival, width); width != wanted || u.PaddedThreads%width != 0 || !forced && width > ssa.Quad && ssa.SizeOf(p.Thread.Blocks)*width/ssa.Quad > maxVectorValues {
			continue
		}
		if fl := analyzeFlow(p, width); fl != nil && (forced || fl.laneAccesses() <= maxLaneAccesses) {
			if costs[width] = fl.cost() / float64(width); best == nil || costs[width] < costs[best.Width] {
				best = fl
			}
		}
	}
	if best != nil {
		u.Program.Rivals = p.rivalsOf(best.Width, costs)
	}
	return best
}

// findSharing marks the accesses at a constant distance from an earlier one, whose bounds check they can share,
// and those earlier ones.
func findSharing(f *ssa.Function) (sharing, followed map[*ir.Value]bool) {
	sharing, followed = map[*ir.Value]bool{}, map[*ir.Value]bool{}
	latest := map[*ir.Value]*ir.Value{}
	for v := range f.All {
		if ssa.IsLoad(v) || ssa.IsStore(v) {
			base, _ := ssa.SplitConstant(v.Args[0])
			earlier := latest[base]
			if latest[base] = v; earlier != nil && (earlier.Block == v.Block || len(v.Block.Preds) == 1 && earlier.Block == v.Block.Preds[0]) {
				sharing[v], followed[earlier] = true, true
			}
		}
	}
	return sharing, followed
}

// findEvenLoops marks the loops whose rounds follow from indices alone, so that neighbours take about as many.
func findEvenLoops(f *ssa.Function) map[*ir.Loop]bool {
	even := map[*ir.Loop]bool{}
	fromData := func(v *ir.Value) bool { return ssa.DependsOn(v, ssa.IsAccess, 2*ssa.FactDepth) }
	for _, loop := range f.Loops {
		induction := ssa.InductionOf(f, loop)
		limits, isCounted := induction.Limits()
		windows := induction.Windows()
		even[loop] = isCounted && len(windows) == len(limits) &&
			!slices.ContainsFunc(windows, func(w ssa.Window) bool { return fromData(w.Start) || fromData(w.End) })
	}
	return even
}

// laneAccesses counts the scalar accesses that varying addresses become, which decides how
// long wazero takes to compile.
func (fl *Flow) laneAccesses() (count int) {
	for v := range fl.Thread.All {
		if ssa.IsAccess(v) && fl.Of(v.Args[0]).Varying {
			count += fl.Width
		}
	}
	return count
}

// cost estimates the instructions that one group runs.
func (fl *Flow) cost() (total float64) {
	for _, b := range fl.Thread.Blocks[1:] {
		if !fl.Doomed[b.Index] {
			total += fl.blockCost(b, nil)
		}
	}
	return total
}

// blockCost is a block's share in one round of a loop around it, or in the whole.
func (fl *Flow) blockCost(b *ir.Block, within *ir.Loop) float64 {
	// A group goes round a divergent loop as often as its slowest lane.
	const segmentCost, assumedTrips, raggedness, coldShare = 4, 16, 2, 0.2
	cost := fl.controlCost(b)
	for _, v := range b.Values {
		cost += fl.valueCost(v)
	}
	if fl.starts[b] {
		cost += segmentCost
	}
	// A long stretch of code spills more, and overflows the processor's cache of decoded instructions.
	const longStretch = 1500
	cost += min(max(cost-longStretch, 0), cost/2)
	ragged := false
	for loop := b.Loop; loop != within; loop = loop.Parent {
		cost, ragged = cost*assumedTrips, ragged || fl.isRagged(loop)
	}
	if ragged {
		cost *= raggedness
	}
	if fl.Thread.Cold[b] {
		cost *= coldShare
	}
	return cost
}

// isRagged reports whether neighbours may take very different numbers of rounds.
func (fl *Flow) isRagged(loop *ir.Loop) bool {
	return fl.divergent[loop] && !fl.TeamLoops[loop] && !fl.even[loop]
}

func (fl *Flow) vectorsOf(t ir.Type) float64 { return float64(fl.Width) * float64(t.Size()) / 16 }

// controlCost charges for masks at a branch, for selects at a join, and for vectors that a
// loop has no registers for.
func (fl *Flow) controlCost(b *ir.Block) (cost float64) {
	var carried float64
	for _, phi := range b.Phis {
		if fl.Of(phi).Varying {
			carried += fl.vectorsOf(phi.Type)
		}
	}
	if b.IsHeader() {
		// Each carried vector needs about one more beside it.
		return 3 + max(2*carried-ssa.Registers, 0)
	}
	if b.Kind == ir.If {
		cost = 2
		if !fl.Of(b.Control).IsUniform() {
			cost += 3 + 3*fl.vectorsOf(wasm.I32)
		} else if fl.Width == 1 && !fl.TeamFlow.Of(b.Control).IsUniform() {
			// It may be mispredicted, but the end of a count only once for a whole loop.
			if ssa.DependsOn(b.Control, func(v *ir.Value) bool {
				return ssa.IsLoad(v) && v.Block.Loop == b.Loop && !fl.TeamFlow.Of(v).IsUniform()
			}, 2) {
				cost += 14
			} else if b.Loop.Contains(b.Succs[0]) && b.Loop.Contains(b.Succs[1]) {
				cost += 3
			}
		}
	}
	return cost + 6*carried
}

// valueCost is in rough instructions for the whole group.
func (fl *Flow) valueCost(v *ir.Value) float64 {
	const divisionCost = 10
	lanes, scalar, accessCost := float64(fl.Width), 1.0, 4.0
	switch op := ssa.Generic(v.Op); {
	case v.Op == ssa.OpCheck || v.Op == ssa.OpRow:
		// It costs a lane about the same at every width.
		return 0
	case v.Op == ssa.OpShare:
		return max(fl.vectorsOf(v.Args[0].Type), 1)
	case ssa.IsAtomic(v):
		return lanes * (2*accessCost + min(lanes-1, 2))
	case ssa.IsAccess(v) || op == ssa.OpPeer:
		address := fl.Of(v.Args[0])
		if fl.sharing[v] && (!address.Varying || fl.IsFull(v.Block)) {
			accessCost = 1.5
		}
		switch stride, regular := address.Stride(); {
		case address.Varying && fl.Spaces.IsPrivate(v.Args[0]) && MayBeContiguous(fl, v.Args[0], int64(ssa.AccessSize(v)), new(GuessBudget)):
			return lanes * accessCost
		case address.Varying || address.IsFarApart() && !fl.IsFull(v.Block):
			return lanes * (accessCost + 3 + fl.crowding(v))
		case fl.Width == 1 && fl.isChased(v):
			return 5 * accessCost
		case address.IsUniform():
			return accessCost
		case regular && (op == ssa.OpPeer || stride == int64(ssa.AccessSize(v))):
			return accessCost + lanes/ssa.Quad
		}
		return accessCost + lanes*(2+fl.crowding(v))
	case op == wasm.F32SumF64 && !fl.Of(v).Varying:
		return ssa.SizeOfSum
	case op == wasm.F32SumF64:
		return 5*fl.vectorsOf(wasm.F64) + 4
	case ir.MayTrap(op) && fl.Of(v).Varying && fl.HasVectorForm(v):
		scalar = 2 * divisionCost
	case ir.MayTrap(op) || ssa.UsesDivider(op):
		scalar = divisionCost
	}
	switch {
	case !fl.Of(v).Varying:
		return scalar
	case v.Op == ssa.OpMulHigh:
		return 16 * fl.vectorsOf(wasm.I32)
	case v.Op == wasm.I64Mul:
		return 10 * fl.vectorsOf(wasm.I64)
	case v.Op == ssa.OpAtExit || v.Op == wasm.Select || fl.HasVectorForm(v):
		return scalar * max(fl.vectorsOf(v.Type), fl.vectorsOf(v.Args[0].Type))
	}
	return lanes * (scalar + 2)
}

// crowding is the further cost per lane of an access with which each lane walks
// along a row of its own. If the rows are a power of two apart, as they often are, the
// widest group's do not fit in one set of the cache.
func (fl *Flow) crowding(v *ir.Value) float64 {
	const cacheWay = 2048
	address, loop := fl.Of(v.Args[0]), v.Block.Loop
	if loop == nil || fl.Width < ssa.MaxWidth || fl.Spaces.IsPrivate(v.Args[0]) || !address.Varying && (address.IsUniform() || address.Offset(1)%cacheWay != 0) {
		return 0
	}
	if s := ssa.InductionOf(fl.Thread, loop).Step(v.Args[0]); s.Unknown || s.Size == 0 {
		return 0
	}
	return 4
}

// isChased reports whether a load's address depends on what the last round of
// its loop found. One lane then waits for each load, where many lanes overlap.
func (fl *Flow) isChased(load *ir.Value) bool {
	loop := load.Block.Loop
	return ssa.IsLoad(load) && loop != nil && ssa.DependsOn(load.Args[0], func(v *ir.Value) bool {
		return v.Op == ir.Phi && v.Block == loop.Header && !fl.TeamFlow.Of(v).IsUniform() &&
			ssa.DependsOn(v.Args[1], func(v *ir.Value) bool {
				return loop.Contains(v.Block) && (ssa.IsLoad(v) || v.Op == ir.Phi && v.Block != loop.Header)
			}, ssa.FactDepth)
	}, 2*ssa.FactDepth)
}

const (
	// maxVectorValues bounds the code that a width may multiply a kernel to.
	maxVectorValues = 40_000
	// maxLaneAccesses does so for the accesses that are written lane by lane.
	maxLaneAccesses = 8_000
)

// HasVectorForm reports whether a varying operation need not be done lane by lane.
func (fl *Flow) HasVectorForm(v *ir.Value) bool {
	switch op := ssa.Generic(v.Op); op {
	case wasm.I32Shl, wasm.I32ShrS, wasm.I32ShrU, wasm.I32Rotl, wasm.I32Rotr:
		return fl.Of(v.Args[1]).IsUniform() || v.Op == wasm.I32Shl
	case wasm.I32DivS, wasm.I32DivU, wasm.I32RemS, wasm.I32RemU, wasm.I32Popcnt:
		return v.Type == wasm.I32
	case wasm.Select, ssa.OpMulHigh, wasm.I32WrapI64, wasm.F32Copysign, wasm.F64Copysign, wasm.I32Extend8S, wasm.I32Extend16S, wasm.F32SumF64:
		return true
	}
	return ssa.IsCompare(v.Op) || ssa.Lanewise[v.Op]+ssa.Widening[v.Op]+ssa.Narrowing[v.Op]+ssa.InverseCast[v.Op] != 0
}
