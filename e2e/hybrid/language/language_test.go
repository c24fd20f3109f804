// Package language tests the language of hybrid kernels, and the ways to launch them.
package language

import (
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

func TestPrograms(t *testing.T) {
	for file, want := range map[string]string{
		"calls.asc": "arguments: -3 3 21 5 1 8 9 4195\nblocks: 2 4 1 12 4 1\nspaces: 1 2 3 4 5 6 7\n" +
			"saturation: 65504 49278 49276 32768 16\n",
		"libraries.asc": "device names: 14 7 41 1\ninstances: 0 0 0 0 30 20 10 0 30 30 30 30 60 50 40 30\n",
		"scopes.asc":    "locals: 17 19 28 3 0\nassignments: 67 3 1 5 36 8 20\nunread: 5 6\nmembers: 101 202 3\nplain calls: 8 6 2 32767 3\n",
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			for _, line := range []string{"run", "run --seed 1", "run --seed 2", "check --seed 3", "profile"} {
				words := strings.Fields(line)
				result, r := e2etest.Report(t, "testdata", words[0], append(words[1:], file)...)
				if result.Status != 0 || len(r.Findings) > 0 || result.Stdout != want {
					t.Errorf("%s: want\n%s\ngot %v", line, want, result)
				}
			}
		})
	}
}

func TestLoopOfPlainLoadsDoesNotWait(t *testing.T) {
	t.Parallel()
	dir := e2etest.Folder(t, map[string]string{"k.asc": `__simt_vf__ void wait(__gm__ int* p) {
    while (p[0] == 0) {}
    int seen = 0, passes = 0;
    while (seen == 0) seen = p[0] + 5;
    for (int at = 0; at < 4; at += p[0] + 1) ++passes;
    p[1] = seen, p[2] = passes;
}
__global__ __vector__ void k(__gm__ int* p) { asc_vf_call<wait>(dim3(1), p); }`})
	result, r := e2etest.Report(t, dir, "launch", strings.Fields("k.asc k --grid 1 p=zeros:3 --out p=- --timeout 60s")...)
	if result.Stdout != "0\n5\n4\n" || len(r.Findings) != 2 || r.Findings[0].Kind != report.Portability || r.Findings[0].Line != 2 {
		t.Error(result)
	}
}

func TestSaturationThatThreadsLackIsRefused(t *testing.T) {
	t.Parallel()
	module, err := simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{"main.asc": `
__simt_vf__ void sum(__gm__ half* x) { x[0] = x[0] + x[0]; }
__simt_vf__ void cast(__gm__ half* x) { x[0] = __float2half_rz(2 * float(x[0])); }
__simt_vf__ void wide(__gm__ half* x) { *(__gm__ bfloat16_t*)x = 2 * float(x[0]); }
__simt_vf__ void move(__gm__ half* x) { x[1] = x[0]; }
__simt_vf__ void saturate(__gm__ half* x) { x[0] = __float2half_rn_sat(2 * float(x[0])); }
__global__ __vector__ void k(__gm__ uint16_t* bits, int function, int bit48) {
    auto x = (__gm__ half*)bits;
    AscendC::SetCtrlSpr<48, 48>(bit48);
    if (function == 0) asc_vf_call<sum>(dim3(1), x);
    if (function == 1) asc_vf_call<cast>(dim3(1), x);
    if (function == 2) asc_vf_call<wide>(dim3(1), x);
    if (function == 3) asc_vf_call<move>(dim3(1), x);
    if (function == 4) asc_vf_call<saturate>(dim3(1), x);
}`}})
	if err != nil {
		t.Fatal(err)
	}
	const large, largest, infinity = 0x7b00, 0x7bff, 0x7c00
	for _, c := range []struct {
		function, bit48 int
		refused         bool
		want            uint16
	}{{0, 0, true, large}, {1, 0, true, large}, {2, 0, true, large}, {3, 0, false, large}, {4, 0, false, largest}, {0, 1, false, infinity}} {
		bits := []uint16{large, 0}
		r, err := module.Launch(t.Context(), simtbox.Launch{Kernel: "k", Grid: simtbox.Dim3{X: 1}, Args: []any{bits, c.function, c.bit48}}, simtbox.Options{})
		if err != nil {
			t.Fatal(err)
		}
		refused := len(r.Findings) == 1 && r.Findings[0].Kind == report.Unsupported && strings.Contains(r.Findings[0].Message, "bit 48")
		if refused != c.refused || !refused && len(r.Findings) > 0 || bits[0] != c.want {
			t.Errorf("%+v gave %#x and %+v", c, bits[0], r.Findings)
		}
	}
}

func TestLaunchTakesAGridAlone(t *testing.T) {
	t.Parallel()
	built := t.TempDir() + "/kernels.wasm"
	if result := e2etest.Run(t, "testdata", "build", "kernels.asc", "-o", built); result.Status != 0 {
		t.Fatal(result)
	}
	launch := strings.Fields("vector --grid 2 out=zeros:4 first=5 --out out=-")
	for _, file := range []string{"kernels.asc", built} {
		result := e2etest.Run(t, "testdata", append([]string{"launch", file}, launch...)...)
		if result.Status != 0 || result.Stdout != "5\n6\n7\n8\n" {
			t.Error(result)
		}
	}
	result := e2etest.Run(t, "testdata", append([]string{"launch", built, "--block", "32"}, launch...)...)
	if result.Status == 0 || !strings.Contains(result.Stderr, "--block: vector is a hybrid kernel") {
		t.Error(result)
	}
}

func TestOnlyALaunchOfACubeKernelIsRefused(t *testing.T) {
	t.Parallel()
	module, err := simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{"main.asc": e2etest.Read(t, "testdata/kernels.asc")}})
	if err != nil {
		t.Fatal(err)
	}
	if kernels := module.Kernels(); len(kernels) != 5 || slices.ContainsFunc(kernels, func(k simtbox.Kernel) bool { return !k.Hybrid }) {
		t.Errorf("the kernels are %+v", kernels)
	}
	for _, name := range []string{"cube", "mixed", "by_macro", "by_key"} {
		r, err := module.Launch(t.Context(), simtbox.Launch{Kernel: name, Grid: simtbox.Dim3{X: 1}}, simtbox.Options{})
		if err != nil || len(r.Findings) != 1 || r.Findings[0].Kind != report.Unsupported || !strings.Contains(r.Findings[0].Message, "cube core") {
			t.Errorf("%s gave %+v, %v", name, r, err)
		}
	}
	out := make([]int32, 2)
	r, err := module.Launch(t.Context(), simtbox.Launch{Kernel: "vector", Grid: simtbox.Dim3{X: 1}, Args: []any{out, 3}}, simtbox.Options{})
	if err != nil || r.Status != simtbox.StatusOK || !slices.Equal(out, []int32{3, 4}) {
		t.Errorf("got %v, %+v, %v", out, r, err)
	}
}
