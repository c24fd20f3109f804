package opt

import (
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// JoinCoordinates finds the sums in which x / d and x % d make up x again, as in
// tile[i / 18][i % 18]. Lanes are then seen to be consecutive, however short the rows are.
func JoinCoordinates(f *ssa.Function) {
	b := f.NewBuilder(true)
	b.Rebuild(func(v *ir.Value) *ir.Value {
		if ssa.Generic(v.Op) != wasm.I32Add {
			return b.Place(v)
		}
		s := sumOf(v)
		for i, column := range s.terms {
			rest, isRemainder := remainderOf(column.value)
			if !isRemainder {
				continue
			}
			row := slices.IndexFunc(s.terms, func(t term) bool { return t.scale == column.scale*rest.divisor && rest.hasQuotient(t.value) })
			if row < 0 {
				continue
			}
			if s.terms[i].value = rest.dividend; rest.extension != 0 {
				s.terms[i].value = b.Op(rest.extension, rest.dividend)
			}
			s.terms = slices.Delete(s.terms, row, row+1)
			return s.build(b, v.Type)
		}
		return b.Place(v)
	})
}

// remainder is one by a constant, perhaps extended to 64 bits.
type remainder struct {
	dividend  *ir.Value
	divisor   int64
	extension ir.Op
	// The quotient is the Generic operation of the dividend and the operand.
	op      ir.Op
	operand uint64
}

func remainderOf(v *ir.Value) (r remainder, ok bool) {
	if ssa.IsExtension(v) {
		r.extension, v = v.Op, v.Args[0]
	}
	if len(v.Args) != 2 || v.Args[1].Op != ir.Const || !ssa.IsInt(v.Type) {
		return r, false
	}
	r.dividend, r.divisor, r.operand = v.Args[0], ssa.Signed(v.Args[1]), v.Args[1].Aux
	switch op := ssa.Generic(v.Op); {
	case op == wasm.I32RemS || op == wasm.I32RemU:
		r.op = op - wasm.I32RemS + wasm.I32DivS
	case op == wasm.I32And && r.divisor&(r.divisor+1) == 0:
		r.op, r.divisor, r.operand = wasm.I32ShrU, r.divisor+1, uint64(bits.Len64(r.operand))
	default:
		return r, false
	}
	return r, r.divisor > 1 && (r.extension == 0 || (r.extension == wasm.I64ExtendI32S) == (r.op == wasm.I32DivS))
}

func (r remainder) hasQuotient(v *ir.Value) bool {
	if r.extension != 0 {
		if v.Op != r.extension {
			return false
		}
		v = v.Args[0]
	}
	return ssa.Generic(v.Op) == r.op && v.Args[0] == r.dividend && ssa.IsConstOf(v.Args[1], r.operand)
}
