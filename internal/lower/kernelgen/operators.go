package kernelgen

import (
	"fmt"
	"math"
	"math/bits"
)

// GenerateOperator gives a kernel in the manner of operator libraries, which recovers coordinates
// from a linear index, and fills rows. Its runs of indices cross borders and wrap around, and its
// rows overlap, often enough to fail every test that compiled code rests on.
func GenerateOperator(seed uint64) *Kernel {
	g := newGenerator(seed)
	if g.chance(70) {
		g.kernel.Block, g.kernel.Grid = [3]uint32{pick[uint32](g, 16, 32, 64, 72, 128), 1, 1}, [3]uint32{1 + g.Uint32N(3), 1, 1}
		g.countThreads()
	}
	g.types = []*scalar{u32, i32, f32, f32, u8, i16, u64}
	g.kernel.takesTiling = g.chance(30)
	s := g.openKernel()
	for range 1 + g.IntN(3) {
		g.open("")
		if g.kernel.takesTiling && g.chance(75) {
			g.line("const auto [in, out, n, p] = tiling;")
		}
		pick(g, g.mapElements, g.mapElements, g.fillRow, g.idioms)(s)
		g.close()
	}
	if g.chance(35) {
		g.totalRow(s)
	}
	g.close()
	g.kernel.Source = g.text.String()
	return g.kernel
}

// element is the work on one linear index. Its coordinates all have the index's type.
type element struct {
	*generator
	of          *scalar
	coordinates []string
}

// extent gives a positive number that is uniform, and a constant in the source, in the launch, or in neither.
func (g *generator) extent() string {
	n := pick(g, 1+g.IntN(12), 40+g.IntN(200), 40+g.IntN(200), 48, 64, 1000)
	return pick(g, fmt.Sprint(n), fmt.Sprintf("(%d + n %% 3)", n), fmt.Sprintf("(%d + (int)(in[%d] %% 3))", n, g.IntN(100)))
}

func (g *generator) mapElements(scope) {
	e := &element{generator: g, of: pick(g, i32, u32, i64, i64, u64)}
	count, total := 1+g.IntN(1500), g.threads*g.blocks
	g.line("uint32_t* result = (uint32_t*)(out + %d);", g.reserve(8*(count+2)))
	limit := pick(g, fmt.Sprint(count), fmt.Sprintf("%d + n %% 3", count), fmt.Sprintf("%d + (int)(in[7] %% 3)", count))
	if g.chance(25) {
		g.line("const %s i = g;", e.of.name)
		g.open("if (i < %s)", e.of.cast(limit))
	} else {
		g.open("for (%s i = g; i < %s; i += %s)", e.of.name, e.of.cast(limit), pick(g, fmt.Sprint(total), "gridDim.x * gridDim.y * gridDim.z * threads"))
	}
	e.begin("i")
	for range 2 + g.IntN(7) {
		e.step()
		if g.chance(6) {
			g.line("result[%d + i] = sum;", count+2)
		}
	}
	e.read()
	e.storeSum("result[i]")
	g.close()
}

// begin moves the index, in some kernels to where it wraps around.
func (e *element) begin(index string) {
	e.line("uint32_t sum = 1;")
	shift := pick[int64](e.generator, 0, 0, 0, 16, 5, -37, -64)
	if e.chance(20) {
		shift = pick[int64](e.generator, 1<<31, 1<<32, 1<<29, 1<<30, -1<<31, math.MaxInt64) - e.Int64N(200)
	}
	e.derive("%s + %s", e.unsigned(index), e.unsigned(fmt.Sprintf("%dl", shift)))
}

// unsigned gives an operand with which arithmetic cannot overflow.
func (e *element) unsigned(text string) string { return e.of.wrapping().cast(text) }

func (e *element) derive(format string, args ...any) string {
	name := e.name("x")
	e.line("const %s %s = %s;", e.of.name, name, e.of.cast(fmt.Sprintf(format, args...)))
	e.coordinates = append(e.coordinates, name)
	return name
}

// coordinate prefers the latest.
func (e *element) coordinate() string {
	return e.coordinates[max(e.IntN(len(e.coordinates)), e.IntN(len(e.coordinates)))]
}

func (e *element) step() {
	pick(e.generator, e.divide, e.divide, e.divideByMagic, e.splitBits, e.clamp, e.combine, e.rescale, e.read, e.readIf, e.window)()
}

func (e *element) divide() {
	x, by := e.coordinate(), e.of.cast(e.extent())
	quotient := e.derive("%s / %s", x, by)
	e.line("sum += %s;", e.of.digest(quotient))
	if e.chance(50) {
		e.derive("%s %% %s", x, by)
	} else {
		e.derive("%s - %s * %s", x, quotient, by)
	}
}

// divideByMagic is exact only below 2^31, which the executors need not know.
func (e *element) divideByMagic() {
	x, by := u32.cast(e.coordinate()), uint64(2+e.IntN(400))
	shift := bits.Len64(by - 1)
	magic := fmt.Sprintf("(%du + %s)", (1<<shift-by)<<32/by+1, pick(e.generator, "0", "(n < 0)", "(in[3] == 7)"))
	quotient := e.derive("(__umulhi(%[1]s, %[2]s) + %[1]s) >> (%[3]d + %[4]s)", x, magic, shift, pick(e.generator, "0", "(in[4] == 7)"))
	e.line("sum += %s;", e.of.digest(quotient))
	e.derive("%s - %s * %d", x, u32.cast(quotient), by)
}

func (e *element) splitBits() {
	x, shift := e.coordinate(), 2+e.IntN(8)
	e.line("sum += %s;", e.of.digest(e.derive(pick(e.generator, "%s >> %d", "%s / (1 << %d)", "%s & -(1 << %d)"), x, shift)))
	e.derive(pick(e.generator, "%s & ((1 << %d) - 1)", "%s %% (1 << %d)"), x, shift)
}

func (e *element) condition() string {
	limit := pick(e.generator, "0", e.extent(), e.extent(), e.coordinate(), fmt.Sprintf("%s + %d", e.unsigned(e.coordinate()), e.IntN(40)))
	as := pick(e.generator, e.of, e.of, e.of, i32, u32, i64)
	return fmt.Sprintf("%s %s %s", as.cast(e.coordinate()), pick(e.generator, "<", "<=", ">", ">=", "==", "!="), as.cast(limit))
}

// clamp also reflects and wraps.
func (e *element) clamp() {
	x, limit := e.coordinate(), e.of.cast(pick(e.generator, "0", e.extent()))
	other := pick(e.generator, limit, fmt.Sprintf("2 * %s - %s", e.unsigned(limit), e.unsigned(x)), fmt.Sprintf("%s - %s", e.unsigned(x), limit))
	e.derive("%s %s %s ? %s : %s", x, pick(e.generator, "<", ">=", ">"), limit, e.of.cast(other), x)
}

func (e *element) combine() {
	e.derive("%s * %s + %s - %d", e.unsigned(e.coordinate()), pick(e.generator, "1", "2", "-1", e.extent()), pick(e.generator, "0", e.coordinate()), e.IntN(4))
}

// rescale finds a coordinate by way of floats.
func (e *element) rescale() {
	x := pick(e.generator, fmt.Sprintf("(%s %% %s)", e.coordinate(), e.of.cast(e.extent())), fmt.Sprintf("(%s & 4095)", e.coordinate()))
	e.derive("(%s)(%s((float)%s * %.3ff - %.1ff))", pick(e.generator, "int", "int64_t"), pick(e.generator, "", "floorf"), x, e.Float32()*2, e.Float32())
}

func (e *element) input(index string) string {
	return fmt.Sprintf("in[%s %s]", index, pick(e.generator, fmt.Sprint("& ", inputLength-1), "% 9973 & 16383"))
}

func (e *element) read() {
	x := e.coordinate()
	// These indices come from memory, and are all the same or a run in many groups.
	rare := fmt.Sprintf("(%s %% 23 == 0)", e.input(x))
	sorted := pick(e.generator, rare, fmt.Sprintf("(%s + %s)", rare, u32.cast("g")), e.input(x)+" / 65536")
	e.line("sum = sum * 31 + %s + %s;", e.input(x), pick(e.generator, "0", e.of.digest(x), e.input(sorted), "__umulhi(sum, p)"))
}

func (e *element) readIf() {
	x := e.coordinate()
	e.line("if (%s) sum = sum * 7 + %s;", e.condition(), e.input(x))
	e.line("if (%[1]s >= 0 && %[1]s < %[2]s) sum += in[%[1]s];", x, e.of.cast(e.extent()))
}

// window loops over a few neighbours, and fewer at a border.
func (e *element) window() {
	centre, k := e.derive("%s %% %s", e.coordinate(), e.of.cast(e.extent())), e.name("k")
	first := e.derive(pick(e.generator, "%[1]s > 2 ? %[1]s - 2 : 0", "%s - 2"), centre)
	end := e.derive(pick(e.generator, "%[1]s + 2", "%[1]s + 3 < %[2]s ? %[1]s + 3 : %[2]s"), centre, e.of.cast(e.extent()))
	e.open("for (%[1]s %[2]s = %[3]s; %[2]s < %[4]s && %[2]s < %[3]s + 6; %[2]s++)", e.of.name, k, first, end)
	outer := len(e.coordinates)
	e.coordinates = append(e.coordinates, k)
	e.line("sum = sum * 3 + %s;", e.input(k))
	if e.chance(40) {
		pick(e.generator, e.divide, e.readIf, e.read)()
	}
	e.coordinates = e.coordinates[:outer]
	e.close()
}

// storeSum writes a place in one arm of a branch or in several.
func (e *element) storeSum(place string) {
	switch e.IntN(4) {
	case 0:
		e.line("if (%s) %s = sum;", e.condition(), place)
	case 1:
		e.line("if (%[1]s) %[2]s = sum; else if (sum %% 3) %[2]s = %[3]s; else %[2]s = 5;", e.condition(), place, e.input(e.coordinate()))
	default:
		e.line("%s = sum;", place)
	}
}

// fillRow writes a row of the thread's own, from the inputs and from the row itself at some distance.
func (g *generator) fillRow(s scope) {
	const margin = 20
	e := &element{generator: g, of: pick(g, i32, i32, u32, i64, u64)}
	of, length, step := pick(g, g.types...), 5+g.IntN(70), pick(g, 1, 1, 1, 2, 3)
	pitch := step*(length+3) + 2*margin
	place := g.reserve(g.threads * g.blocks * pitch * of.size)
	g.line("%[1]s* row = (%[1]s*)(out + %[2]d) + g * %[3]d + %[4]d;", of.name, place, pitch, margin)
	distance := pick(g, "0", "0", "1", "-1", "t % 5 == 0", "(int)(p % 39) - 19", "(t == 3) * -15")
	g.line("const %[1]s* from = (%[1]s*)(alias + %[2]d) + g * %[3]d + %[4]d + (%[5]s);", of.name, place, pitch, margin, distance)
	g.line("const %s begin = %s, end = %s;", e.of.name, pick(g, "0", "0", "1", "t % 4", g.trips(s, length)),
		pick(g, fmt.Sprint(length), fmt.Sprintf("%d + n %% 3", length), g.trips(s, length), fmt.Sprintf("%d + in[9] %% 3", length)))
	g.line("const uint32_t own = %s;", g.value(s, u32))
	for range 1 + g.IntN(2) {
		e.coordinates = nil
		e.rowLoop(of, step)
	}
}

func (e *element) rowLoop(of *scalar, step int) {
	walker := e.name("at")
	e.line("const uint32_t* %s = in + t;", walker)
	e.open("for (%s j = %s, %s++)", e.of.name, pick(e.generator, "begin; j < end; j++", "begin; j < end; j++", "begin; j <= end; j += 2",
		"end; j > begin; j--", "begin; j + 1 < end; j++", "0; j != end; j++", "begin; j < end && j + t < 90; j++"), walker)
	if e.chance(25) {
		e.line("if (%s) break;", pick(e.generator, "j + t >= 70", "j * 2 > own % 90", "j == 31", "j < t % 8"))
	}
	e.begin(pick(e.generator, "j", "j + g * 77"))
	for range e.IntN(3) {
		e.step()
	}
	if e.chance(70) {
		e.line("sum += %s;", of.digest(fmt.Sprintf("from[%s]", pick(e.generator, fmt.Sprint("j * ", step), fmt.Sprint("j * ", step), "j", "2", "j % 4"))))
	}
	e.line("sum += own + %s;", pick(e.generator, "*"+walker, "in[j]", "in[t]", "j"))
	e.storeSum(fmt.Sprintf("row[j * %d]", step))
	if step > 1 && e.chance(50) {
		e.line("row[j * %d + %d] = sum >> 3;", step, 1+e.IntN(2))
	}
	e.close()
}
