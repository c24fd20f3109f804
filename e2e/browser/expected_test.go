package browser

import "testing"

func TestWrongElementLeadsToItsWriter(t *testing.T) {
	p := playground(t)
	p.fill(editor, `__global__ void twice(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && i != 5) y[i] = 2 * x[i];
    if (i == 1) y[i] = -1;
    if (i == 6) y[i] += 0.5f;
}`)
	p.click("#tab-launch")
	p.fill("#launch-grid", "3")
	p.fill("#launch-block", "4")
	p.choose("#expect", "y")
	p.choose("#expected-y-pattern", "file")
	p.upload("#expected-y", map[string]string{"y.json": "[0, 2, 4, 6, 8, 10, 12, 14]"})
	p.awaitText("#arg-y, #arg-n", "8 8")
	p.perform("run", "fault")
	p.await("#comparison", "3 of 8", "y[1] is -1, and should be 2")
	p.awaitText("#results .wrong", "-1 0 12.5")
	p.inspectEverywhere("expected")

	p.click(`.wrong[data-index="5"]`)
	p.await("#notice", "Nothing wrote y[5]")
	p.click("#notice button")
	p.click(`.wrong[data-index="6"]`)
	p.await(stepLine, "y[i] += 0.5f")
	p.await("#warp", "Block 1", "Thread 2")
	// The form is back at once, however slow the server, so it does not move the results.
	eval[any](p, `() => {
		const quick = fetch;
		window.fetch = (url, options) => String(url).endsWith("modules") ? new Promise(() => (window.fetch = quick)) : quick(url, options);
	}`)
	p.click("#tab-launch")
	p.await("#launch-grid", "3")
	p.click("#go-to-writer")
	p.await(stepLine, "y[i] = -1")
	p.await("#warp", "Block 0", "Thread 1")

	p.click("#tab-launch")
	p.fill("#atol", "-1")
	p.await("#atol-note", "from 0 up")
	p.fill("#atol", "10")
	p.await("#results .outdated")
	p.perform("run", "ok")
	p.await("#comparison", "y is as expected")
}

func TestFormSuitsAnOperator(t *testing.T) {
	p := playground(t)
	p.fill(editor, `#include "kernel_operator.h"
using namespace AscendC;
struct Tiling { uint32_t totalLength; };
__global__ __vector__ void move(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, Tiling tiling) {
    uint32_t share = tiling.totalLength / GetBlockNum();
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * share, share);
    to.SetGlobalBuffer((__gm__ float*)y + GetBlockIdx() * share, share);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> tile = ub.Alloc<float, 2048>();
    DataCopy(tile, from, share);
    SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    DataCopy(to, tile, share);
}`)
	p.click("#tab-launch")
	p.await("#launch-grid-note", "vector core")
	p.fill("#launch-shared", "253952")
	p.perform("run", "ok")
	p.await("#results tbody", "0 0 1 2 3 4 5 6 7 8 8 9")
	p.inspectEverywhere("operator")

	p.choose("#expect", "y")
	p.perform("run", "fault")
	p.await("#comparison", "8,191 of 8,192")
	p.click(`.wrong[data-index="3"]`)
	p.await(stepLine, "DataCopy(to, tile")
}
