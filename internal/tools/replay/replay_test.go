package replay_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

func rerunOf(t *testing.T, mode session.Mode, source string) (replay.Rerun, *report.Report) {
	t.Helper()
	rerun, result, err := sessiontest.Subject(t, source, session.Options{Mode: mode}).Record(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rerun, result
}

func record(t testing.TB, rerun replay.Rerun, request replay.Request) *replay.Recording {
	t.Helper()
	recording, err := rerun.Record(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

// story gives a thread's history as lines of "LINE: events".
func story(t *testing.T, rerun replay.Rerun, thread uint32) string {
	t.Helper()
	history, err := rerun.History(t.Context(), replay.Request{}, machine.Dim3{thread})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, m := range history.Moments {
		events := slices.DeleteFunc(m.Events, func(event string) bool { return strings.Contains(event, "= 0x") })
		if len(events) > 0 {
			fmt.Fprintf(&text, "\n%d: %s", m.Line, strings.Join(events, "; "))
		}
	}
	return fmt.Sprintf("%s\n%s at %d", &text, history.Ending.Reason, history.Ending.Line)
}

func TestIdleThreadsOfVecAddLeaveAtTheBoundsCheck(t *testing.T) {
	recording := record(t, caseOf(t, "vec_add.asc").Rerun(), replay.Request{Block: [3]uint32{3}})
	const idle = 0xffffff00 // threads 232 to 255 are these lanes of warp 7
	left := slices.DeleteFunc(slices.Clone(recording.Endings), func(e replay.Ending) bool { return e.Reason == replay.Finished })
	if len(left) != 1 || left[0].Warp != 7 || left[0].Mask != idle || left[0].Reason != replay.Left || left[0].Line != 9 || !left[0].Idle {
		t.Errorf("the endings are %+v", recording.Endings)
	}
	accesses := 0
	for _, step := range recording.Steps {
		for _, access := range step.Accesses {
			if accesses++; step.Warp == 7 && access.Mask&idle != 0 {
				t.Errorf("idle lanes make the access %+v", access)
			}
		}
	}
	if i, _ := recording.StateAfter(recording.Total).Value(232, "vec_add", "i"); accesses != 3*8 || i != "1000" {
		t.Errorf("%d accesses; thread 232 has i = %s", accesses, i)
	}
}

func TestHistoryNamesVariablesAndElements(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
struct Item { int key; float weight; };
__aicore__ int twice(int value) { int result = 2 * value; return result; }
__global__ void k(float2* pairs, Item* items, int* count, int* rest) {
    __ubuf__ float tile[2][4];
    int t = threadIdx.x, local[3];
    for (int i = 0; i < 2; i++) local[i + 1] = twice(t + i);
    tile[t / 4][t % 4] = local[t % 2 + 1] + 0.5f;
    asc_syncthreads();
    float2 pair = pairs[t];
    items[t].weight = tile[0][1] + sinf(pair.x + pair.y * t);
    int ticket = asc_atomic_add(count, 2);
    rest[t] = ticket;
}
int main() { int* ints = zeros<int>(20); k<<<1, 8, 0, stream>>>(zeros<float2>(8), zeros<Item>(8), ints, ints + 4); }`)
	const want = `
6: t = 5
7: i = 0
3: value = 5; result = 10
7: writes local[1] = 10
7: i = 1
3: value = 6; result = 12
7: writes local[2] = 12
7: i = 2
8: reads local[2] = 12; writes tile[1][1] = 12.5
9: waits at the barrier
10: reads pairs[5].x = 0; reads pairs[5].y = 0; pair.x = 0; pair.y = 0
11: reads tile[0][1] = 4.5; writes items[5].weight = 4.5
12: updates count[0] from 10 to 12; ticket = 10
13: writes rest[5] = 10
finished at 13`
	if got := story(t, rerun, 5); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

const summing = `
__global__ void k(int* out) {
    __ubuf__ int sums[64];
    int sum = 0;
    for (int i = 0; i < 50; i++) {
        sum += i * threadIdx.x;
        sums[threadIdx.x] = sum;
        if (i == 30 && threadIdx.x == 40)
            out[0] = sum;
        asc_syncthreads();
    }
}
int main() { k<<<2, 64, 0, stream>>>(zeros<int>(1)); }`

func TestAWindowStartsWhereTheStepsBeforeItLead(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, summing)
	whole := record(t, rerun, replay.Request{})
	for _, from := range []int{1, 17, whole.Total / 2, whole.Total} {
		window := record(t, rerun, replay.Request{From: from, Limit: 20})
		if window.First != from || window.Total != whole.Total || !reflect.DeepEqual(window.Steps, whole.Steps[from:min(from+20, whole.Total)]) {
			t.Errorf("the window from %d has other steps", from)
		}
		for thread := range 64 {
			got, _ := window.StateAfter(from-1).Value(thread, "k", "sum")
			if want, _ := whole.StateAfter(from-1).Value(thread, "k", "sum"); got != want {
				t.Errorf("before step %d, thread %d has sum = %s, want %s", from, thread, got, want)
			}
		}
		before := *whole
		before.Steps = whole.Steps[:from]
		for offset, want := range written(&before)[0] {
			if got := window.Objects[0].Initial[offset/4]; got != want {
				t.Errorf("before step %d, sums[%d] = %s, want %s", from, offset/4, got, want)
			}
		}
	}
}

func TestSeekFindsALineInBothDirections(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, summing)
	whole := record(t, rerun, replay.Request{})
	only := slices.IndexFunc(whole.Steps, func(s replay.Step) bool { return s.Line == 9 })
	for _, c := range []struct {
		from  int
		seek  replay.Seek
		found bool
	}{
		{0, replay.Seek{Line: 9}, true}, {only, replay.Seek{Line: 9}, false},
		{whole.Total, replay.Seek{Line: 9, Backward: true}, true}, {only, replay.Seek{Line: 9, Backward: true}, false},
		{0, replay.Seek{Line: 9, Thread: new(40)}, true}, {0, replay.Seek{Line: 9, Thread: new(41)}, false},
		{only - 1, replay.Seek{Warp: new(1)}, true}, {0, replay.Seek{Line: 9, Warp: new(0)}, false},
	} {
		r := record(t, rerun, replay.Request{From: c.from, Limit: 10, Seek: &c.seek})
		if (r.Focus != nil) != c.found || c.found && (*r.Focus != only || r.Steps[only-r.First].Line != 9) {
			t.Errorf("%+v from %d: the focus is %v in a window from %d", c.seek, c.from, r.Focus, r.First)
		}
	}
}

func TestLastWriterLooksAcrossBlocksLaunchesAndTheHost(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__global__ void fill(int* data) {
    if (threadIdx.x > 0) data[blockIdx.x * 64 + threadIdx.x] = 100 * blockIdx.x + threadIdx.x;
}
__global__ void use(int* data) {
    __ubuf__ int copy[4];
    copy[threadIdx.x] = data[171];
    data[171] = -1;
}
int main() { int* data = zeros<int>(192); fill<<<3, 64, 0, stream>>>(data); use<<<1, 2, 0, stream>>>(data); }`)
	recording := record(t, rerun, replay.Request{Launch: 1})
	reading := slices.IndexFunc(recording.Steps, func(s replay.Step) bool { return s.Line == 7 })
	writer := func(element string, step int) *replay.Touch {
		question, err := recording.WriterOf(element, step, 0)
		if err != nil {
			t.Fatal(err)
		}
		touch, err := rerun.LastWriter(t.Context(), question)
		if err != nil {
			t.Fatal(err)
		}
		return touch
	}
	got := writer("data[171]", reading)
	if got == nil || got.Kernel != "fill" || got.Block[0] != 2 || got.Thread != 43 || got.Line != 3 || got.Value != "243" {
		t.Fatalf("data[171] was written by %+v", got)
	}
	if step := record(t, rerun, replay.Request{Block: got.Block}).Steps[got.Step]; step.Warp != 1 || len(step.Accesses) != 1 {
		t.Errorf("its step is %+v", step)
	}
	if got := writer("data[171]", reading+1); got.Launch != 1 || got.Thread != 1 || got.Step != reading+1 || got.Value != "-1" {
		t.Errorf("a step later, data[171] was written by %+v", got)
	}
	if got := writer("data[64]", reading); got.Host != "aclrtMemset" || got.Value != "0" {
		t.Errorf("data[64] was written by %+v", got)
	}
	if got := writer("copy[1]", reading); got.Thread != 1 || got.Value != "243" || writer("copy[2]", reading) != nil {
		t.Errorf("copy[1] was written by %+v", got)
	}
}

func TestLastWriterGivesAllOfAPointer(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__global__ void k(int** table) { table[1] = (int*)0x1280000100; }
int main() { k<<<1, 1, 0, stream>>>(zeros<int*>(2)); }`)
	recording := record(t, rerun, replay.Request{})
	question, err := recording.WriterOf("table[1]", recording.Total-1, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := rerun.LastWriter(t.Context(), question); err != nil || got == nil || got.Value != "0x1280000100" {
		t.Errorf("table[1] was written by %+v: %v", got, err)
	}
}

func TestFindingLeadsToBothSidesOfARace(t *testing.T) {
	rerun, result := rerunOf(t, session.ModeCheck, `
__global__ void k(int* out, int racy) {
    __ubuf__ int values[64];
    values[threadIdx.x] = threadIdx.x + 1;
    if (!racy) asc_syncthreads();
    if (threadIdx.x >= 32) out[threadIdx.x] = values[threadIdx.x - 32];
}
int main() { int* out = zeros<int>(64); for (int racy : {0, 1}) k<<<1, 64, 0, stream>>>(out, racy); }`)
	if len(result.Findings) == 0 || result.Findings[0].Kind != report.Race {
		t.Fatalf("the findings are %+v", result.Findings)
	}
	r := record(t, rerun, replay.Request{Finding: &result.Findings[0], Limit: 4})
	if r.Launch != 1 || r.Focus == nil || len(r.Marks) != 1 || r.Steps[*r.Focus-r.First].Line != result.Findings[0].Line {
		t.Fatalf("launch %d, focus %v, marks %+v", r.Launch, r.Focus, r.Marks)
	}
	mark := r.Marks[0]
	if other := mark.Other; mark.Thread != 32 || r.Objects[*mark.Object].Name != "values" || other == nil || other.Thread != 0 || other.Line != 4 || other.Op != replay.Write {
		t.Errorf("the mark is %+v, and its other side %+v", mark, other)
	}
}

func TestFaultEndsTheRecording(t *testing.T) {
	rerun, result := rerunOf(t, session.ModeRun, `
__global__ void k(int* out) {
    out[threadIdx.x] = 100 / ((int)threadIdx.x - 35);
}
int main() { k<<<2, 96, 0, stream>>>(zeros<int>(96)); }`)
	r := record(t, rerun, replay.Request{Finding: &result.Findings[0]})
	lanes := map[replay.Reason][3]uint32{}
	for _, e := range r.Endings {
		masks := lanes[e.Reason]
		masks[e.Warp] |= e.Mask
		lanes[e.Reason] = masks
	}
	const all = 1<<32 - 1
	want := map[replay.Reason][3]uint32{replay.Finished: {all}, replay.Faulted: {0, 8}, replay.Stopped: {0, all - 8, all}}
	if !reflect.DeepEqual(lanes, want) || *r.Focus != r.Total-1 {
		t.Errorf("the endings are %x, and the focus %d of %d", lanes, *r.Focus, r.Total)
	}
	for field, request := range map[string]replay.Request{
		"launch": {Launch: 1}, "block": {Block: [3]uint32{1}}, "limit": {Limit: replay.MaxWindow + 1}, "from": {From: -1}, "finding": {Finding: &report.Finding{}},
	} {
		_, err := rerun.Record(t.Context(), request)
		if wrong, ok := errors.AsType[*replay.RequestError](err); !ok || wrong.Field != field {
			t.Errorf("%+v gives %v", request, err)
		}
	}
}

func TestEndlessBlockGivesAWindow(t *testing.T) {
	subject := sessiontest.Subject(t, `
__global__ void k(int* out) { for (int i = 0;; i++) out[0] = i; }
int main() { k<<<1, 1, 0, stream>>>(zeros<int>(1)); aclrtSynchronizeStream(stream); }`, session.Options{Timeout: time.Minute})
	r := record(t, subject.Rerun(), replay.Request{From: 1000, Limit: 2})
	if i, _ := r.StateAfter(1001).Value(0, "k", "i"); !r.More || len(r.Steps) != 2 || i != "1002" {
		t.Errorf("more: %v; %d steps; i = %s", r.More, len(r.Steps), i)
	}
}

func TestClocksRandomNumbersAndInputAreReplayed(t *testing.T) {
	subject := sessiontest.Subject(t, `
__global__ void k(int64_t wall, int64_t steady, uint32_t random, int typed) {}
int main() {
    int64_t wall = std::chrono::system_clock::now().time_since_epoch().count(), steady = std::chrono::steady_clock::now().time_since_epoch().count();
    uint32_t random = std::random_device()();
    int typed = 0;
    scanf("%d", &typed);
    printf("%lld %lld %u %d", (long long)wall, (long long)steady, random, typed);
    k<<<1, 1, 0, stream>>>(wall, steady, random, typed);
}`, session.Options{Stdin: strings.NewReader("42")})
	rerun, first, err := subject.Record(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r := record(t, rerun, replay.Request{})
	var seen []string
	for _, name := range []string{"wall", "steady", "random", "typed"} {
		value, _ := r.StateAfter(r.Total).Value(0, "k", name)
		seen = append(seen, value)
	}
	if got := strings.Join(seen, " "); got != first.Stdout || seen[3] != "42" {
		t.Errorf("the run had %s, and its replay %s", first.Stdout, got)
	}
}

func TestWriterOfAStructAsksForAMember(t *testing.T) {
	recording := &replay.Recording{Objects: []replay.Object{{Name: "total", DType: "int32", ElementSize: 4, Length: 1, Address: 16}, {
		Name: "p", DType: "float32", ElementSize: 4, Length: 12, Shape: []uint64{6, 2}, Address: 64, Members: []replay.Member{{Name: ".x"}, {Name: ".y", Offset: 4}},
	}}}
	if _, err := recording.WriterOf("p[5]", 0, 0); err == nil || !strings.Contains(err.Error(), "such as p[5].x") {
		t.Errorf("a whole struct gives %v", err)
	}
	for element, address := range map[string]uint32{"p[5].y": 108, "*total": 16} {
		if question, err := recording.WriterOf(element, 0, 0); err != nil || question.Address != machine.Address(address) {
			t.Errorf("%s is at %d, not %d: %v", element, question.Address, address, err)
		}
	}
}

func TestAThreadLeavesAtItsBranch(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__global__ void k(float* out, int n) {
    bool outside = threadIdx.x >= n;
    out[threadIdx.x] = 1;
    if (outside) return;
    out[threadIdx.x] = 2;
}
int main() { k<<<1, 2, 0, stream>>>(zeros<float>(2), 1); }`)
	if got := story(t, rerun, 1); !strings.HasSuffix(got, "left at 5") {
		t.Errorf("got%s", got)
	}
}

func FuzzWriterOf(f *testing.F) {
	recording := &replay.Recording{Objects: []replay.Object{{Name: "tile", ElementSize: 4, Length: 12, Shape: []uint64{3, 4}, Address: 64}, {
		Name: "p", DType: "float32", ElementSize: 4, Length: 12, Shape: []uint64{6, 2}, Address: 64, Members: []replay.Member{{Name: ".x"}, {Name: ".y", Offset: 4}},
	}}}
	for _, element := range []string{"tile[2][3]", "tile[11]", "tile", "tile[3][0]", "tile[-1]", "x[", "p[5].y", "p[6].x", "tile[1][1][1]"} {
		f.Add(element)
	}
	f.Fuzz(func(t *testing.T, element string) {
		if question, err := recording.WriterOf(element, 0, 0); err == nil && (question.Address < 64 || question.Address >= 64+48) {
			t.Errorf("%q is at %d", element, question.Address)
		}
	})
}

func TestStepsComeInTheOrderOfTheSource(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
struct Range { int64_t low; int high; };
__global__ void k(float* out, Range range) {
    float* mine = out + 3 * threadIdx.x;
    mine[0] = range.low;
    mine[1] = range.high;
    mine[2] = 3;
}
int main() { k<<<1, 2, 0, stream>>>(zeros<float>(6), Range{1, 2}); }`)
	const want = `
3: range.low = 1; range.high = 2
5: writes out[3] = 1
6: writes out[4] = 2
7: writes out[5] = 3
finished at 7`
	if got := story(t, rerun, 1); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestFindingHasItsLaunch(t *testing.T) {
	rerun, result := rerunOf(t, session.ModeCheck, `
__global__ void k(int* out, int bug) {
    int value;
    if (bug != 1 || blockIdx.x != 2) value = 1;
    out[blockIdx.x] = value;
}
int main() {
    int* out[3] = {zeros<int>(3), zeros<int>(3), zeros<int>(3)}, host[3];
    for (int i : {0, 1, 2}) k<<<i == 1 ? 3 : 1, 1, 0, stream>>>(out[i], i);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(host, 12, out[1], 12, ACL_MEMCPY_DEVICE_TO_HOST);
}`)
	// This one is told only when the host takes the value, after a further launch.
	finding := result.Findings[0]
	if finding.Kind != report.Uninitialized || finding.Launch == nil || *finding.Launch != 1 {
		t.Fatalf("the finding is %+v", finding)
	}
	finding.Launch = nil // as in a report of the last release
	if r := record(t, rerun, replay.Request{Finding: &finding}); r.Launch != 1 || r.Block[0] != 2 || r.Focus == nil || r.Steps[*r.Focus-r.First].Line != 5 {
		t.Errorf("launch %d, block %v, focus %v", r.Launch, r.Block, r.Focus)
	}
}

func TestWriterBeforeTheFirstStep(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__global__ void k(int* total) { *total += 5; }
int main() { k<<<2, 1, 0, stream>>>(zeros<int>(1)); }`)
	question, err := record(t, rerun, replay.Request{Block: [3]uint32{1}}).WriterOf("*total", 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	for before, want := range map[bool]string{true: "5", false: "10"} {
		question.Before = before
		if got, err := rerun.LastWriter(t.Context(), question); err != nil || got == nil || got.Value != want {
			t.Errorf("before: %v, the writer is %+v: %v", before, got, err)
		}
	}
}
