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

const copyKernel = `__global__ void copy(const float* x, uint8_t* any, float* out) { out[threadIdx.x] = x[threadIdx.x]; }`

func TestFilesAreReadAndWrittenByTheServer(t *testing.T) {
	p := playground(t)
	p.tolerated = "400"
	p.upload("#open-files", map[string]string{"gbk.asc": "// \xba\xba\xd7\xd6\r\n" + copyKernel})
	p.await(editor, "// 汉字")
	p.fill("#launch-grid", "1")
	p.fill("#launch-block", "4")
	p.choose("#arg-x-pattern", "file")
	p.upload("#arg-x", map[string]string{"x.csv": "a,b\n1,2\n,\n3,4\n"})
	p.await("#arg-x-note", "x.csv: line 3 is a row of missing values")
	p.inspectInBothLanguages("refused-file")
	p.perform("run", "refused")

	p.upload("#arg-x", map[string]string{"x.csv": "a;b\n1,5;-0\n3.000,25;nan\n"})
	p.await("#arg-x-note", "2 × 2 elements", "after the heading on line 1")
	p.perform("run", "ok")
	p.await("#results tbody", "1.5 -0 3000.25 NaN")
	p.click("#download-csv")
	if got := string(p.downloaded("out.csv")); got != "1.5\n-0.0\n3000.25\nNaN\n" {
		t.Errorf("the CSV file is %q", got)
	}

	p.click("#download-npy")
	p.choose("#arg-any-pattern", "file")
	p.upload("#arg-any", map[string]string{"out.npy": string(p.downloaded("out.npy"))})
	p.await("#arg-any-note", "4 elements", "float32")
	p.inspectInBothLanguages("read-files")
}

func TestLargeFileIsLaunchedAndDownloaded(t *testing.T) {
	const elements = 1<<21 + 1
	p := playground(t)
	p.fill(editor, copyKernel)
	p.click("#tab-launch")
	p.choose("#arg-x-pattern", "file")
	p.upload("#arg-x", map[string]string{"x.bin": strings.Repeat("\x00\x00\xc0\x3f", elements)})
	p.await("#arg-x-note", "2,097,153 elements")
	p.perform("run", "ok")
	p.await("#results tbody", "1.5 1.5")
	p.choose("#result-buffer", "x")
	p.await("#results", "too large to show")
	p.inspectInBothLanguages("large-buffer")
	p.click("#download-npy")
	if got := len(p.downloaded("x.npy")); got != 128+4*elements {
		t.Errorf("the file has %d bytes", got)
	}
}

func TestInterpretedLaunchSaysWhy(t *testing.T) {
	p := playground(t)
	p.fill(editor, `#include "simt_api/asc_simt.h"
__aicore__ int count(int n) { return n < 2 ? asc_any(1) : count(n - 1) + count(n - 2); }
__global__ void fibonacci(int* out) { out[threadIdx.x] = count(threadIdx.x % 8); }`)
	p.perform("run", "ok")
	p.await("#interpreted", "fibonacci was interpreted", "recurs")
	p.inspectInBothLanguages("interpreted")
	p.click("#language")
	p.await("#interpreted", "此核函数无法编译执行：count(int) 是递归函数")
}
