package registers

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

func build(t *testing.T, text string) (*simtbox.Module, error) {
	t.Helper()
	return simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{"kernels.asc": text}})
}

func TestKernels(t *testing.T) {
	t.Parallel()
	module, err := build(t, e2etest.Read(t, "testdata", "kernels.asc"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		kernel, stdout string
		want           []int32
	}{
		{"ragged", "", []int32{100, 50, 33, 25, 20, 16, 14, 12}},
		{"special_registers", "", []int32{40, 16, 0, 5, 63, 5, 127, 0}},
		{"scalars", "step 0\nstep 1\nstep 2\n", []int32{3, 30, 0, 1, 2, 0, 0, 0}},
	} {
		for seed := range uint64(4) {
			options, got := simtbox.Options{Mode: simtbox.ModeCheck, Seed: &seed}, make([]int32, 8)
			if seed == 0 {
				options = simtbox.Options{}
			}
			r, err := module.Launch(t.Context(), simtbox.Launch{Kernel: c.kernel, Grid: simtbox.Dim3{X: 1}, Args: []any{got}}, options)
			if err != nil {
				t.Fatal(err)
			}
			if len(r.Findings) > 0 || r.Stdout != c.stdout || !slices.Equal(got, c.want) {
				t.Errorf("%s, seed %d: got %v, %q and %+v; want %v and %q", c.kernel, seed, got, r.Stdout, r.Findings, c.want, c.stdout)
			}
		}
	}

	source := strings.Split(e2etest.Read(t, "testdata", "kernels.asc"), "\n")
	for bug, c := range []struct {
		kind report.Kind
		mode simtbox.Mode
	}{
		{report.Misaligned, simtbox.ModeRun}, {report.Misaligned, simtbox.ModeRun}, {report.APIMisuse, simtbox.ModeRun},
		{report.OutOfBounds, simtbox.ModeCheck}, {report.OutOfBounds, simtbox.ModeCheck}, {report.Race, simtbox.ModeCheck}, {report.Uninitialized, simtbox.ModeCheck},
	} {
		r, err := module.Launch(t.Context(), simtbox.Launch{Kernel: "faulty", Grid: simtbox.Dim3{X: 1}, Args: []any{make([]int32, 8), bug}}, simtbox.Options{Mode: c.mode})
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Findings) != 1 || r.Findings[0].Kind != c.kind || !strings.Contains(source[r.Findings[0].Line-1], fmt.Sprintf("bug == %d", bug)) {
			t.Errorf("bug %d: want one %s at its line, got %+v", bug, c.kind, r.Findings)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	refusals := [][2]string{
		{"for (int i = 0; i < 2; ++i) { asc_update_addr_reg_b8(1, 2); }", "several offsets are not simulated"},
		{"for (int i = 1; i < 2; ++i) { asc_update_addr_reg_b8(1); }", "must stand within the braces of a loop"},
		{"for (int i = 0; i < 2; i += 2) { asc_update_addr_reg_b16(1); }", "must stand within the braces of a loop"},
		{"for (int i = 0; i < 2; ++i) { for (int k = 0; k < 2; ++k) asc_update_addr_reg_b32(1); }", "must stand within the braces of a loop"},
		{"UnalignReg held; AddrReg offset{}; StoreUnAlign(p, x, held, offset);", "an unaligned store with an address register is not simulated"},
		{"RegTensor<complex64> z; Abs(x, z, m);", "only for RegTraitNumTwo"},
		{"RegTensor<int16_t> z; ReduceSum(z, z, m);", "goes to a register of 32-bit ones"},
		{"RegTensor<int64_t> z; Interleave(z, z, z, z);", "only with RegTraitNumTwo"},
		{"RegTensor<half> z; asc_gather(z, (half*)p, (vector_uint32_t)x, m);", "indices must be uint16_t"},
	}
	text := "#include \"c_api/asc_simd.h\"\nusing namespace AscendC::Reg;\n"
	for i, refusal := range refusals {
		text += fmt.Sprintf("__simd_vf__ void f%d(__ubuf__ float* p) { RegTensor<float> x; MaskReg m; %s }\n", i, refusal[0])
	}
	var rejection *simtbox.CompileError
	if _, err := build(t, text); !errors.As(err, &rejection) {
		t.Fatalf("want compile errors, got %v", err)
	}
	for i, refusal := range refusals {
		if !slices.ContainsFunc(rejection.Findings, func(f simtbox.Finding) bool { return f.Line == 3+i && strings.Contains(f.Message, refusal[1]) }) {
			t.Errorf("%s: want an error with %q", refusal[0], refusal[1])
		}
	}
	if t.Failed() {
		t.Log(rejection)
	}
}
