package search_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/terminal"
)

func TestSearch(t *testing.T) {
	for _, c := range []struct {
		name, source string
		status       report.Status
		// want matches the findings as the terminal shows them.
		want string
	}{
		{"clocks, random numbers and the order of printf do not count", `
__global__ void k(int* sum, int n) { asc_atomic_add(sum, n); if (threadIdx.x % 32 == 0) printf("block %d, ", blockIdx.x); }
int main() {
    int* sum = zeros<int>(1);
    k<<<4, 64, 0, stream>>>(sum, std::random_device()() % 1000);
    printf("%d at %lld\n", fetch(sum), (long long)std::chrono::steady_clock::now().time_since_epoch().count());
}`, report.StatusOK, `^$`},
		{"a missing barrier", `
__global__ void fine(int* out) { out[threadIdx.x] = 7; }
__global__ void k(int* out) {
    __ubuf__ int values[64];
    values[threadIdx.x] = threadIdx.x + 1;
    out[threadIdx.x] = values[63 - threadIdx.x];
}
int main() { int* out = zeros<int>(64); fine<<<1, 64, 0, stream>>>(out); k<<<1, 64, 0, stream>>>(out); printf("%d\n", fetch(out)); }`,
			report.StatusFault, `main.asc:6:\d+: error: seeds 0 and \d print different output: "0" against "64".*first write where they part, in launch 1` +
				`.*--seed 0, thread \(32,0,0\) of block \(0,0,0\) writes 32 to out\[32\].*writes 0 to out\[32\]`},
		{"two writers", `
__global__ void k(float* out) { out[3] = blockIdx.x + 0.5f; }
int main() { float* out = zeros<float>(4); k<<<8, 1, 0, stream>>>(out); return fetch(out + 3) != 7.5f; }`,
			report.StatusFault, `main.asc:2:.*end differently.*in another order.*block \(7,0,0\) writes 7.5 to out\[3\]`},
		{"a file", `
__global__ void k(int* out) { *out = blockIdx.x; }
int main() { int* out = zeros<int>(1); k<<<8, 1, 0, stream>>>(out); int v = fetch(out); FILE* f = fopen("out.bin", "wb"); fwrite(&v, 4, 1, f); fclose(f); }`,
			report.StatusFault, `error: .*write different bytes to .*out.bin`},
		{"tickets that the output does not show", `
__global__ void k(int* next) { next[1 + blockIdx.x] = asc_atomic_add(next, 1); }
int main() { int* next = zeros<int>(9); k<<<8, 1, 0, stream>>>(next); puts(fetch(next + 1) < 8 ? "PASS" : "FAIL"); }`,
			report.StatusOK, `main.asc:2:\d+: warning: .*same output, but copy different data`},
		{"values that change places in what is printed", `
__global__ void k(int* next) { printf("%u:%d ", blockIdx.x, asc_atomic_add(next, 1)); }
int main() { k<<<8, 1, 0, stream>>>(zeros<int>(1)); }`, report.StatusFault, `main.asc:2:\d+: error: .*this call prints different values`},
		{"results that are never fetched", `
__global__ void k(int* out) { *out = blockIdx.x; }
int main() { k<<<8, 1, 0, stream>>>(zeros<int>(1)); }`, report.StatusOK, `main.asc:2:\d+: warning: .*leave different data on the device`},
		{"a copy that does not wait", `
__global__ void k(int* out) { *out = 5; }
int main() {
    int *out = zeros<int>(1), v;
    k<<<1, 1, 0, stream>>>(out);
    aclrtMemcpy(&v, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d\n", v);
}`, report.StatusFault, `main.asc:6:.*"5" against "0".*this aclrtMemcpy reads different data`},
		{"a fault under a later seed", `
__global__ void k(int* flag) { if (blockIdx.x == 0) *flag = 1; else flag[1] = 1 / *flag; }
int main() { int* flag = zeros<int>(2); k<<<2, 1, 0, stream>>>(flag); aclrtSynchronizeStream(stream); }`,
			report.StatusFault, `\[trap.*found with --seed \d`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var live strings.Builder
			r, err := sessiontest.Subject(t, c.source, session.Options{Dir: t.TempDir(), Stdout: &live}).Search(t.Context(), 8)
			if err != nil {
				t.Fatal(err)
			}
			shown := terminal.Style{}.Findings(r)
			if r.Status != c.status || r.Seeds != 8 || !regexp.MustCompile("(?s)"+c.want).MatchString(shown) {
				t.Errorf("%s after %d seeds:\n%s", r.Status, r.Seeds, shown)
			}
			if live.String() != r.Stdout {
				t.Errorf("the first run printed %q, but %q was passed on", r.Stdout, &live)
			}
			t.Log(shown)
		})
	}
}
