package ssa

import (
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Range is the integers from Min to Max. That of a value reads its bits as signed.
type Range struct{ Min, Max int64 }

// noValues is the range of what is never computed.
var noValues = Range{math.MaxInt64, math.MinInt64}

// Exactly is the range of one number.
func Exactly(n int64) Range { return Range{n, n} }

// AllOf is the range of an integer of which nothing is known.
func AllOf(t ir.Type) Range {
	if t == wasm.I32 {
		return Range{math.MinInt32, math.MaxInt32}
	}
	return Range{math.MinInt64, math.MaxInt64}
}

func (r Range) isEmpty() bool { return r.Min > r.Max }

// Width is the distance between the ends.
func (r Range) Width() uint64 { return uint64(r.Max - r.Min) }

// Within reports whether the other range has all of this one's numbers.
func (r Range) Within(other Range) bool { return other.Min <= r.Min && r.Max <= other.Max }

// Union gives the least range that has the numbers of both.
func (r Range) Union(other Range) Range { return Range{min(r.Min, other.Min), max(r.Max, other.Max)} }

// Intersect gives the numbers that both ranges have.
func (r Range) Intersect(other Range) Range {
	r = (Range{max(r.Min, other.Min), min(r.Max, other.Max)})
	if r.isEmpty() {
		return noValues
	}
	return r
}

// Plus gives the range of a 64-bit sum, which is everything if that can overflow.
func (r Range) Plus(other Range) Range {
	sum := Range{r.Min + other.Min, r.Max + other.Max}
	if sum.Min < r.Min != (other.Min < 0) || sum.Max < r.Max != (other.Max < 0) {
		return AllOf(wasm.I64)
	}
	return sum
}

// Times is Plus for a product.
func (r Range) Times(other Range) Range {
	products := noValues
	for _, x := range [...]int64{r.Min, r.Max} {
		for _, y := range [...]int64{other.Min, other.Max} {
			if high, low := bits.Mul64(magnitude(x), magnitude(y)); high != 0 || low > math.MaxInt64 {
				return AllOf(wasm.I64)
			}
			products = products.Union(Exactly(x * y))
		}
	}
	return products
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

// Wrapped gives the range of the numbers' low bits, as a value of type t.
func (r Range) Wrapped(t ir.Type) Range {
	if wrapped := (Range{WrapTo(t, r.Min), WrapTo(t, r.Max)}); !wrapped.isEmpty() && wrapped.Width() == r.Width() {
		return wrapped
	}
	return AllOf(t)
}

// zeroExtended reads a 32-bit value's range as unsigned.
func (r Range) zeroExtended() Range {
	if r.Min < 0 && r.Max >= 0 {
		return Range{0, math.MaxUint32}
	}
	return Range{int64(uint32(r.Min)), int64(uint32(r.Max))}
}

// unsignedMax is the largest of a value's numbers when its bits are read as unsigned.
func (r Range) unsignedMax(t ir.Type) uint64 {
	if r.Min < 0 && r.Max >= 0 {
		return t.AllOnes()
	}
	return uint64(r.Max) & t.AllOnes()
}

// where keeps the numbers x for which `x op y` can hold. The comparison is a Generic one.
func (r Range) where(op ir.Op, y Range) Range {
	switch isSigned := op == wasm.I32LtS || op == wasm.I32LeS || op == wasm.I32GtS || op == wasm.I32GeS; {
	case y.isEmpty() || r.isEmpty():
		return noValues
	case op == wasm.I32Eq:
		return r.Intersect(y)
	case op == wasm.I32Ne && y == Exactly(r.Min):
		return r.where(wasm.I32GtS, y)
	case op == wasm.I32Ne && y == Exactly(r.Max):
		return r.where(wasm.I32LtS, y)
	case op == wasm.I32Ne:
		return r
	case isSigned:
	case y.Min >= 0 && (r.Min >= 0 || op == wasm.I32LtU || op == wasm.I32LeU):
		// Each signed comparison comes just before its unsigned twin.
		r, op = r.Intersect(Range{0, math.MaxInt64}), op-1
	default:
		return r
	}
	switch {
	case op == wasm.I32LtS && y.Max > math.MinInt64:
		y.Max--
	case op == wasm.I32GtS && y.Min < math.MaxInt64:
		y.Min++
	}
	if op == wasm.I32LtS || op == wasm.I32LeS {
		return r.Intersect(Range{math.MinInt64, y.Max})
	}
	return r.Intersect(Range{y.Min, math.MaxInt64})
}

// Compare tells whether a Generic comparison has the same outcome for all the numbers of two ranges.
func (r Range) Compare(op ir.Op, other Range) (holds, decided bool) {
	if r.where(op, other).isEmpty() {
		return false, true
	}
	return true, r.where(Negated[op], other).isEmpty()
}

// rangeRules gives the range of an integer operation's result from those of its
// operands. It may be wider than the type's, if the operation wraps around.
var rangeRules = map[ir.Op]func(x, y Range, t ir.Type) Range{
	wasm.I32WrapI64:    func(x, _ Range, _ ir.Type) Range { return x },
	wasm.I64ExtendI32S: func(x, _ Range, _ ir.Type) Range { return x },
	wasm.I64ExtendI32U: func(x, _ Range, _ ir.Type) Range { return x.zeroExtended() },
	wasm.I32Add:        func(x, y Range, _ ir.Type) Range { return x.Plus(y) },
	wasm.I32Sub:        func(x, y Range, _ ir.Type) Range { return x.Plus(y.Times(Exactly(-1))) },
	wasm.I32Mul:        func(x, y Range, _ ir.Type) Range { return x.Times(y) },
	OpMulHigh:          rangeOfHighProduct,
	wasm.I32And:        rangeOfAnd,
	wasm.I32Or:         rangeOfOr,
	wasm.I32Xor:        rangeOfOr,
	wasm.I32Shl:        rangeOfShiftLeft,
	wasm.I32ShrS:       rangeOfShiftRight,
	wasm.I32ShrU:       unsigned(rangeOfShiftRight, rangeOfHighBits),
	wasm.I32DivS:       rangeOfQuotient,
	wasm.I32DivU:       unsigned(rangeOfQuotient, rangeOfLargeQuotient),
	wasm.I32RemS:       rangeOfRemainder,
	wasm.I32RemU:       unsigned(rangeOfRemainder, rangeOfLargeRemainder),
}

// unsigned makes the rule of an unsigned operation: that of its signed twin,
// unless the first operand may have its top bit set.
func unsigned(signed, large func(x, y Range, t ir.Type) Range) func(x, y Range, t ir.Type) Range {
	return func(x, y Range, t ir.Type) Range {
		switch {
		case x.Min < 0:
			return large(x, y, t)
		case y.Min < 0:
			return Range{0, x.Max}
		}
		return signed(x, y, t)
	}
}

func rangeOfHighProduct(x, y Range, t ir.Type) Range {
	return Range{0, int64(x.unsignedMax(t) * y.unsignedMax(t) >> 32)}
}

// rangeOfAnd knows two uses: rounding down to a multiple of a power of two, and masking.
func rangeOfAnd(x, y Range, t ir.Type) Range {
	switch isAlignment := y.Min == y.Max && y.Min < 0 && -y.Min&^y.Min == 0; {
	case isAlignment:
		return Range{x.Min & y.Min, x.Max & y.Min}
	case x.Min >= 0 || y.Min >= 0:
		return Range{0, int64(min(x.unsignedMax(t), y.unsignedMax(t)))}
	}
	return AllOf(t)
}

// rangeOfOr serves xor too: neither sets a bit above the operands' highest.
func rangeOfOr(x, y Range, t ir.Type) Range {
	if x.Min < 0 || y.Min < 0 {
		return AllOf(t)
	}
	return Range{0, int64(uint64(1)<<bits.Len64(uint64(x.Max|y.Max)) - 1)}
}

// shiftAmounts gives what a shift makes of its second operand.
func shiftAmounts(y Range, t ir.Type) Range {
	if all := (Range{0, int64(BitsOf(t)) - 1}); !y.Within(all) {
		return all
	}
	return y
}

func rangeOfShiftLeft(x, y Range, t ir.Type) Range {
	y = shiftAmounts(y, t)
	if y.Max < 63 {
		return x.Times(Range{1 << y.Min, 1 << y.Max})
	}
	return AllOf(t)
}

func rangeOfShiftRight(x, y Range, t ir.Type) Range {
	y = shiftAmounts(y, t)
	return Range{min(x.Min>>y.Min, x.Min>>y.Max), max(x.Max>>y.Min, x.Max>>y.Max)}
}

// rangeOfHighBits is for a logical shift of what may be negative.
func rangeOfHighBits(x, y Range, t ir.Type) Range {
	y = shiftAmounts(y, t)
	if y.Min > 0 {
		return Range{0, int64(x.unsignedMax(t) >> y.Min)}
	}
	return AllOf(t)
}

// A divisor of 0 traps, so the rules for division leave it out.

func rangeOfQuotient(x, y Range, t ir.Type) Range {
	if y.Min < 0 {
		return x.Times(Range{-1, 1})
	}
	least, most := max(y.Min, 1), max(y.Max, 1)
	return Range{min(x.Min/least, x.Min/most), max(x.Max/least, x.Max/most)}
}

func rangeOfLargeQuotient(x, y Range, t ir.Type) Range {
	if y.Min > 1 {
		return Range{0, int64(x.unsignedMax(t) / uint64(y.Min))}
	}
	return AllOf(t)
}

func rangeOfRemainder(x, y Range, _ ir.Type) Range {
	most := int64(max(magnitude(y.Min), magnitude(y.Max), 1) - 1)
	return Range{max(min(x.Min, 0), -most), min(max(x.Max, 0), most)}
}

func rangeOfLargeRemainder(_, y Range, t ir.Type) Range {
	if y.Min >= 0 {
		return Range{0, max(y.Max, 1) - 1}
	}
	return AllOf(t)
}
