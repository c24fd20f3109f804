package browser

import "testing"

func TestMainPathsInFirefox(t *testing.T) {
	p, f := openInFirefox(t, serve(t).URL)
	p.perform("run", "ok")
	p.await(output, "PASS")
	p.click(`#grid [data-cell="2"]`)
	p.await("#block", "Block 2")
	p.click(`.warps [data-cell="70"]`)
	p.await("#thread", "582")
	p.inspect("firefox-threads")

	p.clickText("#editor .cm-line", "if (i < n) {")
	p.must(f.keys(keyEnd, keyLeft, keyLeft, keyLeft))
	p.must(f.typeText(" + 1"))
	p.await(cursorLine, "if (i < n + 1) {")
	p.must(f.keys(keyControl + keyShift + keyEnter))
	p.await(`#status[data-state="fault"]`)
	p.click(`[data-kind="out-of-bounds"] .remark-title`)
	p.await("#warp", "Warp 7", "Block 3", "z[i] = x[i] + y[i];", "outside the object")
	p.inspect("firefox-finding")
	p.click("#step-first")
	p.await(stepLine, "void vec_add")

	p.click("#share")
	p.await("#handout textarea", "?share=")
	link, step := p.text("#handout textarea"), p.text("#step-number")
	p.must(f.keys(keyEscape))

	p.openExample("14_transpose_tiled.asc")
	p.perform("profile", "ok")
	p.await("#profile-detail", "16-way bank conflict")
	p.inspect("firefox-profile")

	p.openExample("hybrid/3_pipes.asc")
	p.click("#tab-timeline")
	p.perform("run", "ok")
	p.await("#buffer-parts") // its arrival moves the list
	p.clickText("#calls button", "reverse")
	p.await("#buffer-parts", "in reads 1 KiB", "out writes 1 KiB")
	p.inspect("firefox-pipes")

	p.openExample("standalone/ripple.asc")
	p.fill("#launch-grid", "2, 2")
	p.click("#launch-kernel")
	p.await(".chart")
	p.inspect("firefox-launch")

	p.must(f.navigate(link))
	p.await(editor, "if (i < n + 1) {")
	p.await("#step-number", step)
	p.await(stepLine, "void vec_add")
}
