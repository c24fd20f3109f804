package browser

import (
	"archive/zip"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const outdated = `#status[data-outdated="true"]`

func TestVerdictIsOfTheProgramThatRan(t *testing.T) {
	p := playground(t)
	whole := program("", "1, 1")
	p.fill(editor, strings.Replace(whole, "main", "mian", 1))
	p.perform("run", "compile-error")
	p.await("#findings", "no main function")
	p.click("#tab-launch")
	p.click("#launch-check")
	p.await(`#status[data-state="ok"]`, "from the form")

	p.fill(editor, "__global__ void k() {}\nint main() {}")
	p.perform("check", "ok")
	p.click("#tab-findings")
	p.await("#findings", "No kernel was launched")

	p.fill(editor, whole)
	p.perform("check", "ok")
	p.click("#tab-findings")
	p.await("#findings", "nothing wrong")
	p.click("#tab-settings")
	p.fill("#defines", "N=1")
	p.await(outdated, "edited since")
	p.click("#tab-findings")
	p.await("#findings", "Check it again")
	p.inspectEverywhere("outdated-check")
	p.click("#tab-settings")
	p.fill("#defines", " ")
	p.awaitCount(outdated, 0)
}

func TestSettingsRunAsTheyAreShown(t *testing.T) {
	p := playground(t)
	p.fill(editor, `#include <cstdio>
int main() {
    puts(fopen("input/x.bin", "r") ? "found" : "missing");
    for (char name[] = "a_long_name_A"; name[12] <= 'Z'; name[12]++) fclose(fopen(name, "w"));
}`)
	p.click("#tab-settings")
	for _, field := range []string{"#time-limit", "#seed"} {
		for _, typed := range []string{"5s", "10,000", "10.000"} {
			p.fill(field, typed)
			p.perform("run", "refused")
			p.await(field+"-note", "plain digits")
		}
		p.click("#tab-output")
		p.await("#output", "plain digits")
		p.click("#tab-settings")
		p.awaitText(field, "10.000")
		p.fill(field, "900000")
	}
	p.await("#time-limit-note", "300,000 ms, the most that this server allows")

	p.upload("#inputs", map[string]string{"x.bin": "x"})
	p.fill(".input-file input", "input")
	p.press("/")
	p.await("#inputs-note", "cannot be an input's path")
	p.inspectEverywhere("settings")
	p.fill(".input-file input", "input/")
	p.press("x.bin")
	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.await(output, "found")
	p.await("#time-limit-cut", "300,000 ms")

	p.await("#outputs", "26 files")
	if !eval[bool](p, `() => document.querySelector("#output .viewer").clientHeight >= document.querySelector("#outputs").clientHeight`) {
		t.Error("the list of files has squeezed the output")
	}
	p.inspectEverywhere("many-outputs")
}

func TestFormGivesNoResultFromOutsideItsBuffers(t *testing.T) {
	p := playground(t)
	p.tolerated = "400"
	const source = `template <typename T> __global__ void scale(const T* x, T* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}`
	p.fill(editor, source)
	p.click("#tab-launch")
	p.fill("#instance", "scale<flo")
	p.await("#launch-form .callout")
	p.click("#tab-threads")
	p.click("#tab-launch")
	p.await("#launch-form .callout")
	p.inspectEverywhere("bad-instance")
	p.fill("#instance", "scale<float>")
	p.fill("#launch-block", "1,024")
	p.await("#launch-block-note", "one number or several")
	p.perform("run", "refused")
	p.fill("#launch-block", "256")

	p.choose("#arg-x-pattern", "list")
	p.awaitText("#arg-n", "4")
	p.perform("profile", "ok")
	cost := p.text("#total-cost b")
	p.click("#tab-launch")
	p.await("#results tbody", "2 4 6 8 0")
	p.fill("#arg-n", "5")
	p.await("#results .outdated")
	p.inspectEverywhere("outdated-results")
	p.perform("run", "fault")
	p.await(`[data-kind="out-of-bounds"]`, "x[4]")
	p.await("#no-result")
	p.awaitCount("#results", 0)
	p.inspectEverywhere("short-buffer")

	// A profile that faults is neither a gain nor the next one's baseline.
	p.fill("#arg-n", "4")
	p.fill(editor, strings.Replace(source, "if (i < n)", "if (i == 0) __builtin_trap();\n    if (i < n)", 1))
	p.perform("profile", "fault")
	p.await("#unfinished-profile")
	p.awaitCount(".totals .change", 0)
	p.inspectEverywhere("faulted-profile")
	p.fill(editor, source)
	p.perform("profile", "ok")
	p.await("#total-cost", cost, "as before")
}

func TestDataFilesAreReadRightOrRefused(t *testing.T) {
	p := playground(t)
	p.tolerated = "400"
	p.fill(editor, "__global__ void k(const float* x, const int* labels) {}")
	p.click("#tab-launch")
	p.choose("#arg-x-pattern", "file")
	const header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1,), }\n"
	wide := "\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header + "\x00\x00\x00\x00\x00\x00\xf8\x3f"
	for _, c := range []struct{ name, content, note string }{
		{"pandas.csv", ",a\n0,1.5\n1,2.5\n", "may be row numbers"},
		{"commas.csv", "1,5\n2,25\n", "decimal comma"},
		{"wide.npy", wide, "converted from float64"},
		{"one.npz", zipped(t, "x.npy", wide), "1 element"},
		{"rows.json", "[[1, 2, 3], [4, 5, 6]]", "2 × 3 elements"},
		{"text.dat", "1.5 2.5\n3 4\n", "read as a table"},
		{"sheet.xlsx", "12345678", "must be a .npy"},
	} {
		p.upload("#arg-x", map[string]string{c.name: c.content})
		p.await("#arg-x-note", c.note)
	}
	p.choose("#arg-x-pattern", "zeros")
	p.choose("#arg-labels-pattern", "file")
	p.upload("#arg-labels", map[string]string{"savetxt.txt": "1.000000000000000000e+00\n2.500000000000000000e+01\n"})
	p.await("#arg-labels-note", "2 elements")
	p.perform("run", "ok")
	p.choose("#result-buffer", "labels")
	p.await("#results tbody", "1 25")
}

func zipped(t *testing.T, name, content string) string {
	t.Helper()
	var file strings.Builder
	archive := zip.NewWriter(&file)
	if err := errors.Join(archive.AddFS(fstest.MapFS{name: {Data: []byte(content)}}), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}
