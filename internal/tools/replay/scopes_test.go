package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

// scopes gives "LINE: variables" for each step of a single thread on some lines, without pointers.
func scopes(r *replay.Recording, lines ...int) (text string) {
	values := make([]string, len(r.Variables))
	for _, step := range r.Steps {
		for _, drop := range step.Drops {
			values[drop.Variable] = ""
		}
		for _, set := range step.Sets {
			values[set.Variable] = r.Variables[set.Variable].Name + "=" + set.Values[0]
		}
		if slices.Contains(lines, step.Line) {
			live := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" || strings.Contains(v, "=0x") })
			text += fmt.Sprintf("\n%d: %s", step.Line, strings.Join(live, " "))
		}
	}
	return text
}

func TestVariablesLiveOnlyInTheirScope(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__aicore__ int next(int v) {
    int w = v + 1;
    return w;
}
__aicore__ int sum_to(int n) {
    int below = n > 0 ? sum_to(n - 1) : 0;
    int all = below + n;
    return all;
}
__global__ void k(int* out) {
    for (int j = 0; j < 2; j++) out[j] = j; for (int j = 5; j < 6; j++) out[j] = j;
    for (int j = 0; j < 2; j++) {
        out[j] = 1;
        int late = j + 7;
        out[late] = 2;
    }
    out[0] = next(1) + next(10);
    out[1] = sum_to(2);
}
int main() { k<<<1, 1, 0, stream>>>(zeros<int>(16)); }`)
	const want = `
12: j=0
12: j=1
12: j=5
12: j=6
14: j=0
16: j=0 late=7
14: j=1
16: j=1 late=8
2: v=1
3: v=1 w=2
2: v=10
3: v=10 w=11
18: 
8: n=2 n=1 n=0 below=0 all=0
8: n=2 n=1 below=0 all=1
8: n=2 below=1 all=3`
	if got := scopes(record(t, rerun, replay.Request{}), 2, 3, 8, 12, 14, 16, 18); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestAssignmentsAreOnTheirOwnLines(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
struct Pair { int x, y; };
__global__ void k(int* out, Pair* pairs) {
    Pair a, b;
    float unset;
    int* p;
    int sum = 0;
    for (int j = 1; j < 3; j++) sum += out[j] + j;
    a = pairs[0];
    b = a;
    out[0] = b.x + b.y;
    b.x = 7;
    p = out + 1;
    if (sum > 0) unset = 3;
    *p = b.x + unset;
}
int main() { k<<<1, 1, 0, stream>>>(zeros<int>(4), zeros<Pair>(1)); }`)
	const want = `
7: sum = 0
8: reads out[1] = 0; j = 1; sum = 1
8: reads out[2] = 0; j = 2; sum = 3
8: j = 3
9: reads pairs[0].x = 0; reads pairs[0].y = 0; a.x = 0; a.y = 0
10: b.x = 0; b.y = 0
11: writes out[0] = 0
12: b.x = 7
14: unset = 3
15: writes out[1] = 10
finished at 15`
	if got := story(t, rerun, 0); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
	steps := record(t, rerun, replay.Request{}).Steps
	if !slices.IsSortedFunc(steps, func(a, b replay.Step) int { return a.Line - b.Line }) {
		t.Errorf("a step goes back to an earlier line: %+v", steps)
	}
}

func TestAValueThatIsNotComputedOutdatesTheOneBefore(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
struct Pair { int x; long y; };
__global__ void k(int* out, int n) {
    Pair p = {1, 2};
    int* q = out;
    out[0] = p.x + p.y + *q;
    p.x = n + 1;
    p.y = n;
    q = out + 2;
    out[1] = 7;
}
int main() { k<<<1, 1, 0, stream>>>(zeros<int>(4), 5); }`)
	const want = "\n6: n=5 p.x=1 p.y=2\n10: n=5 p.x=? p.y=? q=?"
	if got := scopes(record(t, rerun, replay.Request{}), 6, 10); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestIdlenessIsBlamedOnTheConditionThatGuardsTheWork(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__global__ void k(int* out, int* flags, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (threadIdx.x == 1) { flags[0] = 1; flags[1] = 2; flags[2] = 3; }
    if (i < n) out[i] = i;
    asc_syncthreads();
    if (threadIdx.x == 0) flags[3] = 1;
}
int main() { k<<<3, 64, 0, stream>>>(zeros<int>(192), zeros<int>(4), 100); }`)
	// The last block has no thread that works.
	for block := uint32(1); block < 3; block++ {
		history, err := rerun.History(t.Context(), replay.Request{Block: [3]uint32{block}}, machine.Dim3{40})
		if err != nil || history.Ending.Reason != replay.Left || !history.Ending.Idle || history.Ending.Line != 5 {
			t.Errorf("in block %d the ending is %+v: %v", block, history.Ending, err)
		}
	}
}

func TestAWindowBeyondALongBlockHasItsEnd(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__global__ void k(int* out) { for (int i = 0; i < 300000; i++) out[0] = i; }
int main() { k<<<1, 1, 0, stream>>>(zeros<int>(1)); }`)
	if r := record(t, rerun, replay.Request{Limit: 1}); !r.More || len(r.Endings) != 0 {
		t.Errorf("the first window has the endings %+v", r.Endings)
	}
	if r := record(t, rerun, replay.Request{From: 1 << 50}); r.More || r.Total != 300001 || len(r.Endings) != 1 || r.Endings[0].Reason != replay.Finished {
		t.Errorf("%d steps, more: %v, endings %+v", r.Total, r.More, r.Endings)
	}
}

func TestArgumentsComeInOneStep(t *testing.T) {
	rerun, _ := rerunOf(t, session.ModeRun, `
__aicore__ void put(int* to, int at, int value) {
    to[at] = value;
}
__global__ void k(int* out) { put(out, threadIdx.x % 7, threadIdx.x + 1); }
int main() { k<<<1, 1, 0, stream>>>(zeros<int>(1)); }`)
	if got := scopes(record(t, rerun, replay.Request{}), 2, 3); got != "\n2: at=0 value=1\n3: at=0 value=1" {
		t.Errorf("got%s", got)
	}
}
