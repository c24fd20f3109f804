package interp

import (
	"iter"
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Probe is a warp's call of a probe import.
type Probe struct {
	*hostabi.Probe
	Instruction *ir.Value
	A, B        *Register
}

// Width is the number of the operands' bits.
func (p *Probe) Width() int {
	if p.Instruction.Aux == uint64(hostabi.Probe32) {
		return 32
	}
	return 64
}

// screen spares the tools most probes: those whose operands are plainly in order.
type screen struct {
	kind screenKind
	// width is that of the operands.
	width uint8
	limit uint64
}

type screenKind uint8

const (
	unscreened screenKind = iota
	screensSum
	screensProduct
	// screensFirst and screensSecond pass over an operand that is below the limit.
	screensFirst
	screensSecond
)

func screenOf(v *ir.Value, probes []hostabi.Probe) screen {
	index, s := v.Args[0], screen{width: uint8((&Probe{Instruction: v}).Width())}
	if index.Op != ir.Const || index.Aux >= uint64(len(probes)) {
		return s
	}
	switch p := &probes[index.Aux]; p.Kind {
	case hostabi.ProbeAdd, hostabi.ProbeSubtract:
		s.kind = screensSum
	case hostabi.ProbeMultiply:
		s.kind = screensProduct
	case hostabi.ProbeShift:
		s.kind, s.limit = screensSecond, uint64(s.width)
	case hostabi.ProbeRow, hostabi.ProbeMember:
		s.kind, s.limit = screensFirst, min(uint64(p.Size), sign32)
	default:
	}
	return s
}

func (s *screen) passes(a, b *Register, lanes Mask) bool {
	switch s.kind {
	case screensSum:
		return a.needsAtMost(int(s.width)-2, s.width, lanes) && b.needsAtMost(int(s.width)-2, s.width, lanes)
	case screensProduct:
		if a.form&uniform == 0 {
			a, b = b, a
		}
		return a.form&uniform != 0 && b.needsAtMost(int(s.width)-2-a.length(s.width), s.width, lanes)
	case screensFirst:
		return a.staysBelow(s.limit, lanes)
	case screensSecond:
		return b.staysBelow(s.limit, lanes)
	}
	return false
}

// length counts the bits that a uniform value needs beside its sign.
func (r *Register) length(width uint8) int {
	value := Signed(r.lanes[0], int(width))
	return bits.Len64(uint64(value ^ value>>63))
}

// needsAtMost may fail to see that negative lanes need no more bits beside their sign.
func (r *Register) needsAtMost(length int, width uint8, lanes Mask) bool {
	if r.form&uniform != 0 {
		return r.length(width) <= length
	}
	return length >= 0 && r.staysBelow(1<<length, lanes)
}

// staysBelow may fail to see that the lanes do.
func (r *Register) staysBelow(limit uint64, lanes Mask) bool {
	if r.form&patterned != 0 {
		return r.isBelow(limit)
	}
	return limit > 0 && lanesAbove(&r.lanes, math.MaxUint64, limit-1)&lanes == 0
}

func (w *Warp) probe(v *ir.Value, index, a, b *Register) {
	if probes, i := w.execution.Module.Description.Probes, index.At(0); i < uint64(len(probes)) {
		w.execution.probe = Probe{&probes[i], v, a, b}
		w.hooks.Probed(w, &w.execution.probe)
	}
}

// SignedBounds gives those of all lanes of an integer of some width, if they are known without a look at each.
func (r *Register) SignedBounds(width int) (least, greatest int64, ok bool) {
	if r.form&patterned == 0 {
		return 0, 0, false
	}
	from, to, ok := r.span()
	return Signed(from, width), Signed(to, width), ok
}

// Signed reads the bits of an integer of some width.
func Signed(bits uint64, width int) int64 {
	return int64(bits<<(-width&63)) >> (-width & 63)
}

// canMakeNaN tells the instructions that give a NaN for some numbers.
func canMakeNaN(op ir.Op) bool {
	return op >= wasm.F32Sqrt && op <= wasm.F32Div || op >= wasm.F64Sqrt && op <= wasm.F64Div || op == wasm.F32SumF64
}

// watchForNaN follows such an instruction. What is computed from undefined bits does not count.
func (w *Warp) watchForNaN(v *ir.Value, result, a, b *Register) {
	if lanes := result.NaNs(v.Type) & w.Active; lanes != 0 {
		operand := v.Args[0].Type
		if lanes &^= a.NaNs(operand) | b.NaNs(operand) | a.Undefined | b.Undefined; lanes != 0 {
			w.hooks.MadeNaN(w, v, lanes)
		}
	}
}

// FloatLimits gives the bits of a float's magnitude, and those of infinity, above which they are a NaN.
func FloatLimits(kind hostabi.TypeKind, size uint32) (magnitude, infinity uint64) {
	switch {
	case size == 4:
		return math.MaxInt32, 0x7f800000
	case size == 8:
		return math.MaxInt64, 0x7ff << 52
	case kind == hostabi.KindBfloat:
		return math.MaxInt16, 0x7f80
	}
	return math.MaxInt16, 0x7c00
}

// NaNs gives the lanes in which a value of type F32 or F64 is one.
func (r *Register) NaNs(t ir.Type) Mask {
	return r.Above(FloatLimits(hostabi.KindFloat, t.Size()))
}

// Above gives the lanes in which some bits are more than a limit.
func (r *Register) Above(bits, limit uint64) Mask {
	if r.form&uniform != 0 {
		return Mask(-truth(r.lanes[0]&bits > limit))
	}
	return lanesAbove(r.Bits(), bits, limit)
}

// Parameters yields the kernel's, each with the value that all its threads start from.
func (e *Execution) Parameters() iter.Seq2[hostabi.Param, *Register] {
	return func(yield func(hostabi.Param, *Register) bool) {
		rest := e.arguments
		for _, param := range e.Kernel.Params {
			if param.Pass == hostabi.PassNothing {
				continue
			}
			if !yield(param, rest[0]) {
				return
			}
			rest = rest[1:]
		}
	}
}

// Object is what a parameter points into, or nil.
func (r *Register) Object() *Object { return r.objectAt(0) }
