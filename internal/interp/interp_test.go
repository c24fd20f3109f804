package interp_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

const source = `
#include "simt_api/asc_simt.h"
#define CALLED __attribute__((noinline)) __aicore__

__aicore__ void sign(unsigned* log, unsigned who) { log[1 + asc_atomic_add(log, 1u)] = who; }
__global__ void blocks(unsigned* log) { sign(log, blockIdx.x); }
__global__ void warps(unsigned* log) { if (laneid() == 0) sign(log, threadIdx.x / 32); }
__global__ void paths(unsigned* log) {
    if (threadIdx.x < 2) {
        if (threadIdx.x == 0) sign(log, 0); else sign(log, 1);
    } else {
        if (threadIdx.x == 2) sign(log, 2); else sign(log, 3);
    }
}
__global__ void contend(unsigned* log) {
    for (int i = 0; i < 3000; ++i) {
        const unsigned mixed = asc_atomic_add(&log[0], 1u) * threadIdx.x;
        asc_atomic_xor(&log[1], mixed + unsigned(clock()));
    }
}

CALLED unsigned twice(unsigned x) { return 2 * x; }
CALLED unsigned company(unsigned) { return asc_activemask(); }
CALLED unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void calls(unsigned* out) {
    unsigned (*const table[])(unsigned) = {twice, company, fibonacci};
    out[threadIdx.x] = table[threadIdx.x % 3](threadIdx.x / 2);
    out[32 + threadIdx.x] = asc_activemask();
}

// Lanes leave at different times, with values that are swapped on each round.
__global__ void swaps(unsigned* out) {
    unsigned a = 1, b = 2, last = 0;
    for (unsigned i = 0; i < 100; ++i) {
        last = i * 3;
        if (i == threadIdx.x) break;
        const unsigned t = a;
        a = b, b = t;
    }
    out[threadIdx.x] = 1000 * a + 100 * b + last;
}

__global__ void leftovers(unsigned* out) {
    __ubuf__ unsigned shared[2];
    unsigned local[4];
    out[blockIdx.x] = shared[out[0]] + local[out[0]];
    shared[0] = local[out[0]] = 5;
    out[8] = local[out[1]];
}
`

func run(t *testing.T, launch interptest.Launch, words int) []uint32 {
	t.Helper()
	out := make([]uint32, words)
	launch.Args = []any{out}
	if findings := launch.Run(t); len(findings) > 0 {
		t.Fatalf("%s: %v", launch.Kernel, findings)
	}
	return out
}

func TestSeedChoosesTheOrder(t *testing.T) {
	module := interptest.Compile(t, source)
	for _, launch := range []interptest.Launch{
		{Module: module, Kernel: "blocks", Grid: machine.Dim3{4}},
		{Module: module, Kernel: "warps", Block: machine.Dim3{128}},
		{Module: module, Kernel: "paths", Block: machine.Dim3{4}},
	} {
		orders := map[string]bool{}
		for launch.Seed = range uint64(20) {
			order := run(t, launch, 5)[1:]
			if again := run(t, launch, 5)[1:]; !slices.Equal(order, again) {
				t.Errorf("%s: seed %d gives %v and then %v", launch.Kernel, launch.Seed, order, again)
			}
			if sorted := slices.Sorted(slices.Values(order)); !slices.Equal(sorted, []uint32{0, 1, 2, 3}) ||
				launch.Seed == 0 && !slices.Equal(order, sorted) {
				t.Errorf("%s: seed %d gives %v", launch.Kernel, launch.Seed, order)
			}
			orders[fmt.Sprint(order)] = true
		}
		if len(orders) < 6 {
			t.Errorf("%s: 20 seeds give only %v", launch.Kernel, orders)
		}
	}
}

type stepper struct{ steps *int }

func (s stepper) Watch(*interp.Execution) interp.Hooks {
	return interp.Hooks{
		BlockStarted: func(b *interp.Block) { b.Stepping = true },
		Step:         func(*interp.Warp, *ir.Value) { *s.steps++ },
	}
}

func TestToolsDoNotChangeTheSchedule(t *testing.T) {
	launch := interptest.Launch{Module: interptest.Compile(t, source), Kernel: "contend", Grid: machine.Dim3{2}, Block: machine.Dim3{40}, Seed: 1}
	plain, steps := run(t, launch, 2), 0
	launch.Tool = func(report.Sink) interp.Tool { return stepper{&steps} }
	if watched := run(t, launch, 2); !slices.Equal(plain, watched) || plain[0] != 80*3000 || steps == 0 {
		t.Errorf("got %v, and %v in %d steps", plain, watched, steps)
	}
}

func TestDivergentCode(t *testing.T) {
	module := interptest.Compile(t, source)
	fibonacci := []uint32{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610}
	for seed := range uint64(4) {
		launch := interptest.Launch{Module: module, Kernel: "calls", Block: machine.Dim3{32}, Seed: seed}
		calls := run(t, launch, 64)
		launch.Kernel = "swaps"
		swaps := run(t, launch, 32)
		for lane := range uint32(32) {
			if want := []uint32{lane / 2 * 2, 0x92492492, fibonacci[lane/2]}[lane%3]; calls[lane] != want || calls[32+lane] != 0xffffffff {
				t.Errorf("calls: lane %d gives %#x among %#x, want %#x among all", lane, calls[lane], calls[32+lane], want)
			}
			if want := []uint32{1200, 2100}[lane%2] + 3*lane; swaps[lane] != want {
				t.Errorf("swaps: lane %d gives %d, want %d", lane, swaps[lane], want)
			}
		}
	}
}

func TestEachBlockStartsWithZeros(t *testing.T) {
	out := run(t, interptest.Launch{Module: interptest.Compile(t, source), Kernel: "leftovers", Grid: machine.Dim3{8}}, 9)
	if !slices.Equal(out, []uint32{0, 0, 0, 0, 0, 0, 0, 0, 5}) {
		t.Errorf("got %v", out)
	}
}

func TestCopiesAndFillsOfRanges(t *testing.T) {
	module := interptest.CompileForeign(t, `
		__attribute__((import_module("simt"), import_name("thread_idx"))) unsigned thread_idx(int);
		__attribute__((export_name("k"))) void k(char* out) {
			const unsigned t = thread_idx(0);
			char* mine = out + 16 * t;
			__builtin_memmove(mine + t % 3, mine + 1, 4 + t);
			__builtin_memset(mine + 14, 0xf0 + t, t % 3);
		}`, "-O2", "-mbulk-memory")
	const threads = 8
	bytes, words := make([]byte, 16*threads), make([]uint32, 4*threads)
	for i := range bytes {
		bytes[i] = byte(i)
		words[i/4] |= uint32(i) << (i % 4 * 8)
	}
	for thread := range threads {
		mine := bytes[16*thread:]
		copy(mine[thread%3:], mine[1:5+thread])
		copy(mine[14:], slices.Repeat([]byte{0xf0 + byte(thread)}, thread%3))
	}
	findings := interptest.Launch{Module: module, Kernel: "k", Block: machine.Dim3{threads}, Args: []any{words}}.Run(t)
	for i, want := range bytes {
		if got := byte(words[i/4] >> (i % 4 * 8)); got != want || len(findings) > 0 {
			t.Fatalf("byte %d is %#x, want %#x; %v", i, got, want, findings)
		}
	}
}

func TestDivergentBarrierIsAWarningThatLetsThreadsGoOn(t *testing.T) {
	module := interptest.Compile(t, `__global__ void k(unsigned* out) {
		if (threadIdx.x % 2) asc_syncthreads();
		out[threadIdx.x] = 1;
	}`)
	out := make([]uint32, 64)
	findings := interptest.Launch{Module: module, Kernel: "k", Block: machine.Dim3{64}, Args: []any{out}}.Run(t)
	if len(findings) != 1 || findings[0].Kind != report.BarrierDivergence || findings[0].Severity != report.Warning ||
		findings[0].Line != 2 || slices.Contains(out, 0) {
		t.Errorf("got %v and %v", out, findings)
	}
}

// canceller ends a context once some basic blocks have run.
type canceller struct{ cancel func() }

func (c canceller) Watch(*interp.Execution) interp.Hooks {
	entered := 0
	return interp.Hooks{Enter: func(*interp.Warp, *ir.Block, int) {
		if entered++; entered == 1000 {
			c.cancel()
		}
	}}
}

func TestEveryLongLaunchStopsAndNamesItsLine(t *testing.T) {
	module := interptest.Compile(t, `__global__ void spins(unsigned* out) { for (;;) ++out[threadIdx.x]; }
		__global__ void meets(unsigned* out) { for (;;) asc_syncthreads(); }
		__global__ void many(unsigned* out) { out[threadIdx.x] = blockIdx.x; }
		__aicore__ unsigned tree(unsigned n) { return n < 2 ? 1 : tree(n - 1) + tree(n - 2); }
		__global__ void recurses(unsigned* out) { *out = tree(100); }`)
	for i, kernel := range []string{"spins", "meets", "many", "recurses"} {
		ctx, cancel := context.WithCancel(t.Context())
		findings := interptest.Launch{
			Module: module, Kernel: kernel, Grid: machine.Dim3{65535}, Block: machine.Dim3{64}, Args: []any{make([]uint32, 64)},
			Context: ctx, Tool: func(report.Sink) interp.Tool { return canceller{cancel} },
		}.Run(t)
		if cancel(); len(findings) != 1 || findings[0].Kind != report.Timeout || findings[0].Line != i+1 {
			t.Errorf("%s: got %v", kernel, findings)
		}
	}
}
