package kernelgen

import (
	"fmt"
	"strings"
)

// farStatement writes an access with an address far outside device memory in
// some lanes. A guard keeps those lanes from it, but in one place of the kernel
// it may be left out. With one such place, the line of a fault does not depend on the schedule.
func (g *generator) farStatement(s *scope) {
	strays, guard := g.name("strays"), ""
	g.line("const int %s = %s;", strays, pick(g,
		g.condition(wish{scope: s, of: u32, height: 1}), fmt.Sprintf("t == %d", g.IntN(g.threads)),
		fmt.Sprintf("t < %d", g.IntN(20)), "n > 0", fmt.Sprintf("b == %d", g.IntN(g.blocks))))
	if g.kernel.MayFault || g.chance(70) {
		guard = fmt.Sprintf("if (!%s) ", strays)
	} else {
		g.kernel.MayFault = true
	}
	result := fmt.Sprintf("((uint32_t*)(out + %d))[g]", g.reserve(4*g.threads*g.blocks))
	if g.chance(15) {
		// The lanes' indices are consecutive, and the first few wrap around.
		first := 1 + g.IntN(40)
		if guard != "" {
			guard = fmt.Sprintf("if ((t ^ (n < 0)) >= %d) ", first)
		}
		g.line("%s%s ^= (in + 64)[(uint32_t)t - %d];", guard, result, first)
		return
	}
	a := pick(g, s.arraysWhere(array.readable)...)
	place := g.farPlace(s, a, strays)
	choose(g, []option[func()]{
		{4, true, func() { g.line("%s%s ^= %s;", guard, result, a.of.digest(place)) }},
		{4, a.writable(), func() { g.line("%s%s = %s;", guard, place, a.of.storable(g.value(*s, a.of))) }},
		{2, takesAtomics(a), func() { g.line("%sasc_atomic_add(&%s, %s);", guard, place, g.value(*s, a.of)) }},
		{1, a.writable(), func() { g.line("%s__builtin_memset(&%s, 0, %d * (n > 0));", guard, place, a.of.size) }},
		{1, true, func() { g.line("%s__builtin_memcpy(&%s, &%s, 1);", guard, result, place) }},
	})()
}

// farPlace gives an element that the thread may use if strays is 0. If it is 1,
// the place is at least 512 MiB from it, and mostly a multiple of 2^32 bytes.
func (g *generator) farPlace(s *scope, a array, strays string) string {
	name, index, _ := strings.Cut(strings.TrimSuffix(g.element(wish{scope: s, height: 1}, a), "]"), "[")
	least := 1 << 29 / a.of.size
	distance := pick(g,
		fmt.Sprintf("%s * %d", strays, pick(g, least, -least, 1<<30, -1<<30)),
		fmt.Sprintf("%s * %du", strays, pick(g, least, 1<<30, 1<<31, 3<<30)),
		fmt.Sprintf("%s * %dl", strays, pick(g, 1<<32, -1<<32, 1<<32/a.of.size, 1<<36, 5<<50)),
		fmt.Sprintf("(uint64_t)%s * %d", strays, pick(g, least, 1<<32, 1<<33/a.of.size)),
	)
	near := fmt.Sprintf("%s[%s]", name, index)
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("(&%s)[%s]", near, distance)
	case 1:
		// Each of the two steps is far, but not their sum.
		return fmt.Sprintf("((&%s + (long)(n > 0) * (1l << 32)) - (long)(n >= 0) * (1l << 32))[%s]", near, distance)
	case 2:
		return fmt.Sprintf("(*(%s*)%s)", a.of.name, g.throughTable(fmt.Sprintf("(uint64_t)(&%s + %s)", near, distance)))
	case 3:
		// The sum starts from an array in another space, and leaves it by a distance that came through memory.
		from := g.name("from")
		g.line("const char* %s = (const char*)%s;", from, pick(g, s.arrays...).name)
		return fmt.Sprintf("((%s*)(%s + ((uint64_t)&%s - %s)))[%s]", a.of.name, from, near, g.throughTable("(uint64_t)"+from), distance)
	}
	return fmt.Sprintf("%s[(%s) + %s]", name, index, distance)
}

// throughTable stores an address as an integer, and names what is read back. It
// then clears the slot, because the executors' shared windows and stacks lie in different places.
func (g *generator) throughTable(address string) string {
	slot, loaded := fmt.Sprintf("((uint64_t*)(%%s + %d))[g]", g.reserve(8*g.threads*g.blocks)), g.name("address")
	g.line(slot+" = %s;", "out", address)
	g.line("const uint64_t %s = "+slot+";", loaded, "alias")
	g.line(slot+" = 0;", "out")
	return loaded
}
