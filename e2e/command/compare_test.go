package command

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

const tunedKernels = `#ifndef STEP
#define STEP 1
#endif
__global__ void copy(const float* x, float* y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += x[i * STEP % 4096] + 1;
}
__global__ void half_of(const float* x, float* y, int most) { if (threadIdx.x < most) y[threadIdx.x] = 1; }
`

const tunedArguments = " x=zeros:4096 y=zeros:4096 n=4096"

func tunedFolder(t *testing.T) string {
	return e2etest.Folder(t, map[string]string{"k.asc": tunedKernels})
}

func comparison(t *testing.T, dir, line string, status int, stderr ...string) (c profile.Comparison) {
	t.Helper()
	if err := json.Unmarshal([]byte(expect(t, dir, "compare --report - "+line, status, stderr...).Stdout), &c); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	for i, column := range c.Columns {
		var sum uint64
		for _, term := range c.Terms {
			sum += term.Values[i]
		}
		if sum != column.Cost {
			t.Errorf("%s: the terms of %s add up to %d, not %d", line, column.Name, sum, column.Cost)
		}
	}
	return c
}

func TestCompareSaysWhyAVariantCostsMore(t *testing.T) {
	dir := tunedFolder(t)
	for line, want := range map[string]string{
		"k.asc copy --grid 1 --block 64 --block 512 --expect y=1": "only its warps overlap their waits: 2 against 16",
		"k.asc copy --grid 1 --grid 8 --block 512":                "its blocks fill 1 of the chip's 64 cores, against 8",
		"k.asc copy --threads 4095 --block 32 --block 256":        "starting its blocks: it has 128 blocks against 16",
		"k.asc copy --grid 8 --block 512 -D STEP=33 -D STEP=1":    "global_lines is 4352 against 384",
	} {
		c := comparison(t, dir, line+tunedArguments, 0)
		if len(c.Columns) != 2 || c.Best != 1 || c.Columns[0].Ratio <= 1 || !strings.Contains(fmt.Sprint(c.Columns[0].Reasons), want) {
			t.Errorf("%s: got %+v, want the reason %q", line, c.Columns, want)
		}
	}
}

func TestCompareLabelsVariantsAndPrefersOneThatIsRight(t *testing.T) {
	dir := tunedFolder(t)
	c := comparison(t, dir, "k.asc half_of copy --grid 1 --block 32 most=8 most=16 --expect y=1"+tunedArguments, 121, "variant 1 of 2", "the first is y[8]")
	if got := []any{c.Columns[0].Label, c.Columns[1].Kernel, c.Best}; !reflect.DeepEqual(got, []any{"most=8", "copy", 1}) || c.Columns[0].Cost >= c.Columns[1].Cost {
		t.Errorf("got %+v", c)
	}
	if c = comparison(t, dir, "k.asc copy --grid 1 --block 4096 --block 32"+tunedArguments, 121, "invalid-launch"); len(c.Columns) != 1 {
		t.Errorf("got %+v", c.Columns)
	}
}

func TestCompareSavedReports(t *testing.T) {
	dir := folderWith(t, program("data[threadIdx.x * data[63]] = 0;",
		launchWarp+" aclrtSynchronizeDevice(); int two = 2; aclrtMemcpy(data + 63, 4, &two, 4, ACL_MEMCPY_HOST_TO_DEVICE);"+launchWarp+launchWarp))
	expect(t, dir, "profile main.asc --report a.json", 0, " in launch 0\n", " in 2 launches (1, 2)\n")
	if c := comparison(t, dir, "a.json", 0); len(c.Columns) != 2 || !reflect.DeepEqual(c.Columns[1].Launches, []int{1, 2}) || c.Best != 0 {
		t.Errorf("got %+v", c.Columns)
	}
	expect(t, dir, "run main.asc --report b.json", 0)
	expect(t, dir, "compare a.json b.json", 125, "b.json has no profiled launch")
}

func TestCompareMistakes(t *testing.T) {
	dir := tunedFolder(t)
	for line, want := range map[string]string{
		"k.asc --grid 1":                                             "the name of a kernel",
		"k.asc copy --block 1 --block 2":                             "either --grid or --threads",
		"k.asc copy --threads 1 --threads 2":                         "--threads needs --block",
		"k.asc copy --grid 1 --block 1":                              "nothing to compare",
		"k.asc copy --grid 1 --grid 2":                               "--block: copy is a pure SIMT kernel",
		"k.asc copy --grid 1 --block 1 m=1 m=2":                      `there is no parameter "m"`,
		"k.asc copy --grid 1 --grid 2 --block 1 --block 2 --block 3": "--block is given 3 times and --grid 2 times",
	} {
		expect(t, dir, "compare "+line+tunedArguments, 125, want)
	}
}
