package lower_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/wasmrt/cores"
)

// BenchmarkCompile lowers a kernel, compiles it with wazero and runs one block.
// It also reports the time that LLVM has taken, in a cache that lacks the kernel.
// Time and memory should grow in step with the kernel.
func BenchmarkCompile(b *testing.B) {
	for _, shape := range []struct {
		unit, step string
		// size is the number of units in one step.
		size  int
		sizes []int
	}{
		{"barriers", "s[t] = x; asc_syncthreads(); if (t %% 7 != %[1]d %% 5) x = x * 1.5f + s[(t + %[1]d) %% 256]; asc_syncthreads();", 2, []int{200, 2000}},
		{"branches", "if (x > %[1]d) p[t + %[1]d * 256 %% 65536] = x;", 1, []int{500, 5000}},
		{"loops", "for (int j = 0; j < (t + %[1]d) %% 5 + p[0]; j++) x = x * 1.5f + j;", 1, []int{200, 2000}},
		{"instructions", "x = x * y + p[t + %[1]d]; y = y - x * %[1]d.5f;", 5, []int{4000, 40000}},
	} {
		for _, size := range shape.sizes {
			b.Run(fmt.Sprintf("%s=%d", shape.unit, size), func(b *testing.B) {
				var body strings.Builder
				for i := range size / shape.size {
					fmt.Fprintf(&body, shape.step+"\n", i)
				}
				fmt.Fprintf(&body, "p[200000] = %d;\n", time.Now().UnixNano())
				start := time.Now()
				r := newRig(b, load(b, "__global__ void k(float* p) { __ubuf__ float s[256]; int t = threadIdx.x; float x = p[t], y = 1;\n"+
					body.String()+"p[100000 + t] = x + y; }"))
				llvm := time.Since(start)
				launch := r.launch("k", machine.Dim3{1, 1, 1}, machine.Dim3{256, 1, 1}, uint64(r.allocate(1<<20)))
				b.ReportAllocs()
				for b.Loop() {
					pool := cores.New(&cores.Compiler{}, r.memory, 1)
					if fault, err := pool.Run(b.Context(), launch, machine.NoObserver{}); fault != nil || err != nil {
						b.Fatal(fault, err)
					}
					pool.Close()
				}
				b.ReportMetric(llvm.Seconds(), "llvm-s")
			})
		}
	}
}
