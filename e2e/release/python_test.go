//go:build release

package release

import (
	"archive/zip"
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

var machines = map[string]struct {
	name string
	code elf.Machine
}{"amd64": {"x86_64", elf.EM_X86_64}, "arm64": {"aarch64", elf.EM_AARCH64}}

func wheel(t *testing.T, goarch string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(dist, "simtbox-*_"+machines[goarch].name+".whl"))
	if len(found) != 1 {
		t.Fatalf("want one wheel for %s in dist/, found %v", goarch, found)
	}
	return found[0]
}

func TestEachWheelHasItsExecutableAndLicences(t *testing.T) {
	for goarch, machine := range machines {
		archive, err := zip.OpenReader(wheel(t, goarch))
		if err != nil {
			t.Fatal(err)
		}
		defer archive.Close()
		content, _ := fs.ReadFile(archive, "simtbox/bin/simtbox")
		if executable, err := elf.NewFile(strings.NewReader(string(content))); err != nil || executable.Machine != machine.code {
			t.Errorf("the wheel for %s has no executable for it: %v", goarch, err)
		}
		if licences, _ := fs.Glob(archive, "*.dist-info/licenses/*"); len(licences) != 2 {
			t.Errorf("the wheel for %s has the licences %v", goarch, licences)
		}
	}
}

var pythonExample = regexp.MustCompile("(?ms)^```python\n(.*?)^```$")

func TestPythonPackageRunsTheManualsExamples(t *testing.T) {
	for name, source := range map[string]string{
		"wheel":            wheel(t, runtime.GOARCH),
		"git":              "git+file://" + e2etest.Root(),
		"git subdirectory": "git+file://" + e2etest.Root() + "#subdirectory=python",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			run(t, dir, "/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
			python := filepath.Join(dir, "venv/bin/python")
			run(t, dir, python, "-m", "pip", "install", "--quiet", "--no-index", source)
			run(t, dir, filepath.Join(dir, "venv/bin/simtbox"), "version")
			printed := map[string]string{"README.md": "1000.0"}
			if name == "wheel" {
				printed["README.zh.md"], printed["docs/python.md"] = "1000.0", "[out-of-bounds]"
			}
			for page, want := range printed {
				var script strings.Builder
				for _, block := range pythonExample.FindAllStringSubmatch(e2etest.Read(t, e2etest.Root(), page), -1) {
					script.WriteString(block[1])
				}
				if err := os.WriteFile(filepath.Join(dir, "example.py"), []byte(script.String()), 0o644); err != nil {
					t.Fatal(err)
				}
				if output := run(t, dir, python, "example.py"); !strings.Contains(output, want) {
					t.Errorf("the examples of %s printed %q", page, output)
				}
			}
		})
	}
}
