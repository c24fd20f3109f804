package check

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

func TestPackingKeepsEveryCell(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var cells, got plane
		var value, step cell
		for i := range cells {
			if random.IntN(20) == 0 {
				value, step = cell(random.Uint64()), cell(random.Int64N(5)-2)
			}
			value += step
			cells[i] = value
		}
		packed, _ := pack(nil, &cells)
		if unpack(packed, 1, func(int) *plane { return &got }); got != cells {
			t.Fatalf("packing %v gives %v", cells, got)
		}
	}
}

func TestALogGivesBackItsAccesses(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	type entry struct {
		touch
		phase
	}
	writer, sites, now := logWriter{log: newLog()}, [40]touch{}, phase{1, 1}
	var want, got []entry
	bytes := 0
	for range 20000 {
		number := random.IntN(len(sites) / (1 + 9*random.IntN(2)))
		site := &sites[number]
		site.offsets.Base, site.laneZero, site.regular = site.offsets.Base+128, site.laneZero+interp.WarpSize, true
		switch random.IntN(200) {
		case 0:
			now.born, now.barrier = now.barrier+1, now.barrier+1
		case 1:
			now.barrier++
		case 2:
			site.offsets, site.lanes = interp.Stepping(random.Uint64(), random.Int32()), interp.Mask(random.Uint32())
		case 3:
			site.offsets.Base = random.Uint64()
		}
		bytes += writer.add(site, now, uint32(number), nil, 0)
		want = append(want, entry{*site, now})
	}
	writer.each(&predictors{}, func(access *touch, when phase, _ *interp.Lanes) { got = append(got, entry{*access, when}) })
	if !slices.Equal(got, want) || bytes > len(want)*int(unsafe.Sizeof(touch{}))/2 {
		t.Errorf("%d accesses take %d bytes, and come back the same: %v", len(want), bytes, slices.Equal(got, want))
	}
}

func TestHistoryKeepsToItsBudget(t *testing.T) {
	module := interptest.Compile(t, `
		__global__ void fill(unsigned* out, unsigned stride, unsigned again) {
			const unsigned count = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
			out[(i ^ i >> 5) * stride % count * (stride > 1) + i * (stride == 1)] = i;
			if (again && i == count - 1) ((char*)out)[5] = 9;
		}`)
	const count, budget = 1 << 16, 8
	for name, c := range map[string]struct {
		stride, again uint32
		want          string
	}{
		"regular accesses lose nothing":     {1, 0, ""},
		"a race with a packed page is seen": {1, 1, "race"},
		"scattered accesses say so":         {2654435761, 0, "limit"},
	} {
		most := 0
		findings := interptest.Launch{
			Module: module, Kernel: "fill", Grid: machine.Dim3{count / 256}, Block: machine.Dim3{256},
			Args: []any{make([]uint32, count), c.stride, c.again},
			Tool: func(sink report.Sink) interp.Tool {
				checker := New(sink)
				checker.shadow.hotBudget, checker.shadow.logBudget = budget, 0
				return gauge{checker, &most}
			},
		}.Run(t)
		var kinds []string
		for _, finding := range findings {
			kinds = append(kinds, string(finding.Kind))
		}
		if got := strings.Join(kinds, " "); got != c.want || most > budget+2*interp.WarpSize {
			t.Errorf("%s: got %q with %d planes, want %q", name, got, most, c.want)
		}
	}
}

// gauge notes the most planes that a checker has had.
type gauge struct {
	*Checker
	most *int
}

func (g gauge) BlocksRan(*machine.Launch, int, uint64, uint64, int64, int64) {
	*g.most = max(*g.most, g.shadow.hot)
}
