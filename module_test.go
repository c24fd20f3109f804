package simtbox_test

import (
	"context"
	"encoding/binary"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/simtbox/simtbox"
)

const kernels = `
struct Settings { float scale; int offsets[2]; const float* in; };
__global__ void apply(Settings s, float* out) { out[threadIdx.x] = s.in[threadIdx.x] * s.scale + s.offsets[threadIdx.x % 2]; }
__global__ void widen(int64_t* out, int64_t big, int8_t small, bool flag, const int* none) {
    out[0] = big; out[1] = small; out[2] = flag; out[3] = none == nullptr;
}
template <typename T> __global__ void twice(T* out, const T* in) { out[threadIdx.x] = in[threadIdx.x] + in[threadIdx.x]; }
__global__ void spin(volatile int* flag) { flag[1] = 1; for (;;) {} }
__global__ void shout() { for (;;) printf("again\n"); }
`

func build(t *testing.T) *simtbox.Module {
	t.Helper()
	source := simtbox.Source{Files: map[string]string{"k.asc": kernels}, Instantiate: []string{"twice<float>"}}
	module, err := simtbox.Build(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func call(kernel string, threads uint32, args ...any) simtbox.Launch {
	return simtbox.Launch{Kernel: kernel, Grid: simtbox.Dim3{X: 1}, Block: simtbox.Dim3{X: threads}, Args: args}
}

func mustLaunch(t *testing.T, module *simtbox.Module, launch simtbox.Launch) {
	t.Helper()
	if report, err := module.Launch(t.Context(), launch, simtbox.Options{}); err != nil || report.Status != simtbox.StatusOK {
		t.Errorf("%s: %+v, %v", launch.Kernel, report, err)
	}
}

func TestExpectedOutput(t *testing.T) {
	module, out := build(t), make([]float32, 2)
	launch := call("twice<float>", 2, out, []float32{1, 2})
	launch.Expect = map[string]any{"out": []float64{2, 4.5}}
	report, err := module.Launch(t.Context(), launch, simtbox.Options{})
	if err != nil || len(report.Findings) != 1 || report.Findings[0].Mismatch.First.Name != "out[1]" || out[1] != 4 {
		t.Errorf("got %v and %+v, %v", out, report, err)
	}
	launch.Atol = new(0.5)
	mustLaunch(t, module, launch)
}

func TestArguments(t *testing.T) {
	module := build(t)

	out := make([]float32, 2)
	mustLaunch(t, module, call("apply", 2, map[string]any{"scale": 0.5, "offsets": [2]int{10, 20}, "in": []float32{2, 4}}, out))
	if !slices.Equal(out, []float32{11, 22}) {
		t.Errorf("a struct by value gave %v", out)
	}

	wide := make([]int64, 4)
	mustLaunch(t, module, call("widen", 1, wide, int64(math.MinInt64+1), -3, true, nil))
	if !slices.Equal(wide, []int64{math.MinInt64 + 1, -3, 1, 1}) {
		t.Errorf("numbers gave %v", wide)
	}

	raw := binary.LittleEndian.AppendUint32(nil, math.Float32bits(1.5))
	mustLaunch(t, module, call("twice<float>", 1, raw, raw))
	if got := math.Float32frombits(binary.LittleEndian.Uint32(raw)); got != 3 {
		t.Errorf("bytes that are both output and input gave %v", got)
	}
}

func TestWrongCalls(t *testing.T) {
	module, floats := build(t), []float32{1}
	cycle := map[string]any{}
	cycle["scale"] = cycle
	for want, launch := range map[string]simtbox.Launch{
		`there is no kernel "nope"`:         call("nope", 1),
		"takes 2 arguments, not 1":          call("twice<float>", 1, floats),
		"needs float32 elements, not int32": call("twice<float>", 1, floats, []int32{1}),
		"a []int cannot be a buffer":        call("twice<float>", 1, floats, []int{1}),
		"args[1]: a string cannot be":       call("twice<float>", 1, floats, "x"),
		`"300" does not fit int8`:           call("widen", 1, []int64{0}, 0, 300, true, nil),
		"values nest more than":             call("apply", 1, cycle, floats),
	} {
		if _, err := module.Launch(t.Context(), launch, simtbox.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := module.Launch(t.Context(), call("shout", 1), simtbox.Options{Mode: "debug"}); err == nil {
		t.Error("an unknown mode was accepted")
	}
}

func TestLimits(t *testing.T) {
	module, flag := build(t), make([]int32, 2)
	for name, test := range map[string]struct {
		launch  simtbox.Launch
		options simtbox.Options
		timeout time.Duration
		want    string
	}{
		"time":   {call("spin", 1, flag), simtbox.Options{}, 200 * time.Millisecond, "time limit"},
		"output": {call("shout", 1), simtbox.Options{MaxOutput: 600}, time.Minute, "output limit of 600 bytes"},
		"memory": {call("spin", 1, make([]int32, 1<<20)), simtbox.Options{MaxDeviceMemory: 1 << 20}, time.Minute, "1048576 bytes"},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), test.timeout)
		report, err := module.Launch(ctx, test.launch, test.options)
		cancel()
		if err != nil || report.Status != simtbox.StatusLimit || !strings.Contains(report.Findings[0].Message, test.want) {
			t.Errorf("%s: got %+v, %v", name, report, err)
		} else if name == "output" && report.Stdout != strings.Repeat("again\n", 100) {
			t.Errorf("the output so far is %q", report.Stdout)
		}
	}
	if flag[1] != 0 {
		t.Error("a launch that was stopped changed its slice")
	}
}

func TestCancel(t *testing.T) {
	module := build(t)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	report, err := module.Launch(ctx, call("spin", 1, make([]int32, 2)), simtbox.Options{})
	if err != nil || report.Status != simtbox.StatusCancelled {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestConcurrentLaunchesShareAModuleAndAnInput(t *testing.T) {
	module, err := simtbox.Load(build(t).Bytes())
	if err != nil {
		t.Fatal(err)
	}
	in := []float32{1, 2}
	var launches sync.WaitGroup
	for range 8 {
		launches.Go(func() {
			out := make([]float32, 2)
			if mustLaunch(t, module, call("twice<float>", 2, out, in)); !slices.Equal(out, []float32{2, 4}) {
				t.Errorf("got %v", out)
			}
		})
	}
	launches.Wait()
}

// The file is never built again: modules that users have stored must go on loading.
func TestModuleOfFormatVersion1(t *testing.T) {
	wasm, err := os.ReadFile("testdata/vec_add.v1.wasm")
	if err != nil {
		t.Fatal(err)
	}
	module, err := simtbox.Load(wasm)
	if err != nil {
		t.Fatal(err)
	}
	want := []simtbox.Kernel{{Name: "vec_add", Params: []simtbox.Param{
		{Name: "x", Type: "float*"}, {Name: "y", Type: "float*"}, {Name: "z", Type: "float*"}, {Name: "n", Type: "int"},
	}}}
	if got := module.Kernels(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	x := []float32{1}
	report, err := module.Launch(t.Context(), call("vec_add", 2, x, x, x, 2), simtbox.Options{Mode: simtbox.ModeCheck})
	if err != nil || len(report.Findings) == 0 || report.Findings[0].Line != 12 {
		t.Errorf("an overrun gave %+v, %v", report, err)
	}
	if _, err := simtbox.Load(wasm[:len(wasm)/2+1]); err == nil {
		t.Error("half a module was accepted")
	}
}

func TestReplayOfAProgramKeepsItsInput(t *testing.T) {
	program, err := simtbox.Compile(t.Context(), simtbox.Source{Files: map[string]string{"main.asc": `
#include <cstdio>
#include "acl/acl.h"
__global__ void put(int* out, int value) { out[threadIdx.x] = value; }
int main() {
    int* out;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&out, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    put<<<1, 32, 0, nullptr>>>(out, getchar());
    return aclrtSynchronizeDevice();
}`}})
	if err != nil {
		t.Fatal(err)
	}
	replay, report, err := program.Replay(t.Context(), simtbox.Options{Stdin: strings.NewReader("A")})
	if err != nil || report.Status != simtbox.StatusOK {
		t.Fatalf("got %+v, %v", report, err)
	}
	recording, err := replay.Record(t.Context(), simtbox.Focus{})
	if err != nil {
		t.Fatal(err)
	}
	if touch, err := replay.LastWriter(t.Context(), recording, "out[5]", recording.Total, 0); err != nil || touch == nil || touch.Value != "65" {
		t.Errorf("got %+v, %v", touch, err)
	}
}
