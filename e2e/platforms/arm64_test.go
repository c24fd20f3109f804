//go:build platforms

// Package platforms uses simtbox on another processor and with another toolchain than the
// machine's own. `make test-arm64` and `make test-conda` run it.
package platforms

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// arm64 is a folder with a simtbox for that processor, and an LLVM whose clang compiles for it.
// QEMU puts a program at 340 GiB, about where a kernel with 39-bit addresses does.
type arm64 string

const qemu = "qemu-aarch64"

func newArm64(t *testing.T) arm64 {
	dir, clang := t.TempDir(), e2etest.Clang(t)
	build := e2etest.Command(t, e2etest.Root(), "go", "build", "-trimpath", "-o", filepath.Join(dir, "simtbox.arm64"), "./cmd/simtbox")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	e2etest.MustSucceed(t, build)

	script := func(name, text string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+text+"\n"), 0o755)
	}
	err := errors.Join(os.Mkdir(filepath.Join(dir, "bin"), 0o755), os.Symlink(filepath.Join(clang, "../../lib"), filepath.Join(dir, "lib")),
		script("simtbox", fmt.Sprintf(`exec %s "$0.arm64" "$@"`, qemu)),
		script("bin/clang", fmt.Sprintf(`[ "$1" = -cc1 ] || set -- --target=aarch64-linux-gnu "$@"; exec '%s' "$@"`, clang)))
	for _, tool := range strings.Fields("opt llc llvm-link llvm-ar wasm-ld ld.lld") {
		err = errors.Join(err, os.Symlink(filepath.Join(clang, "..", tool), filepath.Join(dir, "bin", tool)))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("SIMTBOX_LLVM", dir)
	t.Setenv("SIMTBOX_CACHE", t.TempDir())
	t.Setenv("SIMTBOX", filepath.Join(dir, "simtbox"))
	return arm64(dir)
}

// build gives a function that runs the program in a mode. It is one from `simtbox cc`,
// since simtbox cannot itself start a program for another processor.
func (a arm64) build(t *testing.T, source string) func(mode string) e2etest.Result {
	dir := t.TempDir()
	e2etest.MustSucceed(t, e2etest.Command(t, dir, filepath.Join(string(a), "simtbox"), "cc", "-fuse-ld=lld", source, "-o", "program"))
	return func(mode string) e2etest.Result {
		command := e2etest.Command(t, dir, qemu, "-L", "/usr/aarch64-linux-gnu", "./program")
		command.Env = append(os.Environ(), "SIMTBOX_MODE="+mode)
		return e2etest.Finish(t, command)
	}
}

func TestArm64(t *testing.T) {
	machine, pattern := newArm64(t), "*ok/*.asc"
	if testing.Short() {
		pattern = "ok/half_and_bfloat16.asc"
	}
	for _, source := range cases(t, pattern) {
		t.Run(filepath.Base(source), func(t *testing.T) {
			run := machine.build(t, source)
			for _, mode := range []string{"run", "check"} {
				if result := run(mode); result.Status != 0 || !strings.HasSuffix(result.Stdout, "PASS\n") {
					t.Errorf("%s: %v", mode, result)
				}
			}
		})
	}
	t.Run("the host's fault is named at its line", func(t *testing.T) {
		dir := e2etest.Folder(t, map[string]string{"main.asc": `#include "acl/acl.h"
			int main() {
				void* buffer;
				aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&buffer, 4, ACL_MEM_MALLOC_HUGE_FIRST);
				return *static_cast<volatile int*>(buffer);
			}`})
		result := machine.build(t, filepath.Join(dir, "main.asc"))("run")
		if !strings.Contains(result.Stderr, "main.asc:5:") || !strings.Contains(result.Stderr, "[device-pointer]") {
			t.Error(result)
		}
	})
}

func cases(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(e2etest.Root(), "e2e", "cases", pattern))
	if len(paths) == 0 {
		t.Fatalf("no case matches %s", pattern)
	}
	return paths
}
