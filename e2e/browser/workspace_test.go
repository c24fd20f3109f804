package browser

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func (p *page) awaitText(selector, want string) {
	p.t.Helper()
	p.until(func() string {
		if got := p.text(selector); got != want {
			return selector + " shows " + got + ", not " + want
		}
		return ""
	})
}

func (p *page) doubleClick(selector string) {
	p.t.Helper()
	x, y := p.locate(selector, "")
	p.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	p.settle()
}

// inspectEverywhere also looks at the dark theme on a narrow phone.
func (p *page) inspectEverywhere(name string) {
	p.t.Helper()
	p.inspect(name + "-en")
	p.click("#language")
	p.click("#theme")
	p.do(chromedp.EmulateViewport(320, 700))
	p.inspect(name + "-zh-dark-phone")
	p.do(chromedp.EmulateViewport(1280, 720))
	p.click("#theme")
	p.click("#language")
}

// newTab opens the same address in another tab of the same browser.
func (p *page) newTab() *page {
	p.t.Helper()
	tab := *p
	var closeTab context.CancelFunc
	tab.ctx, closeTab = chromedp.NewContext(p.ctx)
	p.t.Cleanup(closeTab)
	tab.driver = chromium{tab.ctx}
	tab.do(chromedp.Navigate(eval[string](p, `() => location.href`)))
	tab.await(editor)
	return &tab
}

func TestFilesAreNotLost(t *testing.T) {
	p := playground(t)
	p.upload("#open-files", map[string]string{"main.c": "// main\n#include \"t.def\"", "k.h": "// k", "j.h": "// j", "t.def": "// t"})
	p.await(".files", "main.cpp", "k.h", "j.h", "t.def")
	p.await("#notice", "main.c is compiled as C++")

	// A double click removes one file, and each removal has its own undo.
	p.clickText(".files button", "k.h")
	p.doubleClick("#remove-file")
	p.awaitCount(".files button", 3)
	p.clickText(".files button", "j.h")
	p.click("#remove-file")
	p.inspectEverywhere("two-removed")
	p.click("#undo")
	p.awaitText(editor, "// j")
	p.click("#undo")
	p.awaitText(editor, "// k")

	p.upload("#open-files", map[string]string{"k.h": "// other k"})
	p.await("#notice", "Replaced k.h")
	p.clickText(".files button", "j.h")
	p.fill(editor, "// later j")
	p.click("#undo")
	p.awaitText(editor, "// later j")

	// Renaming keeps the history and gives the focus back; leaving the field names the file too.
	p.click("#rename-file")
	p.press("i.h" + kb.Enter)
	p.awaitCount("#editor .cm-line", 1)
	p.press("z", chromedp.ModifierCtrl)
	p.awaitText(editor, "// j")
	p.click("#new-file")
	p.press("n.h" + kb.Enter + "// typed")
	p.awaitText(editor, "// typed")
	p.click("#new-file")
	p.press("left.h")
	p.click("#tab-settings")
	p.await(".files", "i.h", "n.h", "left.h")

	p.upload("#inputs", map[string]string{"x.bin": "data"})
	p.await(".input-file", "4 B")
	p.click("#download")
	archive := string(p.downloaded("main.zip"))
	p.openExample("01_vec_add.asc")
	p.upload("#open-files", map[string]string{"main.zip": archive})
	p.awaitCount(".files button", 6)
	p.awaitText(".input-file input", "x.bin")
	p.clickText(".files button", "k.h")
	p.awaitText(editor, "// k")
}

func TestEachTabKeepsItsProgram(t *testing.T) {
	first := playground(t)
	first.fill(editor, "// first")
	second := first.newTab()
	second.awaitText(editor, "// first")
	second.fill(editor, "// second")

	first.do(chromedp.Reload())
	first.awaitText(editor, "// first")
	second.openExample("02_indices.asc")
	first.do(chromedp.Reload())
	first.awaitText(editor, "// first")
	second.click("#examples")
	second.awaitCount("#drafts .card", 2)
	second.do(chromedp.Reload())
	second.await(".files", "02_indices.asc")
}

func TestWorkspaceOfFormat1OpensWhole(t *testing.T) {
	p := playground(t)
	stored := json.RawMessage(e2etest.Read(t, e2etest.Root(), "frontend/src/state/testdata/workspace-v1.json"))
	eval[chromedp.Void](p, `(stored) => {
		sessionStorage.clear();
		for (const [key, value] of Object.entries(stored)) localStorage.setItem(key, JSON.stringify(value));
	}`, stored)
	p.do(chromedp.Reload())
	p.await(`html[data-theme="dark"] .files`, "pick.asc", "factor.h")
	p.perform("run", "ok")
	p.click(`#result-view [value="table"]`)
	p.await("#results tbody", "303 1203 303 1203")
	p.awaitText("#arg-n", "200")
	p.click("#tab-settings")
	p.awaitText("#defines, #arguments, #seed, #time-limit, #stdin, .input-file input", "K=3 'a b' 7 60000 typed in.txt")
	p.click("#examples")
	p.awaitCount("#drafts .card", 2)
}

func TestTitleAndSharedFindingFollowTheProgram(t *testing.T) {
	p := playground(t)
	title := p.text(".program-title")
	p.editExample("01_vec_add.asc", "x[i] + y[i];", "y[i] + x[i];")
	p.awaitText(".program-title", title+" (edited)")
	p.fill(editor, program("", "1, 1"))
	p.awaitText(".program-title", "k")

	p = openShareFixture(t, "share-v2.json")
	p.click(`[data-kind="race"] .remark-title`)
	p.awaitCount(".side", 2)
	p.click("#share")
	p.await("#handout textarea", "?share=")
	sides := p.text(".side")
	p.do(chromedp.Navigate(p.text("#handout textarea")))
	p.awaitText(".side", sides)
	p.await("#findings .finding")
}

func TestStopOutlastsAnOutage(t *testing.T) {
	link := startRelay(t, strings.TrimPrefix(serve(t).URL, "http://"))
	p := open(t, "http://"+link.Addr().String())
	p.tolerated = "net::ERR_"
	p.fill(editor, strings.Replace(program("    for (volatile bool spin = true; spin;) {}", "1, 1"), "aclrtSync", `puts("started"); fflush(stdout); aclrtSync`, 1))
	p.click("#do-run")
	p.await(output, "started")
	link.setBroken(true)
	p.await("#status", "Reconnecting")
	p.click("#do-stop")
	p.await("#status", "It stops once the server is back")
	link.setBroken(false)
	p.awaitReport("cancelled")
	p.click("#tab-findings")
	p.awaitText("#findings .remark-title", "Stopped")
}
