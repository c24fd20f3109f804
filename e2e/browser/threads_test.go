package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// withHost is a program whose kernels start on line 2, and whose main has a Device.
func withHost(kernels, main string) string {
	return "#include \"host.h\"\n" + kernels + "\nint main() {\n    Device device;\n" + main + "\n}\n"
}

// playgroundWithHost opens an example that has host.h beside it.
func playgroundWithHost(t *testing.T) *page {
	t.Helper()
	p := playground(t)
	p.openExample("02_indices.asc")
	return p
}

func (p *page) runToLine(line, source string) {
	p.t.Helper()
	p.clickText("#editor .cm-lineNumbers .cm-gutterElement", line)
	p.await("#step-line", source)
}

func (p *page) refute(selector string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if shown := p.text(selector); strings.Contains(shown, part) {
			p.t.Errorf("%s shows %q, with %q", selector, shown, part)
		}
	}
}

func TestThreadsTellsEachThreadsFate(t *testing.T) {
	p := playgroundWithHost(t)
	p.fill(editor, withHost(`__global__ void k(int* out, int n) {
    int i = blockIdx.x * 32 + threadIdx.x;
    if (i < n) out[i] = i;
}`, `    DeviceArray<int> out(100);
    k<<<2, 32, 0, device.stream>>>(out.data, 64);
    k<<<4, 32, 0, device.stream>>>(out.data, 101);
    k<<<4, 32, 0, device.stream>>>(out.data, 100);
    device.wait();`))
	p.perform("check", "fault")
	p.await("#thread", "Thread 4", "with a finding", "Out of bounds")
	p.await("#block", "Block 3", "4 finished", "27 idle", "1 with a finding")
	p.await(`.block.blamed`, "3")
	p.saveScreenshot("threads-finding")
	if launch := eval[string](p, `() => document.querySelector("#launch-choice").value`); launch != "1" {
		t.Errorf("launch %s is open", launch)
	}
	p.choose("#launch-choice", "2")
	p.await("#block", "Block 0")
	p.awaitCount(".block.blamed", 0)

	// On a phone the step lies below the findings.
	p.do(chromedp.EmulateViewport(320, 640))
	p.clickText(".finding .button", "Go to its step")
	p.await("#warp", "Block 3", "outside the object")
	if top := eval[float64](p, `() => document.querySelector("#studied").getBoundingClientRect().top`); top < 0 || top > 320 {
		t.Errorf("the finding's step is %g px from the top of the screen", top)
	}
	p.saveScreenshot("step-phone")
	p.do(chromedp.EmulateViewport(1280, 720))

	p.click("#tab-threads")
	p.fill(editor, withHost(`__global__ void k(int* out) {
    int x = threadIdx.x, y = threadIdx.y;
    if (x < 6 && y < 3)
        for (int i = 0; i < 300000; i++) out[y * 8 + x] = i;
    if (x + y == 0) out[31] = -1;
}`, `    DeviceArray<int> out(32);
    k<<<1, dim3(8, 4), 0, device.stream>>>(out.data);
    device.wait();`))
	p.perform("run", "ok")
	p.await("#block", "18 finished", "14 idle threads (6–7, 0–2), (0–7, 3) turned away at", "if (x < 6 && y < 3)")
	p.saveScreenshot("threads-idle")
	p.click("#tab-step")
	p.click("#step-last")
	p.await("#step-line", ":7")
	if number, total, _ := strings.Cut(p.text("#step-number"), " / "); number != total {
		t.Errorf("the last step is %s of %s", number, total)
	}

	// Either block may end a plain run, but in a replay the short one overtakes the other.
	p.click("#tab-threads")
	p.fill(editor, withHost(`__global__ void k(int* out, int zero) {
    int sum = 0;
    for (int i = 0; i < (blockIdx.x == 0 ? 200000 : 1); i++) sum += asc_atomic_add(out, i);
    out[1] = sum / zero;
}`, `    DeviceArray<int> out(2);
    k<<<2, 1, 0, device.stream>>>(out.data, 0);
    device.wait();`))
	p.perform("run", "fault")
	p.await("#block", "Block 1", "1 faulted")
}

func TestStepShowsOnlyWhatIsSo(t *testing.T) {
	p := playgroundWithHost(t)
	p.fill(editor, withHost(`__aicore__ int next(int v) {
    int w = v + 1;
    return w;
}
__global__ void add(int* total) { *total += 5; }
__global__ void k(float* out) {
    float2 pair;
    for (int j = 0; j < 3; j++) out[j] = 9.7514e-06f * (j + 1);
    for (int j = 0; j < 2; j++) {
        out[4 + j] = next(j) + next(10);
    }
    pair = make_float2(out[0], 2);
    out[7] = pair.x + pair.y;
}`, `    DeviceArray<float> out(8), unset(8);
    DeviceArray<int> total(indices<int>(1));
    k<<<1, 1, 0, device.stream>>>(out.data);
    for (int round : {0, 1}) add<<<1, 1, 0, device.stream>>>(total.data);
    device.wait();
    unset.download();`))
	p.perform("check", "ok")
	p.await(`[data-kind="uninitialized"]`, "host.h:", "called from 02_indices.asc:23", "called from 02_indices.asc:18")
	p.click(`[data-kind="uninitialized"] .remark-title`)
	p.await(cursorLine, "unset.download();")
	p.await("#editor .remark", "never written")
	p.saveScreenshot("called-from")

	p.click("#step-through")
	p.await("#step-line")
	p.runToLine("9", "j < 3")
	p.await("#step", "out[0] ← ", "j = 0")
	p.press(kb.F10)
	p.await("#step", "out[1] ← ", "j = 1")
	p.await(`.cell[data-cell="0"]`, "9.7514e-06")
	if eval[bool](p, `() => [...document.querySelectorAll(".cell")].some((c) => c.scrollWidth > c.clientWidth || c.offsetHeight > 40)`) {
		t.Error("a cell has no room for its number")
	}
	p.saveScreenshot("step-cells")
	p.runToLine("3", "int w")
	p.await("#variables", "j = 0", "v = 0", "w = 1")
	p.refute("#variables", "j = 3")
	p.press(kb.F10)
	p.await("#variables", "v = 10")
	p.refute("#variables", "w =")
	p.runToLine("13", "pair = ")
	p.await("#variables .changed", "pair.x = 9.7514e-06", "pair.y = 2")
	p.refute("#variables", "j =", "v =")

	p.click("#tab-threads")
	p.choose("#launch-choice", "2")
	p.click("#step-through")
	p.click(".access.read .element")
	p.await("#last-writer", "#1 add", "← 5")
	p.click(".access.read .element")
	p.await("#last-writer", "aclrtMemcpy", "called from 02_indices.asc:19")
}
