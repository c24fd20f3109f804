package kernelgen

import (
	"fmt"
	"math"
)

// scalar is a C++ number type.
type scalar struct {
	name  string
	size  int
	float bool
}

var (
	i8  = &scalar{"int8_t", 1, false}
	u8  = &scalar{"uint8_t", 1, false}
	i16 = &scalar{"int16_t", 2, false}
	u16 = &scalar{"uint16_t", 2, false}
	i32 = &scalar{"int32_t", 4, false}
	u32 = &scalar{"uint32_t", 4, false}
	i64 = &scalar{"int64_t", 8, false}
	u64 = &scalar{"uint64_t", 8, false}
	f32 = &scalar{"float", 4, true}
	f64 = &scalar{"double", 8, true}
)

func (t *scalar) cast(text string) string { return fmt.Sprintf("(%s)(%s)", t.name, text) }

// wrapping is the type in which t's arithmetic cannot overflow.
func (t *scalar) wrapping() *scalar {
	switch {
	case t.float:
		return t
	case t.size == 8:
		return u64
	}
	return u32
}

func (t *scalar) digest(text string) string {
	switch {
	case t.float:
		return fmt.Sprintf("digest_%s(%s)", t.name, text)
	case t.size == 8:
		return fmt.Sprintf("digest(%s)", text)
	}
	return u32.cast(text)
}

// storable gives a value as it may be written to memory.
func (t *scalar) storable(text string) string {
	if t.float {
		return fmt.Sprintf("tidy(%s)", text)
	}
	return text
}

// wish describes the expression that is wanted.
type wish struct {
	*scope
	of      *scalar
	uniform bool
	height  int
}

func (w wish) lower(of *scalar) wish {
	w.of, w.height = of, w.height-1
	return w
}

// value gives an expression that is now and then uniform although it need not be.
func (g *generator) value(s scope, of *scalar) string {
	return g.expression(wish{&s, of, g.chance(20), 1 + g.IntN(3)})
}

func (g *generator) uniformValue(s scope, of *scalar) string {
	return g.expression(wish{&s, of, true, g.IntN(3)})
}

func (g *generator) expression(w wish) string {
	inner, varying := w.height > 0, w.height > 0 && !w.uniform
	return choose(g, []option[func(wish) string]{
		{1, true, g.literal},
		{4, true, g.variableValue},
		{2, true, g.counterValue},
		{4, inner, g.inputValue},
		{5, varying && len(w.arraysWhere(array.readable)) > 0, g.arrayValue},
		{12, inner, g.arithmetic},
		{4, inner && !w.of.float, g.bitwise},
		{2, inner && !w.of.float, g.division},
		{3, inner && w.of.float, g.floatFunction},
		{3, inner && w.of == f32, g.fusedProduct},
		{2, inner && w.of == f32, g.narrowArithmetic},
		{2, inner, g.conversion},
		{2, inner, g.selection},
		{3, varying && g.warps, g.warpValue},
		{2, varying && len(g.functions) > 0 && w.runs <= maxRuns/8, g.callValue},
	})(w)
}

func (g *generator) literal(w wish) string {
	if w.of.float {
		return w.of.cast(fmt.Sprintf("%#g", pick(g, 0, 1, -1, 0.5, 3, 0.1, 1e-40, 3e9, -2.5, 1e30, math.Round(g.NormFloat64()*100)/8)))
	}
	return w.of.cast(fmt.Sprintf("%#xull", pick(g, 0, 1, 2, 3, 7, 255, 1<<31, 1<<31-1, 1<<63, math.MaxUint64, g.Uint64N(100), g.Uint64())))
}

func (g *generator) variableValue(w wish) string {
	usable := filter(w.variables, func(v variable) bool { return v.uniform || !w.uniform })
	if alike := filter(usable, func(v variable) bool { return v.of.float == w.of.float }); len(alike) > 0 {
		usable = alike
	}
	if len(usable) == 0 {
		return g.literal(w)
	}
	v := pick(g, usable...)
	if v.of == w.of {
		return v.name
	}
	return w.of.cast(v.name)
}

func (g *generator) counterValue(w wish) string { return w.of.cast(g.counter(w).text) }

func (g *generator) counter(w wish) counter {
	return pick(g, filter(w.counters, func(c counter) bool { return c.uniform || !w.uniform })...)
}

func (g *generator) inputValue(w wish) string {
	index := g.index(w, inputLength)
	switch w.of {
	case f32:
		return fmt.Sprintf("fin[%s]", index)
	case f64:
		return f64.cast(fmt.Sprintf("fin[%s]", index))
	}
	// Wide elements reach on into the floats, which follow the words.
	return fmt.Sprintf("((const %s*)in)[%s]", w.of.name, index)
}

// index gives an int below length: if it can, one that is linear in the
// counters, as the indices of real kernels are.
func (g *generator) index(w wish, length int) string {
	if w.height > 0 && g.chance(25) {
		return fmt.Sprintf("%s %% %du", g.expression(w.lower(u32)), length)
	}
	offset := pick(g, 0, 0, g.IntN(min(length, 300)))
	text, highest := fmt.Sprint(offset), offset
	for range 1 + g.IntN(3) {
		c, stride := g.counter(w), pick(g, 1, 1, 1, 1, 2, 3, 4, 16, 33, g.threads)
		if g.chance(10) {
			c.text = fmt.Sprintf("(%d - %s)", c.limit-1, c.text)
		}
		text, highest = fmt.Sprintf("%s * %d + %s", c.text, stride, text), highest+(c.limit-1)*stride
	}
	switch {
	case length >= 256 && g.chance(5):
		return u8.cast(text)
	case highest < length:
		return text
	}
	return fmt.Sprintf("(%s) %% %d", text, length)
}

func (g *generator) arithmetic(w wish) string {
	wide, operator := w.of.wrapping(), pick(g, "+", "+", "-", "*")
	if w.of.float && g.chance(15) {
		operator = "/"
	}
	a, b := g.expression(w.lower(w.of)), g.expression(w.lower(w.of))
	if wide == w.of {
		return fmt.Sprintf("(%s %s %s)", a, operator, b)
	}
	return w.of.cast(fmt.Sprintf("%s %s %s", wide.cast(a), operator, wide.cast(b)))
}

func (g *generator) bitwise(w wish) string {
	wide, a := w.of.wrapping(), g.expression(w.lower(w.of))
	count := fmt.Sprint(g.IntN(8 * wide.size))
	if g.chance(40) {
		count = fmt.Sprintf("(%s & %d)", g.expression(w.lower(u32)), 8*wide.size-1)
	}
	switch g.IntN(8) {
	case 0:
		return w.of.cast(fmt.Sprintf("%s << %s", wide.cast(a), count))
	case 1, 2:
		return w.of.cast(fmt.Sprintf("%s >> %s", a, count))
	case 3:
		return w.of.cast(fmt.Sprintf("__builtin_rotateleft%d(%s, %s)", 8*wide.size, a, count))
	case 4:
		suffix := map[*scalar]string{u64: "ll"}[wide]
		return w.of.cast(fmt.Sprintf("__builtin_%s%s(%s | 64)", pick(g, "popcount", "clz", "ctz"), suffix, wide.cast(a)))
	}
	return w.of.cast(fmt.Sprintf("%s %s %s", a, pick(g, "&", "|", "^"), g.expression(w.lower(w.of))))
}

// division has lanes with a zero divisor, which its guard must keep from trapping.
func (g *generator) division(w wish) string {
	a := g.expression(w.lower(w.of))
	if g.chance(50) {
		return w.of.cast(fmt.Sprintf("%s %s %d", a, pick(g, "/", "%"), pick(g, 2, 3, 7, 10, 16, 32, 100, 641, 1<<31-1, 1+g.IntN(1000))))
	}
	w.uniform = w.uniform || g.chance(40)
	return fmt.Sprintf("%s<%s>(%s, %s)", pick(g, "quotient", "residue"), w.of.name, a, g.expression(w.lower(w.of)))
}

func (g *generator) floatFunction(w wish) string {
	a := g.expression(w.lower(w.of))
	switch {
	case w.of == f32 && g.chance(20):
		return fmt.Sprintf("%s(tidy(%s))", pick(g, "expf", "logf", "sinf", "tanhf"), a)
	case w.of == f32 && g.chance(30):
		return fmt.Sprintf("%s(%s, %s)", pick(g, "fminf", "fmaxf"), a, g.expression(w.lower(f32)))
	case g.chance(15):
		return fmt.Sprintf("(-%s)", a)
	}
	suffix := map[*scalar]string{f32: "f"}[w.of]
	return fmt.Sprintf("__builtin_%s%s(%s)", pick(g, "sqrt", "fabs", "floor", "ceil", "trunc", "rint"), suffix, a)
}

func (g *generator) conversion(w wish) string {
	if g.chance(20) {
		return w.of.cast(g.condition(w.lower(w.of)))
	}
	return w.of.cast(g.expression(w.lower(pick(g, g.types...))))
}

func (g *generator) selection(w wish) string {
	w = w.lower(w.of)
	return fmt.Sprintf("(%s ? %s : %s)", g.condition(w), g.expression(w), g.expression(w))
}

func (g *generator) condition(w wish) string {
	comparison := pick(g, "<", "<", "<=", ">", ">=", "==", "!=")
	switch kind := g.IntN(10); {
	case kind < 3:
		c := g.counter(w)
		return fmt.Sprintf("%s %s %d", c.text, comparison, g.IntN(c.limit+1))
	case kind < 4:
		return fmt.Sprintf("%s %s %s", g.counter(w).text, comparison, g.counter(w).text)
	case kind < 6:
		return fmt.Sprintf("(%s & %d) %s 0", g.expression(w.lower(u32)), pick(g, 1, 2, 3, 4, 32), pick(g, "==", "!="))
	case kind < 8 && w.height > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(w.lower(u32)), pick(g, "&&", "||"), g.condition(w.lower(u32)))
	}
	w = w.lower(pick(g, g.types...))
	return fmt.Sprintf("%s %s %s", g.expression(w), comparison, g.expression(w))
}

func (g *generator) warpValue(w wish) string {
	operand := w.lower(pick(g, u32, i32, f32))
	width := pick(g, 32, 32, 32, 16, 8, 2)
	var call string
	switch g.IntN(6) {
	case 0:
		call = fmt.Sprintf("asc_%s(%s)", pick(g, "ballot", "any", "all"), g.condition(operand))
	case 1:
		call = pick(g, "asc_activemask()", "laneid()")
	case 2:
		call = fmt.Sprintf("asc_reduce_%s(%s)", pick(g, "add", "min", "max"), operand.of.storable(g.expression(operand)))
	case 3:
		call = fmt.Sprintf("asc_shfl(%s, (int)(%s & 63), %d)", g.expression(operand), g.expression(w.lower(u32)), width)
	default:
		call = fmt.Sprintf("asc_shfl_%s(%s, %d, %d)", pick(g, "up", "down", "xor"), g.expression(operand), g.IntN(width), width)
	}
	return w.of.cast(call)
}
