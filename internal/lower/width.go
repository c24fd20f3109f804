package lower

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	maxWidth = 16
	// quad is the number of 32-bit lanes in a vector.
	quad = 4
	// registers is how many vectors can be live at once.
	registers = 14
	// maxVectorValues bounds the code that a width may multiply a kernel to.
	maxVectorValues = 40_000
)

// chooseWidth gives the flow for the number of lanes per group that promises
// the least time per thread.
func chooseWidth(c *compiler, p *plan) (best *flow) {
	least := math.Inf(1)
	for _, width := range []int{1, quad, 2 * quad, maxWidth} {
		forced := c.config.Width != 0
		if forced && width != c.config.Width || c.paddedThreads%width != 0 || !forced && width > quad && sizeOf(p.f.Blocks)*width/quad > maxVectorValues {
			continue
		}
		if fl := analyzeFlow(p, width); fl != nil {
			if cost := fl.cost() / float64(width); cost < least {
				best, least = fl, cost
			}
		}
	}
	return best
}

// cost estimates the instructions that one group runs.
func (fl *flow) cost() (total float64) {
	const segmentCost, assumedTrips = 4, 16
	for _, b := range fl.f.Blocks[1:] {
		cost := fl.controlCost(b)
		for _, v := range b.Values {
			cost += fl.valueCost(v)
		}
		if fl.starts[b] {
			cost += segmentCost
		}
		for loop := b.Loop; loop != nil; loop = loop.Parent {
			if cost *= assumedTrips; fl.divergent[loop] && !fl.teamLoops[loop] {
				// A group goes round as often as its slowest lane.
				cost *= 1 + 0.15*math.Log2(float64(fl.width))
			}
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
		return 3 + 2*max(2*carried-registers, 0)
	}
	if b.Kind == ir.If {
		if cost = 2; !fl.of(b.Control).isUniform() {
			cost += 3 + 3*fl.vectorsOf(i32)
		} else if fl.width == 1 && !fl.team.of(b.Control).isUniform() {
			cost += 3 // it may be mispredicted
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
		case address.varying:
			return lanes * (accessCost + 3)
		case address.isUniform():
			return accessCost
		case regular && (op == opPeer || stride == int64(accessSize(v))):
			return accessCost + lanes/quad
		}
		return accessCost + 2*lanes
	case ir.MayTrap(op) || op == wasm.F32Div || op == wasm.F32Sqrt || op == wasm.F64Div || op == wasm.F64Sqrt:
		scalar = divisionCost
	}
	switch {
	case !fl.of(v).varying:
		return scalar
	case v.Op == opLeft || v.Op == wasm.Select || fl.hasVectorForm(v):
		return scalar * max(fl.vectorsOf(v.Type), fl.vectorsOf(v.Args[0].Type))
	}
	return lanes * (scalar + 2)
}
