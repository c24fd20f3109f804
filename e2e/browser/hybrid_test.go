package browser

import "testing"

func TestHybridExampleRunsInEveryMode(t *testing.T) {
	p := playground(t)
	p.openExample("hybrid/4_queues.asc")
	for _, mode := range []string{"run", "check", "profile"} {
		p.perform(mode, "ok")
		p.click("#tab-threads")
		p.await("body", "square_plus_one<<<2>>>", "This block starts no SIMT function")
	}
}

func TestFindingOfAHybridKernelLeadsToItsStep(t *testing.T) {
	p := playground(t)
	p.fill(editor, `#include "acl/acl.h"
__simt_vf__ void put(__gm__ int* out) { out[1000] = 7; }
__global__ __vector__ void k(__gm__ int* out) { asc_vf_call<put>(dim3(1), out); }
int main() { void* p; aclInit(nullptr); aclrtSetDevice(0); aclrtMalloc(&p, 4, ACL_MEM_MALLOC_HUGE_FIRST); k<<<1>>>((int*)p); aclrtSynchronizeDevice(); }`)
	p.perform("check", "fault")
	p.click(".remark-title")
	p.await("#warp", "Pipe V · put", "out[1000]", "outside the object")
}

func TestHybridKernelIsLaunchedFromAFormWithoutABlock(t *testing.T) {
	p := playground(t)
	p.fill(editor, `__simt_vf__ void put(__gm__ int* out) { out[blockIdx.x] = 7 + blockIdx.x; }
__global__ __vector__ void k(__gm__ int* out) { asc_vf_call<put>(dim3(1), out); }`)
	p.click("#tab-launch")
	p.fill("#launch-grid", "3")
	p.awaitCount("#launch-block", 0)
	p.click("#launch-kernel")
	p.await("#results tbody", "7 8 9 0")
}
