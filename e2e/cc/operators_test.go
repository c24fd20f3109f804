package cc

import (
	"os"
	"strings"
	"testing"
)

func TestKernelTestsOfTheCPULibrary(t *testing.T) {
	p := newProject(t)
	if err := os.CopyFS(p.dir+"/operators", os.DirFS("testdata/operators")); err != nil {
		t.Fatal(err)
	}
	p.dir += "/operators"
	p.expect(`flags='-g -Werror -D__CCE_KT_TEST__ -DDTYPE_X=float -include tiling.h'
		bisheng $flags -shared scale.cpp -o libscale.so
		bisheng $flags operators_test.cpp ./libscale.so -lgtest -lgtest_main -o tests`, "")
	for _, mode := range []string{"run", "check", "profile"} {
		result := p.try(`SIMTBOX_MODE=` + mode + ` ./tests --gtest_filter='Right.*'`)
		if result.Status != 0 || !strings.Contains(result.Stdout, "[  PASSED  ] 4 tests") || strings.Contains(result.Stderr, "warning:") {
			t.Errorf("%s: %v", mode, result)
		}
	}
	for name, finding := range map[string]string{
		"KernelOverruns":      "scale.cpp:28:5: error: ",
		"HostOverruns":        "the host has written byte 8, past the end of the 8 bytes",
		"NoKey":               "the kernel has no tiling key",
		"CopyOfTheRuntime":    "aclrtMemset is given memory from GmAlloc",
		"CubeCores":           "ICPU_RUN_KF needs cube cores",
		"HostUsesFreedMemory": "after they were freed",
	} {
		if result := p.try(`SIMTBOX_MODE=check ./tests --gtest_filter=Wrong.` + name); result.Status != 121 || !strings.Contains(result.Stderr, finding) {
			t.Errorf("%s: %v", name, result)
		}
	}
}
