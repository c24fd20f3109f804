package kernelgen

import "fmt"

// The statements in this file need the whole block. Those that use the shared
// array `room` leave it free for the next.

func (g *generator) barrier(*scope) { g.line("asc_syncthreads();") }

// phase runs statements between two barriers, with the arrays shared out anew.
func (g *generator) phase(s *scope) {
	inner := s.nested()
	// A jump out of the loop would miss the closing barrier.
	inner.inUniformLoop = false
	for i := range inner.arrays {
		switch a := &inner.arrays[i]; {
		case a.use == private, a.use == combined && !a.shared:
		case g.chance(60):
			a.use = public
		case a.slots > 0:
			a.use, a.layout = owned, g.layout(*a)
		}
	}
	g.barrier(s)
	g.open("")
	g.statements(inner)
	g.close()
	g.barrier(s)
}

func (g *generator) treeReduction(s *scope) {
	g.line("room[t] = %s;", g.value(*s, u32))
	g.barrier(s)
	switch g.IntN(3) {
	case 0:
		g.open("for (int step = 512; step > 0; step >>= 1)")
		g.line("if (t < step && t + step < threads) room[t] += room[t + step];")
	case 1:
		g.open("for (int step = 1; step < threads; step *= 2)")
		g.line("if (t %% (2 * step) == 0 && t + step < threads) room[t] += room[t + step] * 3;")
	default:
		g.open("for (int step = 1; step < threads; step <<= 1)")
		g.line("const uint32_t before = t >= step ? room[t - step] : 0;")
		g.barrier(s)
		g.line("room[t] += before;")
	}
	g.barrier(s)
	g.close()
	if g.chance(50) {
		g.define(s, u32, fmt.Sprintf("room[%d]", pick(g, 0, g.threads-1)), true)
	} else {
		g.define(s, u32, "room[t]", false)
	}
	g.barrier(s)
}

func (g *generator) callWithBarriers(s *scope) {
	g.define(s, u32, fmt.Sprintf("rotate_block(room, %s, %s)", g.value(*s, u32), g.uniformValue(*s, u32)), false)
}

// lockstepExchange passes values within a warp with no barrier in between.
func (g *generator) lockstepExchange(s *scope) {
	lanes := g.name("lanes")
	g.line("volatile uint32_t* %s = room;", lanes)
	g.line("%s[t] = %s;", lanes, g.value(*s, u32))
	for range 1 + g.IntN(3) {
		g.line("if ((t ^ %[2]d) < threads) %[1]s[t] += %[1]s[t ^ %[2]d] * 5;", lanes, 1+g.IntN(31))
	}
	g.define(s, u32, lanes+"[t & ~31]", false)
	g.barrier(s)
}

// handOver makes the other warps spin until one thread has given them a value.
func (g *generator) handOver(s *scope) {
	flag, giver := g.name("flag"), g.IntN(g.threads)
	g.line("volatile uint32_t* %s = room;", flag)
	g.line("if (t == 0) *%s = 0;", flag)
	g.barrier(s)
	g.line("if (t == %d) *%s = %s | 1;", giver, flag, g.value(*s, u32))
	g.line("while (*%s == 0) {}", flag)
	g.define(s, u32, "*"+flag, true)
	g.barrier(s)
}
