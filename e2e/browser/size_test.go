package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestFirstLoadIsSmallAndFromOneHost(t *testing.T) {
	p := playground(t)
	loads := eval[[]struct {
		Name string `json:"name"`
		Size int    `json:"transferSize"`
	}](p, `() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type)).map((entry) => entry.toJSON())`)
	origin, total := eval[string](p, `() => location.origin`), 0
	for _, load := range loads {
		total += load.Size
		if !strings.HasPrefix(load.Name, origin+"/") {
			t.Errorf("the page loads %s", load.Name)
		}
	}
	t.Logf("the first load is %d bytes", total)
	if total == 0 || total >= 400_000 {
		t.Errorf("the first load is %d bytes", total)
	}
}

// The page stays responsive by drawing only what is in sight, so that is what
// is checked. The longest pause depends on the machine, and is only logged.
func TestLargestGridAndOutputKeepThePageSmall(t *testing.T) {
	const mostElements, mostText = 3000, 50_000
	p := playground(t)
	// Each block prints 16 bytes.
	p.fill(editor, program(`    if (threadIdx.x == 0) printf("block %d\n", 100000000 + (int)blockIdx.x);`, "65535, 64"))
	eval[chromedp.Void](p, `() => {
		window.longestTask = 0;
		new PerformanceObserver((list) => {
			for (const { duration } of list.getEntries()) longestTask = Math.max(longestTask, duration);
		}).observe({ type: "longtask" });
	}`)
	p.perform("run", "ok")
	p.await("#grid", "65,535 blocks")
	p.fill("#go-to-block", "65534")
	p.press("\r")
	p.await("#block", "Block 65534")
	for _, tab := range []string{"threads", "timeline", "step"} {
		p.click("#tab-" + tab)
		if elements, text := p.count("*"), len(p.text("body")); elements > mostElements || text > mostText {
			t.Errorf("with the %s pane, the page has %d elements and %d bytes of text", tab, elements, text)
		}
	}
	p.until(func() string {
		if eval[bool](p, `() => (e => e.scrollHeight - e.scrollTop > 2 * e.clientHeight)(document.querySelector("#output .cm-scroller"))`) {
			return "the output has not scrolled to its end"
		}
		return ""
	})
	t.Logf("the longest pause was %.0f ms", eval[float64](p, `() => longestTask`))
}
