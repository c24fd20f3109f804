package interp

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// operation is the ways to do a numeric instruction.
type operation struct {
	rule rule
	// width is short for a result of 32 bits.
	width form
	loop  laneLoop
	// vector may be nil.
	vector vectorLoop
}

func operationOf(v *ir.Value) operation {
	o := operation{rule: ruleOf(v.Op), loop: laneLoopOf(v)}
	if v.Type == wasm.I32 {
		o.width = short
	}
	if hasVectors {
		o.vector = vectorLoops[v.Op]
	}
	return o
}

// compute does an operation that cannot trap, in the cheapest way that its operands allow. It may tell that no result is a NaN.
func (w *Warp) compute(o *operation, result, a, b *Register) (noNaN bool) {
	switch both := a.form & b.form; {
	case both&uniform != 0 && o.rule == sumRule:
		result.fill((a.lanes[0] + b.lanes[0]) & o.width.bits())
	case both&uniform != 0:
		result.fill(0)
		o.loop(result.lanes[:1], a.lanes[:1], b.lanes[:1])
	case both&patterned != 0 && o.rule == sumRule && (a.form|b.form)&uniform != 0:
		// The commonest of all, in which one operand has no steps.
		stepping := a
		if a.form&uniform != 0 {
			stepping = b
		}
		result.lanes[0], result.steps, result.form = (a.lanes[0]+b.lanes[0])&o.width.bits(), stepping.steps, patterned|unwritten|o.width
	case both&patterned != 0 && o.onPatterns(result, a, b, &w.execution.ends):
	case o.vector != nil:
		return o.vector(result.overwrite(), a.Bits(), b.Bits())
	default:
		low, past := w.Active.span()
		o.loop(result.overwrite()[low:past], a.Bits()[low:past], b.Bits()[low:past])
	}
	return false
}

// choose is WebAssembly's select.
func (w *Warp) choose(v *ir.Value, result, ifTrue, ifFalse, condition *Register) {
	taken := condition.nonzero(w.Active)
	switch taken {
	case w.Active:
		result.copyBits(ifTrue)
	case 0:
		result.copyBits(ifFalse)
	default:
		blendLanes(result.overwrite(), ifTrue.Bits(), ifFalse.Bits(), taken)
	}
	result.object, result.Undefined = ifTrue.object, 0
	if ifTrue.object == ifFalse.object && ifTrue.object != mixed && (ifTrue.Undefined|ifFalse.Undefined|condition.Undefined)&w.Active == 0 {
		return
	}
	if taken == 0 {
		result.object = ifFalse.object
	}
	if result.object == mixed {
		result.object = nil
	}
	result.mergeMarks(ifTrue, taken)
	result.mergeMarks(ifFalse, w.Active&^taken)
	for lane := range condition.unsettled(w.Active).Lanes() {
		result.taintChoice(lane, w.computed(condition.Taint(lane), 1), v.Type)
	}
}

// divide does the instructions that can trap, most of which are divisions.
func (w *Warp) divide(in *instruction, result, a, b *Register) {
	w.use(AsDivisor, b, w.Active)
	v := in.value
	var trapped Mask
	if divisor := b.lanes[0]; b.form&uniform != 0 && divisor != 0 && divisor < sign32 {
		w.compute(&in.operation, result, a, b)
	} else {
		to, x, y := result.overwrite(), a.Bits(), b.Bits()
		for lane := range w.Active.Lanes() {
			var ok bool
			if to[lane], ok = division(v.Op, x[lane], y[lane]); !ok {
				trapped |= Lane(lane)
			}
		}
	}
	result.reset()
	if in.derives != derivesNothing && a.object != nil {
		in.derives.derive(result, a, b, w.Active)
	}
	if (a.Undefined|b.Undefined)&w.Active != 0 {
		w.spreadTaint(v, result, a, b)
	}
	switch {
	case trapped == 0:
	case len(v.Args) == 1:
		w.raise(machine.ConversionOverflow, trapped)
	case b.At(trapped.First()) != 0:
		w.raise(machine.DivisionOverflow, trapped)
	default:
		w.raise(machine.DivisionByZero, trapped)
	}
}

// division is ir.Eval, but quicker for small operands, which are the same whatever their width and sign.
func division(op ir.Op, x, y uint64) (result uint64, ok bool) {
	switch {
	case y == 0 || x|y >= sign32:
		return ir.Eval(op, x, y)
	case isRemainder(op):
		return uint64(uint32(x) % uint32(y)), true
	}
	return uint64(uint32(x) / uint32(y)), true
}

func isRemainder(op ir.Op) bool {
	return op == wasm.I32RemS || op == wasm.I32RemU || op == wasm.I64RemS || op == wasm.I64RemU
}
