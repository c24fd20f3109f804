// Package browser drives the playground in headless Chromium and Firefox, against the real server.
package browser

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// The first compilation on a busy machine is slow.
var patience = flag.Duration("patience", 90*time.Second, "how long to wait for the page to show something")

// page is a tab in a browser of its own, with a fresh profile. Its methods end
// the test if they fail, and so does any error on its console.
type page struct {
	t *testing.T
	driver
	// ctx and downloads are Chromium's alone.
	ctx       context.Context
	downloads string
	// tolerated is part of the console errors that the test causes on purpose.
	tolerated string
}

func open(t *testing.T, url string) *page {
	t.Helper()
	p := browse(t, url)
	p.await("#editor .cm-content")
	return p
}

func browse(t *testing.T, url string) *page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.StartTimeout(*patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("accept-lang", "en-US"))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	p := &page{t: t, driver: chromium{ctx}, ctx: ctx, downloads: t.TempDir()}

	var reader sync.WaitGroup
	var problems []string
	console := chromedp.Console(ctx)
	reader.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			if message.IsException() || message.Type == "error" || message.Type == "warning" {
				problems = append(problems, message.String())
			}
		}
	})
	t.Cleanup(func() {
		if t.Failed() {
			p.saveScreenshot("failed-" + t.Name())
		}
		stop()
		stopAllocator()
		reader.Wait()
		for _, problem := range problems {
			if p.tolerated == "" || !strings.Contains(problem, p.tolerated) {
				t.Errorf("on the console: %s", problem)
			}
		}
	})

	p.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(url))
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: p.downloads})
	p.must(err)
	return p
}

func (p *page) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.must(chromedp.Do(p.ctx, actions...))
}

// eval calls a JavaScript function in the page.
func eval[T any](p *page, function string, args ...any) T {
	p.t.Helper()
	list, err := json.Marshal(append([]any{}, args...))
	p.must(err)
	answer, err := p.evaluate(fmt.Sprintf("Promise.resolve((%s)(...%s)).then((result) => JSON.stringify(result ?? null))", function, list))
	p.must(err)
	var result T
	p.must(json.Unmarshal([]byte(answer), &result))
	return result
}

// until waits for a check to have nothing more to complain of.
func (p *page) until(complaint func() string) {
	p.t.Helper()
	for deadline := time.Now().Add(*patience); complaint() != ""; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s\nThe page shows:\n%s", complaint(), p.text(".console, .views, #notice"))
		}
	}
}

// text is what the matching elements show or hold, with single spaces.
func (p *page) text(selector string) string {
	p.t.Helper()
	return eval[string](p, `(selector) => [...document.querySelectorAll(selector)]
		.map((e) => e.matches("input, textarea") ? e.value : e.innerText).join(" ").replace(/\s+/g, " ").trim()`, selector)
}

func (p *page) count(selector string) int {
	p.t.Helper()
	return eval[int](p, `(selector) => document.querySelectorAll(selector).length`, selector)
}

// await waits until something matches, and shows all the parts.
func (p *page) await(selector string, parts ...string) {
	p.t.Helper()
	p.until(func() string {
		if p.count(selector) == 0 {
			return "nothing matches " + selector
		}
		shown := p.text(selector)
		for _, part := range parts {
			if !strings.Contains(shown, part) {
				return fmt.Sprintf("%s shows %q, without %q", selector, shown, part)
			}
		}
		return ""
	})
}

func (p *page) awaitCount(selector string, want int) {
	p.t.Helper()
	p.until(func() string {
		if got := p.count(selector); got != want {
			return fmt.Sprintf("%d elements match %s, not %d", got, selector, want)
		}
		return ""
	})
}

// locate gives the middle of the first match that has the text, once the mouse can reach it.
func (p *page) locate(selector, text string) (x, y float64) {
	p.t.Helper()
	p.until(func() string {
		point := eval[[]float64](p, `(selector, text) => {
			const target = [...document.querySelectorAll(selector)]
				.find((e) => !e.disabled && e.checkVisibility({ visibilityProperty: true }) && e.textContent.includes(text));
			if (!target) return [];
			const box = target.getBoundingClientRect();
			const point = [box.x + box.width / 2, box.y + box.height / 2];
			if (target.contains(document.elementFromPoint(...point))) return point;
			target.scrollIntoView({ block: "center" });
			return [];
		}`, selector, text)
		if len(point) == 0 {
			return fmt.Sprintf("the mouse cannot reach %s %q", selector, text)
		}
		x, y = point[0], point[1]
		return ""
	})
	return x, y
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.clickText(selector, "")
}

func (p *page) clickText(selector, text string) {
	p.t.Helper()
	p.must(p.clickAt(p.locate(selector, text)))
	p.settle()
}

// settle waits until the page has drawn what it was about to.
func (p *page) settle() {
	p.t.Helper()
	eval[chromedp.Void](p, `() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`)
}

func (p *page) press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
	p.settle()
}

// fill replaces the text of a field or of the editor.
func (p *page) fill(selector, text string) {
	p.t.Helper()
	p.await(selector)
	eval[chromedp.Void](p, `(selector) => document.querySelector(selector).focus()`, selector)
	p.must(p.typeOver(text))
	p.settle()
}

func (p *page) choose(selector, value string) {
	p.t.Helper()
	p.await(selector)
	eval[chromedp.Void](p, `(selector, value) => {
		const select = document.querySelector(selector);
		select.value = value;
		select.dispatchEvent(new Event("change"));
	}`, selector, value)
	p.settle()
}

// upload gives files with these names and contents to a file input.
func (p *page) upload(selector string, files map[string]string) {
	p.t.Helper()
	dir := e2etest.Folder(p.t, files)
	var paths []string
	for name := range files {
		paths = append(paths, filepath.Join(dir, name))
	}
	p.do(chromedp.SetUploadFiles(selector, paths))
}

// downloaded waits for a download, and gives its content.
func (p *page) downloaded(name string) []byte {
	p.t.Helper()
	var content []byte
	p.until(func() string {
		if content, _ = os.ReadFile(filepath.Join(p.downloads, name)); len(content) == 0 {
			return name + " was not downloaded"
		}
		return ""
	})
	return content
}
