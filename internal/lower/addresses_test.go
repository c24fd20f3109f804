package lower_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt/cores"
)

// readers are the bodies of kernels (p, out, i, j, from), which read about p[i + j]
// in the threads from one on. Their elements have the given size.
var readers = []struct {
	size int64
	body string
}{
	{4, `sum = p[(int)(i + j) + t];`},
	{4, `sum = p[(unsigned)(i + j) + t];`},
	{4, `sum = p[(int)(i + j) + (t ^ from)];`},
	{4, `sum = p[(unsigned)(i + j) + t * t];`},
	{4, `sum = p[(int)(i + j)] + p[(int)(i + j) + 9] + p[(int)(i + j) + 3000000];`},
	{4, `sum = p[i + j + t];`},
	{4, `sum = p[i + j + t * t];`},
	{4, `sum = (p + (int)i)[(int)j + t];`},
	{4, `sum = (p + i)[(unsigned)j + t];`},
	{4, `sum = (p - (int)-i)[(int)j + t * t];`},
	{4, `const int* q = p + i + t; for (int k = 0; k < 2 + (from < 0); k++, q += j) sum += *q;`},
	{4, `const int *q = p + i + t, *other = p + j; for (int k = 0; k < 2 + (from < 0); k++) { sum += *q; auto old = q; q = other; other = old; }`},
	{4, `sum = *(t % 2 ? p + i + j : out + 100);`},
	{1, `sum = ((const char*)p)[(int)(i + j) + t];`},
	{1, `sum = ((const char*)p)[(unsigned)(i + j) + t];`},
	{2, `sum = ((const short*)p)[(int)(i + j) - t];`},
	{12, `sum = ((const int(*)[3])p)[(int)(i + j) + t][1];`},
	{4, `sum = ((const volatile int*)p)[(int)(i + j) + t];`},
}

// With a whole window, the low half of nearly every other address is a valid one.
// Wherever the pointer and the target lie, the executors fault alike.
func TestAddressesAroundTheWindow(t *testing.T) {
	var source strings.Builder
	for i, reader := range readers {
		fmt.Fprintf(&source, "__global__ void k%d(const int* p, int* out, long i, long j, int from) {"+
			" int t = threadIdx.x, sum = 0; if ((t ^ (i == 77)) < from) return; %s out[t] = sum; }\n", i, reader.body)
	}
	r := newRigOfSize(t, load(t, source.String()), machine.WindowSize)
	out, random := r.allocate(1024), rand.New(rand.NewPCG(1, 1))
	// Places are clear of the guards at the window's ends, where the executors may differ.
	const step, margin = 1 << 24, 1 << 17
	place := func(from, to int64) int64 {
		return (from+random.Int64N(to-from))&-step + pick(random, margin, step-margin, margin+4*random.Int64N(step/8))
	}
	pointers := []int64{
		machine.DeviceBase + margin, 3<<30 - 4, 3 << 30, 1<<32 - margin, 0, machine.DeviceBase - margin, 1<<32 + margin, 0x7f0000000000,
	}
	pools := []*cores.Pool{r.pool(variant{width: 1}, 1), r.pool(variant{width: 16}, 1)}
	for number, reader := range readers {
		faults, tries := 0, 400
		for range tries {
			p := pick(random, pointers...)
			target := pick(random, place(1<<31, 1<<32), place(1<<31, 1<<32), place(-1<<33, 1<<34),
				pick[int64](random, -1<<32, 1<<32, 1<<34)+pick(random, place(1<<31, 1<<31+4*step), place(1<<32-4*step, 1<<32)))
			index := (target - p) / reader.size
			if random.IntN(6) == 0 && machine.DeviceBase <= p && p < 1<<32 {
				// Here the lanes of one group lie on both sides of a 32-bit index's limit.
				index = pick[int64](random, 0, 1<<31) - random.Int64N(20)
			}
			j := pick(random, 0, index, random.Int64N(1<<32)&-step, -1<<30)
			launch := r.launch(fmt.Sprint("k", number), machine.Dim3{1, 1, 1}, machine.Dim3{32, 1, 1},
				uint64(p), uint64(out), uint64(index-j), uint64(j), pick[uint64](random, 0, 0, 5, 20))
			want := r.interpret(launch)
			if want != nil {
				faults++
			}
			for _, pool := range pools {
				if got, err := pool.Run(t.Context(), launch, machine.NoObserver{}); err != nil || verdict(got) != verdict(want) {
					t.Fatalf("%s with %#x gives %s %v, want %s", reader.body, launch.Args, verdict(got), err, verdict(want))
				}
			}
		}
		if faults == 0 || faults == tries {
			t.Errorf("%s faults in %d of %d launches", reader.body, faults, tries)
		}
	}
	for _, pool := range pools {
		pool.Close()
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Each of these would reach valid memory if its address were cut to 32 bits, or multiplied for interleaving.
func TestFarAddressesFault(t *testing.T) {
	statements := []string{
		`out[far * (1 << 30) + t] = 7;`,
		`(out + 100)[threadIdx.x - 38u * far] = 7;`,
		`out[far * (1l << 32)] = 7;`,
		`if (far) out[1l << 34] = 7;`,
		`__ubuf__ int s[64]; s[far * (1 << 30) + t] = 7; asc_syncthreads(); out[t] = s[63 - t];`,
		`int own[9] = {}; own[far * (1 << 30) + t % 9] = 7; out[t] = own[zero];`,
		`int own[9] = {}; own[far * (1 << 27) + t % 9] = 7; out[t] = own[zero];`,
		`int own[900]; own[far * (1 << 30) + t] = 7; out[t] = own[zero];`,
		`int own[2] = {t, 1}; if (far) for (int i = 0; i < 2; i++) own[i << 30] = 7; out[t] = own[0];`,
		`asc_atomic_add(out + far * (1 << 30), 7);`,
		`asc_atomic_max(out + far * (1 << 30), 7);`,
		`out[t] = out[far * (1 << 30)] * (blockDim.y - 1);`,
		`int unused = 0; for (int i = 0; i <= zero; i++) unused += out[far * (1 << 28)];`,
		`flags[far * (1 << 30)] = 7;`,
		`__builtin_memset(out + far * (1 << 30), 7, 8 + zero);`,
		`__builtin_memset(out, 7, far * (1l << 32) + 8);`,
		`__builtin_memset(out, 7, -(long)far);`,
		`unsigned long* table = (unsigned long*)(out + 1000); table[t] = (unsigned long)out + far * (1l << 32); asc_syncthreads(); *(int*)table[t + zero] = 7;`,
	}
	var source strings.Builder
	for i, statement := range statements {
		fmt.Fprintf(&source, "__global__ void k%d(int* out, int zero) { const int t = threadIdx.x, far = t == 37; volatile int* flags = out; %s }\n", i, statement)
	}
	r := newRig(t, load(t, "#include \"simt_api/asc_simt.h\"\n"+source.String()))
	// The interpreter fills up to the end of memory, so that is near.
	out := uint32(machine.DeviceBase + rigSize - 2*machine.GuardSize)
	for i, statement := range statements {
		launch := r.launch(fmt.Sprint("k", i), machine.Dim3{1, 1, 1}, machine.Dim3{64, 1, 1}, uint64(out), 0)
		check := func(how any, fault *report.Finding, err error) {
			if err != nil || fault == nil || fault.Kind != report.OutOfBounds || fault.Line != i+2 || fault.Thread == nil || fault.Thread[0] != 37 {
				t.Errorf("%s (%v) gives %+v, %v", statement, how, fault, err)
			}
		}
		check("interpreted", r.interpret(launch), nil)
		for _, v := range []variant{{width: 1}, {width: 16}, {width: 4, skip: []string{"simplify"}}} {
			fault, err := r.run(launch, v)
			check(v, fault, err)
		}
	}
}

// A 32-bit module's addresses wrap around at 2^32, but interleaving must not make them do so sooner.
func TestInterleavedStacksOfShortPointersDoNotWrap(t *testing.T) {
	module, err := ir.Load(assemble(t, "testdata/stack.wat"))
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, module)
	out := r.allocate(256)
	for index, faults := range map[uint64]bool{3: false, 1<<30 + 3: false, 3<<26 + 3: true, 1<<27 + 3: true, 1<<32 - 1<<26: true} {
		launch := r.launch("stack", machine.Dim3{1, 1, 1}, machine.Dim3{64, 1, 1}, uint64(out), index)
		want := r.interpret(launch)
		for _, width := range widths {
			clear(r.bytes(out, 256))
			got, err := r.run(launch, variant{width: width})
			if err != nil || (want != nil) != faults || verdict(got) != verdict(want) {
				t.Errorf("index %#x at width %d gives %s %v, and interpreted %s", index, width, verdict(got), err, verdict(want))
			}
			if word := binary.LittleEndian.Uint32(r.bytes(out+4*63, 4)); !faults && word != 63 {
				t.Errorf("index %#x at width %d gives %d", index, width, word)
			}
		}
	}
}

// A foreign module's window starts at 0, and has no guard before it.
func TestForeignWidePointersDoNotWrap(t *testing.T) {
	module, err := ir.Load(assemble(t, "testdata/wide.wat"))
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, module)
	launchAt := func(index uint64) *machine.Launch {
		return r.launch("wide", machine.Dim3{1, 1, 1}, machine.Dim3{100, 1, 1}, 0, index)
	}
	agree(t, r, launchAt(3), r.bytes(0, 4096))
	for _, index := range []uint64{1 << 30, 1 << 31, 1<<32 - 1} {
		for _, width := range widths {
			if got, err := r.run(launchAt(index), variant{width: width}); err != nil || got == nil || verdict(got) != verdict(r.interpret(launchAt(index))) {
				t.Errorf("index %#x at width %d gives %s %v", index, width, verdict(got), err)
			}
		}
	}
}
