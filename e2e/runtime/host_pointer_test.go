package runtime_test

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// A native host's address does not fit in the device's 32 bits, so no index can be derived from it.
func TestNativeHostPointerGetsNoMadeUpIndex(t *testing.T) {
	folder := e2etest.Folder(t, map[string]string{"main.asc": `#include "acl/acl.h"
__global__ void fill(int* p) { p[threadIdx.x] = 1; }
int main() {
    int on_host[4];
    aclInit(nullptr);
    aclrtSetDevice(0);
    fill<<<1, 4>>>(on_host);
    aclrtSynchronizeDevice();
}
`})
	result := e2etest.Run(t, folder, "run", "--host", "native", "main.asc")
	if !strings.Contains(result.Stderr, "writes through p, which is a host pointer") {
		t.Error(result)
	}
}
