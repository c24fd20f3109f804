package browser

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

func TestEditorCompletesTheNamesOfHybridKernels(t *testing.T) {
	const options = ".cm-tooltip-autocomplete li"
	p := playground(t)
	for _, c := range []struct{ source, typed, first, help string }{
		{"", "AscendC::DataCopyP", "DataCopyPad", "need not be a multiple of 32 bytes"},
		{"using namespace AscendC; ", "WaitF", "WaitFlag", "HardEvent Event"},
		{"", "HardEvent::MTE2_V", "MTE2_V", "HardEvent::MTE2_V"},
		{"", "MicroAPI::LoadAl", "LoadAlign", "LoadAlign"},
		{"TQue<TPosition::VECIN, 1> a, b; ", "b.All", "AllocTensor", "Takes a free buffer"},
		{"TPipe* pipe; ", "pipe->InitBuff", "InitBuffer", "The size is in bytes"},
		{"", "asc_copy_gm2", "asc_copy_gm2ub", "asc_copy_gm2ub("},
		{"", "threadIdx.y", "y", ""},
		// Without its namespace, or on another class, a name is the program's own.
		{"int WaitFlags; ", "WaitFla", "WaitFlags", ""},
		{"Mine own; int InitBuffers; ", "own.InitBuf", "InitBuffers", ""},
	} {
		p.fill(editor, " "+c.source)
		p.press(c.typed)
		p.until(func() string {
			if got := p.text(options + ":first-child"); got != c.first {
				return c.typed + " is completed as " + got
			}
			return ""
		})
		if c.help != "" {
			p.await(".cm-completionInfo", c.help)
		}
	}

	p.openExample("hybrid/4_queues.asc")
	x, y := p.locate("#editor .token-type", "TPipe")
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	p.await(".help-card", "Divides the Unified Buffer")
}
