package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// cutText lists the matches that show only a part of their text, or none.
const cutText = `(selector) => [...document.querySelectorAll(selector)].filter((e) => {
	const text = document.createRange();
	text.selectNodeContents(e);
	const { left, right, width } = text.getBoundingClientRect();
	for (let frame = e; frame; frame = frame.parentElement) {
		const box = frame.getBoundingClientRect();
		if (getComputedStyle(frame).overflowX !== "visible" && (left < box.left - 1 || right > box.right + 1)) return true;
	}
	return right > innerWidth || !width && e.matches(".status *");
}).map((e) => e.textContent)`

func TestNarrowestPhoneCutsNothing(t *testing.T) {
	p := playground(t)
	p.do(chromedp.EmulateViewport(320, 640))
	inspect := func(name string) {
		for _, language := range []string{"en", "zh"} {
			p.inspect(name + "-phone-320-" + language)
			if cut := eval[[]string](p, cutText, ".button span, .segments button, .views .tabs button, .console .tabs button, .status > *, #profile-lines td:not(:empty)"); len(cut) > 0 {
				t.Errorf("%s in %s cuts %q", name, language, cut)
			}
			p.click("#language")
		}
	}
	p.openExample("14_transpose_tiled.asc")
	p.editExample("14_transpose_tiled.asc", "tile[x][y]", "tile[x][y] + 1")
	p.perform("profile", "failed")
	p.await("#status", "exit status 1")
	p.await("#profile-lines", "Bank passes 2,048 / 128")
	inspect("profile")
	for _, pane := range []struct{ tab, shows string }{
		{"threads", "#thread"}, {"step", "#warp"}, {"timeline", "#tasks"}, {"wasm", "#wasm .cm-line"}, {"launch", "#launch-kernel"},
	} {
		p.click("#tab-" + pane.tab)
		p.await(pane.shows)
		inspect(pane.tab)
	}
	p.openExample("exercises/rotate.asc")
	p.perform("check", "fault")
	p.click(`[data-kind="race"] .remark-title`)
	p.await(".side")
	inspect("race")
	p.openExample("standalone/ripple.asc")
	p.click("#launch-kernel")
	p.await(".chart")
	inspect("results")
}
