// Package cc tests simtbox as a stand-in for the vendor's compiler in other build systems.
package cc

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

const (
	scaled = "3 6 9 on 64 cores\n"
	flags  = " -Iinclude --npu-arch=dav-3510 --enable-simt "
)

// project is a copy of the test project, in which scripts find simtbox and bisheng.
type project struct {
	*testing.T
	dir, tools string
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{t, filepath.Join(t.TempDir(), "我的 project"), t.TempDir()}
	if err := errors.Join(
		os.CopyFS(p.dir, os.DirFS("testdata/project")),
		os.Symlink(e2etest.Binary(t), filepath.Join(p.tools, "simtbox")), os.Symlink(e2etest.Binary(t), filepath.Join(p.tools, "bisheng")),
	); err != nil {
		t.Fatal(err)
	}
	return p
}

// newProjectWith has the files of another folder of testdata instead.
func newProjectWith(t *testing.T, folder string) project {
	p := newProject(t)
	if err := errors.Join(os.RemoveAll(p.dir), os.CopyFS(p.dir, os.DirFS("testdata/"+folder))); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p project) try(script string) e2etest.Result {
	p.Helper()
	return e2etest.Finish(p.T, e2etest.Command(p.T, p.dir, "sh", "-ec", `PATH="$0:$PATH"; `+script, p.tools))
}

// expect runs a script that must succeed and print the text.
func (p project) expect(script, text string) {
	p.Helper()
	if result := p.try(script); result.Status != 0 || !strings.Contains(result.Stdout, text) {
		p.Fatalf("%s\nwant %q: %v", script, text, result)
	}
}

func TestCMakeProject(t *testing.T) {
	p := newProject(t)
	p.expect(`cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$(simtbox cc --print-cmake-dir)"; cmake --build build; cd build; ctest`,
		"100% tests passed, 0 tests failed out of 3")
	p.expect(`sed 's/FACTOR 3/FACTOR 4/' include/factor.h >new; mv new include/factor.h; cmake --build build --target with_static; build/with_static`, "4 8 12")
}

func TestWholeProgramReadsItsEnvironment(t *testing.T) {
	p := newProject(t)
	p.expect("bisheng src/main.cpp src/*.asc -o app -O2 -g -L/no/such/toolkit -lascendcl -ltiling_api --cce-res-usage"+flags+"; env -i ./app", scaled)
	result := p.try("SIMTBOX_MODE=check SIMTBOX_SEED=3 SIMTBOX_REPORT=report.json ./app overrun")
	var r report.Report
	if err := json.Unmarshal([]byte(e2etest.Read(t, p.dir, "report.json")), &r); err != nil || result.Status != 121 {
		t.Fatal(err, result)
	}
	if f := r.Findings[0]; f.Kind != report.OutOfBounds || f.File != "src/scale.asc" || f.Line != 9 {
		t.Errorf("got %+v", f)
	}
}

func TestSeparateCompilation(t *testing.T) {
	p := newProject(t)
	p.expect("bisheng -dc src/scale.asc -o scale.o -MMD -MP"+flags+"; bisheng -dc -c src/factor.asc src/main.cpp"+flags+"; cat scale.d",
		"scale.o: src/scale.asc \\\n  include/factor.h \\\n  include/scale.h\ninclude/factor.h:\n")
	p.expect("simtbox cc main.o scale.o factor.o -Wl,--gc-sections -o app; ./app", scaled)
	p.expect("bisheng -lib scale.o factor.o -o libscale.a; echo 'main.o -L. -lscale' >list; bisheng @list; ./a.out", scaled)

	// Nothing on the host refers to this member of the archive.
	p.expect("bisheng -lib factor.o -o libfactor.a; bisheng main.o scale.o libfactor.a -o app; ./app", scaled)

	result := p.try("bisheng main.o scale.o -o broken")
	if _, err := os.Stat(filepath.Join(p.dir, "broken")); result.Status != 120 || err == nil ||
		!strings.Contains(result.Stderr, "src/scale.asc:10:27: error: the device function 'times_factor(float)' is not defined") {
		t.Error(result)
	}
}

func TestAnotherCompilerLinksAnObject(t *testing.T) {
	p := newProject(t)
	p.expect(`cat src/factor.asc src/scale.asc >both.txt; bisheng -c -x asc both.txt`+flags+`
		g++ -Iinclude -I"$(simtbox cc --print-include-dir)" src/main.cpp both.o -L"$(simtbox cc --print-lib-dir)" -lascendcl -lplatform; ./a.out`, scaled)
}

func TestTilingHeadersServeAnyCompiler(t *testing.T) {
	newProject(t).expect(`printf '#include "tiling/tiling_api.h"\nTCubeTiling tiling;\n' >host.cpp
		printf '#include "kernel_operator.h"\n#include "lib/matmul_intf.h"\n' | cat - host.cpp >both.asc
		headers="$(simtbox cc --print-include-dir)"; g++ -c -I"$headers" host.cpp; bisheng -c -I"$headers" both.asc; echo built`, "built\n")
}

func TestSharedLibraryFromPython(t *testing.T) {
	p := newProject(t)
	p.expect("bisheng -shared -fPIC src/*.asc -o libscale.so"+flags+`; python3 -c '
import ctypes
values = (ctypes.c_float * 3)(1, 2, 3)
print(ctypes.CDLL("./libscale.so").scale(values, ctypes.c_size_t(3), False), list(values))'`, "0 [3.0, 6.0, 9.0]")
}

func TestLibraryAtTheAddressOfOneThatWasUnloaded(t *testing.T) {
	p := newProject(t)
	result := p.try(`for n in 1 2 3; do bisheng -shared -fPIC -g -DN=$n -o lib$n.so native/plugin.asc` + flags + `; done; python3 -c '
import ctypes, _ctypes
for n in 1, 2, 3:
    library = ctypes.CDLL(f"./lib{n}.so")
    print(library.value())
    _ctypes.dlclose(library._handle)'`)
	if result.Stdout != "1\n2\n3\n" || !strings.Contains(result.Stderr, "plugin.asc:300:") {
		t.Error(result)
	}
}

func TestNativeHostIsTheWholeOfCxx(t *testing.T) {
	p := newProject(t)
	p.expect("bisheng -std=c++20 native/main.asc native/helper.c -pthread"+flags+"; ./a.out; SIMTBOX_MODE=check ./a.out", "PASS\nPASS\n")
}

func TestFaultsAreNamed(t *testing.T) {
	p := newProject(t)
	for script, want := range map[string]struct {
		status int
		text   string
	}{
		"bisheng src/factor.asc --npu-arc=dav-3510":  {125, "unknown flag --npu-arc=dav-3510"},
		"bisheng -c src/factor.asc -fno-such-thing":  {125, "-fno-such-thing"},
		"bisheng -c absent.asc":                      {125, "cannot read absent.asc"},
		"bisheng src/factor.asc -o src/factor.asc":   {125, "would overwrite the input"},
		"bisheng -c src/factor.asc":                  {120, "src/factor.asc:1:10: error: 'factor.h' file not found"},
		"bisheng src/main.cpp" + flags:               {120, "scale"},
		"echo 'int f() {}' >w.asc; bisheng -c w.asc": {0, "w.asc:1:10: warning: non-void function does not return a value"},
		"echo '' >e.asc; bisheng -c e.asc -o no/e.o": {125, "no/e.o"},
	} {
		if result := p.try(script); result.Status != want.status || !strings.Contains(result.Stderr, want.text) {
			t.Errorf("%s\nwant %v: %v", script, want, result)
		}
	}
}
