// Package large runs whole programs with a buffer of 5 GiB. They touch little
// of it, so that any machine can run them.
package large

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

const source = `
constexpr size_t size = 5ul << 30, last = size - 4;
__global__ void ends(char* p, int step) { p[blockIdx.x * last] += step; }
__global__ void before(const float* p, float* out) { *out = p[threadIdx.x - 1]; }
int main(int argc, char**) {
    char *big, found[2] = {};
    if (aclrtMalloc((void**)&big, size, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) return 1;
    float* small = zeros<float>(1);
    const char given[2] = {10, 20};
    aclrtMemcpy2d(big, last, given, 1, 1, 2, ACL_MEMCPY_HOST_TO_DEVICE);
    ends<<<2, 1, 0, stream>>>(big, 1);
    if (argc > 1) before<<<1, 1, 0, stream>>>(argc > 2 ? (float*)big : small, small);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy2d(found, 1, big, last, 1, 2, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %d %d\n", found[0], found[1], fetch(big + last));
    aclrtFree(big);
    ends<<<1, 1, 0, stream>>>((char*)small, 0);
    aclrtSynchronizeStream(stream);
    aclrtFree(small);
}`

func TestABufferOf5GiB(t *testing.T) {
	subject := sessiontest.Subject(t, source, session.Options{DeviceMemory: 6 << 30})
	run := func(mode session.Mode, args ...string) *report.Report {
		t.Helper()
		options := subject.Options
		options.Mode, options.Args = mode, args
		r, err := subject.Run(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	for _, mode := range []session.Mode{session.ModeRun, session.ModeCheck, session.ModeProfile} {
		r := run(mode)
		if r.Status != report.StatusOK || r.Stdout != "11 21 21\n" || len(r.Launches) != 2 {
			t.Fatalf("%s gives %+v", mode, r)
		}
		if said := strings.HasPrefix(r.Launches[0].Interpreted, "5.0 GiB"); said != (mode == session.ModeRun) || r.Launches[1].Interpreted != "" {
			t.Errorf("%s gives the launches %+v", mode, r.Launches)
		}
		for _, args := range [][]string{{"beside"}, {"in", "it"}} {
			stray := run(mode, args...).Findings
			if len(stray) == 0 || stray[0].Kind != report.OutOfBounds || !strings.HasPrefix(stray[0].Message, "thread (0,0,0) of block (0,0,0) reads p[4294967295]") {
				t.Errorf("%s with a stray index %s gives %+v", mode, args, stray)
			}
		}
	}

	rerun, _, err := subject.Record(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	recording, err := rerun.Record(t.Context(), replay.Request{Block: [3]uint32{1}})
	if err != nil {
		t.Fatal(err)
	}
	question, err := recording.WriterOf("p[5368709116]", recording.Total-1, 0)
	if err != nil {
		t.Fatal(err)
	}
	writer, err := rerun.LastWriter(t.Context(), question)
	if err != nil || writer == nil || writer.Value != "21" || writer.Block != [3]uint32{1} || recording.Objects[0].Length != 5<<30 {
		t.Errorf("the last writer of %+v is %+v, %v", recording.Objects, writer, err)
	}
}

// The buffer goes to the device and back in one copy each.
func TestALaunchWithABufferOf5GiB(t *testing.T) {
	module, err := ir.Load(toolchaintest.Kernels(t, `__global__ void ends(uint8_t* p) { p[blockIdx.x * ((5ul << 30) - 1)] = 7 + blockIdx.x; }`))
	if err != nil {
		t.Fatal(err)
	}
	call := session.Call{Kernel: "ends", Grid: machine.Dim3{2, 1, 1}, Block: machine.Dim3{1, 1, 1}, Args: []arguments.Argument{arguments.Zeros("", 5<<30)}}
	r, buffers, err := session.Launch(t.Context(), module, call, session.Options{Mode: session.ModeCheck, DeviceMemory: 6 << 30})
	if err != nil || len(r.Findings) > 0 {
		t.Fatal(err, r)
	}
	if got, want := buffers[0].Preview(), "p: 5368709120 uint8 [7, 0, 0, 0, 0, 0, ..., 0, 8]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
