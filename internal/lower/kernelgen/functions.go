package kernelgen

import "fmt"

// helperFunctions writes functions that take (in, fin, x, depth) and touch no
// memory but the inputs and their own stack.
func (g *generator) helperFunctions() {
	if !g.calls {
		return
	}
	for range 1 + g.IntN(3) {
		name := g.name(g.kernel.Name + "_f")
		g.helperFunction(name)
		g.functions = append(g.functions, name)
	}
}

func (g *generator) helperFunction(name string) {
	attribute := pick(g, "inline", "__attribute__((noinline))")
	g.open("__aicore__ %s uint32_t %s(const uint32_t* in, const float* fin, uint32_t x, int depth)", attribute, name)
	s := scope{
		variables:     []variable{{"x", u32, false, true}},
		counters:      []counter{{"depth", maxRecursion + 1, true}, {"(int)threadIdx.x", int(g.kernel.Block[0]), false}},
		mayLeaveAlone: true, runs: maxRuns / 8, depth: 1,
	}
	// Helpers call only themselves, which keeps the work small.
	earlier := g.functions
	g.functions = nil
	for g.budget = 1 + g.IntN(5); g.budget > 0; {
		g.statement(&s)
	}
	if g.chance(10) {
		g.line("uint32_t steps[1 + x %% 4];")
		g.line("for (uint32_t i = 0; i <= x %% 4; i++) steps[i] = x * i;")
		g.line("x += steps[x / 8 %% (1 + x %% 4)];")
	}
	if g.chance(15) {
		around := pick(g, "if (depth > 0)", "if (depth > 0 && x % 3)", "for (int i = 0; i < depth && i <= x % 2; i++)")
		g.line("%s x += %s(in, fin, %s, depth - 1);", around, name, g.value(s, u32))
		g.statement(&s)
	}
	g.functions = earlier
	g.line("return %s;", g.digestOf(s))
	g.close()
	g.line("")
}

const maxRecursion = 3

func (g *generator) callValue(w wish) string {
	callee := pick(g, g.functions...)
	if g.chance(15) {
		callee = fmt.Sprintf("(%s ? &%s : &%s)", g.condition(w.lower(u32)), callee, pick(g, g.functions...))
	}
	return w.of.cast(fmt.Sprintf("%s(in, fin, %s, %s)", callee, g.expression(w.lower(u32)), g.index(w.lower(u32), maxRecursion+1)))
}

func (g *generator) passStruct(s *scope) {
	pair := g.name("pair")
	g.line("const Pair %s = stir(Pair{%s, {1, 2, %s, 4}}, %s);", pair, g.value(*s, u32), g.value(*s, u16), g.value(*s, u32))
	g.define(s, u32, fmt.Sprintf("%[1]s.key + %[1]s.parts[%[2]s]", pair, g.index(wish{scope: s}, 4)), false)
}
