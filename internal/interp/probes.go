package interp

import (
	"iter"
	"math"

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
	return op >= wasm.F32Sqrt && op <= wasm.F32Div || op >= wasm.F64Sqrt && op <= wasm.F64Div
}

// watchForNaN follows such an instruction. What is computed from undefined bits does not count.
func (w *Warp) watchForNaN(v *ir.Value, result, a, b *Register) {
	if lanes := result.NaNs(v.Type) & w.Active; lanes != 0 {
		if lanes &^= a.NaNs(v.Type) | b.NaNs(v.Type) | a.Undefined | b.Undefined; lanes != 0 {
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

// Above gives the lanes in which some bits, none of them the highest, are more than a limit.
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
