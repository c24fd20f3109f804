// Package command tests the simtbox command as its users run it.
package command

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// program puts a kernel k(int* data) into a whole program, on line 4 and from
// there on. The host code runs with data pointing at 64 zeros.
func program(kernel, host string) string {
	return `#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
__global__ void k(int* data) { ` + kernel + ` }
int main(int argc, char** argv) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    int* data;
    aclrtMalloc((void**)&data, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(data, 256, 0, 256);
    ` + host + `
    aclrtSynchronizeDevice();
    aclrtFree(data);
    aclrtResetDevice(0);
    aclFinalize();
}
`
}

// The lines of program that its arguments start on, if each is one line.
const (
	kernelLine = 4
	hostLine   = 11
)

const launchWarp = "k<<<1, 32, 0, nullptr>>>(data);"

func folderWith(t *testing.T, source string) string {
	return e2etest.Folder(t, map[string]string{"main.asc": source})
}

// expect runs a command line without quoting, and checks its status and parts of its standard error.
func expect(t *testing.T, dir, line string, status int, stderr ...string) e2etest.Result {
	t.Helper()
	result := e2etest.Run(t, dir, strings.Fields(line)...)
	if result.Status != status {
		t.Errorf("simtbox %s: want exit status %d, got %v", line, status, result)
	}
	for _, part := range stderr {
		if !strings.Contains(result.Stderr, part) {
			t.Errorf("simtbox %s: want %q on standard error, got %v", line, part, result)
		}
	}
	return result
}
