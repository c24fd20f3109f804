package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/listing"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

func caseFile(t *testing.T, name string) string {
	return e2etest.Read(t, e2etest.Root(), "e2e", "cases", name)
}

func TestProgramGetsAllThatItIsGiven(t *testing.T) {
	a := serve(t).expect("failed", "runs", object{
		"files": object{"lib/twice.h": "int twice(int);", "lib/twice.cpp": "int twice(int x) { return 2 * x; }", "main.asc": `
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include "lib/twice.h"
int main(int argc, char** argv) {
    std::string typed, stored;
    std::cin >> typed;
    std::ifstream("in/word.txt") >> stored;
    std::cout << argv[1] << ' ' << typed << ' ' << stored << ' ' << twice(N) << ' ' << GREETING << (std::getenv("HOME") ? " at home" : "");
    std::cerr << "\xff";
    std::ofstream("out/result.bin") << '\0' << '\xfe';
    return 3;
}`},
		"defines": object{"N": 21, "GREETING": `"a b"`}, "args": []string{"--flag"}, "stdin": "键盘\n",
		"inputs": object{"in/word.txt": []byte("file"), "out/": ""},
	})
	if a.Stdout != "--flag 键盘 file 42 a b" || a.Stderr != "\ufffd" || *a.ExitCode != 3 || !reflect.DeepEqual(a.Outputs, map[string][]byte{"out/result.bin": {0, 0xfe}}) {
		t.Errorf("the answer is %v", a)
	}
}

func TestEventsComeLiveAndAgainFromTheStart(t *testing.T) {
	c := serve(t)
	id := c.start("runs", object{"files": source(caseFile(t, "ok/vec_add.asc"))})
	live := c.follow(id, nil)
	if late := c.follow(id, nil); !reflect.DeepEqual(live, late) {
		t.Errorf("live events:\n%v\nlate events:\n%v", live, late)
	}
	var types []string
	var output string
	var blocks event
	for _, e := range live {
		if types, output = append(types, e.Type), output+e.Text; e.Type == "blocks" {
			blocks = e
		}
	}
	last := live[len(live)-1].Report
	if !slices.Equal(types[:3], []string{"queued", "compiling", "running"}) || !slices.Contains(types, "launch") || blocks.Done == 0 || blocks.Done != blocks.Total {
		t.Errorf("the events are %v, the last of blocks %v", types, blocks)
	}
	if last.Status != "ok" || last.ID != id || output != last.Stdout || !strings.Contains(output, "PASS") {
		t.Fatalf("the output is %q, and the report %+v", output, last.Report)
	}
	if trace := c.get("runs/" + id + "/trace"); !strings.Contains(string(trace.body), last.Launches[0].Kernel) {
		t.Errorf("the trace is %v", trace)
	}

	id = c.start("runs", object{"files": source("#include <cstdio>\nint main() {\n puts(\"started\");\n for (;;) {}\n}")})
	c.follow(id, ofType("stdout"))
	c.cancel(id)
	if a := c.awaitStatus(id, "cancelled"); a.Stdout != "started\n" {
		t.Errorf("the cancelled run gave %v", a)
	}
}

func TestJobsUseTheSharedHeadersWhichAreMadeAgainIfLost(t *testing.T) {
	cache, warning := t.TempDir(), "no precompiled headers"
	c := serve(t, "--cache", cache)
	c.expect("ok", "runs", object{"files": source(caseFile(t, "ok/vec_add.asc"))})
	if c.Stop(); strings.Contains(c.Log(), warning) {
		t.Fatal("the sandbox did not find what the server had prepared")
	}

	c = serve(t, "--cache", cache)
	c.expect("ok", "modules", object{"files": source(rotation)})
	var headers []string
	eventually(t, "the headers of both passes, pure and hybrid", func() bool {
		headers, _ = filepath.Glob(filepath.Join(cache, "parts", "prelude-*", "prelude.pch"))
		return len(headers) == 4
	})
	for _, header := range headers {
		if err := os.RemoveAll(filepath.Dir(header)); err != nil {
			t.Fatal(err)
		}
	}
	c.expect("ok", "modules", object{"files": source(typedKernels)})
	eventually(t, "new headers", func() bool { return strings.Contains(c.Log(), warning) })
	if again, _ := filepath.Glob(filepath.Join(cache, "parts", "prelude-*", "prelude.pch")); !slices.Equal(again, headers) {
		t.Errorf("the cache has %v, and had %v", again, headers)
	}
}

func TestCompileErrorIsAnAnswer(t *testing.T) {
	c, files := serve(t), source("\n__global__ void k() { undeclared(); }\nint main() {}")
	for path, request := range map[string]object{
		"runs": {"files": files}, "modules": {"files": files}, "launches": {"files": files, "kernel": "k", "grid": 1, "block": 1},
	} {
		a := c.expect("compile-error", path, request)
		if finding := a.finding(t, report.CompileError); finding.File != "main.asc" || finding.Line != 2 || (a.ID == "") != (path == "modules") {
			t.Errorf("%s gave %v", path, a)
		}
	}
}

const typedKernels = `
struct Pair { int16_t small; int64_t large; float* data; };
template <typename T> __global__ void copy(const T* from, T* to, T last) {
    to[threadIdx.x] = threadIdx.x + 1 < blockDim.x ? from[threadIdx.x] : last;
}
__global__ void unpack(Pair pair, int64_t* out) {
    out[0] = pair.large + pair.small;
    pair.data[0] = 0.5f;
}`

func TestValuesSurviveTheTrip(t *testing.T) {
	c := serve(t)
	values := map[string][3]string{
		"float":      {"float32", `"NaN","-Infinity",-0,1e-45`, "3.4028235e+38"},
		"half":       {"float16", `"NaN",0.5,-2048`, "1.5"},
		"bfloat16_t": {"bfloat16", `"Infinity",0.5,-256`, "1.5"},
		"int64_t":    {"int64", `"-9223372036854775808",5`, `"9007199254740993"`},
		"uint64_t":   {"uint64", `"18446744073709551615",0`, `"18446744073709551614"`},
		"int8_t":     {"int8", `-128,127`, "-1"},
	}
	var instantiate []string
	for name := range values {
		instantiate = append(instantiate, "copy<"+name+">")
	}
	module := c.expect("ok", "modules", object{"files": source(typedKernels), "instantiate": instantiate})
	if len(module.Kernels) != len(values)+1 {
		t.Fatalf("the module is %v", module)
	}
	for name, v := range values {
		dtype, listed, last := v[0], v[1], v[2]
		count := strings.Count(listed, ",") + 2
		a := c.expect("ok", "launches", fmt.Sprintf(
			`{"module":%q,"kernel":"copy<%s>","grid":1,"block":[%d],"args":[{"dtype":%q,"values":[%s]},{"dtype":%[4]q,"length":%[3]d},%[6]s]}`,
			module.ID, name, count, dtype, listed, last))
		expectJSON(t, a.Buffers[1], fmt.Sprintf(`{"name":"to","dtype":%q,"values":[%s,%s]}`, dtype, listed, last))
	}

	a := c.expect("ok", "launches", object{"module": module.ID, "kernel": "unpack", "grid": 1, "block": 1, "args": []any{
		object{"fields": object{"small": -2, "large": "9007199254740995", "data": object{"dtype": "float32", "base64": "AAAAAA=="}}},
		object{"dtype": "int64", "length": 1},
	}})
	expectJSON(t, a.Buffers[0], `{"name":"pair.data","dtype":"float32","base64":"AAAAPw=="}`)
	expectJSON(t, a.Buffers[1], `{"name":"out","dtype":"int64","values":["9007199254740993"]}`)

	launch := object{"files": source(typedKernels), "kernel": "copy<int>", "grid": 1, "block": 1, "args": []any{object{"length": 1}, object{"length": 1}, 7}}
	expectJSON(t, c.expect("ok", "launches", launch).Buffers[1], `{"name":"to","dtype":"int32","values":[7]}`)
	c.expect("fault", "launches", changed(launch, "block", 4096)).finding(t, report.InvalidLaunch)
	if a := c.post("launches", changed(launch, "args", []any{object{"dtype": "float32", "length": 1}, object{"length": 1}, 7})); !strings.HasPrefix(a.Field, "args[0]") {
		t.Errorf("a buffer of the wrong type gave %v", a)
	}
}

func expectJSON(t *testing.T, got json.RawMessage, want string) {
	t.Helper()
	var gotValue, wantValue any
	if json.Unmarshal(got, &gotValue) != nil || json.Unmarshal([]byte(want), &wantValue) != nil || !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLargeBuffersTravelBothWays(t *testing.T) {
	c, data := serve(t), make([]byte, 6<<20)
	for i := range data {
		data[i] = byte(i % 251)
	}
	id := c.start("launches", changed(fill(c.upload(), 0), "args", []any{object{"dtype": "int32", "base64": data}, 0}))
	events := c.follow(id, nil)
	copy(data, []byte{0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0})
	for _, a := range []answer{events[len(events)-1].Report, c.get("runs/" + id)} {
		var buffer struct{ Base64 []byte }
		if len(a.Buffers) != 1 || json.Unmarshal(a.Buffers[0], &buffer) != nil || !slices.Equal(buffer.Base64, data) {
			t.Errorf("the buffer has changed: %v", a)
		}
	}
}

const rotation = `__global__ void rotate(int* data) {
    __ubuf__ int tile[64];
    int t = threadIdx.x;
    tile[t] = data[t] + t;
    data[t] = tile[(t + 1) % 64];
}`

func decodeAnswer[T any](t *testing.T, a answer) (value T) {
	t.Helper()
	if err := json.Unmarshal(a.body, &value); err != nil || a.code != http.StatusOK {
		t.Fatalf("%v: %v", err, a)
	}
	return value
}

func TestCheckProfileAndQueries(t *testing.T) {
	c := serve(t)
	module := c.expect("ok", "modules", object{"files": source(rotation)}).ID
	code := decodeAnswer[listing.Listing](t, c.get("modules/"+module+"/listing"))
	if !slices.ContainsFunc(code.Functions[0].Instructions, func(i listing.Instruction) bool { return i.Line == 5 }) {
		t.Errorf("the listing is %+v", code)
	}
	launch := object{"module": module, "kernel": "rotate", "grid": 1, "block": 64, "args": []any{object{"length": 64}}}
	if a := c.expect("ok", "launches", changed(launch, "mode", "profile")); a.Launches[0].Counters["ubuf_accesses"] != 4 {
		t.Errorf("the profile is %v", a)
	}
	checked := c.expect("fault", "launches", changed(launch, "mode", "check"))
	race := checked.finding(t, report.Race)
	if race.Source == "" || !slices.ContainsFunc(c.follow(checked.ID, nil), func(e event) bool { return e.Finding.Kind == report.Race }) {
		t.Errorf("the race has no source or no event: %v", checked)
	}

	recording := decodeAnswer[replay.Recording](t, c.post("runs/"+checked.ID+"/replay", object{"finding": race}))
	if recording.Focus == nil || recording.Steps[*recording.Focus-recording.First].Line != race.Line {
		t.Fatalf("the replay is not at the race: %+v", recording)
	}
	tile := recording.Objects[slices.IndexFunc(recording.Objects, func(o replay.Object) bool { return o.Name == "tile" })]
	question := replay.WriterRequest{Step: recording.Total - 1, Space: tile.Space, Address: tile.Address + 4*40, DType: tile.DType}
	writer := decodeAnswer[struct{ Writer *replay.Touch }](t, c.post("runs/"+checked.ID+"/last-writer", question)).Writer
	if writer == nil || writer.Thread != 40 || writer.Line != 4 || writer.Value != "40" {
		t.Errorf("the last writer is %+v", writer)
	}
	for field, wrong := range map[string]object{"block": {"block": []int{5, 0, 0}}, "launch": {"launch": 3}, "from": {"from": "x"}, "warp": {"warp": 1}} {
		if a := c.post("runs/"+checked.ID+"/replay", wrong); a.code != http.StatusBadRequest || a.Field != field {
			t.Errorf("%v gave %v", wrong, a)
		}
	}
}

func TestReplaySeesTheClockOfItsRun(t *testing.T) {
	c := serve(t)
	a := c.expect("ok", "runs", object{"seed": 0, "files": source(`
#include <chrono>
#include <cstdio>
#include "acl/acl.h"
__global__ void keep(int* out, int stamp) { *out = stamp; }
int main() {
    int stamp = std::chrono::system_clock::now().time_since_epoch().count() % 1000000000, *out;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&out, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    keep<<<1, 1>>>(out, stamp);
    aclrtSynchronizeDevice();
    printf("%d", stamp);
}`)})
	if recording := c.post("runs/"+a.ID+"/replay", object{}); !strings.Contains(string(recording.body), `"`+a.Stdout+`"`) {
		t.Errorf("the run printed %s, and its replay is %v", a.Stdout, recording)
	}
}

func TestHybridKernelIsLaunchedWithoutABlock(t *testing.T) {
	c := serve(t)
	module := c.expect("ok", "modules", object{"files": object{
		"hybrid.asc": "__simt_vf__ void put(__gm__ int* out) { out[blockIdx.x] = 7; }\n" +
			"__global__ __vector__ void hybrid(__gm__ int* out) { asc_vf_call<put>(dim3(1), out); }",
		"pure.asc": "__global__ void pure(int* out) {}",
	}})
	if listed := string(module.body); strings.Count(listed, `"hybrid":true`) != 1 || len(module.Kernels) != 2 {
		t.Errorf("the module is %v", module)
	}
	launch := object{"module": module.ID, "kernel": "hybrid", "grid": 2, "args": []any{object{"length": 2}}}
	run := "runs/" + c.expect("ok", "launches", launch).ID
	recording := decodeAnswer[replay.Recording](t, c.post(run+"/replay", object{"block": []int{1, 0, 0}, "seek": object{"line": 1, "pipe": "V"}}))
	if !recording.Hybrid || recording.Focus == nil || recording.Steps[*recording.Focus].Function != "put" {
		t.Fatalf("the replay is %+v", recording)
	}
	question := replay.WriterRequest{Block: recording.Block, Step: recording.Total, Space: replay.Global, Address: recording.Objects[0].Address + 4, DType: "int32"}
	if w := decodeAnswer[struct{ Writer *replay.Touch }](t, c.post(run+"/last-writer", question)).Writer; w == nil || w.Function != "put" || w.Pipe != "V" || w.Value != "7" {
		t.Errorf("the last writer is %+v", w)
	}
	expectJSON(t, c.expect("ok", "launches", launch).Buffers[0], `{"name":"out","dtype":"int32","values":[7,7]}`)
	for _, wrong := range []object{changed(launch, "block", 32), changed(launch, "kernel", "pure")} {
		if a := c.post("launches", wrong); a.code != http.StatusBadRequest || a.Field != "block" {
			t.Errorf("%v gave %v", wrong, a)
		}
	}
}

func TestOutputsWhoseNamesAreNotUTF8StayApart(t *testing.T) {
	a := serve(t).expect("ok", "runs", object{"files": source(`#include <cstdio>
int main() { fputs("1", fopen("\xb0", "w")); fputs("2", fopen("\xb1", "w")); fputs("3", fopen("%B0", "w")); }`)})
	if want := map[string][]byte{"/%B0": {'1'}, "/%B1": {'2'}, "%B0": {'3'}}; !reflect.DeepEqual(a.Outputs, want) {
		t.Errorf("got %q", a.Outputs)
	}
}
