package weave

import (
	"math"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// check faults if an active lane fails an ssa.Check. Where the lanes share a
// base, one scalar test does for the group.
func (m *memory) check(c ssa.Check, operands []operand) {
	if c.Terms == nil {
		m.checkIndex(c, operands[0])
	} else {
		m.checkSum(c, operands)
	}
}

// faultIf adds no block, so that wazero keeps what it knows of bounds and the scheduler its
// freedom.
func (m *memory) faultIf(condition *ir.Value) {
	if !ssa.IsConstOf(condition, 0) {
		m.Value(ssa.OpFaultIf, wasm.Void, 0, condition)
	}
}

// isOutside tests both limits with one comparison.
func (m *memory) isOutside(x *ir.Value, limits ssa.Range) *ir.Value {
	distance := m.With(wasm.I32Sub, x, limits.Min)
	if x.Type == wasm.I64 && limits.Width() == math.MaxUint32 {
		// That saves loading a 64-bit constant.
		return m.With(wasm.I32Ne, m.With(wasm.I32ShrU, distance, 32), 0)
	}
	return m.With(wasm.I32GtU, distance, int64(limits.Width()))
}

// extent gives the value of the lowest lane of an operand that is not varying, and how far the others lie above it.
func (m *memory) extent(o operand) (lowest *ir.Value, span int64) {
	lowest, offsets := m.fromLowest(o)
	return lowest, slices.Max(offsets)
}

// checkIndex tests a 32-bit index. Only where lanes may lie on both sides of a sharp limit, as
// an unsigned t - 1 does, and some are inactive, does it need vectors beside the scalar test.
func (m *memory) checkIndex(c ssa.Check, index operand) {
	eachLane := func() {
		m.faultIfAnyExceeds(m.ZipWith(wasm.I32x4Add, m.vectorsOfOperand(index), m.VectorOf(wasm.I32, -c.Limits.Min)), c.Limits.Width())
	}
	if !index.IsCompact() {
		eachLane()
		return
	}
	lowest, span := m.extent(index)
	allInside := ssa.Range{Min: c.Limits.Min, Max: c.Limits.Max - span}
	switch {
	case span <= c.Tolerance && c.Limits.Width()+uint64(span) <= math.MaxUint32:
		// This passes if any lane is inside, and some lane is active.
		m.faultIf(m.isOutside(lowest, ssa.Range{Min: c.Limits.Min - span, Max: c.Limits.Max}))
	case allInside.Min > allInside.Max:
		eachLane()
	case m.mask == m.fullMask():
		m.faultIf(m.isOutside(lowest, allInside))
	default:
		m.Rarely(m.isOutside(lowest, allInside), eachLane)
	}
}

// faultIfAnyExceeds tests the active lanes of 32-bit vectors, as unsigned.
func (m *memory) faultIfAnyExceeds(vectors []*ir.Value, limit uint64) {
	if limit < math.MaxUint32 {
		largest := m.CombineVectors(wasm.I32x4MaxU, m.activeOnly(vectors))
		within := m.Op(wasm.I32x4LeU, largest, m.VectorOf(wasm.I32, int64(limit)))
		m.faultIf(m.With(wasm.I32Eq, m.allSet(within), 0))
	}
}

// checkSum tests a 64-bit sum.
func (m *memory) checkSum(c ssa.Check, operands []operand) {
	if slices.ContainsFunc(operands, func(o operand) bool { return !o.IsCompact() }) {
		m.checkSumInEachLane(c, operands)
		return
	}
	// Each lane's sum lies within reach of that of the lowest operands, unless a 32-bit one wraps around between lanes.
	sum, wraps, reach := m.Constant(wasm.I64, 0), m.I32(0), 0.0
	for i, o := range operands {
		lowest, span := m.extent(o)
		sum, reach = m.Add(sum, m.scaled(lowest, c.Terms[i])), reach+float64(span)*math.Abs(float64(c.Terms[i].Scale))
		if _, carryFree := o.OwnBits(); carryFree {
			continue
		}
		switch c.Terms[i].Extension {
		case wasm.I64ExtendI32S:
			wraps = m.Op(wasm.I32Or, wraps, m.With(wasm.I32GtS, lowest, math.MaxInt32-span))
		case wasm.I64ExtendI32U:
			wraps = m.Op(wasm.I32Or, wraps, m.With(wasm.I32GtU, lowest, math.MaxUint32-span))
		}
	}
	if 2*reach > float64(c.Tolerance) {
		m.checkSumInEachLane(c, operands)
		return
	}
	outside := m.isOutside(sum, ssa.Range{Min: c.Limits.Min - int64(reach), Max: c.Limits.Max + int64(reach)})
	if ssa.IsConstOf(wraps, 0) {
		m.faultIf(outside)
	} else {
		m.Rarely(m.Op(wasm.I32Or, outside, wraps), func() { m.checkSumInLoop(c, operands) })
	}
}

// scaled gives an operand's share of the sum.
func (m *memory) scaled(x *ir.Value, t ssa.Term) *ir.Value {
	if t.Extension != 0 {
		x = m.Op(t.Extension, x)
	}
	return m.With(wasm.I32Mul, x, t.Scale)
}

// checkSumInLoop is the exact test in little code.
func (m *memory) checkSumInLoop(c ssa.Check, operands []operand) {
	m.eachLaneInLoop(wasm.Void, operands, func(_ *ir.Value, args []*ir.Value) *ir.Value {
		sum := m.Constant(wasm.I64, 0)
		for i, arg := range args {
			sum = m.Add(sum, m.scaled(arg, c.Terms[i]))
		}
		m.faultIf(m.isOutside(sum, c.Limits))
		return nil
	})
}

// checkSumInEachLane tests both halves of each lane's distance from the lower limit.
func (m *memory) checkSumInEachLane(c ssa.Check, operands []operand) {
	shared, sums := m.Constant(wasm.I64, uint64(-c.Limits.Min)), ssa.RepeatValue(m.Constant(wasm.V128, 0), m.vectorCount(wasm.I64))
	for i, o := range operands {
		t := c.Terms[i]
		if o.IsUniform() {
			shared = m.Add(shared, m.scaled(o.parts[0], t))
			continue
		}
		vectors := m.vectorsOfOperand(o)
		if t.Extension != 0 {
			vectors = m.Widen(ssa.Widening[t.Extension], vectors)
		}
		sums = m.Zip(wasm.I64x2Add, m.multiples(vectors, t.Scale), sums)
	}
	sums = m.ZipWith(wasm.I64x2Add, sums, m.Splat(shared))
	m.faultIfAnyExceeds(m.PackWords(sums, 1, 3, 5, 7), 0)
	m.faultIfAnyExceeds(m.LowWords(sums), c.Limits.Width())
}

// multiples avoids the multiplication of 64-bit lanes, which takes many instructions.
func (m *memory) multiples(vectors []*ir.Value, scale int64) []*ir.Value {
	switch {
	case scale == 1:
		return vectors
	case bits.OnesCount64(uint64(scale)) == 1:
		return m.ZipWith(wasm.I64x2Shl, vectors, m.I32(bits.TrailingZeros64(uint64(scale))))
	}
	return m.ZipWith(wasm.I64x2Mul, vectors, m.VectorOf(wasm.I64, scale))
}
