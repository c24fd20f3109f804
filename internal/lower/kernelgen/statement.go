package kernelgen

import "fmt"

// Bounds on nesting, and on how often one thread runs one statement.
const (
	maxDepth = 4
	maxRuns  = 100
)

func (g *generator) statement(s *scope) {
	g.budget--
	has := func(keep func(array) bool) bool { return len(s.arraysWhere(keep)) > 0 }
	mayNest := s.depth < maxDepth && g.budget > 0
	mayLoop := mayNest && s.runs*8 <= maxRuns
	collective := g.barriers && s.together
	choose(g, []option[func(*scope)]{
		{4, true, g.declare},
		{10, true, g.assign},
		{9, has(array.writable), g.store},
		{1, true, g.guardedRead},
		{2, g.locals, g.declareLocalArray},
		{1, g.locals && g.calls, g.passStruct},
		{4, has(func(a array) bool { return a.use == combined }), g.combine},
		{2, g.atomics && has(takesAtomics), g.atomicOnOwnSlot},
		{1, g.volatiles, g.fence},
		{14, g.far && s.inKernel && has(array.readable), g.farStatement},
		{8, mayNest, g.branch},
		{1, mayNest, g.switchStatement},
		{6, mayLoop, g.loop},
		{2, mayLoop && s.inKernel, g.gridStrideLoop},
		{2, mayLoop && g.jumps, g.search},
		{8, g.jumps && (s.mayLeaveLoop || s.inUniformLoop && s.together), g.leaveLoop},
		{2, g.jumps && (s.mayLeaveAlone || s.together && s.depth > 0), g.leaveFunction},
		{2, collective, g.barrier},
		{7, collective && mayNest, g.phase},
		{2, collective, g.treeReduction},
		{1, collective && g.calls, g.callWithBarriers},
		{3, collective && g.volatiles, g.lockstepExchange},
		{1, collective && g.volatiles, g.handOver},
	})(s)
}

func (g *generator) statements(s scope) {
	g.statement(&s)
	for n := g.IntN(4); n > 0 && g.budget > 0; n-- {
		g.statement(&s)
	}
	if g.chance(60) {
		g.assign(&s) // gives the variables declared in here a use
	}
}

func (g *generator) define(s *scope, of *scalar, value string, uniform bool) {
	name := g.name("v")
	g.line("%s %s = %s;", of.name, name, value)
	s.variables = append(s.variables, variable{name, of, uniform, true})
}

func (g *generator) declare(s *scope) {
	of := pick(g, g.types...)
	if s.together && g.chance(25) {
		g.define(s, of, g.uniformValue(*s, of), true)
		return
	}
	g.define(s, of, g.value(*s, of), false)
}

func (g *generator) assign(s *scope) {
	targets := filter(s.variables, func(v variable) bool { return v.mutable && (!v.uniform || s.together) })
	if len(targets) == 0 {
		g.declare(s)
		return
	}
	v := pick(g, targets...)
	value := g.value(*s, v.of)
	if v.uniform {
		value = g.uniformValue(*s, v.of)
	}
	switch {
	case g.chance(25):
		g.line("%s = %s;", v.name, value)
	case v.of.float:
		g.line("%[1]s = %[1]s * 0.5f + %[2]s;", v.name, value)
	default:
		g.line("%s = %s * 3 + %s;", v.name, v.of.wrapping().cast(v.name), v.of.wrapping().cast(value))
	}
}

// guardedRead has wild indices in the lanes that its condition turns off.
func (g *generator) guardedRead(s *scope) {
	index := g.name("j")
	if g.chance(50) {
		g.line("const uint32_t %s = %s;", index, g.value(*s, u32))
	} else {
		g.line("const uint32_t %s = %s - %d;", index, g.counter(wish{scope: s}).text, 1+g.IntN(6))
	}
	g.define(s, u32, fmt.Sprintf("%[1]s < %[2]d ? in[%[1]s] : 7", index, inputLength), false)
}

func (g *generator) fence(*scope) { g.line("asc_threadfence%s();", pick(g, "", "_block")) }

// test gives a condition, and the scope of the code that depends on it.
func (g *generator) test(s scope) (string, scope) {
	uniform := g.chance(35)
	inner := s.nested()
	inner.together = s.together && uniform
	return g.condition(wish{&s, u32, uniform, 1 + g.IntN(2)}), inner
}

func (g *generator) branch(s *scope) {
	condition, inner := g.test(*s)
	g.open("if (%s)", condition)
	g.statements(inner.copy())
	if g.chance(45) {
		g.indent--
		g.open("} else")
		g.statements(inner)
	}
	g.close()
}

func (g *generator) switchStatement(s *scope) {
	inner, selector := s.nested(), g.uniformValue(*s, u32)
	if g.chance(65) {
		inner.together, selector = false, g.value(*s, u32)
	}
	cases := 2 + g.IntN(4)
	g.open("switch (%s %% %d)", selector, cases+1)
	for i := range cases {
		g.open("case %d:", i)
		only := inner.copy()
		g.statement(&only)
		if g.chance(75) {
			g.line("break;")
		}
		g.close()
	}
	g.close()
}

func (g *generator) loop(s *scope) {
	most := pick(g, 2, 3, 4, 8)
	if s.runs == 1 && g.chance(15) {
		most = 12
	}
	uniform := g.chance(55)
	bound := pick(g, fmt.Sprint(most), fmt.Sprintf("(int)(%s %% %d)", g.uniformValue(*s, u32), most+1))
	if !uniform {
		bound = fmt.Sprintf("(int)(%s %% %d)", g.value(*s, u32), most+1)
	}
	inner := s.nested()
	inner.runs *= most
	inner.together = s.together && uniform && g.chance(70)
	inner.inUniformLoop, inner.mayLeaveLoop = inner.together, !inner.together
	i, end := g.name("i"), g.name("end")
	inner.counters = append(inner.counters, counter{i, most + 2, uniform}, counter{i, most + 2, uniform})
	g.line("const int %s = %s;", end, bound)
	g.loopForm(inner, i, end)
}

func (g *generator) loopForm(body scope, i, end string) {
	switch g.IntN(8) {
	case 0:
		g.line("int %s = 0;", i)
		g.open("do")
		g.statements(body)
		g.indent--
		g.line("} while (++%s < %s);", i, end)
		return
	case 1:
		g.line("int %s = 0;", i)
		g.open("while (true)")
		g.line("if (%s++ >= %s) break;", i, end)
	case 2:
		g.open("for (int %[1]s = %[2]s; %[1]s > 0; %[1]s%[3]s)", i, end, pick(g, "--", " >>= 1"))
	default:
		g.open("for (int %[1]s = 0; %[1]s < %[2]s; %[1]s%[3]s)", i, end, pick(g, "++", "++", " += 2"))
	}
	g.statements(body)
	g.close()
}

// gridStrideLoop gives each element of a new array to one thread.
func (g *generator) gridStrideLoop(s *scope) {
	of, i, n := pick(g, g.types...), g.name("i"), int(g.kernel.n)
	element := fmt.Sprintf("((%s*)(out + %d))[%s]", of.name, g.reserve(n*of.size), i)
	inner := s.nested()
	inner.runs *= 4
	inner.together, inner.inUniformLoop, inner.mayLeaveLoop = false, false, true
	inner.counters = append(inner.counters, counter{i, n, false}, counter{i, n, false}, counter{i, n, false})
	g.open("for (int %[1]s = g; %[1]s < n; %[1]s += gridDim.x * gridDim.y * gridDim.z * threads)", i)
	g.define(&inner, of, pick(g, element, g.value(inner, of)), false)
	if g.chance(50) {
		g.statements(inner.copy())
	}
	g.line("%s = %s;", element, of.storable(g.value(inner, of)))
	g.close()
}

// search leaves two loops at once, and uses the counters of both afterwards.
func (g *generator) search(s *scope) {
	i, j, found := g.name("i"), g.name("j"), g.name("found")
	inner := s.nested()
	inner.runs *= 9
	inner.together, inner.inUniformLoop, inner.mayLeaveLoop = false, false, true
	g.line("int %s = 0, %s = 0;", i, j)
	g.open("for (; %[1]s < %[2]s; %[1]s++)", i, pick(g, "3", fmt.Sprintf("(int)(%s %% 4)", g.value(*s, u32))))
	g.open("for (%[1]s = 0; %[1]s < %[2]s; %[1]s++)", j, pick(g, "3", i, "3 - "+i))
	inner.counters = append(inner.counters, counter{i, 4, false}, counter{j, 4, false})
	g.statements(inner.copy())
	g.line("if (%s) goto %s;", g.condition(wish{&inner, u32, false, 2}), found)
	g.close()
	g.statements(inner)
	g.close()
	g.line("%s:;", found)
	g.define(s, u32, fmt.Sprintf("%s * 4 + %s", i, j), false)
}

func (g *generator) leaveLoop(s *scope) {
	uniform := !s.mayLeaveLoop || g.chance(25)
	condition, jump := g.condition(wish{s, u32, uniform, 2}), pick(g, "break", "continue")
	if g.chance(60) {
		g.line("if (%s) %s;", condition, jump)
		return
	}
	inner := s.nested()
	inner.together = s.together && uniform
	g.open("if (%s)", condition)
	g.assign(&inner)
	g.line("%s;", jump)
	g.close()
}

func (g *generator) leaveFunction(s *scope) {
	g.open("if (%s)", g.condition(wish{s, u32, !s.mayLeaveAlone, 2}))
	if s.inKernel {
		g.saveVariables(*s)
		g.line("return;")
	} else {
		g.line("return %s;", g.digestOf(*s))
	}
	g.close()
}
