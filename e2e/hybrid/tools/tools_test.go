// Package tools_test tries the replay and the seed search on hybrid kernels.
package tools_test

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// Each block of fill copies its index over the same buffer.
const program = `#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void fill(float* z) {
    LocalTensor<float> tile = LocalMemAllocator<Hardware::UB>().Alloc<float>(8);
    Duplicate(tile, float(GetBlockIdx()), 8);
    PipeBarrier<PIPE_ALL>();
    GlobalTensor<float> result;
    result.SetGlobalBuffer(z);
    DataCopy(result, tile, 8);
}
void show(float* z);
int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    float* z;
    aclrtMalloc((void**)&z, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    fill<<<8, 0, nullptr>>>(z);
    show(z);
    aclrtSynchronizeDevice();
}
`

const pureUnit = `#include "simt_api/asc_simt.h"
#include "utils/debug/asc_printf.h"
__global__ void print(float* z) { printf("%g\n", z[3]); }
void show(float* z) { print<<<1, 1, 0, nullptr>>>(z); }
`

func TestToolsNameACopyAndNoThread(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"k.asc": program, "pure.asc": pureUnit})
	for command, want := range map[string]string{
		"replay k.asc pure.asc --launch 0":               "fill is a hybrid kernel, which a replay cannot step through",
		"replay k.asc pure.asc --launch 1 --writer z[3]": "k.asc:10: z[3] = 7 was last written by pipe MTE3 of block (7,0,0) in launch 0, fill",
		"run k.asc pure.asc --seeds 4":                   "with --seed 0, a copy of block (7,0,0) writes 7 to z[0]",
	} {
		if result := e2etest.Run(t, dir, strings.Fields(command)...); !strings.Contains(result.Stdout+result.Stderr, want) {
			t.Errorf("%s lacks %q: %v", command, want, result)
		}
	}
}

func TestDuplicateIsAVectorOperation(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"k.asc": strings.Replace(program, "float(GetBlockIdx()), 8)", "1.0f, 16)", 1), "pure.asc": pureUnit})
	const want = "a vector operation of block (0,0,0) writes"
	if result := e2etest.Run(t, dir, "check", "k.asc", "pure.asc"); !strings.Contains(result.Stderr, want) {
		t.Errorf("it lacks %q: %v", want, result)
	}
}
