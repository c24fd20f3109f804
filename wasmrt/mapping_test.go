package wasmrt

import (
	"math/rand/v2"
	"testing"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

func TestAMappingThatIsUsedAgainIsAllZeros(t *testing.T) {
	random, reused := rand.New(rand.NewPCG(3, 4)), 0
	var written []uint64
	var last *byte
	for round := range 40 {
		d, err := New(t.Context(), Config{})
		if err != nil {
			t.Fatal(err)
		}
		mapping := d.memory.Mapping
		for _, at := range written {
			if mapping[at] != 0 {
				t.Fatalf("round %d finds byte %#x of an earlier one", round, at)
			}
		}
		if len(spareMappings) == 0 && last == &mapping[0] {
			reused++
		}
		if _, err := d.Allocate(random.Uint64N(keptWindow), "", report.Location{}); err != nil {
			t.Fatal(err)
		}
		last, written = &mapping[0], []uint64{uint64(len(mapping)) - 1}
		for _, start := range []uint64{0, abi.StateSize, 2 * abi.StateSize, machine.EngineSize, uint64(len(mapping)) / 2} {
			for range 100 {
				written = append(written, start+random.Uint64N(2*keptWindow>>random.UintN(6)))
			}
		}
		for _, at := range written {
			mapping[at] = 1
		}
		if err := d.Close(true); err != nil {
			t.Fatal(err)
		}
	}
	if reused == 0 {
		t.Error("no mapping was used again")
	}
}
