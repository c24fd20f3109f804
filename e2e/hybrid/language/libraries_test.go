package language

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

func TestCoresThatEachClearASumStartTogether(t *testing.T) {
	t.Parallel()
	dir := e2etest.Folder(t, map[string]string{"k.asc": `using namespace AscendC;
__global__ __vector__ void sum(__gm__ int32_t* out, __gm__ volatile int32_t* flag, int lastWaits) {
    if (lastWaits && block_idx == block_num - 1) {
        while (*flag == 0) {}
        return;
    }
    GlobalTensor<int32_t> total;
    total.SetGlobalBuffer(out);
    LocalTensor<int32_t> zero(TPosition::VECCALC, 0, 8), share(TPosition::VECCALC, 32, 8);
    Duplicate(zero, 0, 8);
    Duplicate(share, int32_t(block_idx + 1), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(total, zero, 8);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<int32_t>();
    DataCopy(total, share, 8);
    SetAtomicNone();
    *flag = 1;
}`})
	for _, c := range []struct{ flags, want string }{
		{"--grid 64 lastWaits=0", "2080"}, {"--grid 64 lastWaits=0 --cores 1", "2080"}, {"--grid 1 lastWaits=0", "1"}, {"--grid 5 lastWaits=1", "10"},
	} {
		result := e2etest.Run(t, dir, strings.Fields("launch k.asc sum out=zeros:8 flag=zeros:1 --out out=- --timeout 60s "+c.flags)...)
		if result.Stdout != strings.Repeat(c.want+"\n", 8) {
			t.Errorf("%s: want %s, got %v", c.flags, c.want, result)
		}
	}
	result, r := e2etest.Report(t, dir, "launch", strings.Fields("k.asc sum --grid 4 lastWaits=0 out=zeros:8 flag=zeros:1 --mode check")...)
	if !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == report.Race && (f.Line == 13 || f.Line == 16) }) {
		t.Error(result)
	}
}

func TestTensorAPIFailsOnlyWhereItIsReached(t *testing.T) {
	t.Parallel()
	dir := e2etest.Folder(t, map[string]string{"tensor_api/tensor.h": "#error is never read", "k.asc": `#include "tensor_api/tensor.h"
#include "blaze/gemm/kernel/some_kernel.h"
using namespace AscendC::Te;
template <class T> __aicore__ inline auto layout(NDLayoutPtn, int n) { return MakeLayout<T, NDLayoutPtn>(n); }
template <class T> __aicore__ inline int multiply(__gm__ T* x) {
    auto tensor = MakeTensor(MakeMemPtr(x), layout<T>(NDLayoutPtn{}, 4));
    return Blaze::Gemm::Unknown<T>::run(tensor);
}
__global__ __aicore__ void k(__gm__ int* x, int cube) { x[0] = cube ? multiply(x) : 5; }`})
	result, r := e2etest.Report(t, dir, "launch", strings.Fields("k.asc k --grid 1 x=zeros:1 cube=0 --out x=-")...)
	if result.Status != 0 || result.Stdout != "5\n" || len(r.Findings) != 1 || r.Findings[0].Kind != report.Unsupported || r.Findings[0].Line != 5 {
		t.Error(result)
	}
	result, r = e2etest.Report(t, dir, "launch", strings.Fields("k.asc k --grid 1 x=zeros:1 cube=1")...)
	isRefusal := func(f report.Finding) bool {
		return f.Kind == report.Unsupported && f.Severity == report.Error && f.Line == 5
	}
	if result.Status == 0 || !slices.ContainsFunc(r.Findings, isRefusal) {
		t.Error(result)
	}
}

func TestHostPassThatCannotReadDeviceCode(t *testing.T) {
	t.Parallel()
	const start = "#ifdef __NPU_ARCH__\nconstexpr int k = 1;\n#endif\n#define BOTH __host__\n__global__ void kernel(int* x) { *x = k; }\n"
	for rest, line := range map[string]int{
		"int main() {}":            0,
		"int main() { return k; }": 6,
		// The host needs this function, so it must not get an empty one.
		"BOTH __aicore__ inline int get() { return k; }\nint main() { return get(); }": 6,
	} {
		_, err := simtbox.Compile(t.Context(), simtbox.Source{Files: map[string]string{"main.asc": start + rest}})
		refusal, _ := errors.AsType[*simtbox.CompileError](err)
		isWanted := func(f report.Finding) bool { return f.Line == line && strings.Contains(f.Message, "'k'") }
		if line == 0 && err != nil || line > 0 && (refusal == nil || !slices.ContainsFunc(refusal.Findings, isWanted)) {
			t.Errorf("%s: %v", rest, err)
		}
	}
}
