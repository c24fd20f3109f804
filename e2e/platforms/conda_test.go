//go:build platforms

package platforms

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
)

// installAsDoctorSays gives a home folder with conda-forge's LLVM in it.
func installAsDoctorSays(t *testing.T) (home string) {
	home = t.TempDir()
	doctor := e2etest.Command(t, home, e2etest.Binary(t), "doctor")
	doctor.Env = append(os.Environ(), "SIMTBOX_LLVM="+home)
	result := e2etest.Finish(t, doctor)
	advice := regexp.MustCompile(`micromamba .*`).FindString(result.Stdout)
	if advice == "" || !strings.Contains(e2etest.Read(t, e2etest.Root(), "docs", "release.md"), advice) {
		t.Fatalf("doctor does not give the manual's command: %v", result)
	}
	// micromamba keeps the real home, which has its settings and what it has downloaded.
	words := strings.Fields(advice)
	for i := range words {
		words[i] = strings.Replace(words[i], "~", home, 1)
	}
	e2etest.MustSucceed(t, e2etest.Command(t, home, words[0], words[1:]...))
	return home
}

func TestConda(t *testing.T) {
	home, simtbox := installAsDoctorSays(t), e2etest.Binary(t)
	t.Setenv("HOME", home)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SIMTBOX_LLVM", "")
	t.Setenv("SIMTBOX_CACHE", t.TempDir())
	run := func(t *testing.T, dir, program string, args ...string) string {
		t.Helper()
		return e2etest.MustSucceed(t, e2etest.Command(t, dir, program, args...))
	}

	if parts := run(t, home, simtbox, "doctor"); strings.Contains(parts, " /usr/") || !strings.Contains(parts, home) {
		t.Fatalf("doctor takes parts of the system's:\n%s", parts)
	}

	for _, source := range cases(t, "*ok/*.asc") {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			for _, mode := range []string{"run", "check"} {
				if output := run(t, t.TempDir(), simtbox, mode, source); !strings.HasSuffix(output, "PASS\n") {
					t.Errorf("%s printed %q", mode, output)
				}
			}
		})
	}

	t.Run("cc uses the installation's own headers and libraries", func(t *testing.T) {
		dir := e2etest.Folder(t, map[string]string{"main.asc": `#include <algorithm>
			#include <iostream>
			#include <zstd.h>
			#include "acl/acl.h"
			__global__ void k(int x) { printf("%d\n", std::clamp(x, 1, 2)); }
			int main() {
				aclInit(nullptr), aclrtSetDevice(0);
				k<<<1, 1>>>(7);
				aclrtSynchronizeDevice();
				std::cout << (ZSTD_versionNumber() == ZSTD_VERSION_NUMBER) << std::endl;
			}`})
		run(t, dir, simtbox, "cc", "-c", "-MD", "-MF", "headers", "main.asc")
		opened := run(t, dir, simtbox, "cc", "main.o", "-lzstd", "-o", "main", "-Wl,-Map=map") + e2etest.Read(t, dir, "map") + e2etest.Read(t, dir, "headers")
		if foreign := regexp.MustCompile(`\s/(usr|lib)\S*/\S*\.[aho]\b`).FindString(opened); foreign != "" || !strings.Contains(opened, "/sysroot/usr/include/") {
			t.Errorf("the build does not keep to the installation's sysroot: %s", foreign)
		}
		if output := run(t, dir, "./main"); output != "2\n1\n" {
			t.Errorf("the program printed %q", output)
		}
	})

	t.Run("a server confines its compiler", func(t *testing.T) {
		t.Setenv("SIMTBOX_CACHE", t.TempDir())
		site := servertest.StartFrom(t, simtbox).URL
		answer := servertest.Fetch(t, site+"/api/v1/runs", `{"files": {"main.asc": "#include <iostream>\nint main() { std::cout << 6 * 7; }"}}`)
		if !strings.Contains(answer, `"stdout":"42"`) {
			t.Errorf("the server answered %s", answer)
		}
	})
}
