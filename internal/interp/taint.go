package interp

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Taint tells which bits of a lane's value were never initialised. Values keep
// it as they are copied and combined, and only a Use of them is reported.
type Taint struct {
	Bits   uint64
	Origin *Origin
	// Computed is the first operation that did more than move the bits, or nil.
	Computed *Site
	// chosen tells that the value is a defined one, and only the choice of it is not.
	chosen bool
}

// Origin is where undefined bits entered a register.
type Origin struct {
	Source Source
	Site   *Site
	// Block and Thread are linear indices in Launch. An UnsetVariable has none of them.
	Launch *machine.Launch
	Block  uint64
	Thread int
	// Object, Offset and Size are what was read. For an InactiveLane, Offset is the lane.
	Object *Object
	Offset int64
	Size   uint32
	// Padding tells that the bits are known to belong to no member of a struct.
	Padding bool
	// Argument names an UnsetArgument. HostCall is the launch or the copy that brought the bits, if one did.
	Argument say.Text
	HostCall *report.Location
}

// Source is the kind of an Origin.
type Source uint8

// The sources of undefined bits. Only a tool knows about memory, and taints the
// Result of an access once it is Accessed.
const (
	UnsetVariable Source = iota
	InactiveLane
	UnwrittenMemory
	UnsetArgument
)

// Use is a way to depend on a value.
type Use uint8

// The uses.
const (
	AsCondition Use = iota
	AsAddress
	AsDivisor
	AsLane
	// AsOperand is of an import that only scalar code has.
	AsOperand
)

// Taint gives a lane's taint, which is zero if all its bits are defined.
func (r *Register) Taint(lane int) Taint {
	if !r.Undefined.Has(lane) {
		return Taint{}
	}
	return r.taints[lane]
}

// SetTaint replaces a lane's taint.
func (r *Register) SetTaint(lane int, taint Taint) {
	if taint.Bits == 0 {
		r.Undefined &^= Lane(lane)
		return
	}
	if r.taints == nil {
		r.taints = new([WarpSize]Taint)
	}
	r.Undefined |= Lane(lane)
	r.taints[lane] = taint
}

// Origin starts the record of undefined bits that a lane gets from the present instruction.
func (w *Warp) Origin(source Source, lane int) Origin {
	return Origin{Source: source, Site: w.Site(), Launch: w.execution.Launch, Block: w.Block.Linear, Thread: w.Thread(lane)}
}

// use tells the tools if any of the lanes depends on undefined bits of a value.
func (w *Warp) use(use Use, value *Register, mask Mask) {
	if lanes := value.Undefined & mask; lanes != 0 && w.hooks.Misused != nil {
		w.hooks.Misused(w, use, value, lanes)
	}
}

// unsettled gives the lanes in which a condition is undefined. One defined bit that is set settles it.
func (r *Register) unsettled(mask Mask) Mask {
	mask &= r.Undefined
	for lane := range mask.Lanes() {
		if r.At(lane)&^r.taints[lane].Bits != 0 {
			mask &^= Lane(lane)
		}
	}
	return mask
}

// computed is the taint of a result that depends on all of an operand's undefined bits.
func (w *Warp) computed(operand Taint, bits uint64) Taint {
	operand.Bits, operand.chosen = bits, false
	if operand.Computed == nil {
		operand.Computed = w.Site()
	}
	return operand
}

// taintChoice makes a lane's value undefined, because the condition that chose it was.
func (r *Register) taintChoice(lane int, condition Taint, t ir.Type) {
	condition.Bits, condition.chosen = t.AllOnes(), r.Taint(lane).isSound()
	r.SetTaint(lane, condition)
}

// isSound reports whether a value is one that the program has worked out from defined bits.
func (t Taint) isSound() bool { return t.Bits == 0 || t.chosen }

// safeToRead gives the lanes whose undefined address only chooses what a load
// gives: one of several variables, as in a > b ? a : b of structs, or an entry of a constant table.
func (r *Register) safeToRead(mask Mask) (safe Mask) {
	for lane := range (r.Undefined & mask).Lanes() {
		if object := r.objectAt(lane); r.taints[lane].chosen || object != nil && object.Constant {
			safe |= Lane(lane)
		}
	}
	return safe
}

// spreadTaint follows a numeric instruction that has an undefined operand.
func (w *Warp) spreadTaint(v *ir.Value, result, a, b *Register) {
	if testsSwap(v) {
		return
	}
	for lane := range ((a.Undefined | b.Undefined) & w.Active).Lanes() {
		x, y := a.Taint(lane), b.Taint(lane)
		chosen := x.isSound() && y.isSound()
		bits, onlyMoves := undefinedBits(v.Op, a.At(lane), b.At(lane), x.Bits, y.Bits)
		if x.Bits == 0 || x.Computed == nil && y.Computed != nil {
			x = y
		}
		x.Bits = bits & v.Type.AllOnes()
		if !onlyMoves {
			x = w.computed(x, x.Bits)
		}
		x.chosen = chosen
		result.SetTaint(lane, x)
	}
}

// undefinedBits gives those of a result, from the operands a and b and their
// undefined bits x and y. Packing and unpacking fields only moves them.
func undefinedBits(op ir.Op, a, b, x, y uint64) (bits uint64, onlyMoves bool) {
	either := x | y
	switch op {
	case wasm.I32And, wasm.I64And:
		return x&y | x&b | y&a, true
	case wasm.I32Or, wasm.I64Or:
		return x&y | x&^b | y&^a, true
	case wasm.I32Xor, wasm.I64Xor:
		return either, false
	case wasm.I32Shl, wasm.I32ShrS, wasm.I32ShrU, wasm.I32Rotl, wasm.I32Rotr,
		wasm.I64Shl, wasm.I64ShrS, wasm.I64ShrU, wasm.I64Rotl, wasm.I64Rotr:
		if y == 0 {
			bits, _ = ir.Eval(op, x, b)
			return bits, true
		}
	case wasm.I32WrapI64, wasm.I64ExtendI32S, wasm.I64ExtendI32U, wasm.I32Extend8S, wasm.I32Extend16S,
		wasm.I64Extend8S, wasm.I64Extend16S, wasm.I64Extend32S,
		wasm.I32ReinterpretF32, wasm.I64ReinterpretF64, wasm.F32ReinterpretI32, wasm.F64ReinterpretI64:
		bits, _ = ir.Eval(op, x, 0)
		return bits, true
	case wasm.I32Mul, wasm.I64Mul:
		if a|x == 0 || b|y == 0 {
			return 0, false
		}
		return either | -either, false
	case wasm.I32Add, wasm.I64Add:
		// A carry is in doubt where the least and the greatest result differ.
		return either | ((a&^x + b&^y) ^ ((a | x) + (b | y))), false
	case wasm.I32Sub, wasm.I64Sub:
		return either | ((a&^x - (b | y)) ^ ((a | x) - b&^y)), false
	case wasm.I32Eqz, wasm.I32Eq, wasm.I32Ne, wasm.I64Eqz, wasm.I64Eq, wasm.I64Ne:
		if (a^b)&^either != 0 {
			return 0, false
		}
	}
	if op >= wasm.I32Eqz && op <= wasm.F64Ge {
		return 1, false
	}
	return math.MaxUint64, false
}
