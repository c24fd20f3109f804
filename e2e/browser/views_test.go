package browser

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshots = flag.String("screenshots", "", "save pictures of every view, and of failures, in this `folder`")

func (p *page) saveScreenshot(name string) {
	if *screenshots == "" {
		return
	}
	picture, err := p.picture(strings.Contains(name, "phone"))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, strings.ReplaceAll(name, "/", "-")+".png"), picture, 0o644)
	}
	if err != nil {
		p.t.Error(err)
	}
}

// views lists each view, with the way to it from the one before.
var views = []struct {
	name  string
	reach func(p *page)
}{
	{"start", func(*page) {}},
	{"threads", func(p *page) { p.perform("run", "ok"); p.await("#thread") }},
	{"wasm", func(p *page) {
		p.click("#tab-wasm")
		p.clickText("#editor .cm-line", "z[i] = x")
		p.await("#wasm .linked")
	}},
	{"lanes", func(p *page) {
		p.openExample("06_stencil.asc")
		p.perform("run", "ok")
		p.click(`#moment [value="during"]`)
		p.click("#scrubber")
		p.click("#tab-settings")
	}},
	{"race", func(p *page) {
		p.openExample("exercises/rotate.asc")
		p.perform("check", "fault")
		p.click(`[data-kind="race"] .remark-title`)
		p.await(".side")
	}},
	{"timeline", func(p *page) { p.openExample("12_streams.asc"); p.click("#tab-timeline"); p.perform("run", "ok") }},
	{"cache-lines", func(p *page) { p.openExample("13_transpose_naive.asc"); p.perform("profile", "ok") }},
	{"banks", func(p *page) { p.openExample("14_transpose_tiled.asc"); p.perform("profile", "ok") }},
	{"launch", func(p *page) { p.openExample("standalone/ripple.asc"); p.click("#launch-kernel"); p.await(".chart") }},
	{"plot", func(p *page) { p.click(`#result-view [value="plot"]`) }},
	{"share", func(p *page) { p.click("#share"); p.await("#handout") }},
	{"help", func(p *page) { p.press(kb.Escape); p.click("#show-help") }},
	{"gallery", func(p *page) { p.press(kb.Escape); p.click("#examples") }},
}

func TestEveryViewFitsAndNamesItsControls(t *testing.T) {
	for _, look := range []string{"en-light", "zh-dark", "en-dark", "zh-light", "en-light-phone"} {
		t.Run(look, func(t *testing.T) {
			p := playground(t)
			if strings.Contains(look, "zh") {
				p.click("#language")
				p.await(`html[lang="zh-CN"] #do-run`, "运行")
			}
			if strings.Contains(look, "dark") {
				p.click("#theme")
				p.await(`html[data-theme="dark"]`)
			}
			if strings.Contains(look, "phone") {
				p.do(chromedp.EmulateViewport(390, 800))
			}
			for _, view := range views {
				view.reach(p)
				p.inspect(view.name + "-" + look)
			}
		})
	}
}

// inspect looks for flaws in what the page shows.
func (p *page) inspect(name string) {
	p.t.Helper()
	p.settle()
	p.saveScreenshot(name)
	for _, flaw := range eval[[]string](p, flawsOfThePage) {
		p.t.Errorf("%s: %s", name, flaw)
	}
}

func (p *page) inspectInBothLanguages(name string) {
	p.t.Helper()
	for _, language := range []string{"en", "zh-CN"} {
		p.await(`html[lang="` + language + `"]`)
		p.inspect(name + "-" + language)
		p.click("#language")
	}
	p.await(`html[lang="en"]`)
}

const flawsOfThePage = `() => {
	const all = (selector) => [...document.querySelectorAll(selector)];
	const tooWide = all("html, .toolbar, .bar, .panel, .dialog-body").filter((e) => e.scrollWidth > e.clientWidth + 1);
	const nameless = all("button, select, textarea, canvas, input:not([hidden])").filter((e) => !e.innerText && !e.ariaLabel && !e.labels?.length);
	const describe = (flaw) => (e) => flaw + ": " + e.outerHTML.slice(0, 100);
	return [...tooWide.map(describe("too wide")), ...nameless.map(describe("no name"))];
}`
