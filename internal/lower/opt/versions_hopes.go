package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// hoper writes the test of one hope, and the value that rests on it.
type hoper struct {
	*ssa.Builder
	placedHope
}

func (h hoper) rewrite(v *ir.Value) *ir.Value {
	op, x, y := ssa.Generic(v.Op), v.Args[0], v.Args[min(len(v.Args)-1, 1)]
	switch h.Kind {
	case plan.SameSide:
		if h.Operand == 1 {
			return h.sameSide(ssa.Mirrored[op], y, x)
		}
		return h.sameSide(op, x, y)
	case plan.SameGap:
		return h.With(ssa.WithSign(op), h.gap(op, x, y), 0)
	case plan.SameSign:
		gap := h.gap(op, x, y)
		h.Small = true
		return h.sameSide(op, gap, h.Constant(x.Type, 0))
	case plan.SameArm:
		h.require(h.With([]ir.Op{wasm.I32Ne, wasm.I32Eq}[h.Operand], v.Args[2], 0))
		return v.Args[h.Operand]
	case plan.SameQuotient:
		return h.sameQuotient(op, x, y)
	case plan.SameHighBits:
		return h.sameHighBits(op, x, y)
	case plan.SameResult:
		return h.sameResult(v)
	}
	lowest, _ := h.unwrapped(x, v.Op == wasm.I64ExtendI32S)
	return h.Add(h.Op(v.Op, lowest), h.Op(wasm.I64ExtendI32U, h.Value(ssa.OpAboveLowest, x.Type, 0, x)))
}

// require starts the region again in its first version, unless a condition holds.
func (h hoper) require(condition *ir.Value) {
	next := h.EmptyBlock()
	h.Branch(condition, next, h.restart)
	h.Start(next)
}

func (h hoper) ends(x *ir.Value) (lowest, highest *ir.Value) {
	return h.Value(ssa.OpLowest, x.Type, 0, x), h.Value(ssa.OpHighest, x.Type, 0, x)
}

// unwrapped gives the ends of a run that does not pass from the largest number to the least.
func (h hoper) unwrapped(x *ir.Value, isSigned bool) (lowest, highest *ir.Value) {
	lowest, highest = h.ends(x)
	if isSigned {
		h.require(h.Op(wasm.I32LeS, lowest, highest))
	} else {
		h.require(h.Op(wasm.I32LeU, lowest, highest))
	}
	return lowest, highest
}

// below gives the ends of a run whose lanes are all less than a limit, without a sign.
func (h hoper) below(x *ir.Value, limit int64) (lowest, highest *ir.Value) {
	lowest, highest = h.unwrapped(x, false)
	h.require(h.With(wasm.I32LtU, highest, limit))
	return lowest, highest
}

// gap gives x - y, whose sign tells how they compare.
func (h hoper) gap(op ir.Op, x, y *ir.Value) *ir.Value {
	if !h.Small && op != wasm.I32Eq && op != wasm.I32Ne {
		limit := int64(1) << (ssa.BitsOf(x.Type) - 2)
		for _, operand := range []*ir.Value{x, y} {
			if op == ssa.WithSign(op) {
				operand = h.With(wasm.I32Add, operand, limit/2)
			}
			h.below(operand, limit)
		}
	}
	return h.Op(wasm.I32Sub, x, y)
}

// sameSide requires that the limit does not fall between two lanes.
func (h hoper) sameSide(op ir.Op, x, limit *ir.Value) *ir.Value {
	lowest, highest := h.ends(x)
	span, distance := h.Op(wasm.I32Sub, highest, lowest), h.Op(wasm.I32Sub, limit, lowest)
	switch {
	case op == wasm.I32Eq || op == wasm.I32Ne:
		h.require(h.Op(wasm.I32GtU, distance, span))
		return h.Op(op, h.I32(0), h.I32(1))
	case h.Small:
		op = ssa.WithSign(op)
	default:
		h.unwrapped(x, op == ssa.WithSign(op))
	}
	if signed := ssa.WithSign(op); signed == wasm.I32LtS || signed == wasm.I32GeS {
		distance = h.With(wasm.I32Sub, distance, 1)
	}
	h.require(h.Op(wasm.I32GeU, distance, span))
	return h.Op(op, lowest, limit)
}

func (h hoper) sameQuotient(op ir.Op, x, divisor *ir.Value) *ir.Value {
	lowest, highest := h.unwrapped(x, false)
	if op.Info().Signed {
		h.require(h.With(wasm.I32GeS, h.Op(wasm.I32Or, highest, divisor), 0))
	}
	quotient := h.Op(wasm.I32DivU, lowest, divisor)
	first := h.Op(wasm.I32Mul, quotient, divisor)
	h.require(h.Op(wasm.I32LtU, h.Op(wasm.I32Sub, highest, first), divisor))
	if ssa.Unsigned(op) == wasm.I32RemU {
		return h.Op(wasm.I32Sub, x, first)
	}
	return quotient
}

// sameHighBits needs no test for a wrap, which changes the highest bit.
func (h hoper) sameHighBits(op ir.Op, x, y *ir.Value) *ir.Value {
	isRemainder := op == wasm.I32And && ssa.Signed(y) > 0
	if isRemainder {
		y = h.With(wasm.I32Xor, y, -1)
	}
	lowest, highest := h.ends(x)
	high := h.Op(op, lowest, y)
	h.require(h.Op(wasm.I32Eq, high, h.Op(op, highest, y)))
	if isRemainder {
		return h.Op(wasm.I32Sub, x, high)
	}
	return high
}

// sameResult computes the function at both ends of the run.
func (h hoper) sameResult(v *ir.Value) *ir.Value {
	run := h.copies.Of(h.Steps[0]).Args[h.Operand]
	lowest, highest := h.below(run, plan.MagicLimit)
	resultAt := func(end *ir.Value) *ir.Value {
		values := map[*ir.Value]*ir.Value{run: end}
		for _, original := range h.Steps {
			step := h.copies.Of(original)
			args := slices.Clone(step.Args)
			for i, arg := range args {
				if replaced := values[arg]; replaced != nil {
					args[i] = replaced
				}
			}
			values[step] = h.Value(step.Op, step.Type, step.Aux, args...)
		}
		return values[v]
	}
	result := resultAt(lowest)
	h.require(h.Op(wasm.I32Eq, result, resultAt(highest)))
	return result
}
