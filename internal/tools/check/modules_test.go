package check_test

import (
	"encoding/binary"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/kernelgen"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/check"
)

var generated = flag.Uint64("kernels", 40, "how many generated kernels to check")

func checker(sink report.Sink) interp.Tool { return check.New(sink) }

func TestGeneratedKernelsAreCleanAndAgreeUnderEverySeed(t *testing.T) {
	const batch = 20
	bytes := kernelgen.Input()
	input := make([]uint32, len(bytes)/4)
	if _, err := binary.Decode(bytes, binary.LittleEndian, input); err != nil {
		t.Fatal(err)
	}
	for first := uint64(0); first < *generated; first += batch {
		var kernels []*kernelgen.Kernel
		for i := range uint64(batch) {
			kernels = append(kernels, kernelgen.Generate(first+i))
		}
		module := interptest.Compile(t, kernelgen.File(kernels...))
		for _, k := range kernels {
			var outputs [2][]uint32
			for i, seed := range []uint64{0, 1 + k.Seed} {
				outputs[i] = make([]uint32, k.OutputSize/4)
				findings := interptest.Launch{
					Module: module, Kernel: k.Name, Grid: k.Grid, Block: k.Block, DynShared: k.DynShared, Seed: seed, Tool: checker,
					Args: []any{input, outputs[i]},
					Bind: func(at []uint64) []uint64 { return k.Arguments(uint32(at[0]), uint32(at[1])) },
				}.Run(t)
				// The generator shuffles from inactive lanes on purpose.
				if slices.ContainsFunc(findings, func(f report.Finding) bool {
					return f.Severity == report.Error && !strings.Contains(f.Message, "which is not active")
				}) {
					t.Errorf("%s under seed %d:%s", k.Name, seed, describe(findings...))
				}
			}
			if !slices.Equal(outputs[0], outputs[1]) {
				t.Errorf("%s depends on the seed", k.Name)
			}
		}
	}
}

func TestModulesWithoutDebugInformation(t *testing.T) {
	const source = `
		#define IMPORT(name) __attribute__((import_module("simt"), import_name(#name))) name
		#define KERNEL(name) __attribute__((export_name(#name))) void name(int* out, int n)
		int IMPORT(thread_idx)(int);
		int* IMPORT(shared_base)(void);
		void IMPORT(barrier)(void);
		static const int table[4] = {3, 1, 2, 0};
		KERNEL(clean) {
			int t = thread_idx(0), local[4], *shared = shared_base();
			for (int i = 0; i < 4; ++i) local[table[i]] = i;
			shared[t] = local[n % 4];
			barrier();
			out[t] = shared[n - 1 - t];
		}
		KERNEL(overrun) { out[thread_idx(0) + 1] = n; }
		KERNEL(shared_overrun) { shared_base()[thread_idx(0) + 1] = n; }
		KERNEL(racy) { out[thread_idx(0) / 2] = thread_idx(0); }
		KERNEL(unset) { out[thread_idx(0)] = shared_base()[0] + n; }
		KERNEL(copied) { ((float*)out)[thread_idx(0)] = *(float*)shared_base(); }
		KERNEL(divergent) { if (thread_idx(0) < 5) barrier(); }`
	for _, level := range []string{"-O0", "-O2"} {
		module := interptest.CompileForeign(t, source, level)
		for kernel, want := range map[string]report.Kind{
			"clean": "", "overrun": report.OutOfBounds, "shared_overrun": report.OutOfBounds, "racy": report.Race,
			"unset": report.Uninitialized, "copied": report.Uninitialized, "divergent": report.BarrierDivergence,
		} {
			findings := interptest.Launch{
				Module: module, Kernel: kernel, Block: machine.Dim3{64}, DynShared: 256, Tool: checker, Args: []any{make([]uint32, 64), uint32(64)},
			}.Run(t)
			if want == "" && len(findings) == 0 {
				continue
			}
			if len(findings) != 1 || findings[0].Kind != want || !strings.HasPrefix(findings[0].Place(), kernel+"+0x") {
				t.Errorf("%s %s: want %q, got%s", kernel, level, want, describe(findings...))
			}
			t.Log(describe(findings...))
		}
	}
}

// The module is from `out[threadIdx.x + 1] = 1 << by`.
func TestAModuleWithoutProbesIsCheckedWithoutThem(t *testing.T) {
	stored, err := os.ReadFile("testdata/shifted.v3.wasm")
	if err != nil {
		t.Fatal(err)
	}
	module, err := ir.Load(stored)
	if err != nil || module.Description.Version != 3 {
		t.Fatal(err)
	}
	out := make([]uint32, 32)
	findings := interptest.Launch{Module: module, Kernel: "shifted", Block: machine.Dim3{32}, Tool: checker, Args: []any{out, uint32(33)}}.Run(t)
	if len(findings) != 1 || findings[0].Kind != report.OutOfBounds || out[31] != 2 {
		t.Errorf("out[31] is %d:%s", out[31], describe(findings...))
	}
}
