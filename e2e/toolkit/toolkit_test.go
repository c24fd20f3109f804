// Package toolkit builds and tests an operator library through the folder of simtbox toolkit.
package toolkit

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// team has a folder with the test data, and an installation of simtbox that it may change.
type team struct {
	*testing.T
	dir string
}

func newTeam(t *testing.T) team {
	t.Parallel()
	m := team{t, t.TempDir()}
	if err := errors.Join(os.CopyFS(m.dir, os.DirFS("testdata")), os.Symlink(e2etest.Binary(t), filepath.Join(m.dir, "simtbox"))); err != nil {
		t.Fatal(err)
	}
	m.expect(`./simtbox toolkit "ascend 工具"`, "set_env.sh")
	return m
}

func (m team) try(script string) e2etest.Result {
	m.Helper()
	return e2etest.Finish(m.T, e2etest.Command(m.T, m.dir, "bash", "-euc", script))
}

func (m team) expect(script, text string) {
	m.Helper()
	if result := m.try(script); result.Status != 0 || !strings.Contains(result.Stdout, text) {
		m.Fatalf("%s\nwant %q: %v", script, text, result)
	}
}

const enter = `source ascend*/set_env.sh; `

func TestLibraryBuildsAndPassesItsTests(t *testing.T) {
	m := newTeam(t)
	m.expect(enter+"bash library/build.sh; ctest --test-dir library/build", "100% tests passed")
	if result := m.try(enter + "SIMTBOX_MODE=check library/build/rows_test"); result.Status != 0 || result.Stderr != "simtbox: no errors in 8 launches\n" || !strings.Contains(result.Stdout, "PASSED  ] 8 tests") {
		t.Error(result)
	}
	result := m.try(enter + "SIMTBOX_MODE=check library/build/rows_test --gtest_also_run_disabled_tests --gtest_filter='Scale.*'")
	if result.Status != 121 || !strings.Contains(result.Stderr, "scale_kernel.cpp:6:") || !strings.Contains(result.Stderr, "in test Scale.DISABLED_RowTooMany") {
		t.Error(result)
	}
	m.expect(enter+"ASCEND_SLOG_PRINT_TO_STDOUT=1 library/build/rows_test", "OpName:[rowsScale] elements of 8 bytes are no floats\n")
	m.expect(enter+"ASCEND_GLOBAL_LOG_LEVEL=0 ASCEND_PROCESS_LOG_PATH=log library/build/rows_test; cat log/*", "scaling by 5\n")

	// Neither the cache, nor the simtbox that wrote the toolkit, nor its first place is needed.
	m.expect("rm simtbox; mv ascend* ascend-moved; "+enter+"SIMTBOX_CACHE=$PWD/none library/build/rows_test", "PASSED  ] 8 tests")
	// The toolkit follows an upgrade, and so does what was built with it.
	m.expect("{ cat ascend-moved/bin/bisheng; echo later; } >simtbox; chmod +x simtbox; "+enter+
		"cmp simtbox ascend-moved/bin/bisheng; library/build/rows_test", "PASSED  ] 8 tests")
}

func TestHostHeadersServeCAndCxx(t *testing.T) {
	m := newTeam(t)
	const want = "[ERROR] [headers.c:37]shown 2\n[INFO] [headers.c:39]shown 3\n"
	for _, compiler := range []string{"gcc -std=c99", "g++ -x c++", "bisheng -x asc"} {
		result := m.try(enter + compiler + ` -Wall -Wextra -Werror headers.c -I"$ASCEND_HOME_PATH/pkg_inc/base" -I"$ASCEND_HOME_PATH/include" ` +
			`-L"$ASCEND_HOME_PATH/lib64" -lc_sec -lunified_dlog; ASCEND_SLOG_PRINT_TO_STDOUT=1 ./a.out`)
		if result.Status != 0 || result.Stdout != want {
			t.Errorf("%s: %v", compiler, result)
		}
	}
}

func TestHostHeadersPassStrictCompilers(t *testing.T) {
	m := newTeam(t)
	const flags = ` -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Wcast-qual -Wundef -I"$ASCEND_HOME_PATH/include" `
	m.expect(enter+"g++ -std=c++11"+flags+`tiling.cpp -L"$ASCEND_HOME_PATH/lib64" -ltiling_api; ./a.out`, "20 -1 0; 32 32 1 0 32 32 32 4\n")
	m.expect(enter+`cd "$ASCEND_HOME_PATH/include"; find . -name '*.h' -printf '#include "%p"\n' | g++ -fsyntax-only`+flags+"-x c++ -; echo quiet", "quiet")
}

func TestSampleOfTheOlderCMakeFunctions(t *testing.T) {
	newTeam(t).expect("source ascend*/bin/setenv.bash; cmake -S older -B build; cmake --build build; build/main", "sum 213\n")
}

func TestProgramOfTheToolkitRunsInTheSandbox(t *testing.T) {
	m := newTeam(t)
	source := filepath.Join(e2etest.Root(), "kernels", "01_vec_add.asc")
	m.expect(enter+"bisheng --sanitizer '"+source+"' -o add; env -i ./add; mkdir empty; ./simtbox check --dir empty --seeds 2 add", "PASS\nz[999] = 2997\nPASS\n")
}

func TestOperationThatIsNotSimulatedFailsOnlyItsOwnKernel(t *testing.T) {
	m := newTeam(t)
	result := m.try(enter + "bisheng unsimulated.asc -o app; ./app; ./app softmax")
	if result.Status != 121 || result.Stdout != "7\n0\n" || !strings.Contains(result.Stderr, "unsimulated.asc:7:45: warning: this function uses SoftMax") ||
		!strings.Contains(result.Stderr, "error: this function uses SoftMax, which simtbox does not simulate") {
		t.Error(result)
	}
	if result := m.try("./app with assembly"); result.Status != 121 || !strings.Contains(result.Stderr, "error: this function uses inline assembly") {
		t.Error(result)
	}
	if result := m.try(enter + "bisheng -c -DSoftMax=Misspelt unsimulated.asc"); result.Status != 120 {
		t.Error(result)
	}
}

func TestOnlyAToolkitIsWrittenOver(t *testing.T) {
	m := newTeam(t)
	m.expect("echo mine >\"ascend 工具/include/mine.h\"; rm ascend*/lib64/libascendcl.so; ./simtbox toolkit ascend*; test -f ascend*/lib64/libc_sec.so; cat ascend*/include/mine.h", "mine")
	if result := m.try("./simtbox toolkit library"); result.Status != 125 || !strings.Contains(result.Stderr, "library is not empty") {
		t.Error(result)
	}
	m.expect("LC_ALL=C ls -A library | xargs", "CMakeLists.txt build.sh include src test\n")
}
