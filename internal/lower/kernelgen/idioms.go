package kernelgen

import "fmt"

// idioms writes the loops and indices that passes recognise by their form, and ones that only resemble them.
func (g *generator) idioms(s scope) {
	g.line("uint32_t sum = 1;")
	for range 1 + g.IntN(3) {
		g.open("")
		pick(g, g.countBits, g.strideOverTile, g.strideOverTile, g.walkFixedRounds, g.readFields, g.nestIfs, g.moveBytes, g.recur)(s)
		g.close()
	}
	g.line("((uint32_t*)(out + %d))[g] = sum;", g.reserve(4*g.threads*g.blocks))
}

func (g *generator) countBits(s scope) {
	of, counter := pick(g, u32, u64), pick(g, u32, u64, u8)
	g.line("%s word = %s;", of.name, g.value(s, of))
	g.line("%s count = %s, other = 1;", counter.name, pick(g, "0", "t", "p"))
	g.open("%s", pick(g, "while (word)", "while (word != 0)", "while (word > 0)", "while (word > 1)"))
	g.line("%s;", pick(g, "count++", "count++", "count -= 3", "count += p", "count += word & 1", "count++, other += g", "count++, other *= 3"))
	g.line("%s;", pick(g, "word &= word - 1", "word &= word - 1", "word >>= 1", "word /= 2", "word >>= 2", "word &= word >> 1"))
	g.close()
	g.line("sum = sum * 31 + %s + other + word;", counter.digest("count"))
}

// strideOverTile has threads share out a tile, in as many rounds each or not, by an index or a pointer.
func (g *generator) strideOverTile(scope) {
	step := pick(g, g.threads, g.threads, g.threads+1, max(g.threads-1, 1))
	span, shift := step*g.IntN(10)+pick(g, 0, 0, 0, -1, 1, g.IntN(step)), pick(g, 0, 0, 0, 3, -40)
	of, start, end := pick(g, i32, i32, u32, i64, u64), "t", fmt.Sprint(span)
	upwards, downwards := pick(g, "<", "<", "<="), pick(g, ">", ">=")
	if g.chance(30) {
		end, upwards, downwards = fmt.Sprintf("t + %d", step*g.IntN(10)), pick(g, upwards, "!="), pick(g, downwards, "!=")
	}
	if g.chance(25) {
		start, end, upwards, step = "-"+start, "-("+end+")", downwards, -step
		of = pick(g, i32, i64)
	}
	if g.chance(30) {
		g.line("const uint8_t* middle = (const uint8_t*)in + %d;", 2*inputLength)
		g.line("for (const uint8_t* at = middle + %s; at %s middle + %s; at += %d) sum = sum * 31 + *at;", start, upwards, end, step)
		return
	}
	if of == u32 || of == u64 {
		shift = max(shift, 1)
	}
	g.open("for (%[1]s e = %[2]s + %[3]d; e %[4]s %[5]s; e += %[6]d)", of.name, start, shift, upwards, of.cast(fmt.Sprint(end, " + ", shift)), step)
	columns := pick(g, 2, 3, 8, 16, 18)
	pitch, divisor := columns+pick(g, 0, 0, 0, 1), columns+pick(g, 0, 0, 0, 0, 1)
	g.line("sum = sum * 31 + %s;", pick(g,
		fmt.Sprintf("((const uint8_t*)(in + %d) + (int64_t)(e / %d) * %d)[e %% %d]", inputLength/2, divisor, pitch, columns),
		fmt.Sprintf("in[(uint32_t)(e / %d * %d + b + e %% %d) %% %d]", divisor, pitch, columns, inputLength),
		u64.digest(fmt.Sprintf("((uint64_t)(uint32_t)(e / %d) * %d + (uint32_t)(e %% %d))", divisor, pitch, columns))))
	g.close()
}

// walkFixedRounds takes too many to be unrolled whole.
func (g *generator) walkFixedRounds(scope) {
	first, step := g.IntN(3), pick(g, 1, 1, 2, 3)
	last := first + step*(pick(g, 68, 72, 66+g.IntN(8))-pick(g, 0, 0, 1))
	g.open("%s", pick(g,
		fmt.Sprintf("for (int k = %d; k %s %d; k += %d)", first, pick(g, "<", "<", "<=", "!="), last, step),
		fmt.Sprintf("for (int k = %d; k %s %d; k -= %d)", last, pick(g, ">", ">=", "!="), first, step)))
	g.line("sum = sum * 31 + in[%s + k];", pick(g, "0", "t", "t * 5"))
	g.line("%s", pick(g, "", "", "if (sum % 97 == 3) break;"))
	g.close()
}

// readFields reads small integers that lie a few bytes apart from lane to lane.
func (g *generator) readFields(s scope) {
	of := pick(g, u8, i8, u16, i16, u32)
	index := pick(g, "t * 2", "t * 3", "t * 4", "t * 5", "t / 2", "-t", "-2 * t", "(t ^ 1)", "t / 4 * 9 + t % 2")
	g.line("if (%s) sum = sum * 31 + ((const %s*)in)[%d + %s];", pick(g, "true", g.condition(wish{&s, u32, false, 1})), of.name, 2048+g.IntN(8), index)
}

func (g *generator) nestIfs(s scope) {
	condition := func() string { return g.condition(wish{&s, u32, g.chance(20), 1}) }
	g.line("float x = fin[t], y = fin[g + 1];")
	g.line("if (%s) { %s }", condition(), pick(g,
		"if (x < y) x = y, sum += 5;",
		"if (!(x < y)) sum = t; else x = 2;",
		fmt.Sprintf("if (%s || x > 3) sum <<= in[t] %% 32;", condition()),
		"x = y / 4 + x / 3;",
		"x = sqrtf(y * y + 1) / (x * x + 1);"))
	g.line("sum = sum * 31 + %s;", f32.digest("x"))
}

// moveBytes copies within the thread's own row, upwards or downwards.
func (g *generator) moveBytes(s scope) {
	const length = 48
	g.line("uint8_t* row = out + %d + g * %d;", g.reserve(g.threads*g.blocks*length), length)
	g.line("__builtin_memcpy(row, in + t, %d);", length)
	g.line("__builtin_memmove(row + %s, row + %s, %s);", g.trips(s, 12), g.trips(s, 12), pick(g, "20", "27", g.trips(s, 30), "4 * "+g.trips(s, 8)))
}

// recur has each round read what the last has stored in the thread's own row, or something near it.
func (g *generator) recur(s scope) {
	const length = 80
	of, place := pick(g, u32, u32, u32, f32, u64, u8), g.reserve(g.threads*g.blocks*length*8)
	g.line("%[1]s *row = (%[1]s*)(out + %[2]d) + g * %[3]d, *same = (%[1]s*)(alias + %[2]d) + g * %[3]d;", of.name, place, length)
	g.line("row[1] = row[2] = %s;", of.storable(g.value(s, of)))
	g.open("for (int k = 2, end = %s; k < end; k++)", pick(g, "70", "71", "2 + n % 2 * 70", g.trips(s, 70)))
	indices := pick(g, [2]string{"k", "k - 1"}, [2]string{"k", "k - 1"}, [2]string{"1", "1"}, [2]string{"k", "k - 2"}, [2]string{"k", "k"})
	disturb := func() {
		g.line("%s", pick(g, "", "", "", "", "same[k - 1] = k;", "same[1] = k;", "if (in[t + k] % 64 == 0) break;", "if (in[t + k] % 2) same[k] = 1;"))
	}
	disturb()
	g.line("row[%s] = %s;", indices[0], of.cast(fmt.Sprintf("%s %% 251 + in[t + k] %% 5", of.digest("row["+indices[1]+"]"))))
	disturb()
	g.close()
}
