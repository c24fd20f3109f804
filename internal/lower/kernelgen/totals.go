package kernelgen

import "fmt"

// update has statements that change a total, each with a place for it and for one of the operators.
type update struct{ forms, operators []string }

var (
	joins = update{[]string{
		"%[1]s %[2]s= x;", "%[1]s = x %[2]s %[1]s;", "%[1]s %[2]s= (x & 1) << j %% 32;", "if (x %% 3 == 1) %[1]s %[2]s= 5;",
		"if (x & 4) %[1]s %[2]s= in[j]; else %[1]s %[2]s= t;", "for (uint32_t k = x %% 4; k > 0; k--) %[1]s %[2]s= k * x;",
	}, []string{"+", "+", "+", "-", "^", "|"}}
	extremes = update{[]string{
		"if (x %[2]s %[1]s) %[1]s = x;", "%[1]s = %[1]s %[2]s x ? %[1]s : x;", "%[1]s = %[1]s %[2]s x ? x : %[1]s;", "%[1]s = x %[2]s %[1]s ? x : %[1]s;",
		"if (x & 2) %[1]s = x %[2]s %[1]s ? x : %[1]s;", "if ((int)x %[2]s (int)%[1]s) %[1]s = x;",
	}, []string{"<", "<", "<=", ">", ">", ">=", "!="}}
	flags = update{[]string{"if (x %% 97 == 3) %[1]s = %[2]s;", "%[1]s = x %% 61 ? %[1]s : %[2]s;"}, []string{"0", "1", "1", "-1", "6"}}
)

// totalRow reduces a row of the thread's own to an integer. Some of its updates only resemble
// those of a total, and depend on their order.
func (g *generator) totalRow(s scope) {
	of, from, index := pick(g, u32, u32, i32, u64), pick(g, u8, i16, u32, u64), pick(g, i32, u32, i64)
	length, total := 20+g.IntN(90), g.name("total")
	g.line("const %[1]s* row = (const %[1]s*)in + %[2]s;", from.name, pick(g, "g % 50 * 37", "t % 64 * 16", "in[t] % 999"))
	g.line("uint32_t* copy = (uint32_t*)(out + %d) + g * %d;", g.reserve(g.threads*g.blocks*4*(length+8)), length+8)
	g.line("%s %s = %s;", of.name, total, pick(g, "0", g.value(s, u32)))
	g.line("const %s end = %s;", index.name, pick(g, fmt.Sprint(length), fmt.Sprintf("%d + n %% 3", length), g.trips(s, length)))
	g.line("%s j = %s;", index.name, pick(g, "0", "0", "t % 3"))
	g.open("%s", pick(g, "", "", "if (t % 3 != 1)", "for (int again = 0; again < 2 + n % 2; again++, j /= 4)"))
	g.open("for (; j < end; j++)")
	g.line("const %s x = %s;", of.name, of.cast(pick(g, "row[j]", "row[j]", "row[120 - j]", "(uint64_t)row[j] * in[j]", "row[j] > row[j + 1]")))
	updates := pick(g, joins, joins, extremes, flags)
	if of == i32 {
		// A signed sum could overflow.
		updates = pick(g, extremes, flags)
	}
	op := pick(g, updates.operators...)
	for range 1 + g.IntN(2) {
		g.line(pick(g, updates.forms...), total, op)
		if g.chance(15) {
			op = pick(g, updates.operators...)
		}
	}
	if g.chance(30) {
		g.line(pick(g, "%[1]s ^= j;", "%[1]s ^= %[1]s >> 1;", "if (x %% 7 == 0) %[1]s = x;", "if (%[1]s %% 5 == 0) %[1]s ^= x;", "copy[j] = %[1]s;", "%[1]s = %[1]s < x;",
			"copy[j] = x + sizeof %[1]s;", "if (j + t == 50 + sizeof %[1]s) break;", "if (x %% 9 == 0) %[1]s = 1;", "if (%[1]s < x) %[1]s = x / 2;"), total)
	}
	g.close()
	g.close()
	g.line("copy[%d] = %s + j;", length+7, of.digest(total))
}
