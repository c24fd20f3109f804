package runtime_test

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// A host's address is far from any buffer, and is named for what it is.
func TestHostPointerIsNamed(t *testing.T) {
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
	result := e2etest.Run(t, folder, "run", "main.asc")
	if !strings.Contains(result.Stderr, "p is a host pointer") {
		t.Error(result)
	}
}
