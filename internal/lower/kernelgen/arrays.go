package kernelgen

import (
	"fmt"
	"strings"
)

// use is the rule that keeps an array free of races until the next barrier.
type use int

const (
	// owned arrays have some slots for each thread, which only it touches.
	owned use = iota
	// public arrays are only read.
	public
	// combined arrays are only changed, by one commutative atomic.
	combined
	// private arrays are on the thread's stack.
	private
)

type array struct {
	name string
	// alias is a second pointer to a global array, from another parameter.
	alias  string
	of     *scalar
	use    use
	shared bool
	// length is the number of elements that one block sees.
	length int
	slots  int
	// layout is the index of one of the thread's slots, with # for its number.
	layout    string
	combineOp string
}

func (a array) readable() bool { return a.use != combined }
func (a array) writable() bool { return a.use == owned || a.use == private }

func (g *generator) declareArrays(s *scope) {
	for range 1 + g.IntN(3) {
		s.arrays = append(s.arrays, g.declareGlobal(g.ownedArray()))
	}
	if g.atomics {
		for range 1 + g.IntN(2) {
			s.arrays = append(s.arrays, g.declareGlobal(g.combinedArray(u32, i32, u64, i64, f32)))
		}
	}
	if !g.barriers {
		return
	}
	for range 1 + g.IntN(2) {
		s.arrays = append(s.arrays, g.declareShared(*s, g.ownedArray()))
	}
	if g.atomics {
		s.arrays = append(s.arrays, g.declareShared(*s, g.combinedArray(u32, i32, f32)))
	}
	g.line("__ubuf__ uint32_t room[%d];", g.threads+pick(g, 0, 0, 3000))
	g.line("asc_syncthreads();")
}

func (g *generator) ownedArray() array {
	a := array{name: g.name("a"), of: pick(g, g.types...), slots: pick(g, 1, 1, 2, 3, 4)}
	a.length = (a.slots + 1) * g.threads
	a.layout = g.layout(a)
	return a
}

// layout gives a way to share out an array in which no two threads meet.
func (g *generator) layout(a array) string {
	block, last := g.kernel.Block, g.threads-1
	owner := pick(g, "t", "t", "t",
		fmt.Sprintf("(%d - t)", last),
		fmt.Sprintf("((t + %d) %% threads)", g.IntN(g.threads)),
		// 1031 is a prime above any block's size.
		"(t * 1031 % threads)",
		fmt.Sprintf("((threadIdx.x * %d + threadIdx.y) * %d + threadIdx.z)", block[1], block[2]),
	)
	return pick(g,
		"(#) * threads + "+owner,
		fmt.Sprintf("(#) * %d + %s + %d", g.threads, owner, g.IntN(g.threads)),
		fmt.Sprintf("%s * %d + (#)", owner, a.slots+g.IntN(2)),
	)
}

func (g *generator) combinedArray(types ...*scalar) array {
	a := array{name: g.name("c"), of: pick(g, types...), use: combined, length: pick(g, 1, 4, 37, 256)}
	switch a.of {
	case f32:
		a.combineOp = pick(g, "add", "min", "max")
	case u32, u64:
		a.combineOp = pick(g, "add", "add", "sub", "min", "max", "and", "or", "xor", "inc", "dec")
	default:
		a.combineOp = pick(g, "add", "add", "min", "max", "xor")
	}
	return a
}

func (g *generator) declareGlobal(a array) array {
	copies, start := 1, ""
	if a.use == owned {
		copies, start = g.blocks, fmt.Sprintf(" + b * %d", a.length)
	}
	place := g.reserve(copies * a.length * a.of.size)
	a.alias = a.name + "_alias"
	g.line("%[1]s* %[2]s = (%[1]s*)(out + %[3]d)%[4]s;", a.of.name, a.name, place, start)
	g.line("%[1]s* %[2]s = (%[1]s*)(alias + %[3]d)%[4]s;", a.of.name, a.alias, place, start)
	return a
}

func (g *generator) declareShared(s scope, a array) array {
	a.shared = true
	if g.kernel.DynShared == 0 && g.chance(25) {
		// All the file's kernels share one scope for extern names.
		a.name += "_" + g.kernel.Name
		g.kernel.DynShared = uint32(a.length * a.of.size)
		g.line("extern __ubuf__ %s %s[];", a.of.name, a.name)
	} else {
		g.line("__ubuf__ %s %s[%d];", a.of.name, a.name, a.length)
	}
	first := "0"
	if a.use == owned {
		s.arrays, s.counters = nil, append(s.copy().counters, counter{"i", a.length, false})
		first = a.of.storable(g.value(s, a.of))
	}
	g.line("for (int i = t; i < %d; i += threads) %s[i] = %s;", a.length, a.name, first)
	return a
}

func (g *generator) declareLocalArray(s *scope) {
	a := array{name: g.name("l"), of: pick(g, g.types...), use: private, length: 2 + g.IntN(9)}
	if g.chance(40) {
		g.line("%s %s[%d] = {%s};", a.of.name, a.name, a.length, a.of.storable(g.value(*s, a.of)))
	} else {
		g.line("%s %s[%d];", a.of.name, a.name, a.length)
		g.line("for (int i = 0; i < %d; i++) %s[i] = %s;", a.length, a.name, a.of.cast("in[i + "+g.index(wish{scope: s}, inputLength-a.length)+"]"))
	}
	s.arrays = append(s.arrays, a)
}

// element gives an element of the array that the thread may use now.
func (g *generator) element(w wish, a array) string {
	name := a.name
	if a.alias != "" && g.chance(25) {
		name = a.alias
	}
	if a.use != owned {
		return fmt.Sprintf("%s[%s]", name, g.index(w, a.length))
	}
	slot := fmt.Sprint(g.IntN(a.slots))
	if a.slots > 1 && g.chance(50) {
		slot = g.index(w, a.slots)
	}
	return fmt.Sprintf("%s[%s]", name, strings.Replace(a.layout, "#", slot, 1))
}

func (g *generator) perhapsVolatile(a array, element string) string {
	if g.volatiles && g.chance(25) {
		return fmt.Sprintf("(*(volatile %s*)&%s)", a.of.name, element)
	}
	return element
}

func (g *generator) arrayValue(w wish) string {
	a := pick(g, w.arraysWhere(array.readable)...)
	return w.of.cast(g.perhapsVolatile(a, g.element(w.lower(w.of), a)))
}

func (g *generator) store(s *scope) {
	a := pick(g, s.arraysWhere(array.writable)...)
	target, value := g.perhapsVolatile(a, g.element(wish{scope: s, height: 1}, a)), g.value(*s, a.of)
	if !a.of.float && g.chance(50) {
		g.line("%s ^= %s;", target, value)
		return
	}
	g.line("%s = %s;", target, a.of.storable(value))
}

// combine drops the atomic's result, which depends on the order.
func (g *generator) combine(s *scope) {
	a := pick(g, s.arraysWhere(func(a array) bool { return a.use == combined })...)
	operand := g.value(*s, a.of)
	switch {
	case a.combineOp == "inc" || a.combineOp == "dec":
		operand = a.of.cast("1000")
	case a.of.float:
		// Sums of small whole numbers are exact in any order.
		operand = fmt.Sprintf("(float)((int)(%s & 7) - 3)", g.value(*s, u32))
	}
	g.line("asc_atomic_%s(&%s, %s);", a.combineOp, g.element(wish{scope: s, height: 1}, a), operand)
}

func takesAtomics(a array) bool {
	return a.use == owned && (a.of == u32 || a.of == i32 || a.of == u64 && !a.shared)
}

// atomicOnOwnSlot can use the result, since no other thread gets in between.
func (g *generator) atomicOnOwnSlot(s *scope) {
	a := pick(g, s.arraysWhere(takesAtomics)...)
	op, operands := pick(g, "add", "sub", "min", "max", "exch", "and", "or", "xor", "cas"), g.value(*s, a.of)
	if op == "cas" {
		operands = a.of.cast("0") + ", " + operands
	}
	g.define(s, a.of, fmt.Sprintf("asc_atomic_%s(&%s, %s)", op, g.element(wish{scope: s, height: 1}, a), operands), false)
}

func (g *generator) saveSharedArrays(s scope) {
	shared := s.arraysWhere(func(a array) bool { return a.shared })
	if len(shared) == 0 {
		return
	}
	g.line("asc_syncthreads();")
	for _, a := range shared {
		place := g.reserve(g.blocks * a.length * a.of.size)
		g.line("for (int i = t; i < %[1]d; i += threads) ((%[2]s*)(out + %[3]d))[b * %[1]d + i] = %[4]s[i];", a.length, a.of.name, place, a.name)
	}
	g.line("asc_syncthreads();")
}
