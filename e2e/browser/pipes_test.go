package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// painted gives the middle of the first patch of a theme's colour on a canvas, from the left, or nothing.
func (p *page) painted(canvas, colour string) []float64 {
	p.t.Helper()
	return eval[[]float64](p, `(selector, name) => {
		const canvas = document.querySelector(selector), { width, height } = canvas, box = canvas.getBoundingClientRect();
		const wanted = parseInt(getComputedStyle(canvas).getPropertyValue("--" + name).slice(1) + "ff", 16);
		const copy = new OffscreenCanvas(width, height).getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const pixels = new DataView(copy.getImageData(0, 0, width, height).data.buffer);
		for (let x = 0; x < width; x++)
			for (let y = 0; y < height; y++) if (pixels.getUint32(4 * (y * width + x)) === wanted) return [box.x + x + 3, box.y + y + 3];
		return [];
	}`, canvas, colour)
}

// inspectEveryLook ends in English, in the light theme and on a desktop, as it began.
func (p *page) inspectEveryLook(name string) {
	p.t.Helper()
	for _, look := range []string{"en-light", "zh-dark"} {
		p.do(chromedp.EmulateViewport(320, 640))
		p.inspect(name + "-phone-" + look)
		p.do(chromedp.EmulateViewport(1280, 1000))
		p.inspect(name + "-" + look)
		p.click("#language")
		p.click("#theme")
	}
}

const pipesCanvas = ".timeline canvas"

func TestPipesShowWhatWaitsForWhatAndWhatItTouches(t *testing.T) {
	p := playground(t)
	p.openExample("hybrid/4_queues.asc")
	p.click("#tab-timeline")
	p.perform("run", "ok")
	p.await("#buffer-parts", "inputs 1/2 as in 0 1 KiB", "inputs 2/2 as in 1,024", "outputs 2/2 as out 3,072", "dynamic size 0 4 KiB")
	p.await(".ub-key", "4 KiB taken 244 KiB free 8 KiB reserved")

	firstOperation := p.painted(pipesCanvas, "pipe-V")
	p.must(p.clickAt(firstOperation[0], firstOperation[1]))
	p.await(cursorLine, "Mul(out, in, in, kTile);")
	p.await("#waits-for", "MTE2 Copy of 1 KiB :24 MTE2 Hand over MTE2_V :25 V Take over MTE2_V :28 V Vector operation :30")
	p.await("#buffer-parts", "inputs 1/2 as in reads 1 KiB", "outputs 1/2 as out writes 1 KiB")
	p.awaitCount("#buffer-parts .touched", 2)
	p.inspectEveryLook("pipes")

	p.clickText("#waits-for .call-chip", "Copy")
	p.await(cursorLine, "DataCopy(in, source[first], kTile);")
	p.await("#awaited-by", "Vector operation :30")
	p.await("#buffer-parts", "inputs 1/2 as in writes 1 KiB")
	p.click("#tab-wasm")
	p.click("#tab-timeline")
	p.await("#call h3", "MTE2 · Copy of 1 KiB")

	p.click("#call-step")
	p.await("#warp", "MTE2", "DataCopy(in, source[first], kTile);")
	p.await("#step #buffer-parts", "inputs 1/2 as in writes 1 KiB")
	p.locate("#step #buffer-parts", "")
	p.inspect("step-buffer-map")
	p.click("#step-first")
	p.await("#step #buffer-parts", "dynamic size")
	p.awaitCount("#step #buffer-parts tbody tr", 1)

	p.click("#tab-timeline")
	p.click(`#timeline-subject [value="streams"]`)
	p.await("#tasks", "aclrtMalloc", "4_queues.asc:")
	if calls := p.text("#tasks"); strings.Contains(calls, "host.h") {
		t.Errorf("the calls stand in their wrapper: %s", calls)
	}

	// A block that is too long for the trace opens on its start.
	p.editExample("hybrid/4_queues.asc", "kTilesPerCore = 6", "kTilesPerCore = 1100")
	p.click("#do-run")
	p.await("#timeline .callout", "no room for the block's later calls")
	if len(p.painted(pipesCanvas, "pipe-MTE3")) == 0 {
		t.Error("no copy out is in sight")
	}
}

func TestPipesMarkFindings(t *testing.T) {
	p := playground(t)
	perform := func(mode, name string) {
		p.fill(editor, e2etest.Read(t, e2etest.Root(), "e2e/cases/hybrid-bug", name))
		p.perform(mode, "fault")
		p.click("#tab-timeline")
	}
	perform("check", "vf_starts_before_copy_in.asc")
	p.await("#blames", "Race V mirror :25 ↔ MTE2 Copy of 2 KiB :24")
	p.await("#buffer-parts", "buffer as staged reads")
	p.await(".ub-key", "214 KiB free 32 KiB data cache")
	if len(p.painted(pipesCanvas, "bad")) == 0 {
		t.Error("the race is not marked on the timeline")
	}
	p.inspectEveryLook("pipes-race")
	p.clickText("#blames .call-chip", "Copy")
	p.await(cursorLine, "BUG: race")
	p.await("#buffer-parts", "writes 2 KiB")
	p.click(`[data-kind="race"] .remark-title`)
	p.await("#step #buffer-parts", "as staged reads 128 B")

	perform("run", "wait_for_flag_never_set.asc")
	p.await("#blames", "Deadlock V WaitFlag MTE2_V 0 :27")
	p.await("#call", "still waiting when the launch ended")
	p.inspect("pipes-deadlock")

	perform("run", "idle_core_skips_sync_all.asc")
	p.await("#blames", "Deadlock S SyncAll :25")

	perform("check", "copy_past_ub_buffer.asc")
	p.await("#buffer-parts", "inputs as staged writes 1 KiB", "outside all of these writes 3 KiB")

	p.fill(editor, `#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
__global__ __vector__ void k(__gm__ float* x) {
    __ubuf__ float tile[64];
    for (int round = 0; round < 3; ++round) {
        asc_copy_gm2ub(tile, x + 64 * GetBlockIdx(), 256);
        if (round != 1 || GetBlockIdx() != 2) PipeBarrier<PIPE_ALL>();
        x[512 + 4 * GetBlockIdx() + round] = tile[0];
        PipeBarrier<PIPE_ALL>();
    }
}
int main() {
    void* x;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&x, 4096, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMemset(x, 4096, 0, 4096);
    k<<<4>>>((float*)x);
    aclrtSynchronizeDevice(), aclrtFree(x);
}`)
	p.perform("check", "fault")
	p.await("#blames", "Race S Scalar code :9 ↔ MTE2 Copy of 256 B :7")
	p.await("#pipes-block", "2")
	p.clickText("#blames .call-chip", "Copy")
	p.await("#calls tr:nth-child(4).selected")
	p.await("#buffer-parts", "tile writes 256 B")
	p.inspect("pipes-scalar")
	p.fill("#pipes-block", "3")
	p.press("\r")
	p.awaitCount("#calls tbody tr", 9)
	p.await("#buffer-parts", "tile")
	p.awaitCount("#blames", 0)

	// Block 1 finds the race, and block 0 has its other side in the second of three copies.
	p.fill(editor, `#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
__global__ __vector__ void k(__gm__ float* x) {
    __ubuf__ float tile[64];
    for (int round = 0; round < 3 && GetBlockIdx() == 0; ++round) {
        asc_copy_gm2ub(tile, x + 64 * round, 256);
        PipeBarrier<PIPE_ALL>();
    }
    if (GetBlockIdx() == 1) x[70] = 1;
}
int main() {
    void* x;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&x, 4096, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMemset(x, 4096, 0, 4096);
    k<<<2>>>((float*)x);
    aclrtSynchronizeDevice(), aclrtFree(x);
}`)
	p.perform("check", "fault")
	p.await("#blames", "Race S Scalar code :10 ↔ MTE2 Block 0 :7")
	p.clickText("#blames .call-chip", "Block 0")
	p.await("#blames", "Race MTE2 Copy of 256 B :7 ↔ S Block 1 :10")
	p.await("#calls tr:nth-child(3).selected")

	// Three races at one line have a different other side each.
	p.openExample("exercises/one_buffer.asc")
	p.perform("check", "fault")
	p.click("#tab-timeline")
	p.await("#blames", ":19 ↔ MTE2 Copy of 1 KiB :19", ":19 ↔ V Vector operation :23", ":19 ↔ MTE3 Copy of 1 KiB :27")
	// Nothing uses the length that source was given, so it is not known.
	p.click(".remark-title")
	p.await("#variables", "source = float32[≤1536]", "tile = float32[256]")
}

func TestProfileHasTheCountersOfThePipes(t *testing.T) {
	p := playground(t)
	p.openExample("hybrid/4_queues.asc")
	p.perform("profile", "ok")
	p.await("#total-copies", "24", "12 KiB in, 12 KiB out", "1 KiB each")
	p.await("#total-vector_lanes_idle", "100% of 6,144")
	p.await(`#profile-lines [data-line="24"]`, "12 × 1 KiB")

	p.editExample("hybrid/4_queues.asc", "(inputs, 2,", "(inputs, 1,")
	p.perform("profile", "ok")
	p.await("#total-ub_peak_bytes", "4 KiB")
	p.await("#total-copies", "not overlapped")
	p.await("#profile-detail", "DataCopy(in", "buffers")
	p.inspectEveryLook("profile-hybrid")
}
