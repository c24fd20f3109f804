package listing

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

func TestInstructionsHaveTheirLines(t *testing.T) {
	listing, err := Build(toolchaintest.Kernels(t, `#include "simt_api/asc_simt.h"
__global__ void scale(float* data, int n) {
    if (threadIdx.x < n)
        data[threadIdx.x] *= sinf(n);
    asc_syncthreads();
}`))
	if err != nil {
		t.Fatal(err)
	}
	if len(listing.Functions) != 1 || !strings.Contains(listing.Functions[0].Name, "scale") {
		t.Fatalf("the functions are %+v", listing.Functions)
	}
	found := map[string]Instruction{}
	for _, instruction := range listing.Functions[0].Instructions {
		found[strings.TrimSpace(strings.Split(instruction.Text, "offset")[0])] = instruction
	}
	if store, barrier := found["f32.store"], found["call $simt.barrier"]; store.Line != 4 || store.Depth == 0 || barrier.Line != 5 || barrier.Depth != 0 {
		t.Errorf("the store is %+v, and the barrier %+v", store, barrier)
	}
}

func TestMalformedModuleIsAnError(t *testing.T) {
	if _, err := Build([]byte("\x00asm\x01\x00\x00\x00\x0a\x7f")); err == nil {
		t.Error("there is no error")
	}
}
