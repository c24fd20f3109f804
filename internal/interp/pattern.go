package interp

import (
	"math/bits"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Pattern is a value that steps evenly from lane to lane, and from row to row
// where a warp spans several rows of its block.
type Pattern struct {
	// Base is the value of lane 0.
	Base uint64
	steps
}

type steps struct {
	// Each lane has Step more than the one before, and the first of a row Jump more still.
	Step, Jump int32
	// RowShift is the logarithm of a row's length. It is the same in all patterns of a block that have a Jump.
	RowShift uint8
}

// Stepping is a pattern without rows.
func Stepping(base uint64, step int32) Pattern { return Pattern{base, steps{Step: step}} }

// StepsLike reports whether two patterns differ at most in their Base.
func (p Pattern) StepsLike(other Pattern) bool { return p.steps == other.steps }

// At is a lane's value.
func (p Pattern) At(lane int) uint64 {
	return p.Base + uint64(int(p.Step)*lane+int(p.Jump)*(lane>>(p.RowShift&7)))
}

// extremes gives the least and the greatest value of all lanes, which may have wrapped around.
func (p Pattern) extremes() (least, greatest uint64) {
	shift := p.RowShift & 7
	along, across := int64(p.Step)*(1<<shift-1), (int64(p.Step)<<shift+int64(p.Jump))*(WarpSize>>shift-1)
	return p.Base + uint64(min(along, 0)+min(across, 0)), p.Base + uint64(max(along, 0)+max(across, 0))
}

// findPattern gives the pattern, without rows, that the lanes of a mask follow without wrapping around.
func findPattern(lanes *Lanes, mask Mask) (p Pattern, ok bool) {
	first, rest := mask.First(), mask&(mask-1)
	var step int64
	if rest != 0 {
		step = int64(lanes[rest.First()] - lanes[first])
		if apart := int64(rest.First() - first); apart > 1 {
			step /= apart
		}
	}
	p = Stepping(lanes[first]-uint64(step)*uint64(first), int32(step))
	for ; rest != 0; rest &= rest - 1 {
		if lanes[rest.First()] != p.Base+uint64(int(p.Step)*rest.First()) {
			return p, false
		}
	}
	_, past := mask.span()
	return p, int64(p.Step) == step && (lanes[first]^lanes[past-1])>>63 == 0
}

// rule is how an operation makes a pattern of patterns.
type rule uint8

const (
	noRule rule = iota
	sumRule
	differenceRule
	productRule
	shiftRule
	// orderRule is for < and its like, and equalityRule for == and !=.
	orderRule
	equalityRule
	// conversionRule changes the width.
	conversionRule
	// quotientRule is for all that never fall as their first operand grows.
	quotientRule
	remainderRule
	andRule
	// orRule is for xor too.
	orRule
)

func ruleOf(op ir.Op) rule {
	switch op {
	case wasm.I32Add, wasm.I64Add:
		return sumRule
	case wasm.I32Sub, wasm.I64Sub:
		return differenceRule
	case wasm.I32Mul, wasm.I64Mul:
		return productRule
	case wasm.I32Shl, wasm.I64Shl:
		return shiftRule
	case wasm.I32Eqz, wasm.I32Eq, wasm.I32Ne, wasm.I64Eqz, wasm.I64Eq, wasm.I64Ne:
		return equalityRule
	case ir.Narrow, wasm.I32WrapI64, wasm.I64ExtendI32S, wasm.I64ExtendI32U:
		return conversionRule
	case wasm.I32ShrS, wasm.I32ShrU, wasm.I32DivS, wasm.I32DivU, wasm.I64ShrS, wasm.I64ShrU, wasm.I64DivS, wasm.I64DivU:
		return quotientRule
	case wasm.I32RemS, wasm.I32RemU, wasm.I64RemS, wasm.I64RemU:
		return remainderRule
	case wasm.I32And, wasm.I64And:
		return andRule
	case wasm.I32Or, wasm.I64Or, wasm.I32Xor, wasm.I64Xor:
		return orRule
	}
	if op >= wasm.I32Eqz && op <= wasm.I64GeU {
		return orderRule
	}
	return noRule
}

// span gives the least and the greatest of a patterned value. It reports whether
// all lanes have one sign, so that they lie between the two with a sign or without.
func (r *Register) span() (least, greatest uint64, ok bool) {
	if r.form&uniform != 0 {
		return r.lanes[0], r.lanes[0], true
	}
	least, greatest = r.pattern().extremes()
	return least, greatest, least^greatest <= r.width()>>1
}

// isBelow reports whether a patterned value is certainly below a limit in all lanes. It is quicker than span.
func (r *Register) isBelow(limit uint64) bool {
	if r.steps.Step|r.steps.Jump >= 0 {
		base := r.lanes[0]
		return base < limit && uint64(r.steps.Step)*laneBits+uint64(r.steps.Jump)*(laneBits>>(r.steps.RowShift&7)) < limit-base
	}
	least, greatest := r.pattern().extremes()
	return least <= greatest && greatest < limit
}

// ends is room for an operation on the extremes of two patterns.
type ends struct{ result, a, b [2]uint64 }

// onPatterns does the operation on patterned operands, and reports whether the result is one too.
func (o *operation) onPatterns(result, a, b *Register, e *ends) bool {
	x, y := &a.steps, &b.steps
	var step, jump int64
	var base uint64
	switch o.rule {
	case noRule:
		return false
	case sumRule:
		base, step, jump = a.lanes[0]+b.lanes[0], int64(x.Step)+int64(y.Step), int64(x.Jump)+int64(y.Jump)
	case differenceRule:
		base, step, jump = a.lanes[0]-b.lanes[0], int64(x.Step)-int64(y.Step), int64(x.Jump)-int64(y.Jump)
	case productRule, shiftRule:
		factor, ok := o.factor(a, b)
		if !ok {
			return false
		}
		// One operand has no steps.
		base, step, jump = a.lanes[0]*b.lanes[0], int64(x.Step|y.Step)*factor, int64(x.Jump|y.Jump)*factor
		if o.rule == shiftRule {
			base = a.lanes[0] * uint64(factor)
		}
	case orderRule, equalityRule:
		return o.compare(result, a, b, e)
	case conversionRule:
		if a.isBelow(sign32) {
			result.setPattern(a.pattern(), o.width)
			return true
		}
		least, greatest, ok := a.span()
		e.a = [2]uint64{least, greatest}
		if o.loop(e.result[:], e.a[:], e.b[:]); !ok || e.result[1]-e.result[0] != greatest-least {
			return false
		}
		base, step, jump = e.result[0]+a.lanes[0]-least, int64(x.Step), int64(x.Jump)
	default:
		return o.byUniform(result, a, b, e)
	}
	if o.width == short {
		base = low(base)
	} else if step != int64(int32(step)) || jump != int64(int32(jump)) {
		return false
	}
	result.setPattern(Pattern{base, steps{int32(step), int32(jump), x.RowShift | y.RowShift}}, o.width)
	return true
}

// factor gives what a product or a shift multiplies its stepping operand by, if that is uniform and small.
func (o *operation) factor(a, b *Register) (factor int64, ok bool) {
	if b.form&uniform == 0 && o.rule == productRule {
		b = a
	}
	switch factor = int64(b.lanes[0]); {
	case b.form&uniform == 0:
		return 0, false
	case o.rule == shiftRule:
		return 1 << (factor & 31), uint64(factor) < 31
	case o.width == short:
		return int64(int32(factor)), true
	}
	return factor, factor == int64(int32(factor))
}

// compare gives a uniform result if the operands lie apart.
func (o *operation) compare(result, a, b *Register, e *ends) bool {
	var aFits, bFits bool
	e.a[0], e.a[1], aFits = a.span()
	e.b[1], e.b[0], bFits = b.span()
	if !aFits || !bFits || o.rule == equalityRule && e.a[0] <= e.b[0] && e.b[1] <= e.a[1] {
		return false
	}
	o.loop(e.result[:], e.a[:], e.b[:])
	result.fill(e.result[0])
	return e.result[0] == e.result[1]
}

// byUniform is for operations that, over a short range of their first operand, either stand still or follow it.
func (o *operation) byUniform(result, a, b *Register, e *ends) bool {
	least, greatest, ok := a.span()
	if !ok || b.form&uniform == 0 {
		return false
	}
	e.a, e.b = [2]uint64{least, greatest}, [2]uint64{b.lanes[0], b.lanes[0]}
	o.loop(e.result[:], e.a[:], e.b[:])
	varying := uint64(1)<<bits.Len64(least^greatest) - 1
	switch affected := b.lanes[0] & varying; {
	case o.rule == quotientRule && e.result[0] == e.result[1], o.rule == andRule && affected == 0:
		result.fill(e.result[0])
	case o.rule == remainderRule && greatest < sign32 && e.result[1]-e.result[0] == greatest-least,
		o.rule == andRule && affected == varying, o.rule == orRule && affected == 0:
		result.setPattern(Pattern{e.result[0] + a.lanes[0] - least, a.steps}, o.width)
	default:
		return false
	}
	return true
}
