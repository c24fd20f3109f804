package browser

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestWorkSurvivesAReloadAndPickingAnExample(t *testing.T) {
	p := playground(t)
	p.fill(editor, "// my own work")
	p.do(chromedp.Reload())
	p.await(editor, "// my own work")

	p.openExample("02_indices.asc")
	p.fill(editor, "// a second piece")
	p.openExample("01_vec_add.asc")
	p.await(editor, "Adds two vectors")
	p.click("#examples")
	p.awaitCount("#drafts .card", 2)
	p.clickText("#drafts .card", "01_vec_add.asc")
	p.await(editor, "// my own work")
}

func TestEditorCompletesAndExplainsBuiltIns(t *testing.T) {
	p := playground(t)
	x, y := p.locate("#editor .token-builtin", "blockDim")
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	p.await(".help-card", "The number of threads in a block")

	p.fill(editor, " ")
	p.press("asc_syncth")
	p.await(".cm-completionInfo", "Waits for the whole block")
	p.clickText(".cm-tooltip-autocomplete li", "asc_syncthreads")
	p.await("#editor .token-builtin", "asc_syncthreads")
}

func TestFilesDefinesArgumentsInputsAndOutputs(t *testing.T) {
	p := playground(t)
	p.upload("#open-files", map[string]string{"copy.asc": `#include <fstream>
#include <iostream>
#include <string>
#include "twice.h"
int main(int, char** argv) {
    std::string from_file, typed;
    std::ifstream(argv[1]) >> from_file;
    std::cin >> typed;
    std::ofstream("out.txt") << from_file << " " << typed << " " << twice(N);
}`})
	p.await(".files", "copy.asc")
	p.click("#new-file")
	p.press("twice.h" + kb.Enter)
	p.fill(editor, "inline int twice(int n) { return 2 * m; }")
	p.clickText(".files button", "copy.asc")
	p.click("#tab-settings")
	p.fill("#defines", "N=21")
	p.fill("#arguments", "'my input.txt'")
	p.fill("#stdin", "second")
	p.upload("#inputs", map[string]string{"my input.txt": "first"})
	p.await(".input-file", "5 B")

	p.perform("run", "compile-error")
	p.await(`.files [aria-selected="true"]`, "twice.h")
	p.await("#editor .remark", "'m'")
	p.fill(editor, "inline int twice(int n) { return 2 * n; }")
	p.click("#remove-file")
	p.click("#undo")
	p.perform("run", "ok")
	p.clickText("#outputs button", "out.txt")
	if got := string(p.downloaded("out.txt")); got != "first second 42" {
		t.Errorf("the program wrote %q", got)
	}

	p.click("#download")
	content := p.downloaded("copy.zip")
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	p.must(err)
	if header, err := fs.ReadFile(archive, "twice.h"); !bytes.Contains(header, []byte("2 * n")) {
		t.Errorf("the archive's twice.h is %q: %v", header, err)
	}
}
