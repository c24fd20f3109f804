// Package vectors_test tries the vector operations of hybrid kernels. Each trial is a statement that works on a
// Unified Buffer full of known bytes, and Go code that says what every one of them must be afterwards.
package vectors_test

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// The buffer has four areas, which a statement names as D(type), A(type), B(type) and C(type).
const (
	areaSize        = 8192
	trialsPerKernel = 12
)

type area []byte

type buffer struct{ d, a, b, c area }

func areasOf(bytes []byte) buffer {
	return buffer{bytes[:areaSize], bytes[areaSize : 2*areaSize], bytes[2*areaSize : 3*areaSize], bytes[3*areaSize : 4*areaSize]}
}

func (a area) get(k *kind, i int) (code uint64) {
	if k.bits < 8 {
		return uint64(a[i*k.bits/8]>>(i*k.bits%8)) & k.all()
	}
	for _, b := range slices.Backward(a[i*k.bits/8:][:k.bits/8]) {
		code = code<<8 | uint64(b)
	}
	return code
}

func (a area) set(k *kind, i int, code uint64) {
	if k.bits < 8 {
		a[i*k.bits/8] ^= byte(a.get(k, i)^code&k.all()) << (i * k.bits % 8)
		return
	}
	for b := range k.bits / 8 {
		a[i*k.bits/8+b] = byte(code >> (8 * b))
	}
}

func (a area) fill(k *kind, count int, element func(i int) uint64) {
	for i := range count {
		a.set(k, i, element(i))
	}
}

func (a area) list(k *kind, count int) []uint64 {
	codes := make([]uint64, count)
	for i := range codes {
		codes[i] = a.get(k, i)
	}
	return codes
}

type trial struct {
	code string
	// prepare changes the random bytes that the buffer starts with.
	prepare func(m buffer, random *rand.Rand)
	want    func(m buffer)
	// If result is a float, one NaN that the statement writes is as good as another, and others may be off by ulps.
	result *kind
	ulps   uint64
}

const preamble = `#include "kernel_operator.h"
using namespace AscendC;
#define D(T) ub.ReinterpretCast<T>()
#define A(T) ub[8192].ReinterpretCast<T>()
#define B(T) ub[16384].ReinterpretCast<T>()
#define C(T) ub[24576].ReinterpretCast<T>()
#define KERNEL(name) __global__ __vector__ void name(__gm__ uint8_t* all) { \
    GlobalTensor<uint8_t> mine; \
    mine.SetGlobalBuffer(all + GetBlockIdx() * 32768); \
    const LocalTensor<uint8_t> ub(TPosition::VECCALC, 0, 32768); \
    DataCopy(ub, mine, 32768); \
    PipeBarrier<PIPE_ALL>(); \
    switch (GetBlockIdx()) {
#define END } PipeBarrier<PIPE_ALL>(); DataCopy(mine, ub, 32768); }
constexpr BinaryConfig scalar_first{0}, scalar_second{1};
constexpr SortConfig descending{SortType::RADIX_SORT, true};
constexpr TopKConfig smallest{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST, true};
constexpr DivConfig exact{DivAlgo::PRECISION_0ULP_FTZ_FALSE}, flushed_quotient{DivAlgo::PRECISION_0ULP_FTZ_TRUE};
constexpr SqrtConfig flushed_root{SqrtAlgo::PRECISION_1ULP_FTZ_TRUE};
`

var (
	seed  = uint64(7)
	modes = []simtbox.Options{{}, {Mode: simtbox.ModeCheck, Seed: &seed}}
)

// build gives a kernel for each group of statements, whose blocks run one each.
func build(t *testing.T, groups [][]string) (*simtbox.Module, []string) {
	t.Helper()
	var text strings.Builder
	text.WriteString(preamble)
	for i, group := range groups {
		fmt.Fprintf(&text, "KERNEL(k%d)\n", i)
		for block, code := range group {
			fmt.Fprintf(&text, "case %d: { %s; break; }\n", block, code)
		}
		text.WriteString("END\n")
	}
	module, err := simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{"trials.asc": text.String()}})
	if err != nil {
		t.Fatal(err)
	}
	return module, strings.Split("\n"+text.String(), "\n")
}

func launch(t *testing.T, module *simtbox.Module, kernel int, bytes []byte, options simtbox.Options) *simtbox.Report {
	t.Helper()
	grid := simtbox.Dim3{X: uint32(len(bytes) / (4 * areaSize))}
	report, err := module.Launch(t.Context(), simtbox.Launch{Kernel: fmt.Sprint("k", kernel), Grid: grid, Args: []any{bytes}}, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func try(t *testing.T, trials []trial) {
	t.Helper()
	t.Parallel()
	groups := slices.Collect(slices.Chunk(trials, trialsPerKernel))
	statements := make([][]string, len(groups))
	for i, group := range groups {
		for _, trial := range group {
			statements[i] = append(statements[i], trial.code)
		}
	}
	module, lines := build(t, statements)
	for kernel, group := range groups {
		var before, wanted []byte
		for _, trial := range group {
			bytes := trial.start()
			before = append(before, bytes...)
			trial.want(areasOf(bytes))
			wanted = append(wanted, bytes...)
		}
		for _, options := range modes {
			got := slices.Clone(before)
			report := launch(t, module, kernel, got, options)
			for _, finding := range report.Findings {
				// The floats of a trial include infinities and zeros.
				if line := lines[finding.Line]; finding.Kind == "nan" && (strings.Contains(line, "half") || strings.Contains(line, "float")) {
					continue
				}
				t.Errorf("%s: %s: %s", lines[finding.Line], finding.Kind, finding.Message)
			}
			if why := report.Launches[0].Interpreted; why != "" {
				t.Errorf("the kernel of %s was not compiled: %s", group[0].code, why)
			}
			for i, trial := range group {
				from, to := i*4*areaSize, (i+1)*4*areaSize
				if difference := trial.difference(before[from:to], got[from:to], wanted[from:to]); difference != "" {
					t.Errorf("%s, in mode %q: %s", trial.code, options.Mode, difference)
				}
			}
		}
	}
}

func (tr trial) start() []byte {
	name := fnv.New64()
	name.Write([]byte(tr.code))
	random := rand.New(rand.NewPCG(name.Sum64(), 0))
	bytes := make(area, 4*areaSize)
	bytes.fill(u64, len(bytes)/8, func(int) uint64 { return random.Uint64() })
	if tr.prepare != nil {
		tr.prepare(areasOf(bytes), random)
	}
	return bytes
}

func (tr trial) difference(before, got, wanted area) string {
	if slices.Equal(before, wanted) != strings.Contains(tr.code, "/* nothing */") {
		return "a trial must change the buffer, or say that it does nothing"
	}
	k := u8
	if tr.result != nil {
		k = tr.result
	}
	for i := range len(got) * 8 / k.bits {
		is, want := got.get(k, i), wanted.get(k, i)
		if is == want {
			continue
		}
		bothNaN := k.isFloat() && math.IsNaN(k.value(is)) && math.IsNaN(k.value(want))
		if !bothNaN && (want == before.get(k, i) || max(is, want)-min(is, want) > tr.ulps) {
			perArea := areaSize * 8 / k.bits
			return fmt.Sprintf("%c(%s)[%d] is %#x (%v), want %#x (%v)", "DABC"[i/perArea], k.name, i%perArea, is, k.value(is), want, k.value(want))
		}
	}
	return ""
}

// inputs fills the start of each area with elements of a type, and pairs each end of its range with each other in A and B.
func inputs(k *kind, count int) func(buffer, *rand.Rand) {
	return func(m buffer, random *rand.Rand) {
		for _, a := range []area{m.d, m.a, m.b} {
			a.fill(k, count, func(int) uint64 { return k.any(random) })
		}
		ends := k.ends()
		m.a.fill(k, min(count, len(ends)*len(ends)), func(i int) uint64 { return ends[i%len(ends)] })
		m.b.fill(k, min(count, len(ends)*len(ends)), func(i int) uint64 { return ends[i/len(ends)] })
	}
}

// typed writes a statement for a type, which it calls $.
func typed(k *kind, format string, args ...any) string {
	return strings.ReplaceAll(fmt.Sprintf(format, args...), "$", k.name)
}

// strides are in blocks of 32 bytes.
type strides struct{ block, repeat int }

func (s strides) index(k *kind, repeat, lane int) int {
	perBlock := 256 / k.bits
	return (repeat*s.repeat+lane/perBlock*s.block)*perBlock + lane%perBlock
}

// mask is a way to pick the elements of a repeat form.
type mask struct {
	// before is the code that precedes the call, and argument the mask that the call takes.
	before, argument, setsMask string
	repeats                    int
	// total is the count of counter mode.
	total   int
	enables func(lane int) bool
}

var (
	patternBits = [2]uint64{0x80f1_0000_ffff_5a35, 0x8000_0c00_00ff_0001}
	inPattern   = func(lane int) bool { return patternBits[lane/64]>>(lane%64)&1 != 0 }
	everyLane   = func(int) bool { return true }

	bitMask     = mask{fmt.Sprintf("uint64_t bits[] = {%#x, %#x}; ", patternBits[0], patternBits[1]), "bits", "true", 3, 0, inPattern}
	lengthMask  = mask{"", "45", "true", 4, 0, func(lane int) bool { return lane < 45 }}
	overMask    = mask{"", "200", "true", 2, 0, everyLane}
	setBitMask  = mask{fmt.Sprintf("SetVectorMask<half>(%#x, %#x); ", patternBits[1], patternBits[0]), "MASK_PLACEHOLDER", "false", 2, 0, inPattern}
	setLength   = mask{"SetMaskCount(); SetMaskNorm(); SetVectorMask<half>(70); ", "MASK_PLACEHOLDER", "false", 3, 0, func(lane int) bool { return lane < 70 }}
	resetMask   = mask{"SetVectorMask<half>(3); ResetMask(); ", "MASK_PLACEHOLDER", "false", 2, 0, everyLane}
	setCounter  = mask{"SetMaskCount(); SetVectorMask<half, MaskMode::COUNTER>(301); ", "MASK_PLACEHOLDER", "false", 1, 301, everyLane}
	counterMask = mask{"SetMaskCount(); ", "275", "true", 1, 275, everyLane}

	ownMasks = []mask{bitMask, lengthMask, overMask, counterMask}
	allMasks = append([]mask{setBitMask, setLength, resetMask, setCounter}, ownMasks...)
)

func (m mask) repeatCount(lanes int) int {
	if m.total != 0 {
		return (m.total + lanes - 1) / lanes
	}
	return m.repeats
}

func (m mask) has(lanes, repeat, lane int) bool {
	return m.enables(lane) && (m.total == 0 || repeat*lanes+lane < m.total)
}

func (m mask) each(lanes int, visit func(repeat, lane int)) {
	for i := range m.repeatCount(lanes) * lanes {
		if m.has(lanes, i/lanes, i%lanes) {
			visit(i/lanes, i%lanes)
		}
	}
}
