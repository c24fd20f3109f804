package session_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/tools/replay"
	"github.com/simtbox/simtbox/wasmrt"
)

const kernels = `#include "simt_api/asc_simt.h"
__global__ void bump(int* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += i;
    if (i == 70) x[i] = -x[i]; // simtbox:ignore mismatch
}
__global__ void count(int* total) { asc_atomic_add(total, 1); }
__global__ void pair(int* a, int* b) { a[0] = b[0] = 1; }
struct Item { char tag; float weight; };
__global__ void weigh(Item* items) { items[threadIdx.x].weight = threadIdx.x + 1; }
struct Flags { char tag; int on : 1; float weight; };
__global__ void flag(Flags* flags) { flags->on = 1; }
struct View { float* data; };
__global__ void fill(View view, uint8_t* raw) { view.data[threadIdx.x] = ((float*)raw)[threadIdx.x] = 0.1f; }
__global__ void last(int* x) { x[0] = x[0] * 3 + blockIdx.x; }
__global__ void rounds(int* x) { for (int i = 0; i < x[0]; i++) x[(blockIdx.x * 4 + i) * 2 + threadIdx.x + 2] += i; }
__global__ void now(uint64_t* x) { *x = clock(); }
`

const hybridKernel = `#include "kernel_operator.h"
__global__ __vector__ void move(__gm__ int* x, __gm__ int* y) {
    using namespace AscendC;
    GlobalTensor<int> from, to;
    from.SetGlobalBuffer(x + GetBlockIdx() * 8, 8);
    to.SetGlobalBuffer(y + GetBlockIdx() * 8, 8);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<int> tile = ub.Alloc<int, 8>();
    DataCopy(tile, from, 8);
    SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    DataCopy(to, tile, 8);
}
`

type launcher struct {
	*testing.T
	module *ir.Module
	engine *wasmrt.Engine
}

func newLauncher(t *testing.T, source string) launcher {
	module, err := ir.Load(toolchaintest.Kernels(t, source))
	if err != nil {
		t.Fatal(err)
	}
	return launcher{t, module, &wasmrt.Engine{}}
}

// call takes the arguments and the expected output as the HTTP API does.
func (l launcher) call(kernel string, grid, block uint32, args, expect string) session.Call {
	l.Helper()
	call := session.Call{Kernel: kernel, Grid: machine.Dim3{grid, 1, 1}, DynShared: 32}
	if block > 0 {
		call.Block = machine.Dim3{block, 1, 1}
	}
	var list []json.RawMessage
	notJSON := json.Unmarshal([]byte(args), &list)
	var badArgs, badExpect error
	call.Args, badArgs = arguments.ParseJSON(list)
	call.Expect, _, badExpect = arguments.JSONExpectations{Expect: []byte(expect)}.Parse(&arguments.Attached{})
	if err := errors.Join(notJSON, badArgs, badExpect); err != nil {
		l.Fatal(err)
	}
	return call
}

func (l launcher) mismatches(call session.Call, options session.Options) (found []report.Finding) {
	l.Helper()
	options.Engine = l.engine
	r, _, err := session.Launch(l.Context(), l.module, call, options)
	if err != nil {
		l.Fatal(err)
	}
	for _, finding := range r.Findings {
		if finding.Kind == report.Mismatch {
			found = append(found, finding)
		}
	}
	if len(r.Launches) != 1 || found != nil && r.Status != report.StatusFault {
		l.Errorf("%s: the report has status %s and %d launches", call.Kernel, r.Status, len(r.Launches))
	}
	return found
}

func summary(findings []report.Finding) string {
	var lines []string
	for _, f := range findings {
		m := f.Mismatch
		line := fmt.Sprintf("%d/%d %s %v=%s not %s, writer %s at %d", m.Differing, m.Elements, m.First.Name, m.First.Index, m.First.Got, m.First.Wanted, m.Writer, f.Line)
		if f.Block != nil {
			line += fmt.Sprint(" block ", f.Block[0])
		}
		if f.Thread != nil {
			line += fmt.Sprint(" thread ", f.Thread[0])
		}
		lines = append(lines, strings.TrimSpace(line+" "+f.Pipe))
	}
	return strings.Join(lines, "; ")
}

func int32s(count int, value func(i int) int) []byte {
	var data []byte
	for i := range count {
		data = binary.LittleEndian.AppendUint32(data, uint32(value(i)))
	}
	return data
}

func TestMismatchNamesItsWriterInEveryMode(t *testing.T) {
	l := newLauncher(t, kernels)
	for _, test := range []struct {
		call session.Call
		want string
	}{
		{l.call("bump", 2, 2, `[{"length": 4}, 4]`, `{"x": {"values": [0, 1, 2, 3]}}`), ""},
		{l.call("bump", 2, 2, `[{"length": 4, "shape": [2, 2]}, 4]`, `{"0": {"values": [0, 1, 5, 9]}}`), "2/4 x[1][0] [1 0]=2 not 5, writer kernel at 4 block 1 thread 0"},
		{l.call("bump", 2, 2, `[{"length": 4}, 3]`, `{"x": {"values": [0, 1, 2, 3], "shape": [2, 2]}}`), "1/4 x[1][1] [1 1]=0 not 3, writer none at 2"},
		{l.call("count", 200, 2, `[{"length": 1}]`, `{"total": 401}`), "1/1 total[0] [0]=400 not 401, writer kernel at 7 block 199 thread 1"},
		{l.call("pair", 1, 1, `[{"length": 1}, {"length": 1}]`, `{"a": 2, "b": 1}`), "1/1 a[0] [0]=1 not 2, writer kernel at 8 block 0 thread 0"},
		{l.call("fill", 1, 2, `[{"fields": {"data": {"length": 2}}}, {"length": 8}]`,
			`{"view.data": {"dtype": "float64", "values": [0.1, 0.1]}, "raw": {"dtype": "float32", "values": [0.1000001, 0.2]}}`),
			"1/2 raw[1] [1]=0.1 not 0.2, writer kernel at 14 block 0 thread 1"},
		{l.call("flag", 1, 1, `[{"length": 1}]`, `{"flags": {"length": 8}}`), "1/8 flags[1] [1]=1 not 0, writer kernel at 12 block 0 thread 0"},
	} {
		for _, mode := range []session.Mode{session.ModeRun, session.ModeCheck, session.ModeProfile} {
			if got := summary(l.mismatches(test.call, session.Options{Mode: mode})); got != test.want {
				t.Errorf("%s in mode %s:\ngot  %s\nwant %s", test.call.Kernel, mode, got, test.want)
			}
		}
	}
}

func TestACopyIsAWriter(t *testing.T) {
	l := newLauncher(t, hybridKernel)
	call := l.call("move", 2, 0, `[{"values": [0,0,0,0,0,0,0,0, 0,0,7,0,0,0,0,0]}, {"length": 16}]`, `{"y": 0}`)
	for _, mode := range []session.Mode{session.ModeRun, session.ModeCheck, session.ModeProfile} {
		if got := summary(l.mismatches(call, session.Options{Mode: mode})); got != "1/16 y[10] [10]=7 not 0, writer kernel at 12 block 1 MTE3" {
			t.Errorf("mode %s: got %s", mode, got)
		}
	}
}

func TestMismatchKeepsTheResultsOfOneLaunch(t *testing.T) {
	l := newLauncher(t, kernels)
	data := int32s(128, func(int) int { return 1 })
	call := l.call("bump", 4, 32, `[0, 128]`, `{}`)
	call.Args[0] = arguments.Bytes(dtypes.Int32, data)
	call.Expect = []arguments.Expectation{{Buffer: "x", Wanted: arguments.Bytes("", int32s(128, func(i int) int { return i + 1 }))}}
	found := l.mismatches(call, session.Options{Sources: func(string) ([]byte, error) { return []byte(kernels), nil }})
	if got, want := summary(found), "1/128 x[70] [70]=-71 not 71, writer kernel at 5 block 2 thread 6"; got != want || len(found[0].Notes) > 0 {
		t.Fatalf("got %s, want %s without notes", got, want)
	}
	if !bytes.Equal(data[:12], int32s(3, func(i int) int { return i + 1 })) {
		t.Errorf("the buffer starts with %v", data[:12])
	}
}

// atClose observes the end of a device.
type atClose struct {
	machine.NoObserver
	do func()
}

func (a atClose) Closed(bool) { a.do() }

func TestMismatchSaysWhenItsWriterIsInDoubt(t *testing.T) {
	l := newLauncher(t, kernels)
	// A seeded run has a clock of its own, so the second launch cannot repeat the first.
	found := l.mismatches(l.call("now", 1, 1, `[{"length": 1}]`, `{"x": 0}`), session.Options{})
	if len(found) != 1 || !strings.Contains(fmt.Sprint(found[0].Notes), "under seed 0, which leaves") {
		t.Errorf("got %+v", found)
	}
	ctx, cancel := context.WithCancel(t.Context())
	options := session.Options{Engine: l.engine, Observers: []machine.Observer{atClose{do: cancel}}}
	r, buffers, err := session.Launch(ctx, l.module, l.call("count", 3, 1, `[{"length": 1}]`, `{"total": 4}`), options)
	if want := "1/1 total[0] [0]=3 not 4, writer unknown at 7"; err != nil || summary(r.Findings) != want || buffers[0].Data[0] != 3 {
		t.Fatalf("got %+v, %v; want %s", r, err, want)
	}
	if notes := fmt.Sprint(r.Findings[0].Notes); !strings.Contains(notes, "did not finish: interrupted") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestEachBufferHasItsOwnMismatch(t *testing.T) {
	l := newLauncher(t, kernels)
	if found := l.mismatches(l.call("pair", 1, 1, `[{"length": 2}, {"length": 2}]`, `{"a": 1, "b": 1}`), session.Options{}); len(found) != 2 {
		t.Errorf("got %s", summary(found))
	}
}

func TestStructsAreComparedByMemberWithoutPadding(t *testing.T) {
	l := newLauncher(t, kernels)
	var wanted []byte
	for _, weight := range []float32{1.000001, 2, 3, 5} {
		wanted = binary.LittleEndian.AppendUint32(append(wanted, 0, 0xAA, 0xAA, 0xAA), math.Float32bits(weight))
	}
	call := l.call("weigh", 1, 4, `[{"length": 4, "shape": [2, 2]}]`, `{}`)
	call.Expect = []arguments.Expectation{{Buffer: "items", Wanted: arguments.Bytes("", wanted)}}
	if got, want := summary(l.mismatches(call, session.Options{})), "1/8 items[1][1].weight [1 1]=4 not 5, writer kernel at 10 block 0 thread 3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExpectationsThatCannotFit(t *testing.T) {
	l := newLauncher(t, kernels)
	for expect, want := range map[string]string{
		`{"n": 1}`:                              "there is no such buffer; this launch has x",
		`{"x": 1, "0": 1}`:                      "it is given twice",
		`{"x": 0.5}`:                            "not a whole number",
		`{"x": {"values": [1]}}`:                "it has 1 int32 elements, but the buffer has 2 x 3 int32 elements",
		`{"x": {"length": 6, "shape": [3, 2]}}`: "it has 3 x 2 int32 elements, but the buffer has 2 x 3",
		`{"x": {"length": 6, "shape": [4]}}`:    "it has 6 elements, which is not a shape of 4",
		`{"x": [1, 2]}`:                         "it must be a buffer",
	} {
		_, _, err := session.Launch(t.Context(), l.module, l.call("bump", 1, 1, `[{"length": 6, "shape": [2, 3]}, 1]`, expect), session.Options{})
		if wrong, ok := errors.AsType[*arguments.Error](err); !ok || !strings.HasPrefix(wrong.Field, "expect.") || !strings.Contains(wrong.Message, want) {
			t.Errorf("%s: got %v, want %s", expect, err, want)
		}
	}
}

func TestSearchStartsEachSeedFromTheSameInputs(t *testing.T) {
	l := newLauncher(t, kernels)
	for kernel, want := range map[string][]report.Kind{"count": nil, "last": {report.SeedDependent}} {
		data := int32s(1, func(int) int { return 1 })
		call := l.call(kernel, 3, 1, `[0]`, `{}`)
		call.Args[0] = arguments.Bytes(dtypes.Int32, data)
		r, _, err := session.SearchLaunch(t.Context(), l.module, call, session.Options{}, 6)
		if err != nil {
			t.Fatal(err)
		}
		var kinds []report.Kind
		for _, finding := range r.Findings {
			kinds = append(kinds, finding.Kind)
		}
		if first := map[string]byte{"count": 4, "last": 32}[kernel]; !reflect.DeepEqual(kinds, want) || r.Seeds != 6 || data[0] != first {
			t.Errorf("%s: %d seeds give %v and leave %v, want %v and %d", kernel, r.Seeds, kinds, data, want, first)
		}
	}
}

func TestReplayOfALaunchOpensAtTheWrongWrite(t *testing.T) {
	l := newLauncher(t, kernels)
	right := func(i int) int { return max(i-2, 0) % 8 / 2 }
	data, wanted := int32s(18, func(int) int { return 0 }), int32s(18, right)
	data[0], wanted[0], wanted[4*15] = 4, 4, 9
	call := l.call("rounds", 2, 2, `[0]`, `{}`)
	call.Args[0] = arguments.Bytes(dtypes.Int32, data).WithShape([]int{9, 2})
	call.Expect = []arguments.Expectation{{Buffer: "x", Wanted: arguments.Bytes("", wanted)}}
	subject, err := session.LaunchSubject(l.module, call, session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	rerun, r, err := subject.Record(t.Context())
	if want := "1/18 x[7][1] [7 1]=2 not 9, writer kernel at 16 block 1 thread 1"; err != nil || summary(r.Findings) != want {
		t.Fatalf("got %+v, %v; want %s", r, err, want)
	}
	recording, err := rerun.Record(t.Context(), replay.Request{Finding: &r.Findings[0]})
	if err != nil || recording.Focus == nil {
		t.Fatalf("got %+v, %v", recording, err)
	}
	question, err := recording.WriterOf("x[7][1]", math.MaxInt32, 0)
	if err != nil {
		t.Fatal(err)
	}
	write, err := rerun.LastWriter(t.Context(), question)
	if err != nil || write.Value != "2" || write.Step != *recording.Focus || write.Step == recording.Total-1 {
		t.Errorf("the focus is step %d of %d, and the write %+v, %v", *recording.Focus, recording.Total, write, err)
	}
	if bytes.Count(data, []byte{0}) != len(data) {
		t.Errorf("the replay wrote to the caller's buffer: %v", data)
	}
}

func TestProfiledLaunchesShareTheirInputs(t *testing.T) {
	l := newLauncher(t, kernels)
	data := int32s(1, func(int) int { return 5 })
	call := l.call("count", 3, 1, `[0]`, `{"total": 8}`)
	call.Args[0] = arguments.Bytes(dtypes.Int32, data)
	for range 2 {
		if r, err := session.ProfileLaunch(t.Context(), l.module, call, session.Options{}); err != nil || len(r.Findings) > 0 || r.Launches[0].Counters["atomics"] != 3 {
			t.Errorf("got %+v, %v", r, err)
		}
	}
}
