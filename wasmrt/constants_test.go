package wasmrt

import (
	"encoding/binary"
	"testing"
)

func TestEachLaunchSeesItsOwnIntegers(t *testing.T) {
	module, engine := compile(t, `
		struct Tiling { uint32_t rows; int32_t shift; uint64_t pitch; };
		__global__ void k(uint64_t* out, int n, Tiling tiling) {
			*out = n + tiling.rows * 10 + tiling.shift * 100 + tiling.pitch * 1000 + gridDim.x * 10000;
		}`), &Engine{}
	b := newBench(t, module, func(config *Config) { config.Engine = engine })
	out := b.allocate(8)
	// Each launch but the first differs from that one in one place.
	for changed := -1; changed < 5; changed++ {
		values, want, weight := []uint64{1, 2, 3, 4, 5}, uint64(0), uint64(1)
		if changed >= 0 {
			values[changed] = 9
		}
		for _, value := range values {
			want, weight = want+value*weight, weight*10
		}
		tiling := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, values[1]|values[2]<<32), values[3])
		b.mustLaunch("k", uint32(values[4]), 1, out, int(values[0]), tiling)
		if got := b.word(out, 0); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
	if n := engine.Compilations(); n < 2 {
		t.Errorf("the first launch's code served for all, after %d compilations", n)
	}
}

func TestAVectorFunctionThatRunsLongGetsItsConstants(t *testing.T) {
	module, engine := compile(t, `
		#include "kernel_operator.h"
		__simt_vf__ inline void fill(__gm__ uint64_t* out, uint32_t first, uint32_t count, uint32_t width) {
			for (uint32_t i = first + threadIdx.x; i < first + count; i += blockDim.x) out[i] = i / width;
		}
		__global__ __vector__ void k(__gm__ uint64_t* out, uint32_t count, uint32_t width) {
			asc_vf_call<fill>(dim3(64), out, uint32_t(blockIdx.x * count), count, width);
		}`), &Engine{}
	b := newBench(t, module, func(config *Config) { config.Engine = engine })
	const blocks, count = 4, 50_001
	out := b.allocate(8 * blocks * count)
	run := func(width int) {
		b.mustLaunch("k", blocks, 1, out, count, width)
		for i := uint64(0); i < blocks*count; i += 997 {
			if got := b.word(out, i); got != i/uint64(width) {
				t.Fatalf("%d / %d gave %d", i, width, got)
			}
		}
	}
	// Scalar code and the general function are the first two.
	for launches := 0; engine.Compilations() < 3; launches++ {
		if run(100); launches == 10_000 {
			t.Fatal("the function never got code of its own")
		}
	}
	run(100)
	run(7)
}
