package library_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/simtbox/simtbox"
)

// BenchmarkMath gives the time of one call on one core, beside that of Go's
// scalar function, which has double precision.
func BenchmarkMath(b *testing.B) {
	const blocks, threads, rounds = 64, 256, 256
	for _, function := range []struct {
		call string
		peer func(float64) float64
	}{
		{"expf(x)", math.Exp}, {"logf(x)", math.Log}, {"sinf(x)", math.Sin}, {"tanhf(x)", math.Tanh}, {"erff(x)", math.Erf},
		{"atanf(x)", math.Atan},
		{"rsqrtf(x)", func(x float64) float64 { return 1 / math.Sqrt(x) }},
		{"powf(x, 1.7f)", func(x float64) float64 { return math.Pow(x, 1.7) }},
		{"fmaf(x, x, x)", func(x float64) float64 { return math.FMA(x, x, x) }},
		{"fmaxf(x, 1)", func(x float64) float64 { return max(x, 1) }},
	} {
		b.Run(function.call+"/simtbox", func(b *testing.B) {
			module := build(b, single(fmt.Sprintf(`__global__ void k(float* out, int rounds) {
				float sum = 0, x = threadIdx.x * 0.01f;
				for (int i = 0; i < rounds; ++i, x += 0.01f) sum += %s;
				out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
			}`, function.call)))
			var milliseconds float64
			for b.Loop() {
				report := launch(b, module, "k", blocks, threads, simtbox.Options{Cores: 1}, make([]float32, blocks*threads), rounds)
				mustBeOK(b, report)
				milliseconds += report.Launches[0].Milliseconds
			}
			b.ReportMetric(milliseconds*1e6/float64(b.N*blocks*threads*rounds), "ns/op")
		})
		b.Run(function.call+"/go", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				function.peer(float64(i%(threads+rounds)) * 0.01)
			}
		})
	}
}
