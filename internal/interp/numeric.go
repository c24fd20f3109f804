package interp

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// choose is WebAssembly's select.
func (w *Warp) choose(v *ir.Value, result, ifTrue, ifFalse, condition *Register) {
	for lane := range result.Bits {
		bits, other := ifTrue.Bits[lane], ifFalse.Bits[lane]
		if condition.Bits[lane] == 0 {
			bits = other
		}
		result.Bits[lane] = bits
	}
	result.object, result.Undefined = ifTrue.object, 0
	if ifTrue.object == ifFalse.object && ifTrue.object != mixed && (ifTrue.Undefined|ifFalse.Undefined|condition.Undefined)&w.Active == 0 {
		return
	}
	taken := condition.nonzero(w.Active)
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
func (w *Warp) divide(v *ir.Value, result, a, b *Register) {
	w.use(AsDivisor, b, w.Active)
	var trapped Mask
	for lane := range w.Active.Lanes() {
		// Small operands are the same whatever their width and sign.
		x, y := a.Bits[lane], b.Bits[lane]
		if ok := y != 0 && x|y < sign32; ok && isRemainder(v.Op) {
			result.Bits[lane] = uint64(uint32(x) % uint32(y))
		} else if ok {
			result.Bits[lane] = uint64(uint32(x) / uint32(y))
		} else if result.Bits[lane], ok = ir.Eval(v.Op, x, y); !ok {
			trapped |= Lane(lane)
		}
	}
	result.reset()
	if derives := derivationOf(v); derives != derivesNothing && a.object != nil {
		derives.derive(result, a, b, w.Active)
	}
	if (a.Undefined|b.Undefined)&w.Active != 0 {
		w.spreadTaint(v, result, a, b)
	}
	switch {
	case trapped == 0:
	case len(v.Args) == 1:
		w.raise(machine.ConversionOverflow, trapped)
	case b.Bits[trapped.First()] != 0:
		w.raise(machine.DivisionOverflow, trapped)
	default:
		w.raise(machine.DivisionByZero, trapped)
	}
}

func isRemainder(op ir.Op) bool {
	return op == wasm.I32RemS || op == wasm.I32RemU || op == wasm.I64RemS || op == wasm.I64RemU
}
