package plan

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Hope is what a region's second version takes for granted of one value.
type Hope struct {
	Kind HopeKind
	// Operand is the index of the run that is compared, or of the arm that is taken.
	Operand int
	// Small is what ssa.Ranges.ComparesSmall says of a comparison.
	Small bool
	// Steps lead in their order to a value of the kind SameResult. The first has the run as its Operand.
	Steps []*ir.Value
	shape Shape
}

// HopeKind says what the lanes are hoped to have in common.
type HopeKind int

// The kinds of hope.
const (
	// SameSide is for a comparison of a run with a uniform limit.
	SameSide HopeKind = iota
	// SameGap is for one of two runs with the same offsets, and SameSign for one of any two runs.
	SameGap
	SameSign
	// SameArm is for a select whose arms have different offsets, as a clamp's do.
	SameArm
	// SameQuotient is for a division or a remainder by a uniform value.
	SameQuotient
	// SameHighBits is for a shift to the right, or a mask of low or high bits.
	SameHighBits
	// SameResult is for a function that never falls, such as a division by a magic number.
	SameResult
	// NoWrap is for the extension of a run to 64 bits.
	NoWrap
)

func (h Hope) isCertain() bool { return h.Kind == SameGap && h.Small }

// leastOdds is how many groups should fit between two borders.
const leastOdds = 3

// hopeFor looks at a value that would be varying, although its operands are not.
func (r *regionFinder) hopeFor(v *ir.Value, fl *Flow) (_ Hope, ok bool) {
	op := ssa.Generic(v.Op)
	if len(v.Args) == 0 || !ssa.IsPure(v) && !ssa.IsDivision(op) || !fl.compute(v).Varying {
		return Hope{}, false
	}
	x, y := fl.Of(v.Args[0]), fl.Of(v.Args[min(len(v.Args)-1, 1)])
	switch {
	case op == wasm.I32ShrU && x.Varying && y.IsUniform():
		return r.hopeForMagic(v, fl)
	case !x.IsCompact() || !y.IsCompact():
	case op == wasm.Select:
		return hopeForArm(x, y), fl.Of(v.Args[2]).IsUniform()
	case ssa.IsIntCompare(op):
		return r.hopeForComparison(v, x, y)
	case ssa.IsExtension(v):
		return Hope{Kind: NoWrap, shape: fl.Linear(v.Type, 0, x.Offset)}, true
	case y.IsUniform() && ssa.IsInt(v.Type) && len(v.Args) == 2:
		return r.hopeForQuotient(v, fl)
	}
	return Hope{}, false
}

// hopeForArm picks the arm that still runs forwards.
func hopeForArm(ifTrue, ifFalse Shape) Hope {
	rise := func(s Shape) int64 { return s.Offset(ssa.MaxWidth-1) - s.Offset(0) }
	if ifTrue.IsUniform() || !ifFalse.IsUniform() && rise(ifFalse) > rise(ifTrue) {
		return Hope{Kind: SameArm, Operand: 1, shape: ifFalse}
	}
	return Hope{Kind: SameArm, shape: ifTrue}
}

func (r *regionFinder) hopeForComparison(v *ir.Value, x, y Shape) (Hope, bool) {
	left, right := r.ranges.At(v.Args[0], v.Block), r.ranges.At(v.Args[1], v.Block)
	hope := Hope{Small: r.ranges.ComparesSmall(v), shape: Shape{known: true}}
	switch {
	case slices.Equal(x.Offsets, y.Offsets):
		hope.Kind = SameGap
		return hope, true
	case x.IsUniform():
		hope.Operand = 1
	case !y.IsUniform():
		hope.Kind = SameSign
	}
	return hope, max(left.Width(), right.Width()) >= leastOdds*uint64(max(x.Span(), y.Span()))
}

func (r *regionFinder) hopeForQuotient(v *ir.Value, fl *Flow) (Hope, bool) {
	x, y, right := fl.Of(v.Args[0]), fl.Of(v.Args[1]), r.ranges.At(v.Args[1], v.Block)
	hope, period := Hope{Kind: SameHighBits, shape: Shape{known: true}}, right.Max
	switch op := ssa.Generic(v.Op); {
	case op == wasm.I32RemS || op == wasm.I32RemU:
		hope.Kind, hope.shape = SameQuotient, fl.Linear(v.Type, min(x.zeros, y.zeros), x.Offset)
	case ssa.IsDivision(op):
		hope.Kind = SameQuotient
	case op == wasm.I32ShrS || op == wasm.I32ShrU:
		period = 1 << min(max(right.Max, 0), 62)
	case op != wasm.I32And || v.Args[1].Op != ir.Const:
		return Hope{}, false
	case right.Max > 0 && right.Max&(right.Max+1) == 0:
		hope.shape = fl.Linear(v.Type, min(x.zeros, bits.Len64(uint64(right.Max))), x.Offset)
	case right.Max < 0 && -right.Max&^right.Max == 0:
		hope.shape.zeros, period = y.zeros, -right.Max
	default:
		return Hope{}, false
	}
	return hope, period >= leastOdds*x.Span()
}

// MagicLimit bounds the run of a hope of the kind SameResult.
const MagicLimit = 1<<31 - 1

// hopeForMagic recognises a quotient that is made by multiplying and shifting.
func (r *regionFinder) hopeForMagic(v *ir.Value, fl *Flow) (Hope, bool) {
	m := monotony{Flow: fl, budget: GuessBudget}
	top, rises := m.step(v)
	if !rises || !m.multiplies || !slices.Contains(m.steps[0].Args, m.run) {
		return Hope{}, false
	}
	isSlow := v.Args[1].Op != ir.Const || top <= MagicLimit/uint64(leastOdds*max(fl.Of(m.run).Span(), 1))
	return Hope{Kind: SameResult, Steps: m.steps, Operand: slices.Index(m.steps[0].Args, m.run), shape: Shape{known: true}}, isSlow
}

// monotony proves that a value never falls as one run goes from 0 to MagicLimit, because nothing on the way overflows.
type monotony struct {
	*Flow
	run        *ir.Value
	steps      []*ir.Value
	multiplies bool
	budget     int
}

// top gives an unsigned number that v never exceeds.
func (m *monotony) top(v *ir.Value) (_ uint64, rises bool) {
	m.budget--
	switch shape := m.Of(v); {
	case !ssa.IsInt(v.Type) || m.budget < 0:
		return 0, false
	case shape.IsUniform():
		return m.Thread.Bound(v), true
	case m.run == v:
		return MagicLimit, true
	case shape.Offsets != nil && shape.IsCompact() && m.run == nil && !ssa.IsExtension(v) && v.Op != wasm.I32WrapI64:
		m.run = v
		return MagicLimit, true
	case !ssa.IsPure(v) || len(v.Args) == 0:
		return 0, false
	}
	return m.step(v)
}

// step is top for a value that is computed from the run.
func (m *monotony) step(v *ir.Value) (_ uint64, rises bool) {
	defer func() { m.steps = append(m.steps, v) }()
	x, rises := m.top(v.Args[0])
	if !rises || len(v.Args) == 1 {
		return x, rises && (v.Op == wasm.I64ExtendI32U || v.Op == wasm.I32WrapI64 && x <= v.Type.AllOnes())
	}
	y, rises := m.top(v.Args[1])
	high, product := bits.Mul64(x, y)
	switch op := ssa.Generic(v.Op); {
	case op == wasm.I32Add:
		return x + y, rises && x <= v.Type.AllOnes()-y
	case op == wasm.I32Mul:
		m.multiplies = true
		return product, rises && high == 0 && product <= v.Type.AllOnes()
	case op == ssa.OpMulHigh:
		m.multiplies = true
		return product >> 32, rises
	case op == wasm.I32And:
		return x, v.Args[1].Op == ir.Const && y&(y+1) == 0 && x <= y
	case op == wasm.I32ShrU && v.Args[1].Op == ir.Const:
		return x >> (y % ssa.BitsOf(v.Type)), true
	case op == wasm.I32ShrU:
		return x, m.Of(v.Args[1]).IsUniform()
	}
	return 0, false
}
