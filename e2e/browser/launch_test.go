package browser

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func TestLaunchFromTheForm(t *testing.T) {
	p := playground(t)
	p.fill(editor, `struct Line { float slope, offset; };
__global__ void apply(const float* x, float* y, Line line, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = line.slope * x[i] + line.offset;
}`)
	p.click("#tab-launch")
	p.fill("#launch-grid", "256, 256")
	p.await("#launch-grid-note", "65,536 blocks", "at most 65,535")
	p.fill("#launch-grid", "1")
	p.fill("#launch-block", "4")
	p.await("#launch-block-note", "4 threads", "wastes 28 lanes")
	p.fill(`[id="arg-line.slope"]`, "2")
	p.fill(`[id="arg-line.offset"]`, "half")
	p.await(`[id="arg-line.offset-note"]`, "not a number")
	p.fill(`[id="arg-line.offset"]`, "0.5")
	p.click("#launch-kernel")
	p.await("#results tbody", "0.5 2.5 4.5 6.5")

	p.choose("#arg-x-pattern", "file")
	p.upload("#arg-x", map[string]string{"x.csv": "x\n10\n20\n30\n40\n"})
	p.await("#arg-x-note", "4 elements")
	p.perform("run", "ok")
	p.await("#results tbody", "20.5 40.5 60.5 80.5")
	for _, view := range []string{"plot", "heat"} {
		p.click(`#result-view [value="` + view + `"]`)
		p.await("#results", "from 20.5 to 80.5")
		if !eval[bool](p, `() => {
			const canvas = document.querySelector(".chart");
			return canvas.toDataURL() !== canvas.cloneNode().toDataURL();
		}`) {
			t.Errorf("the %s is blank", view)
		}
	}

	p.click("#copy-curl")
	p.await("#handout textarea", "curl")
	command := eval[string](p, `() => document.querySelector("#handout textarea").value`)
	result := e2etest.Finish(t, e2etest.Command(t, t.TempDir(), "sh", "-c", command))
	if !strings.Contains(result.Stdout, "[20.5,40.5,60.5,80.5]") {
		t.Errorf("%s gave %v", command, result)
	}
}

func TestLaunchATemplateKernel(t *testing.T) {
	p := playground(t)
	p.fill(editor, `template <typename T> __global__ void halves(T* out) { out[threadIdx.x] = T(threadIdx.x) / 2; }`)
	p.click("#tab-launch")
	p.fill("#instance", "halves<int>")
	p.click("#launch-kernel")
	p.await("#results tbody", "0 0 1 1 2 2 3 3")
}
