package pipes_test

import (
	"flag"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/lower/kernelgen"
	"github.com/simtbox/simtbox/internal/machine"
)

var (
	firstSeed = flag.Uint64("first", 0, "the seed of the first generated kernel")
	batches   = flag.Uint64("batches", 1, "how many files of kernels to generate")
)

func TestGeneratedKernelsGiveTheirModelsResult(t *testing.T) {
	const batchSize = 20
	for batch := range *batches {
		source, generated := kernelgen.HybridPrelude, make([]*kernelgen.Hybrid, batchSize)
		for i := range generated {
			generated[i] = kernelgen.GenerateHybrid(*firstSeed + batch*batchSize + uint64(i))
			source += generated[i].Source
		}
		module := interptest.Compile(t, source)
		for _, k := range generated {
			for _, mode := range []string{"plain", "both"} {
				launch, out := modes[mode], make([]uint32, len(k.Want))
				launch.Module, launch.Kernel, launch.Grid, launch.Args = module, k.Name, machine.Dim3{k.Blocks}, []any{slices.Clone(k.In), out}
				for _, finding := range launch.Run(t) {
					t.Errorf("%s, %s: %s: %s", k.Name, mode, finding.Place(), finding.Message)
				}
				if !slices.Equal(out, k.Want) {
					t.Errorf("%s, %s: the result differs from the model's\n%s", k.Name, mode, k.Source)
				}
			}
		}
	}
}
