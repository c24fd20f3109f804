package kernelgen

import "fmt"

// walk writes a loop that steps along memory, as everyday kernels have them.
func (g *generator) walk(s *scope) {
	pick(g, g.scanInput, g.scanInput, g.scanOwnRow, g.sortLocalArray, g.copyWithinLocalArray)(s)
}

// trips gives a count below limit, which may differ between threads.
func (g *generator) trips(s scope, limit int) string {
	return fmt.Sprintf("(int)(%s %% %d)", pick(g, g.value(s, u32), g.uniformValue(s, u32)), limit)
}

func (g *generator) scanInput(s *scope) {
	const most = 14
	sum, i, step := g.name("v"), g.name("i"), pick(g, 1, 1, 2, 5, -1)
	row := g.name("row")
	g.line("const uint32_t* %s = in + %d + %s;", row, most, g.index(wish{scope: s, height: 1}, inputLength-7*most))
	element, count := fmt.Sprintf("%s[%s * %d]", row, i, step), fmt.Sprintf("%s < %s", i, g.trips(*s, most))
	g.line("uint32_t %s = 1;", sum)
	g.line("int %s = 0;", i)
	g.open("for (; %s; %s++)", pick(g, count, count+" && "+element+" % 7 != 0",
		fmt.Sprintf("%s < %d && (%s || %s %% 2)", i, most, count, element)), i)
	g.line("%s", pick(g, "", "", "if ("+element+" % 5 == 1) continue;", "if ("+sum+" % 11 == 3) break;"))
	g.line("%[1]s = %[1]s * 3 + %[2]s;", sum, pick(g, element, fmt.Sprintf("in[%s %% %d]", element, inputLength)))
	g.close()
	g.define(s, u32, sum+" + "+i, false)
}

func (g *generator) scanOwnRow(s *scope) {
	of, length, row := pick(g, g.types...), 2+g.IntN(12), g.name("row")
	g.line("%[1]s* %[2]s = (%[1]s*)(out + %[3]d) + g * %[4]s;", of.name, row, g.reserve(g.threads*g.blocks*length*of.size),
		pick(g, fmt.Sprint(length), fmt.Sprintf("(n > 0 ? %d : 0)", length)))
	g.line("%s[0] = %s;", row, of.storable(g.value(*s, of)))
	g.line("for (int i = 0, end = %[1]s; i < end; i++) %[2]s[i + 1] = %[3]s;", g.trips(*s, length), row,
		of.storable(of.cast(fmt.Sprintf("%s + in[i]", of.digest(row+"[i]")))))
}

func (g *generator) sortLocalArray(s *scope) {
	g.declareLocalArray(s)
	a := s.arrays[len(s.arrays)-1]
	g.open("for (int i = 1, end = %s; i < end; i++)", pick(g, fmt.Sprint(a.length), g.trips(*s, a.length+1)))
	g.line("const %s key = %s[i];", a.of.name, a.name)
	if g.chance(50) {
		g.line("%s* place = %s + i;", a.of.name, a.name)
		g.line("for (; place != %s && place[-1] > key; place--) *place = place[-1];", a.name)
		g.line("*place = key;")
	} else {
		g.line("int k = i;")
		g.line("for (; k > 0 && %[1]s[k - 1] > key; k--) %[1]s[k] = %[1]s[k - 1];", a.name)
		g.line("%s[k] = key;", a.name)
	}
	g.close()
	g.define(s, a.of, g.element(wish{scope: s, height: 1}, a), false)
}

// copyWithinLocalArray reads and writes at any alignment.
func (g *generator) copyWithinLocalArray(s *scope) {
	of, bytes, piece := pick(g, i16, u16, u32, u64), g.name("bytes"), g.name("piece")
	unit := pick(g, 1, 2, 4)
	at := func() string { return fmt.Sprintf("%s + %d * %s", bytes, unit, g.trips(*s, 16/unit)) }
	g.line("uint8_t %s[24];", bytes)
	g.line("for (int i = 0; i < 24; i++) %s[i] = in[i + t %% 32];", bytes)
	g.line("%s %s;", of.name, piece)
	g.line("__builtin_memcpy(&%s, %s, %d);", piece, at(), of.size)
	g.line("__builtin_memcpy(%s, &%s, %d);", at(), piece, of.size)
	g.define(s, u32, fmt.Sprintf("%s + *(%s)", of.digest(piece), at()), false)
}
