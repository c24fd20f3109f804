package browser

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestTimelineCountsEveryBlockAndKeepsItsZoom(t *testing.T) {
	p := playground(t)
	p.fill(editor, strings.Replace(program("", "2, 1"), "    k<<<", "    for (int i = 0; i < 1500; ++i) k<<<", 1))
	p.click("#tab-timeline")
	p.perform("run", "ok")
	blocks := 0
	for _, word := range strings.Fields(p.text(".timeline .core small")) {
		count, _ := strconv.Atoi(strings.ReplaceAll(word, ",", ""))
		blocks += count
	}
	if blocks != 3000 {
		t.Errorf("the cores have run %s", p.text(".timeline .core"))
	}

	whole := p.text("#timeline-length")
	p.click("#zoom-in")
	zoomed := p.text("#timeline-length")
	p.click("#tab-profile")
	p.click("#tab-timeline")
	if again := p.text("#timeline-length"); zoomed == whole || again != zoomed {
		t.Errorf("the timeline shows %s, then %s, and after a look at another pane %s", whole, zoomed, again)
	}
	p.inspect("timeline-launches")
}

// noteText keeps what canvases write in window.drawn, and marks what is cut or squeezed.
const noteText = `() => {
	const { fillText } = CanvasRenderingContext2D.prototype;
	CanvasRenderingContext2D.prototype.fillText = function (text, x, y, room = Infinity) {
		const { width } = this.measureText(text), left = this.textAlign === "right" ? x - width : x;
		(window.drawn ??= new Set()).add(left < 0 || left + width > this.canvas.clientWidth || width > room ? "cut:" + text : text);
		fillText.call(this, text, x, y);
	};
}`

func TestPlotBreaksAtWhatIsNotFiniteAndHasTrueLabels(t *testing.T) {
	p := playground(t)
	p.fill(editor, `__global__ void k(float* out) {
    int i = threadIdx.x;
    out[i] = i == 2 ? __builtin_nanf("") : i == 5 ? __builtin_inff() : -1234567 - i % 2;
}`)
	p.click("#tab-launch")
	p.fill("#launch-grid", "1")
	p.fill("#launch-block", "8")
	p.choose("#arg-out-pattern", "zeros")
	p.fill("#arg-out", "8")
	p.click("#launch-kernel")
	p.await("#results tbody", "NaN")
	eval[chromedp.Void](p, noteText)
	p.click(`#result-view [value="plot"]`)
	p.await("#results", "from -1234568 to -1234567", "2 NaN or infinite")
	if drawn := eval[string](p, `() => [...drawn].join(" ")`); drawn != "-1234568 -1234567.5 -1234567 7 0" {
		t.Errorf("the labels are %s", drawn)
	}
	pieces := eval[int](p, `() => {
		const canvas = document.querySelector(".chart"), { width, height } = canvas;
		const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
		const isBlue = (x, y) => (([red, , blue]) => blue > red + 120)(data.subarray(4 * (y * width + x)));
		const hasLine = (x) => Array.from({ length: height }, (_, y) => isBlue(x, y)).includes(true);
		return Array.from({ length: width }, (_, x) => +hasLine(x)).join("").match(/1+/g).length;
	}`)
	if pieces != 3 || len(p.painted(".chart", "bad")) == 0 {
		t.Errorf("the line has %d pieces, and the infinity is at %v", pieces, p.painted(".chart", "bad"))
	}
	p.locate(".chart", "")
	p.inspect("plot-not-finite")
}

func TestWebAssemblyScrollsBackToALine(t *testing.T) {
	const first, last = "int i = threadIdx.x;", "x[i] = 7;"
	p := playground(t)
	p.fill(editor, "__global__ void k(volatile int* x) {\n"+first+"\n"+strings.Repeat("x[i] += 1; ", 30)+"\n"+last+"\n}")
	p.click("#tab-wasm")
	goTo := func(line string) {
		p.clickText("#editor .cm-line", line)
		p.until(func() string {
			if !eval[bool](p, `() => [...document.querySelectorAll("#wasm .linked")].some((row) => {
				const { x, y } = row.getBoundingClientRect();
				return row.contains(document.elementFromPoint(x + 20, y + 5));
			})`) {
				return "no instruction of " + line + " is in sight"
			}
			return ""
		})
	}
	goTo(first)
	p.click("#wasm .linked")
	goTo(last)
	goTo(first)
	eval[chromedp.Void](p, `() => { document.querySelector("#wasm .cm-scroller").scrollTop = 1e6 }`)
	p.settle()
	goTo(first)
}
