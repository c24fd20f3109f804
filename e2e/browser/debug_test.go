package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestCheckLandsOnTheLineThatLostItsBoundsCheck(t *testing.T) {
	p := playground(t)
	p.editExample("01_vec_add.asc", "if (i < n) {", "{")
	p.perform("check", "fault")
	p.await(cursorLine, "z[i] = x[i] + y[i];")
	p.locate(cursorLine, "")
	p.await("#editor .remark", "Out of bounds")

	p.click(`[data-kind="out-of-bounds"] .remark-title`)
	p.await("#warp", "Warp 7", "Block 3", "z[i] = x[i] + y[i];", "outside the object")
	p.awaitCount(".access.write .element.outside", 24)

	p.click(`[data-kind="out-of-bounds"] .note .place`)
	p.await(cursorLine, "aclrtMalloc")
}

func TestFindAndFixARace(t *testing.T) {
	const file, write, read = "exercises/rotate.asc", "tile[(t + 1) % kThreads] = values[t];", "values[t] = tile[t];"
	p := playground(t)
	p.openExample(file)
	p.press(kb.Enter, chromedp.ModifierCtrl, chromedp.ModifierShift)
	p.awaitReport("fault")
	p.click(`[data-kind="race"] .remark-title`)
	p.await(".side.write", write)
	p.await(".side.read", read)
	p.awaitCount("#editor .race-line", 2)
	p.click(".side.write")
	p.await(stepLine, write)
	p.click(".side.read")
	p.await(stepLine, read)

	p.editExample(file, read, "asc_syncthreads();\n    "+read)
	p.perform("check", "ok")
	p.await(output, "PASS")
	p.await("#exercise", "Solved")
	p.awaitCount("#editor .remark", 0)
}

func TestStepBothWaysAndToTheLastWriter(t *testing.T) {
	const store, load = "tile[t] = values[t];", "values[t] = tile[kThreads - 1 - t];"
	p := playground(t)
	p.openExample("05_shared_memory.asc")
	p.perform("run", "ok")
	p.click(`.warps [data-cell="5"]`)
	p.click("#step-through")
	p.await(stepLine)
	p.clickText("#editor .cm-lineNumbers .cm-gutterElement", "12")
	p.await(stepLine, load)
	p.await(`[data-variable="t"] .selected`, "5")
	p.await(".access.read", "tile[122] → 122")
	p.awaitCount(".access.read path", 32)

	p.click("#step-back")
	p.await(stepLine, "asc_syncthreads();")
	p.await("#warp .legend", "32 waiting")
	p.press(kb.F9)
	p.await(stepLine, store)
	p.await(`#memory .cell.write[data-cell="5"]`, "[5] 5")
	p.press(kb.F10)
	p.press(kb.F10)
	p.await(stepLine, load)

	p.click(`.access.read .element[data-cell="122"]`)
	p.await("#last-writer", "tile[122] was last written by", "Thread 122")
	p.await("#warp", "Warp 3", store)
	p.click(`.access.read .element[data-cell="122"]`)
	p.await("#last-writer", "values[122] was last written by", "aclrtMemcpy")

	p.do(chromedp.Focus("#scrubber"))
	p.press(kb.Home)
	p.await("#step-number", "1 /")
	p.await("#warp", "Warp 0")
}

func TestLanesAreMaskedInABranchAndStepsReachBeyondOneWindow(t *testing.T) {
	p := playground(t)
	p.fill(editor, program(`    volatile int sum = 0;
    for (int i = 0; i < 2000; ++i) {
        sum = sum + i;
    }
    if (threadIdx.x < 8) {
        sum = -1;
    }`, "1, 64"))
	p.perform("run", "ok")
	p.click(`.warps [data-cell="3"]`)
	p.click("#step-through")
	p.await(stepLine)
	p.clickText("#editor .cm-lineNumbers .cm-gutterElement", "9")
	p.await(stepLine, "sum = -1;")
	p.await("#warp .legend", "8 active", "24 masked")
	p.click("#step-first")
	p.await("#step-number", "1 /")
}

func TestPaddingATileEndsItsBankConflict(t *testing.T) {
	const file, column = "14_transpose_tiled.asc", `#profile-lines [data-line="14"] .shared`
	p := playground(t)
	p.openExample(file)
	p.perform("profile", "ok")
	p.await(column, "2,048 / 128")
	p.await("#profile-detail", "tile[x][y]", "16-way bank conflict")
	p.awaitCount(".bank.conflict", 2)
	p.await("#editor .heat", "%")

	p.editExample(file, "tile[32][32]", "tile[32][34]")
	p.perform("profile", "ok")
	p.await(column, "128 / 128 was 2,048")
	p.await("#total-shared .change.good", "was 2,176")
	p.click(column)
	p.await("#profile-detail", "tile[x][y]", "No conflict", "1 cache line")
	p.awaitCount(".bank.conflict", 0)
}

func TestWebAssemblyIsLinkedToTheSource(t *testing.T) {
	p := playground(t)
	p.click("#tab-wasm")
	p.await("#wasm", "vec_add")
	p.clickText("#editor .cm-line", "z[i] = x[i] + y[i];")
	p.await("#wasm .linked", "f32.add", "f32.store")
	if eval[float64](p, `() => document.querySelector("#wasm .cm-scroller").scrollTop`) == 0 {
		t.Error("the pane has not scrolled to the line's code")
	}
	p.clickText("#wasm .cm-line", "i32.mul")
	p.await(cursorLine, "blockIdx.x * blockDim.x")
}
