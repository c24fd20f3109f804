package browser

import (
	"context"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// driver is what a page needs of any browser.
type driver interface {
	// evaluate gives the string that an expression promises.
	evaluate(expression string) (string, error)
	clickAt(x, y float64) error
	// typeOver replaces the text that has the focus.
	typeOver(text string) error
	// picture is a PNG of what is in sight, or of the whole page.
	picture(whole bool) ([]byte, error)
}

type chromium struct{ ctx context.Context }

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (c chromium) clickAt(x, y float64) error { return chromedp.Do(c.ctx, chromedp.MouseClickXY(x, y)) }

func (c chromium) typeOver(text string) error {
	if err := chromedp.Do(c.ctx, chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl))); err != nil {
		return err
	}
	if _, err := c.evaluate(`new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, "")))`); err != nil {
		return err
	}
	_, err := chromedp.Call(c.ctx, input.InsertText, input.InsertTextParams{Text: text})
	return err
}

func (c chromium) picture(whole bool) ([]byte, error) {
	if whole {
		return chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
	}
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}
