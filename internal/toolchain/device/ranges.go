package device

import (
	"math"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// interval bounds a signed integer. Its ends are floats, which cannot overflow and are exact where it matters.
type interval struct{ low, high float64 }

// anyOf is all the values of a type. For 64 bits it leaves room for rounding, so only what is far from the ends is within it.
func anyOf(integer string) interval {
	limit := math.Ldexp(1, min(scalarBits[integer], 63)-1)
	return interval{-limit, limit - 1}
}

// wholeOf is what is known of a value that may be any.
func wholeOf(integer string) interval {
	if scalarBits[integer] == 0 || integer == "i64" {
		return interval{math.MinInt64, math.MaxInt64}
	}
	return anyOf(integer)
}

func (x interval) within(y interval) bool    { return x.low >= y.low && x.high <= y.high }
func (x interval) plus(y interval) interval  { return interval{x.low + y.low, x.high + y.high} }
func (x interval) minus(y interval) interval { return interval{x.low - y.high, x.high - y.low} }

func (x interval) times(y interval) interval {
	a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
	return interval{min(a, b, c, d), max(a, b, c, d)}
}

// rangeOf bounds a value where an instruction uses it. It only decides which probes
// are dropped, so to take the order of the text for that of a loop can cost no more than a finding.
func (e *body) rangeOf(integer, value string, at int) interval {
	const deepest = 6
	return e.rangeWithin(integer, value, at, deepest)
}

func (e *body) rangeWithin(integer, value string, at, depth int) interval {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return interval{float64(n), float64(n)}
	}
	if depth > 0 {
		if known, ok := e.rangeOfResult(integer, e.definition(value), at, depth-1); ok && known.within(anyOf(integer)) {
			return known
		}
	}
	return wholeOf(integer)
}

var importRanges = map[string]interval{
	importPrefix + hostabi.ThreadIdx.String(): {0, mostThreads - 1},
	importPrefix + hostabi.BlockDim.String():  {1, mostThreads},
	importPrefix + hostabi.LaneID.String():    {0, hostabi.WarpSize - 1},
}

func (e *body) rangeOfResult(integer string, in llvmir.Instruction, at, depth int) (_ interval, ok bool) {
	switch in.Op {
	case "call":
		known, ok := importRanges[in.Callee]
		return known, ok
	case "phi":
		return e.rangeOfCounter(integer, in, at, depth)
	case "sext", "zext", "trunc":
		operand, _, _ := llvmir.Cut(strings.TrimPrefix(in.Operand(0), "nneg "), " to ")
		from, value := typed(operand)
		x := e.rangeWithin(from, value, at, depth)
		if in.Op == "zext" && x.low < 0 {
			return interval{0, math.Ldexp(1, scalarBits[from]) - 1}, scalarBits[from] > 0
		}
		return x, true
	case "add", "sub", "mul", "and", "sdiv", "udiv", "srem", "urem", "ashr", "lshr":
		_, a := typed(in.Operand(0))
		return combineRanges(in.Op, e.rangeWithin(integer, a, at, depth), e.rangeWithin(integer, in.Operand(1), at, depth))
	}
	return interval{}, false
}

func combineRanges(op string, x, y interval) (_ interval, ok bool) {
	switch op {
	case "add":
		return x.plus(y), true
	case "sub":
		return x.minus(y), true
	case "mul":
		return x.times(y), true
	case "and":
		return interval{0, y.high}, y.low >= 0
	case "sdiv", "udiv":
		return interval{min(x.low, 0), max(math.Floor(x.high/y.low), 0)}, y.low > 0 && (op == "sdiv" || x.low >= 0)
	case "srem", "urem":
		if op == "srem" && x.low < 0 {
			return interval{1 - y.high, y.high - 1}, y.low > 0
		}
		return interval{0, y.high - 1}, y.low > 0
	}
	return interval{0, x.high}, x.low >= 0
}

// rangeOfCounter bounds the variable of a loop such as for (i = a; i < b; i += c), within the loop's body.
func (e *body) rangeOfCounter(integer string, phi llvmir.Instruction, at, depth int) (_ interval, ok bool) {
	if len(phi.Operands) < 2 || strings.HasPrefix(phi.Operand(2), "[") {
		return interval{}, false
	}
	incoming := func(k int) string {
		value, _, _ := strings.Cut(llvmir.Inside(phi.Operand(k), '['), ",")
		return strings.TrimSpace(value)
	}
	start, next := incoming(0), e.definition(incoming(1))
	branch := e.defined[phi.Result]
	for branch < len(e.code)-1 && e.code[branch].Op != "br" && e.code[branch].Op != "switch" {
		branch++
	}
	test := e.definition(llvmir.Value(e.code[branch].Operand(0)))
	staysIfTrue := e.defined[llvmir.Value(e.code[branch].Operand(1))] == branch+1
	if next.Op != "add" || llvmir.Value(next.Operand(0)) != phi.Result || test.Operand(0) != "slt "+integer+" "+phi.Result ||
		!staysIfTrue || at <= branch || at > e.defined[next.Result] {
		return interval{}, false
	}
	step := e.rangeWithin(integer, next.Operand(1), at, depth)
	return interval{e.rangeWithin(integer, start, at, depth).low, e.rangeWithin(integer, test.Operand(1), at, depth).high - 1}, step.low >= 0
}
