// Package tools_test tries the replay and the seed search on hybrid kernels.
package tools_test

import (
	"regexp"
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
		"replay k.asc pure.asc --launch 0":                 "MTE3  k.asc:10: DataCopy(result, tile, 8);",
		"replay k.asc pure.asc --launch 1 --writer z[3]":   "k.asc:10: z[3] = 7 was last written by a copy on pipe MTE3 of block (7,0,0) in launch 0, fill, at step ",
		"run k.asc pure.asc --seeds 4":                     "with --seed 0, a copy of block (7,0,0) writes 7 to z[0], on pipe MTE3",
		"replay k.asc pure.asc --writer tile[3] --block 2": "k.asc:6: tile[3] = 2 was last written by a vector operation on pipe V of block (2,0,0)",
		"replay k.asc pure.asc --thread 1":                 "no SIMT function of the block has a thread (1,0,0)",
	} {
		if result := e2etest.Run(t, dir, strings.Fields(command)...); !strings.Contains(result.Stdout+result.Stderr, want) {
			t.Errorf("%s lacks %q: %v", command, want, result)
		}
	}
}

func TestSeedsNameThePipesThatAMissingFlagLeavesUnordered(t *testing.T) {
	source := strings.Replace(e2etest.Read(t, e2etest.Root(), "kernels", "hybrid", "3_pipes.asc"), "../host.h", "host.h", 1)
	for event, want := range map[string]string{
		"MTE2_V": "with --seed 0, reverse on pipe V reads in[0] after a copy on pipe MTE2 at line 23 writes it, and with --seed 1 before",
		"V_MTE3": "with --seed 0, a copy on pipe MTE3 reads out[0] after reverse on pipe V at line 11 writes it, and with --seed 1 before",
	} {
		dir := e2etest.Folder(t, map[string]string{
			"k.asc": regexp.MustCompile(`\w+Flag<HardEvent::`+event+`>.*`).ReplaceAllString(source, ""), "host.h": e2etest.Read(t, e2etest.Root(), "kernels", "host.h"),
		})
		if result := e2etest.Run(t, dir, "run", "--seeds", "4", "k.asc"); !strings.Contains(result.Stderr, want) {
			t.Errorf("without %s it lacks %q: %v", event, want, result)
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
