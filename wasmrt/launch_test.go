package wasmrt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/tools/check"
	"github.com/simtbox/simtbox/internal/tools/profile"
	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
	"github.com/simtbox/simtbox/wasmrt/store"
)

// bench is a device with one module, for tests that launch.
type bench struct {
	*Device
	t        *testing.T
	module   *machine.Module
	stream   *Stream
	findings *report.Collector
}

// A mode sets a device up as a command does.
type mode func(config *Config)

var modes = map[string]mode{
	"run":  func(*Config) {},
	"seed": func(config *Config) { config.Seed = new(uint64(3)) },
	"check": func(config *Config) {
		checker := check.New(config.Findings)
		config.Seed, config.Tools, config.Observer = new(uint64), []interp.Tool{checker}, checker
	},
	"profile": func(config *Config) {
		profiler := profile.New(profile.Config{})
		config.Seed, config.Tools, config.Observer = new(uint64), []interp.Tool{profiler}, profiler
	},
}

// newBench has a limit of its own, since the tests touch little of what they allocate.
func newBench(t *testing.T, module *ir.Module, settings ...mode) *bench {
	t.Helper()
	b := &bench{t: t, findings: report.NewCollector(nil, nil)}
	config := Config{MemoryLimit: 24 << 30, Cores: 3, Findings: b.findings.Add}
	for _, set := range settings {
		set(&config)
	}
	b.Device = newTestDevice(t, config)
	b.stream = b.NewStream()
	var err error
	if b.module, err = b.Load(module); err != nil {
		t.Fatal(err)
	}
	return b
}

func load(t *testing.T, binary []byte) *ir.Module {
	t.Helper()
	module, err := ir.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func compile(t *testing.T, source string) *ir.Module {
	t.Helper()
	return load(t, toolchaintest.Kernels(t, `#include "simt_api/asc_simt.h"`+source))
}

// allocate gives a buffer that starts with the given words.
func (b *bench) allocate(size uint64, words ...uint64) *machine.Allocation {
	b.t.Helper()
	allocation, err := b.Allocate(size, "", report.Location{})
	if err != nil {
		b.t.Fatal(err)
	}
	for i, word := range words {
		b.Write(allocation.Address.Add(8*uint64(i)), binary.LittleEndian.AppendUint64(nil, word), Call{})
	}
	return allocation
}

func (b *bench) word(buffer *machine.Allocation, index uint64) uint64 {
	var word [8]byte
	b.Read(buffer.Address.Add(8*index), word[:], Call{})
	return binary.LittleEndian.Uint64(word[:])
}

// launch takes buffers, ints and the bytes of structs as arguments, and gives the launch's fault and its entry in the report.
func (b *bench) launch(name string, blocks, threads uint32, args ...any) (*report.Finding, report.Launch) {
	b.t.Helper()
	kernel := b.module.Kernels[slices.IndexFunc(b.module.Kernels, func(k *ir.Kernel) bool { return k.Name == name })]
	launch := machine.Launch{Module: b.module, Kernel: kernel, Grid: machine.Dim3{blocks, 1, 1}, Block: machine.Dim3{threads, 1, 1}}
	for i, arg := range args {
		if bytes, isStruct := arg.([]byte); isStruct {
			launch.Params = append(launch.Params, bytes)
			continue
		}
		number, _ := arg.(int)
		if buffer, isBuffer := arg.(*machine.Allocation); isBuffer {
			number = int(buffer.Address)
		}
		launch.Params = append(launch.Params, binary.LittleEndian.AppendUint64(nil, uint64(number))[:kernel.Params[i].Size])
	}
	if err := b.stream.Launch(launch, report.Location{}); err != nil {
		b.t.Fatal(err)
	}
	if err := b.stream.Wait(Forever); err != nil {
		b.t.Fatal(err)
	}
	var entry report.Launch
	if launches, _ := b.Launches(); len(launches) > 0 {
		entry = launches[len(launches)-1]
	}
	return b.stream.TakeFault(), entry
}

func (b *bench) mustLaunch(name string, blocks, threads uint32, args ...any) report.Launch {
	b.t.Helper()
	_, entry := b.launch(name, blocks, threads, args...)
	if findings := b.findings.Report(nil).Findings; len(findings) > 0 {
		b.t.Fatalf("%s: %+v", name, findings)
	}
	return entry
}

const large = 5 << 30

func TestKernelsReachAllOfALargeBuffer(t *testing.T) {
	module := compile(t, `
		__global__ void ends(uint64_t* big, uint64_t words, uint64_t* small) {
			// The lanes of one access lie in the window, and on both sides of 4 GiB in the buffer.
			uint64_t* const places[] = {big, big + (1ul << 29), big + words - 1, small};
			*places[threadIdx.x] = threadIdx.x + 1;
			asc_syncthreads();
			asc_atomic_max(places[threadIdx.x], *places[threadIdx.x] << 40);
			if (threadIdx.x == 0) small[1] = reinterpret_cast<uint64_t>(big + words - 2);
		}
		__global__ void follow(char** table) {
			__builtin_memcpy(table[1], "far", 4);
			printf("%s %p\n", table[1], table[1]);
		}`)
	for name, mode := range modes {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, module, mode)
			big, small := b.allocate(large), b.allocate(16)
			b.mustLaunch("ends", 1, 4, big, large/8, small)
			got := []uint64{b.word(big, 0), b.word(big, 1<<29), b.word(big, large/8-1), b.word(small, 0)}
			if want := []uint64{1 << 40, 2 << 40, 3 << 40, 4 << 40}; !slices.Equal(got, want) {
				t.Errorf("got %#x, want %#x", got, want)
			}
			b.mustLaunch("follow", 1, 1, small)
			if got, want := string(b.TakeOutput(100)), fmt.Sprintf("far %#x\n", big.Address+large-16); got != want {
				t.Errorf("it prints %q, want %q", got, want)
			}
		})
	}
}

func TestTheCheckerFollowsALargeBuffer(t *testing.T) {
	b := newBench(t, compile(t, `
		__global__ void apart(char* p) { p[uint64_t(blockIdx.x) << 32] = blockIdx.x; }
		__global__ void collide(char* p) { p[(1ul << 32) + 1] = blockIdx.x; }`), modes["check"])
	big := b.allocate(large)
	b.mustLaunch("apart", 2, 1, big)
	b.launch("collide", 2, 1, big)
	if findings := b.findings.Report(nil).Findings; len(findings) != 1 || !strings.Contains(findings[0].Message, "writes p[4294967297], which thread") {
		t.Errorf("got %+v, want a race", findings)
	}
}

func TestHalfOfAFarPointerIsNotTakenForAnother(t *testing.T) {
	b := newBench(t, compile(t, `
		__global__ void join(const uint32_t* halves) { *reinterpret_cast<char*>(uint64_t(halves[1]) << 32 | halves[0]) = 1; }`), modes["check"])
	b.allocate(large)
	halves := b.allocate(8)
	b.Write(halves.Address, binary.LittleEndian.AppendUint64(nil, uint64(machine.FarBase+halves.Address)), Call{})
	b.mustLaunch("join", 1, 1, halves)
}

func TestAddressSpacesAreToldBy64Bits(t *testing.T) {
	module := compile(t, `
		__global__ void spaces(char* big, uint64_t* out) {
			__ubuf__ char tile[4];
			char own[4];
			// These have the low halves of a shared and a local address.
			char* const likeTile = big + uint32_t(uint64_t(tile) - uint64_t(big));
			char* const likeOwn = big + uint32_t(uint64_t(own) - uint64_t(big));
			out[0] = __isUbuf(likeTile) | __isLocal(likeOwn) | !__isGlobal(likeTile) | !__isUbuf(tile) | !__isLocal(own);
			out[1] = __cvta_global_to_generic(__cvta_generic_to_global(likeTile)) == likeTile;
			out[2] = __cvta_ubuf_to_generic(__cvta_generic_to_ubuf(tile + 1)) == tile + 1;
			out[3] = static_cast<char*>(__cvta_ubuf_to_generic(__cvta_generic_to_ubuf(tile) + (1ul << 32))) - tile;
		}`)
	for name, mode := range modes {
		b := newBench(t, module, mode)
		out := b.allocate(32)
		b.mustLaunch("spaces", 1, 1, b.allocate(large), out)
		if got := []uint64{b.word(out, 0), b.word(out, 1), b.word(out, 2), b.word(out, 3)}; !slices.Equal(got, []uint64{0, 1, 1, 1 << 32}) {
			t.Errorf("%s gives %#x", name, got)
		}
	}
}

func TestAForeignModuleOf64BitsReachesALargeBuffer(t *testing.T) {
	module := load(t, wasmtest.Assemble(t, `(module
		(import "simt" "atomic64" (func $atomic64 (param i64 i64 i32) (result i64)))
		(memory i64 1)
		(func (export "k") (param $p i64)
			(i64.store offset=0xfffffff8 (i64.add (local.get $p) (i64.const 8)) (i64.const 5))
			(drop (call $atomic64 (i64.add (local.get $p) (i64.const 0x100000000)) (i64.const 2) (i32.const 0)))))`))
	for name, mode := range modes {
		b := newBench(t, module, mode, func(config *Config) { config.Foreign = true })
		if fault, _ := b.launch("k", 1, 1, b.allocate(8)); fault == nil || fault.Kind != report.OutOfBounds {
			t.Errorf("%s with a small buffer gives %+v", name, fault)
		}
		big := b.allocate(large)
		if fault, _ := b.launch("k", 1, 1, big); fault != nil || b.word(big, 1<<29) != 7 {
			t.Errorf("%s leaves %d, with the fault %+v", name, b.word(big, 1<<29), fault)
		}
	}
}

func TestAStrayAddressIsAFaultWithOrWithoutALargeBuffer(t *testing.T) {
	module := compile(t, `
		__global__ void global(int* p, long i) { p[i + threadIdx.x / 5] = 1; }
		__global__ void shared(int* p, long i) { __ubuf__ int s[8]; s[i + threadIdx.x / 5] = 1; asc_syncthreads(); *p = s[0]; }
		__global__ void local(int* p, long i) { int s[8] = {}; s[i + threadIdx.x / 5] = 1; *p = s[0]; }
		__global__ void atomic(int* p, long i) { asc_atomic_max(p + i + threadIdx.x / 5, 1); }
		__global__ void copy(int* p, long i) { __builtin_memset(p + i + threadIdx.x / 5, 0, 400 * gridDim.x); }
		__global__ void integer(int* p, long i) {
			volatile uint64_t stored = reinterpret_cast<uint64_t>(p) + 4 * (i + threadIdx.x / 5);
			*reinterpret_cast<int*>(stored) = 1;
		}`)
	for name, mode := range modes {
		b := newBench(t, module, mode)
		stray := func(buffer *machine.Allocation, indices ...int) {
			for _, kernel := range module.Kernels {
				for _, index := range indices {
					fault, entry := b.launch(kernel.Name, 1, 8, buffer, index)
					if fault == nil || fault.Kind != report.OutOfBounds || fault.Line < 2 || fault.Thread == nil || *fault.Thread != [3]uint32{} {
						t.Errorf("%s: %+v at index %#x of %d bytes gives %+v", name, entry, index, buffer.Size, fault)
					}
				}
			}
		}
		small, indices := b.allocate(4096), []int{1 << 30, -1 << 30, 1 << 32, math.MaxUint32, 1 << 61}
		stray(small, indices...)
		big := b.allocate(large)
		stray(small, indices...)
		stray(big, indices[1:]...)
	}
}

func TestANegativeSizeIsAFaultOfItsThread(t *testing.T) {
	module := compile(t, `
		__global__ void fill(char* p, int n) { __builtin_memset(p, 0, threadIdx.x == 3 ? n : 0); }
		__global__ void copy(char* p, int n) { __builtin_memcpy(p + 8, p, threadIdx.x == 3 ? unsigned(n) : 0); }`)
	for name, mode := range modes {
		b := newBench(t, module, mode)
		for kernel, want := range map[string]string{"fill": "fills -4 bytes", "copy": "copies 4294967292 bytes"} {
			fault, _ := b.launch(kernel, 1, 8, b.allocate(64), -4)
			if fault == nil || fault.Kind != report.OutOfBounds || !strings.HasPrefix(fault.Message, "thread (3,0,0) of block (0,0,0) "+want) {
				t.Errorf("%s: %s gives %+v", name, kernel, fault)
			}
		}
	}
}

func TestPrintingAStringOutsideDeviceMemoryIsReported(t *testing.T) {
	module := compile(t, `
		__global__ void show(char* p, long i) { printf("%s", p + i); }`)
	for name, mode := range modes {
		b := newBench(t, module, mode)
		b.launch("show", 1, 1, b.allocate(8), 1<<32)
		if findings := b.findings.Report(nil).Findings; len(findings) != 1 || !strings.Contains(findings[0].Message, "outside device memory") {
			t.Errorf("%s gives %+v", name, findings)
		}
	}
}

func TestABufferThatComesTooLateForCompiledCodeIsALimit(t *testing.T) {
	b := newBench(t, compile(t, `
		__global__ void serve(volatile uint64_t* box) {
			box[0] = 1;
			while (box[1] == 0) {}
			*reinterpret_cast<int*>(box[1]) = 1;
		}`), modes["run"])
	box := b.allocate(16)
	go func() {
		for b.word(box, 0) == 0 {
			runtime.Gosched()
		}
		big, err := b.Allocate(large, "", report.Location{})
		if err != nil {
			panic(err)
		}
		b.Write(box.Address.Add(8), binary.LittleEndian.AppendUint64(nil, uint64(big.Address)), Call{})
	}()
	if fault, _ := b.launch("serve", 1, 1, box); fault == nil || fault.Kind != report.Limit {
		t.Errorf("got %+v", fault)
	}
}

func TestPointersInAStructMayChangeTheirClass(t *testing.T) {
	b := newBench(t, compile(t, `
		struct Empty {};
		struct Job { long from; uint64_t* in; long to; uint64_t* out; };
		__global__ void move(Empty, long add, Job job) { job.out[job.to] = job.in[job.from] + add; }`), modes["run"])
	lower := b.allocate(16, 1)
	b.allocate(machine.WindowSize / 2)
	upper := b.allocate(16, 2)
	move := func(in *machine.Allocation, from uint64, out *machine.Allocation, to, moved uint64) *report.Finding {
		job, _ := binary.Append(nil, binary.LittleEndian, []uint64{from, uint64(in.Address) - 8*moved, to, uint64(out.Address)})
		fault, _ := b.launch("move", 1, 1, 0, 10, job)
		return fault
	}
	for _, in := range []*machine.Allocation{lower, upper} {
		for _, out := range []*machine.Allocation{lower, upper} {
			for _, moved := range []uint64{0, 1 << 27, 1 << 29} {
				b.Write(out.Address.Add(8), make([]byte, 8), Call{})
				if fault := move(in, moved, out, 1, moved); fault != nil || b.word(out, 1) != b.word(in, 0)+10 {
					t.Errorf("from %#x less %d words to %#x gives %d and %+v", in.Address, moved, out.Address, b.word(out, 1), fault)
				}
			}
			if move(in, 1<<29, out, 1, 0) == nil || move(in, 0, out, 1<<29, 0) == nil {
				t.Errorf("an address 4 GiB from %#x or %#x passes", in.Address, out.Address)
			}
		}
	}
}

// meeting holds each processor, after its first block, until all have had one.
type meeting struct {
	machine.NoObserver
	seen   sync.Map
	absent sync.WaitGroup
}

func (m *meeting) BlocksRan(_ *machine.Launch, core int, _, _ uint64, _, _ int64) {
	if _, again := m.seen.LoadOrStore(core, true); !again {
		m.absent.Done()
		m.absent.Wait()
	}
}

const waiting = `
	__aicore__ inline void meeting(uint64_t* counts) {
		asc_atomic_add(counts + 1, uint64_t(1));
		asc_syncthreads();
		if (threadIdx.x == 0) {
			asc_atomic_add(counts, uint64_t(1));
			while (*(volatile uint64_t*)counts < gridDim.x) {}
			asc_atomic_add(counts + 2, *(volatile uint64_t*)(counts + 1));
		}
	}
	__attribute__((noinline)) __aicore__ uint64_t fibonacci(uint64_t n) { return n < 2 ? n * asc_any(1) : fibonacci(n - 1) + fibonacci(n - 2); }
	__global__ void recurse(uint64_t* sum, int failFrom) { assert(blockIdx.x < failFrom); asc_atomic_add(sum, fibonacci(10)); }`

func TestOnlyALaunchThatMayUseAFarBufferIsInterpreted(t *testing.T) {
	b := newBench(t, compile(t, waiting+`
		__global__ void direct(uint64_t* p, uint64_t* out) { *out = *p; }
		__global__ void unused(uint64_t* p, uint64_t* out) { *out = 7; }
		__global__ void gather(uint64_t** table, uint64_t* out) { out[out[1]] = 7; }
		__global__ void listed(uint64_t** table, uint64_t* out) { *out = **table; }
		__global__ void halves(volatile uint32_t* table, uint64_t* out) { *out = *(uint64_t*)(uint64_t(table[1]) << 32 | table[0]); }
		__global__ void offset(uint64_t* table, uint64_t* out) { *out = *(uint64_t*)((char*)out + (*table - uint64_t(out))); }
		__global__ void walked(uint64_t* table, uint64_t* out) { for (int i = 0; i < 1 + out[1]; i++) table = (uint64_t*)*table; *out = *table; }
		__global__ void rounded(uint64_t* table, uint64_t* out) { uint64_t unit = 8 + out[1]; *out = *(uint64_t*)((*table + unit - 1) / unit * unit); }
		__global__ void meetAfar(uint64_t** counts) { meeting(*counts); }`))
	far := b.allocate(large, 7)
	table := b.allocate(8, uint64(far.Address))
	for name, interpreted := range map[string]bool{
		"direct": true, "unused": false, "gather": false, "listed": true, "halves": true, "offset": true, "walked": true, "rounded": true,
	} {
		in, out := table, b.allocate(16)
		if name == "direct" || name == "unused" {
			in = far
		}
		if why := b.mustLaunch(name, 1, 1, in, out).Interpreted; b.word(out, 0) != 7 || strings.Contains(why, "GiB of buffers lie outside") != interpreted {
			t.Errorf("%s gives %d, and the reason %q", name, b.word(out, 0), why)
		}
	}
	meet := func() string {
		t.Helper()
		const blocks, threads = machine.ResidentBlocks, 64
		counts := b.allocate(24)
		entry := b.mustLaunch("meetAfar", blocks, threads, b.allocate(8, uint64(counts.Address)))
		if got := b.word(counts, 2); got != blocks*blocks*threads {
			t.Errorf("the blocks together saw %d threads", got)
		}
		return entry.Interpreted
	}
	if meet() == "" {
		t.Error("a kernel that reads a pointer is compiled")
	}
	b.Free(far, Call{})
	if why := meet(); why != "" {
		t.Errorf("after the free it is interpreted: %s", why)
	}
}

func TestADeclinedKernelIsInterpretedOnAllCores(t *testing.T) {
	all := &meeting{}
	b := newBench(t, compile(t, waiting), func(config *Config) { config.Observer = all })
	all.absent.Add(b.config.Cores)
	const blocks, threads = 600, 64
	sum := b.allocate(8)
	entry := b.mustLaunch("recurse", blocks, threads, sum, blocks)
	if got := b.word(sum, 0); got != 55*blocks*threads || !strings.Contains(entry.Interpreted, "is recursive") {
		t.Errorf("the sum is %d, and the reason %q", got, entry.Interpreted)
	}
	if fault, _ := b.launch("recurse", blocks, threads, sum, 7); fault == nil || fault.Kind != report.Assert || fault.Block[0] != 7 {
		t.Errorf("got %+v, want the assertion of block 7", fault)
	}
}

func TestDevicesOfOneEngineShareCompiledCode(t *testing.T) {
	module, engine := compile(t, `
		__gm__ uint64_t calls = 40;
		__global__ void count(uint64_t* out) { *out = ++calls; printf("%d", int(*out)); }`), &Engine{}
	run := func(t *testing.T, limit uint64) {
		b := newBench(t, module, func(config *Config) { config.Engine, config.MemoryLimit = engine, limit })
		out := b.allocate(8)
		b.mustLaunch("count", 1, 1, out)
		if got, printed := b.word(out, 0), string(b.TakeOutput(10)); got != 41 || printed != "41" {
			t.Errorf("got %d and %q", got, printed)
		}
	}
	// A subtest closes its device.
	t.Run("first", func(t *testing.T) { run(t, 0) })
	t.Run("later", func(t *testing.T) {
		for range 4 {
			t.Run("at once", func(t *testing.T) { t.Parallel(); run(t, 0) })
		}
	})
	if n := engine.Compilations(); n != 1 {
		t.Errorf("the kernel was compiled %d times", n)
	}
	run(t, 1<<20)
	if n := engine.Compilations(); n != 2 {
		t.Errorf("a smaller window needs code of its own, but the kernel was compiled %d times", n)
	}
}

func TestModulesOfEachFormatAndWidthRun(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	for format, binary := range map[string][]byte{
		"v1 wasm32": read("imports.v1.wasm32.wasm"), "v1 wasm64": read("imports.v1.wasm64.wasm"),
		"present": toolchaintest.Kernels(t, string(read("imports.asc"))),
	} {
		module := load(t, binary)
		for name, mode := range modes {
			t.Run(format+" "+name, func(t *testing.T) {
				b := newBench(t, module, mode)
				sum, most, copies := b.allocate(8, 0), b.allocate(8, 0), b.allocate(32, 5, 6)
				b.mustLaunch("imports", 1, 8, sum, most, copies, 1)
				got := []uint64{b.word(sum, 0), b.word(most, 0), b.word(copies, 3)}
				if want := []uint64{uint64(math.Float32bits(28 * 30)), 7 << 32, 6}; !slices.Equal(got, want) {
					t.Errorf("got %#x, want %#x", got, want)
				}
				if printed := b.TakeOutput(100); !bytes.Equal(printed, []byte("third is 30\n")) {
					t.Errorf("it prints %q", printed)
				}
				if fault, _ := b.launch("imports", 1, 8, sum, most, copies, 0); fault == nil || !strings.HasSuffix(fault.Message, "`n > 0`") {
					t.Errorf("got %+v, want the assertion", fault)
				}
				fault, _ := b.launch("imports", 1, 8, sum, b.allocate(large, 0), copies, 1)
				if refused := fault != nil && fault.Message == ErrShortAddresses.Error(); refused != (format != "present") || !refused && fault != nil {
					t.Errorf("a large buffer gives %+v", fault)
				}
			})
		}
	}
}

func TestLaunchesPastTheListAreCounted(t *testing.T) {
	d := newTestDevice(t, Config{})
	for index := range maxListedLaunches + 5 {
		d.launches.add(index, report.Launch{})
	}
	d.launches.add(maxListedLaunches+5, report.Launch{Interpreted: "the first is listed"})
	d.launches.add(maxListedLaunches+6, report.Launch{Interpreted: "the second is not"})
	launches, omitted := d.Launches()
	if len(launches) != maxListedLaunches+1 || omitted != 6 || launches[maxListedLaunches].Interpreted == "" {
		t.Errorf("%d are listed and %d omitted", len(launches), omitted)
	}
}

func TestAStringThatPrintfCutsIsAWarning(t *testing.T) {
	b := newBench(t, compile(t, `
		__global__ void show(char* text) { printf("%s", text); }`))
	text := b.allocate(2 * maxPrintString)
	b.Write(text.Address, bytes.Repeat([]byte("x"), maxPrintString+1), Call{})
	b.launch("show", 1, 1, text)
	if findings := b.findings.Report(nil).Findings; len(findings) != 1 || len(b.TakeOutput(math.MaxInt)) != maxPrintString {
		t.Errorf("got %+v", findings)
	}
}

// longKernel is large enough for a store.
var longKernel = `
	__global__ void walk(uint64_t* p, int n) {
		unsigned x = threadIdx.x;` + strings.Repeat(` if (x % 3 == 0) p[1 + x % 2] = 1; x = x * 5 + 1;`, 100) + `
		if (threadIdx.x == 0) p[0] = x / n;
	}`

func TestALaterEngineTakesCodeFromTheStore(t *testing.T) {
	module, entries := compile(t, longKernel), &cache.Cache{Dir: t.TempDir(), Limit: 1 << 30}
	want := uint32(0)
	for range 100 {
		want = want*5 + 1
	}
	run := func(private string, n int) (compilations uint64) {
		kept, err := store.New(entries, private)
		if err != nil {
			t.Fatal(err)
		}
		engine := NewEngine(kept)
		b := newBench(t, module, func(config *Config) { config.Engine = engine })
		out := b.allocate(24)
		switch fault, _ := b.launch("walk", 1, 32, out, n); {
		case n == 0 && (fault == nil || fault.Line != 4):
			t.Errorf("dividing by zero gives %+v", fault)
		case n != 0 && (fault != nil || b.word(out, 0) != uint64(want/uint32(n))):
			t.Errorf("dividing by %d gives %d and %+v", n, b.word(out, 0), fault)
		}
		return engine.Compilations()
	}
	own := t.TempDir()
	got := []uint64{run(own, 3), run(own, 3), run(own, 0), run(own, 0), run(t.TempDir(), 3)}
	if want := []uint64{1, 0, 1, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the runs compiled %v kernels, want %v", got, want)
	}
}

func TestTheDeviceTellsWhenALaunchWaitsForItsCode(t *testing.T) {
	var events []string
	b := newBench(t, compile(t, longKernel), func(config *Config) {
		config.OnCompiling = func() func() {
			events = append(events, "begun")
			return func() { events = append(events, "done") }
		}
	})
	out := b.allocate(24)
	for range 2 {
		b.mustLaunch("walk", 1, 32, out, 1)
	}
	if !slices.Equal(events, []string{"begun", "done"}) {
		t.Errorf("got %v", events)
	}
}
