// Package kernelgen writes random Ascend C kernels whose result does not depend
// on the order in which blocks, warps or divergent paths run. Any two executors
// must therefore leave the same memory.
//
// The generator keeps that promise by construction. It knows which values are
// the same throughout a block and puts barriers only under those; between two
// barriers each array is either cut into parts that one thread owns, read-only,
// or changed by one commutative atomic; and every index stays in range,
// unless the kernel comes from GenerateFar.
package kernelgen

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

//go:embed prelude.h
var prelude string

// inputLength is the number of elements in each of the two inputs.
const inputLength = 1 << 14

// Kernel is one generated kernel and the launch that it is written for.
type Kernel struct {
	Seed        uint64
	Name        string
	Source      string
	Grid, Block [3]uint32
	DynShared   uint32
	// OutputSize is the size of the one buffer that it writes, which starts as zeros.
	OutputSize uint32
	// MayFault is set if one of its far accesses has no guard.
	MayFault bool

	takesTiling bool
	n, p        uint32
	q           float32
}

// Arguments gives the bits of the kernel's arguments, for the addresses of a
// copy of Input and of the output. Both must be aligned to 16.
func (k *Kernel) Arguments(input, output uint32) []uint64 {
	floats := input + 4*inputLength
	return []uint64{
		uint64(input), uint64(floats), uint64(output), uint64(output),
		uint64(k.n), uint64(k.p), uint64(math.Float32bits(k.q)),
	}
}

// Tiling gives the bytes of the struct that follows the Arguments, or nil if there is none.
func (k *Kernel) Tiling(input, output uint32) (data []byte) {
	if !k.takesTiling {
		return nil
	}
	for _, word := range []uint32{input, 0, output, 0, k.n, k.p} {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

// Input is what every kernel reads: random words, and then moderate floats.
func Input() []byte {
	random := rand.New(rand.NewPCG(0, 0))
	var data []byte
	for range inputLength {
		data = binary.LittleEndian.AppendUint32(data, random.Uint32()>>(random.UintN(4)*9))
	}
	for range inputLength {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(random.NormFloat64()*20)))
	}
	return data
}

// File gives a source file with all the kernels.
func File(kernels ...*Kernel) string {
	var file strings.Builder
	file.WriteString(prelude)
	for _, kernel := range kernels {
		file.WriteString("\n" + kernel.Source)
	}
	return file.String()
}

// Generate gives the kernel of a seed.
func Generate(seed uint64) *Kernel { return generate(seed, false) }

// GenerateFar gives one that also has addresses far outside a device of less
// than 512 MiB, and tables of addresses as integers. Executors must agree on
// whether it faults, and if so in which line.
func GenerateFar(seed uint64) *Kernel { return generate(seed, true) }

func newGenerator(seed uint64) *generator {
	g := &generator{
		Rand:   rand.New(rand.NewPCG(seed, 0x51a7)),
		kernel: &Kernel{Seed: seed, Name: fmt.Sprint("k", seed)},
	}
	g.chooseLaunch()
	return g
}

func generate(seed uint64, far bool) *Kernel {
	g := newGenerator(seed)
	g.chooseFeatures()
	g.far, g.locals = far, g.locals || far
	g.helperFunctions()
	g.kernelFunction()
	g.kernel.Source = g.text.String()
	return g.kernel
}

func (g *generator) chooseLaunch() {
	k := g.kernel
	k.Block = pick(g,
		[3]uint32{32, 1, 1}, [3]uint32{64, 1, 1}, [3]uint32{128, 1, 1}, [3]uint32{256, 1, 1},
		[3]uint32{16, 16, 1}, [3]uint32{8, 8, 1}, [3]uint32{32, 4, 1}, [3]uint32{4, 4, 4}, [3]uint32{2, 32, 1},
		[3]uint32{1, 40, 1}, [3]uint32{1 + g.Uint32N(8), 1, 1},
		[3]uint32{1 + g.Uint32N(200), 1, 1}, [3]uint32{33 + g.Uint32N(64), 1, 1},
		[3]uint32{1 + g.Uint32N(20), 1 + g.Uint32N(9), 1},
		[3]uint32{1 + g.Uint32N(9), 1 + g.Uint32N(5), 1 + g.Uint32N(5)},
		[3]uint32{1 + g.Uint32N(9), 1 + g.Uint32N(5), 1 + g.Uint32N(5)},
	)
	k.Grid = pick(g, [3]uint32{1, 1, 1}, [3]uint32{2 + g.Uint32N(5), 1, 1}, [3]uint32{2, 1 + g.Uint32N(3), 1 + g.Uint32N(2)})
	if g.chance(2) {
		k.Block, k.Grid = pick(g, [3]uint32{1024, 1, 1}, [3]uint32{32, 31, 1}), [3]uint32{2, 1, 1}
	}
	g.countThreads()
	k.n = 1 + g.Uint32N(uint32(g.threads*g.blocks*pick(g, 1, 1, 2, 4)))
	k.p, k.q = g.Uint32()>>g.UintN(32), float32(g.NormFloat64()*4)
}

func (g *generator) countThreads() {
	k := g.kernel
	g.threads = int(k.Block[0] * k.Block[1] * k.Block[2])
	g.blocks = int(k.Grid[0] * k.Grid[1] * k.Grid[2])
}

// chooseFeatures leaves out much, so that the executors' fast paths for simple
// kernels get as much work as their general ones.
func (g *generator) chooseFeatures() {
	g.features = features{
		barriers: g.chance(55), warps: g.chance(40), atomics: g.chance(35), volatiles: g.chance(25),
		calls: g.chance(35), locals: g.chance(35), jumps: g.chance(65),
	}
	g.types = []*scalar{u32, i32, f32}
	if g.chance(50) {
		g.types = append(g.types, u32, u8, i8, u16, i16, u64, i64, f64)
	}
}

func (g *generator) openKernel() scope {
	tiling := ""
	if g.kernel.takesTiling {
		tiling = ", Tiling tiling"
	}
	g.open("__global__ void %s(const uint32_t* in, const float* fin, uint8_t* out, uint8_t* alias, int n, uint32_t p, float q%s)", g.kernel.Name, tiling)
	return g.kernelScope()
}

func (g *generator) kernelFunction() {
	s := g.openKernel()
	g.declareArrays(&s)
	g.budget = 4 + g.IntN(28)
	for range 2 + g.IntN(3) {
		g.declare(&s)
	}
	for g.budget > 0 {
		g.statement(&s)
	}
	g.saveSharedArrays(s)

	// From here on threads may leave one by one, so there are no more barriers.
	s.together, s.mayLeaveAlone = false, true
	s.arrays = s.arraysWhere(func(a array) bool { return !a.shared || a.use == owned })
	for g.budget = g.IntN(8); g.budget > 0; {
		g.statement(&s)
	}
	for g.chance(50) {
		g.walk(&s)
	}
	g.saveVariables(s)
	if g.chance(10) {
		g.totalRow(s)
	}
	g.close()
}

func (g *generator) kernelScope() scope {
	k := g.kernel
	s := scope{together: true, runs: 1, inKernel: true}
	switch {
	case k.Block[1]*k.Block[2] == 1:
		g.line("const int t = threadIdx.x;")
	case k.Block[2] == 1:
		g.line("const int t = threadIdx.y * %s + threadIdx.x;", pick(g, "blockDim.x", fmt.Sprint(k.Block[0])))
	default:
		g.line("const int t = thread_rank();")
	}
	g.line("const int b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;")
	g.line("const int threads = %s;", pick(g, "blockDim.x * blockDim.y * blockDim.z", fmt.Sprint(g.threads)))
	g.line("const int g = b * threads + t;")
	s.counters = []counter{
		{"t", g.threads, false}, {"t", g.threads, false}, {"g", g.threads * g.blocks, false},
		{"b", g.blocks, true}, {"n", int(k.n) + 1, true}, {"threads", g.threads + 1, true},
	}
	for axis, name := range []string{"x", "y", "z"} {
		if k.Block[axis] > 1 {
			s.counters = append(s.counters, counter{"(int)threadIdx." + name, int(k.Block[axis]), false})
		}
	}
	s.variables = []variable{{"p", u32, true, false}, {"q", f32, true, false}}
	g.results = g.reserve(4 * g.threads * g.blocks)
	return s
}

// saveVariables leaves a digest of everything in scope in the thread's result.
func (g *generator) saveVariables(s scope) {
	g.line("((uint32_t*)(out + %d))[g] = %s;", g.results, g.digestOf(s))
}

func (g *generator) digestOf(s scope) string {
	sum := "1u"
	for _, v := range s.variables {
		if v.mutable {
			sum = fmt.Sprintf("(%s * 31 + %s)", sum, v.of.digest(v.name))
		}
	}
	for _, a := range s.arraysWhere(func(a array) bool { return a.use == private }) {
		sum = fmt.Sprintf("(%s * 31 + %s)", sum, a.of.digest(fmt.Sprintf("%s[%d]", a.name, g.IntN(a.length))))
	}
	return sum
}
