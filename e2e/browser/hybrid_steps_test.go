package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *page) inspectAlsoOnAPhone(name string) {
	p.t.Helper()
	p.inspect(name)
	p.click("#theme")
	p.do(chromedp.EmulateViewport(320, 640))
	p.inspectInBothLanguages(name + "-phone")
	p.do(chromedp.EmulateViewport(1280, 720))
	p.click("#theme")
}

func TestStepFromScalarCodeIntoFunctionsAndBack(t *testing.T) {
	p := playground(t)
	p.openExample("hybrid/5_registers.asc")
	p.perform("run", "ok")
	p.await("#threads", "look_up<<<3>>>", "3 blocks", "Block 2", "gather, dim3(200)", "store, dim3(200)", "200 finished")
	p.click(`.warps [data-cell="70"]`)
	p.await("#thread .formula", "blockIdx.x 2 blockDim.x 200 threadIdx.x 70")
	p.refute("#thread", "Global index")
	p.inspectAlsoOnAPhone("hybrid-threads")

	p.click("#tab-step")
	p.await("#warp", "Scalar code")
	p.runToLine("36", "asc_vf_call<gather>")
	p.await("#warp", "Queues on pipe V: gather")
	p.await("#variables", "first = 400")
	p.inspectAlsoOnAPhone("hybrid-scalar")
	p.clickText("#warp .button", "Step into")
	p.await("#warp", "Pipe V · gather", "with 200 threads")
	for range 3 { // two lines of parameters come first
		p.press(kb.F10)
	}
	p.await("#warp", "Pipe V · gather · Warp 2", "Thread 70", "keys[70] → 612", "found[70] ← 612")
	p.await(`#memory .cell.write[data-cell="70"]`, "612")
	p.refute("#variables", "first")
	p.inspect("hybrid-simt")
	p.click("#step-out")
	p.await("#warp", "Scalar code", "asc_vf_call<scale>")

	p.clickText("#warp .button", "Step into")
	p.await("#warp", "Pipe V · scale")
	p.press(kb.F10)
	p.runToLine("24", "StoreAlign")
	p.await("#warp", "Pipe V · scale", "values[0] … values[63]", "← 218, 233.5")
	p.await("#variables", "step = 0", "live = lanes 0..63 of 64")
	p.inspectAlsoOnAPhone("hybrid-registers")
	p.press(kb.F9)
	p.press(kb.F9)
	p.await("#warp", "LoadAlign", "→ 436, 467")
	p.clickText(".span .link", "values[63]")
	p.await("#last-writer", "values[63] was last written by", "gather", "Thread 63")
	p.await("#warp", "gather · Warp 1")
	p.click("#step-to-call")
	p.await("#warp", "Scalar code", "asc_vf_call<gather>")
}

func TestBothSidesOfARaceBetweenPipes(t *testing.T) {
	const file, copyIn, read = "hybrid/3_pipes.asc", "DataCopy(in, source, kTile);", "out[threadIdx.x] = in["
	p := playground(t)
	p.openExample(file)
	p.editExample(file, "SetFlag<HardEvent::MTE2_V>(EVENT_ID0);\n    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);", "")
	p.perform("check", "fault")
	p.click(`[data-kind="race"] .remark-title`)
	p.await(".side.write", "Pipe MTE2 · a copy", copyIn)
	p.await(".side.read", "Pipe V · reverse", read)
	p.click(".side.write")
	p.await("#warp", "Pipe MTE2", copyIn, "Write in[0] … in[255]")
	p.await(`.side.write[aria-pressed="true"]`)
	p.await("#editor .race-line", copyIn, "race: write")
	p.inspectAlsoOnAPhone("hybrid-race")
	p.click(".side.read")
	p.await("#warp", "Pipe V · reverse · Warp", read)
	p.await(`.side.read[aria-pressed="true"]`)

	p.editExample(file, "out[threadIdx.x] =", "out[threadIdx.x + 1] =")
	// The Step pane would move from the block's end to its first step.
	p.click("#tab-threads")
	p.perform("check", "fault")
	p.await("#thread", "Thread 255", "with a finding", "Out of bounds")
	p.click("#thread .blame .link")
	p.await("#warp", "Warp 7", "outside the object")
}
