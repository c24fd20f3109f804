package lower

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// chooseWidth gives the flow for the number of lanes per group that promises
// the least time per thread.
func chooseWidth(c *compiler, p *plan) (best *flow) {
	least := math.Inf(1)
	for _, width := range []int{1, quad, 2 * quad, maxWidth} {
		forced := c.config.Width != 0
		if forced && width != c.config.Width || c.paddedThreads%width != 0 || !forced && width > quad && sizeOf(p.code.Blocks)*width/quad > maxVectorValues {
			continue
		}
		if fl := analyzeFlow(p, width); fl != nil && (forced || fl.laneAccesses() <= maxLaneAccesses) {
			if cost := fl.cost() / float64(width); cost < least {
				best, least = fl, cost
			}
		}
	}
	return best
}

func (fl *flow) laneAccesses() (count int) {
	for v := range fl.code.All {
		if isAccess(v) && fl.of(v.Args[0]).varying {
			count += fl.width
		}
	}
	return count
}

// cost estimates the instructions that one group runs.
func (fl *flow) cost() (total float64) {
	// A group goes round a divergent loop as often as its slowest lane.
	const segmentCost, assumedTrips, raggedness = 4, 16, 2
	for _, b := range fl.code.Blocks[1:] {
		if fl.doomed[b.Index] {
			continue
		}
		cost := fl.controlCost(b)
		for _, v := range b.Values {
			cost += fl.valueCost(v)
		}
		if fl.starts[b] {
			cost += segmentCost
		}
		ragged := false
		for loop := b.Loop; loop != nil; loop = loop.Parent {
			cost, ragged = cost*assumedTrips, ragged || fl.divergent[loop] && !fl.teamLoops[loop]
		}
		if ragged {
			cost *= raggedness
		}
		total += cost
	}
	return total
}

func (fl *flow) vectorsOf(t ir.Type) float64 { return float64(fl.width) * float64(t.Size()) / 16 }

func (fl *flow) controlCost(b *ir.Block) (cost float64) {
	var carried float64
	for _, phi := range b.Phis {
		if fl.of(phi).varying {
			carried += fl.vectorsOf(phi.Type)
		}
	}
	if b.IsHeader() {
		// Each carried vector needs about one more beside it.
		return 3 + max(2*carried-registers, 0)
	}
	if b.Kind == ir.If {
		if cost = 2; !fl.of(b.Control).isUniform() {
			cost += 3 + 3*fl.vectorsOf(i32)
		} else if fl.width == 1 && !fl.team.of(b.Control).isUniform() {
			cost += 3 // it may be mispredicted
			if dependsOn(b.Control, func(v *ir.Value) bool { return isLoad(v) && v.Block.Loop == b.Loop && !fl.team.of(v).isUniform() }, 2) {
				cost += 3
			}
		}
	}
	return cost + 6*carried
}

func (fl *flow) valueCost(v *ir.Value) float64 {
	const accessCost, divisionCost = 4, 10
	lanes, scalar := float64(fl.width), 1.0
	switch op := generic(v.Op); {
	case isAtomic(v):
		return lanes * (2*accessCost + min(lanes-1, 2))
	case isAccess(v) || op == opPeer:
		address := fl.of(v.Args[0])
		switch stride, regular := address.stride(); {
		case address.varying && fl.private[v.Args[0]] && mayBeContiguous(fl, v.Args[0], int64(accessSize(v)), new(guessBudget)):
			return lanes * accessCost
		case address.varying:
			return lanes * (accessCost + 3 + fl.crowding(v))
		case fl.width == 1 && fl.isChased(v):
			return 5 * accessCost
		case address.isUniform():
			return accessCost
		case regular && (op == opPeer || stride == int64(accessSize(v))):
			return accessCost + lanes/quad
		}
		return accessCost + lanes*(2+fl.crowding(v))
	case ir.MayTrap(op) && fl.of(v).varying && fl.hasVectorForm(v):
		scalar = 2 * divisionCost
	case ir.MayTrap(op) || op == wasm.F32Div || op == wasm.F32Sqrt || op == wasm.F64Div || op == wasm.F64Sqrt:
		scalar = divisionCost
	}
	switch {
	case !fl.of(v).varying:
		return scalar
	case v.Op == wasm.I64Mul:
		return 10 * fl.vectorsOf(i64)
	case v.Op == opLeft || v.Op == wasm.Select || fl.hasVectorForm(v):
		return scalar * max(fl.vectorsOf(v.Type), fl.vectorsOf(v.Args[0].Type))
	}
	return lanes * (scalar + 2)
}

// crowding is the further cost per lane of an access with which each lane walks
// along a row of its own. The rows are often a power of two apart, and the
// widest group's then do not fit in one set of the cache.
func (fl *flow) crowding(v *ir.Value) float64 {
	const farApart = 256
	address, loop := fl.of(v.Args[0]), v.Block.Loop
	if loop == nil || fl.width < maxWidth || fl.private[v.Args[0]] || !address.varying && address.offset(1) < farApart {
		return 0
	}
	if s := stepOf(v.Args[0], loop, map[*ir.Value]step{}); s.unknown || s.size == 0 {
		return 0
	}
	return 4
}

// isChased reports whether a load's address depends on what the last round of
// its loop found. One lane then waits for each load, where many lanes overlap.
func (fl *flow) isChased(load *ir.Value) bool {
	loop := load.Block.Loop
	return isLoad(load) && loop != nil && dependsOn(load.Args[0], func(v *ir.Value) bool {
		return v.Op == ir.Phi && v.Block == loop.Header && !fl.team.of(v).isUniform() &&
			dependsOn(v.Args[1], func(v *ir.Value) bool {
				return loop.Contains(v.Block) && (isLoad(v) || v.Op == ir.Phi && v.Block != loop.Header)
			}, factDepth)
	}, 2*factDepth)
}

const (
	// maxVectorValues bounds the code that a width may multiply a kernel to.
	maxVectorValues = 40_000
	// maxLaneAccesses does so for the accesses that are written lane by lane.
	maxLaneAccesses = 8_000
)
