package lower_test

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/wasm"
)

const outputWords = 1 << 14

// kernelCase is the body of k(int* out, int zero), in which t is the thread's index.
type kernelCase struct {
	name, body    string
	blocks, block uint32
}

func (c kernelCase) prepare(t *testing.T) (*rig, *machine.Launch, []byte) {
	r := newRig(t, load(t, "#include \"simt_api/asc_simt.h\"\n"+
		"__global__ void k(int* out, int zero) { const int t = threadIdx.x; volatile int* flags = out;\n"+c.body+"\n}"))
	out := r.allocate(4 * outputWords)
	return r, r.launch("k", machine.Dim3{c.blocks, 1, 1}, machine.Dim3{c.block, 1, 1}, uint64(out), 0), r.bytes(out, 4*outputWords)
}

// agree runs the launch in the interpreter and at every width.
func agree(t *testing.T, r *rig, launch *machine.Launch, out []byte) {
	t.Helper()
	before := slices.Clone(out)
	if fault := r.interpret(launch); fault != nil {
		t.Fatalf("the interpreter faults: %s", fault.Message)
	}
	want := slices.Clone(out)
	if slices.Equal(before, want) {
		t.Fatal("the kernel changes nothing")
	}
	for _, width := range widths {
		copy(out, before)
		if fault, err := r.run(launch, variant{width: width}); fault != nil || err != nil {
			t.Errorf("width %d: %v %v", width, fault, err)
		} else if difference := firstDifference(out, want); difference != "" {
			t.Errorf("width %d: %s", width, difference)
		}
	}
}

func TestKernelsMatchTheInterpreter(t *testing.T) {
	for _, c := range []kernelCase{
		{"inactive lanes do not trap", `int* p = t % 3 ? out + t : nullptr; if (t % 3) *p = *p + 100 / (t % 3) + 7 % (long)(t % 3);`, 1, 48},
		{"inactive lanes do not store", `out[t] = -1; asc_syncthreads(); if (t % 5 == 0) out[t + 1] = t;`, 1, 64},
		{"shuffles in an unrolled loop", `int x = t; for (int d = 1; d < 32; d *= 2) x += asc_shfl_up(x, d); out[t] = x;`, 1, 40},
		{"a value leaves two loops", `int i, j, s = 0;
			for (i = 0; i < 90; i++) for (j = 0; j < 90 + zero; j++) if ((s += i ^ j) > t * t) goto done;
			done: out[t] = i * 1000 + j;`, 1, 96},
		{"each block finds zeros where the last has written", `__ubuf__ int big[4096]; int* part = big + 2000;
			out[blockIdx.x * 32 + t] = 1 + big[t] + part[t + 1] + big[(t * 131 + zero) % 4096]; asc_syncthreads(); big[t] = part[t + 1] = t + 1;`, 300, 32},
		{"a grid-stride loop has whole rounds, a ragged one and a break", `int sum = 0, i = blockIdx.x * 64 + t;
			for (; i < 2100 + zero; i += gridDim.x * 64) { sum += asc_shfl_xor(i, 1); if (i % 701 == 700) break; }
			out[blockIdx.x * 64 + t] = sum * 4096 + i;`, 9, 64},
		{"a grid-stride loop ends near the largest int", `unsigned rounds = 0;
			for (unsigned i = 0xffffe000u + t; i < 0xfffff810u + zero; i += 1024) rounds++;
			for (int i = 0x7fffe000 + t; i <= 0x7ffffb10 + zero; i += 512 + zero) rounds += 100; out[t] = rounds;`, 1, 64},
		{"a grid-stride loop's bounds come from a loop that lanes leave apart", `int n = 0; unsigned s = 0; while (n < t * 9 + 70) n += 50;
			for (int i = t; i < n; i += 64) s = s * 31 + asc_ballot(1);
			for (int i = t; i < n / 3 + 90; i += 64) s = s * 31 + asc_ballot(1);
			int m = 0; do m += 50; while (m * m < t * 900 + 70);
			for (int i = m + t; i < 500; i += 64) s = s * 31 + asc_reduce_add(i); out[t] = s;`, 1, 64},
		{"a loop has two entries", `int x = t; if (t % 3) goto inside;
			while (x < 500) { x = x * 2 + 1; inside: x += 3; } out[t] = x;`, 1, 64},
		{"both arms load and store alike", `int x = out[t + 500]; out[t + 100] = t; asc_syncthreads();
			if (t % 3) out[t] = out[100 + t % 7] * x + 1; else out[t] = out[100 + t % 7] - out[100 + t];`, 1, 64},
		{"a truth value is used twice, many times over", `bool ok = out[t] == 0;
			for (int i = 0; i < 40; i++) ok = (ok & (t <= i + 20)) | (ok & (t != i + 30));
			if (ok) out[t] = 1;`, 1, 64},
		{"small dividends are divided as floats", `unsigned sum = 0;
			for (unsigned k = 0; k < 40; k++) {
				const unsigned x = ((t * t + k * 64 + out[t]) ^ 0x1fffff) & 0x1fffff;
				sum = sum * 31 + x / 3 + x / 7 * 5 + x % 41 + x / 1000 * 3 + x % 2047 + x / 699050 + x / 1048577;
			}
			out[t] = sum;`, 1, 64},
		{"rows are far apart, and some are absent", `for (int k = 0; k < 9; k++) out[t * 1000 + k] = t + k; asc_syncthreads();
			int sum = 0; if (t % 16 < 13 + zero) for (int k = 0; k < 9; k++) sum = sum * 3 + out[t * 1000 + k]; out[t * 1000 + 20] = sum;`, 1, 16},
		{"long straight code", `unsigned x = t, own[4] = {};` + strings.Repeat(`x = x * 3 + own[x % 4]++;`, 60) +
			`for (int i = 0; i < t; i++) {` + strings.Repeat(`x = x * 5 + out[t]++;`, 60) + `} out[100 + t] = x;`, 1, 32},
		{"warps wait for later warps", `int w = t / 32; if (w < 3) while (!flags[w + 1]) {} flags[w] = flags[w + 1] + 1;`, 1, 128},
		{"warps wait for later warps, and then total a row", `int w = t / 32; if (w < 3) while (!flags[w + 1]) {}
			for (int j = 0; j < 50 + zero; j++) out[1000 + t * 60 + j] = t ^ j; flags[w] = 1;
			int s = 0; for (int j = 0; j < 50 + zero; j++) s += out[1000 + t * 60 + j]; out[100 + t] = s;`, 1, 128},
		{"a lock between warps and blocks", `if (t % 32 == 0) {
			while (asc_atomic_cas(out, 0, 1)) {}
			flags[1] = flags[1] + t; asc_threadfence(); asc_atomic_exch(out, 0); }`, 5, 128},
		{"blocks wait for later blocks", `int b = blockIdx.x; if (t == 0) { if (b < 5) while (!flags[b + 1]) {} flags[b] = flags[b + 1] + 1; }
			asc_syncthreads(); out[100 + b * 64 + t] = flags[b];`, 6, 64},
		{"warps come to a barrier in different rounds", `for (int i = t / 32; i < 100 + zero; i++) if (i == 50 + zero) {
			out[t] = t + i; asc_syncthreads(); out[200 + t] = out[127 - t]; }`, 1, 128},
		{"a warp is in lockstep", `flags[t] = t; for (int d = 16; d > 0; d /= 2) { int x = flags[t ^ d]; flags[t] = flags[t] + x; }`, 1, 64},
		{"fresh memory is zero", `__ubuf__ int s[64]; int own[20];
			out[blockIdx.x * 64 + t] = 1 + s[t] + own[t % 20 + zero]; s[t] = 5; own[t % 20] = 9; out[999] = own[zero] * zero;`, 6, 64},
		{"updates of one address are summed", `if (t % 3) { asc_atomic_add(out, t); asc_atomic_or(out + 1, t); asc_atomic_sub((long*)out + 1, (long)t << 31); }`, 3, 80},
		{"guards leave groups idle", `__ubuf__ int s[128]; s[t] = t; asc_syncthreads();
			if (t >= 37 && t < 70 + zero) s[t] *= 3; asc_syncthreads();
			if (t * 8 + 7 >= 128) {} else s[t * 8 + 7] += s[t * 8]; asc_syncthreads();
			int kept = t * t * s[t]; if (t < 20) kept = s[t + 1]; asc_syncthreads();
			if (t == 127 || t < zero) out[200] = s[40]; asc_syncthreads();
			out[t] = kept; asc_syncthreads(); if (t == 64) out[201] = s[15];`, 1, 128},
		{"a local array's address is used", `int own[6] = {}; own[t % 6] = t;
			int* either = t % 2 ? own + t % 5 : out + 100 + t; *either += 7; out[t] = own[t % 5] + ((unsigned long)own % 4);`, 1, 48},
		{"a buffer is reached from a local array's address", `int own[8]; own[t % 8] = t;
			unsigned long o = (unsigned long)own, m = -(unsigned long)(zero == 0);
			int* p = (int*)(o + (((unsigned long)out - o) & m)); int a = out[t]; p[t] = 5; out[1000 + t] = out[t] + a;`, 1, 8},
		{"shared memory is reached from a buffer's address", `__ubuf__ int s[8]; unsigned long o = (unsigned long)out;
			int* p = (int*)(o + (((unsigned long)s + ~o + 1) * (zero + 1))); int a = s[t]; p[t] = 5; out[t] = s[t] + a;`, 1, 8},
		{"a buffer is reached from a shared address that was stored as an integer", `__ubuf__ int s[64]; unsigned long* table = (unsigned long*)(out + 2000);
			table[t] = (unsigned long)s; int* p = (int*)((char*)s + ((unsigned long)out - table[t + zero])); table[t] = 0;
			int a = out[t]; p[t] = 5; out[1000 + t] = out[t] + a;`, 1, 64},
		{"shared memory is reached from a buffer's address by a stored distance", `__ubuf__ int s[64]; unsigned long* table = (unsigned long*)(out + 2000);
			table[t] = (unsigned long)s; int* p = (int*)((char*)out + (table[t + zero] - (unsigned long)out)); table[t] = 0;
			int a = s[t]; p[t] = 5; out[t] = s[t] + a;`, 1, 64},
		{"inactive lanes have far addresses", `if ((t ^ zero) > 2) out[threadIdx.x - 3] = t; if ((t ^ zero) % 3 == 0) out[100 + t + t % 3 * (1 << 30)] = t;`, 1, 48},
		{"addresses 2^32 apart are not the same", `out[t] = 1; out[500 + t] = zero ? out[t + (1l << 30)] : out[t + (1l << 30) * zero] + 1;`, 1, 32},
		{"overlapping bytes are moved", `char own[40]; for (int i = 0; i < 40; i++) own[i] = i + t;
			__builtin_memmove(own + t % 7, own + t % 5, 20 + t % 9); __builtin_memcpy(out + 10 * t, own, 40);`, 1, 35},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r, launch, out := c.prepare(t)
			agree(t, r, launch, out)
		})
	}
}

func TestForeignModulesMatchTheInterpreter(t *testing.T) {
	for _, name := range []string{"border", "loops", "together", "waiting"} {
		module, err := ir.Load(assemble(t, "testdata/"+name+".wat"))
		if err != nil {
			t.Fatal(err)
		}
		// At address 0 no guard lies before the buffer.
		r := newRig(t, module)
		agree(t, r, r.launch(name, machine.Dim3{1, 1, 1}, machine.Dim3{100, 1, 1}, 0), r.bytes(0, 4096))
	}
}

func TestAtomicOperationsAreThoseOfTheABI(t *testing.T) {
	const count = 4096
	var body strings.Builder
	for op := hostabi.AddInt; op <= hostabi.MaxBF16x2; op++ {
		body.WriteString("if (zero == " + strconv.Itoa(int(op)) + ") combine(out + i, out[4096 + i], " + strconv.Itoa(int(op)) + ");\n")
	}
	r := newRig(t, load(t, `__SIMT_IMPORT("atomic") int combine(int*, int, int);
		__global__ void k(int* out, int zero) { int i = blockIdx.x * 64 + threadIdx.x;`+body.String()+"}"))
	out, random := r.allocate(8*count), rand.New(rand.NewPCG(1, 2))
	memory, pool := r.bytes(out, 8*count), r.pool(variant{}, 1)
	defer pool.Close()
	word := func(bytes []byte, i int) uint32 { return binary.LittleEndian.Uint32(bytes[4*i:]) }
	for op := hostabi.AddInt; op <= hostabi.MaxBF16x2; op++ {
		for i := range 2 * count {
			masks := []uint32{1<<32 - 1, 0x87ff87ff, 0xfc00fc00, 0x7f807f80, 3}
			binary.LittleEndian.PutUint32(memory[4*i:], random.Uint32()&masks[i%count%len(masks)])
		}
		before := slices.Clone(memory)
		launch := r.launch("k", machine.Dim3{count / 64, 1, 1}, machine.Dim3{64, 1, 1}, uint64(out), uint64(op))
		if fault, err := pool.Run(t.Context(), launch, machine.NoObserver{}); fault != nil || err != nil {
			t.Fatal(fault, err)
		}
		for i := range count {
			old, value := word(before, i), word(before, count+i)
			want := op.Apply(old, value)
			if op.Size() == 2 {
				want |= old &^ 0xffff
			}
			if got := word(memory, i); got != want && (op != hostabi.AddF32 || !bothNaN(wasm.F32, uint64(got), uint64(want))) {
				t.Fatalf("op %d of %#x and %#x gives %#x, want %#x", op, old, value, got, want)
			}
		}
	}
}

func TestFaultsNameTheirLineAndThread(t *testing.T) {
	for _, c := range []struct {
		statement string
		kind      report.Kind
	}{
		{`out[t] = 5 / (t - 37);`, report.Trap},
		{`out[t] = 5L % (t - 37);`, report.Trap},
		{`if (t == 37) __trap();`, report.Trap},
		{`assert(t != 37);`, report.Assert},
		{`out[t] = *(t == 37 ? nullptr : out + 100);`, report.OutOfBounds},
		{`out[t == 37 ? 1 << 28 : t] = 1;`, report.OutOfBounds},
		{`int own[9] = {}; own[t == 37 ? 123456789 : t % 9] = 1; out[t] = own[zero];`, report.OutOfBounds},
		{`int* p = t == 37 ? nullptr : out; int s = 0; for (int i = 0; i < 9 + zero; i++) s += p[i]; out[700 + t] = s;`, report.OutOfBounds},
		{`asc_atomic_add((int*)((char*)out + (t == 37)), 1);`, report.Misaligned},
	} {
		r, launch, _ := kernelCase{body: "out[500 + t] = 1;\n" + c.statement + "\nout[600 + t] = 2;", blocks: 1, block: 64}.prepare(t)
		for _, width := range widths {
			fault, err := r.run(launch, variant{width: width})
			if err != nil || fault == nil || fault.Kind != c.kind || fault.Line != 4 || fault.Thread == nil || fault.Thread[0] != 37 {
				t.Errorf("%s at width %d gives %+v, %v", c.statement, width, fault, err)
			}
		}
	}
}

func TestAFaultInMergedArmsNamesTheArmThatRan(t *testing.T) {
	for _, arm := range []string{"p[t] = t * #;", "x = p[t] * #;"} {
		for bad := range 3 {
			numbered := func(n string) string { return strings.Replace(arm, "#", n, 1) }
			body := "int x = 0, *p = t == zero ? nullptr : out;\nif (t < 1) " + numbered("3") + "\nelse if (t < 2) " + numbered("5") +
				"\nelse " + numbered("7") + "\nout[100 + t] = x;"
			r, launch, _ := kernelCase{body: body, blocks: 1, block: 64}.prepare(t)
			launch.Args[1] = uint64(bad)
			fault, err := r.run(launch, variant{general: true})
			if err != nil || fault == nil || fault.Line != 4+bad || fault.Thread == nil || int(fault.Thread[0]) != bad {
				t.Errorf("%s in arm %d gives %+v, %v", arm, bad, fault, err)
			}
		}
	}
}

func TestEndlessLoopsStop(t *testing.T) {
	for _, loop := range []string{
		`while (!zero) {}`, `while (!zero) asc_syncthreads();`, `while (flags[t] == zero) {}`, `for (int i = t; i < 64; i += zero) out[i]++;`,
	} {
		r, launch, _ := kernelCase{body: loop, blocks: 3, block: 64}.prepare(t)
		pool := r.pool(variant{}, 2)
		// Runs that end come first, so that the time is not spent compiling. The second gets code for any argument.
		for _, zero := range []uint64{1, 2} {
			launch.Args[1] = zero
			if fault, err := pool.Run(t.Context(), launch, machine.NoObserver{}); fault != nil || err != nil {
				t.Fatal(fault, err)
			}
		}
		launch.Args[1] = 0
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		if fault, err := pool.Run(ctx, launch, machine.NoObserver{}); err != nil || fault == nil || fault.Kind != report.Timeout || fault.Line != 3 {
			t.Errorf("%s gives %+v, %v", loop, fault, err)
		}
		cancel()
		pool.Close()
	}
}

func TestDivergentBarriersWarnAndGoOn(t *testing.T) {
	for _, body := range []string{
		`if (t >= 50) return; out[t] = t; asc_syncthreads(); out[100 + t] = out[49 - t];`,
		`if (t < 32) { out[t] = t; asc_syncthreads(); out[100 + t] = out[t + 32]; } else { out[t] = t; asc_syncthreads(); }`,
	} {
		r, launch, out := kernelCase{body: body, blocks: 1, block: 64}.prepare(t)
		agree(t, r, launch, out)
		if len(r.findings) != 1+len(widths) {
			t.Errorf("%s gives %d warnings", body, len(r.findings))
		}
		for range len(r.findings) {
			if f := <-r.findings; f.Kind != report.BarrierDivergence || f.Severity != report.Warning || f.Line != 3 {
				t.Errorf("%s gives %+v", body, f)
			}
		}
	}
}

// Whatever address a kernel makes up, the cores' states stay as they were.
func TestTheEngineIsOutOfReach(t *testing.T) {
	r, launch, _ := kernelCase{body: `int* p = (int*)(unsigned)zero + t; p[-4000] = p[0] = p[4000] = 0x5a5a5a5a;`, blocks: 1, block: 64}.prepare(t)
	pool := r.pool(variant{}, 1)
	defer pool.Close()
	for address := uint64(0); address < 1<<32; address += 1 << 24 {
		for _, near := range []uint64{0, 1<<32 - 64, 16000} {
			launch.Args[1] = (address + near) % (1 << 32)
			fault, err := pool.Run(t.Context(), launch, machine.NoObserver{})
			if outside := uint32(launch.Args[1])-machine.DeviceBase+machine.GuardSize > rigSize+2*machine.GuardSize; err != nil || outside && fault == nil {
				t.Fatalf("address %#x gives %v, %v", launch.Args[1], fault, err)
			}
		}
	}
	for core := range abi.MaxCores {
		if state := r.memory.Mapping[core*abi.StateSize:][:1<<16]; strings.Contains(string(state), "ZZZZZZZZ") {
			t.Errorf("the state of core %d was written", core)
		}
	}
}

func TestWidePointersTakeNegativeOffsets(t *testing.T) {
	path := filepath.Join(t.TempDir(), "main.asc")
	if err := os.WriteFile(path, []byte(`
		__aicore__ __attribute__((noinline)) int pick(int t) { int own[4] = {t, 2, 3, 4}; return own[t % 4]; }
		__global__ void k(char* out, long back) {
			__ubuf__ char shared[64];
			char own[8] = {1, 2, 3, 4, 5, 6, 7, 8};
			shared[threadIdx.x] = own[threadIdx.x % 8] + pick(threadIdx.x);
			asc_syncthreads();
			(out + 64)[threadIdx.x + back] = (own + 5)[back] + (shared + 9)[back];
		}
		int main() {}`), 0o644); err != nil {
		t.Fatal(err)
	}
	program := toolchaintest.Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{path}})
	module, err := ir.Load(program.Kernels)
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, module)
	out := r.allocate(256)
	agree(t, r, r.launch("k", machine.Dim3{1, 1, 1}, machine.Dim3{64, 1, 1}, uint64(out), 1<<64-3), r.bytes(out, 256))
}
