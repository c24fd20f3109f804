// Package language tests, through the command, what the compiler makes of whole programs.
package language

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

// output runs a program that must end well and without a finding.
func output(t *testing.T, dir string, args ...string) string {
	t.Helper()
	result, r := e2etest.Report(t, dir, args[0], args[1:]...)
	if result.Status != 0 || len(r.Findings) > 0 {
		t.Fatalf("%v: %v", args, result)
	}
	return result.Stdout
}

func testdata(name string) string {
	return filepath.Join(e2etest.Root(), "e2e", "language", "testdata", name)
}

func TestDataModelIsTheChips(t *testing.T) {
	t.Parallel()
	want := e2etest.Read(t, testdata("data_model.txt"))
	if got := output(t, t.TempDir(), "run", testdata("data_model.asc")); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBuiltKernelsAreLP64(t *testing.T) {
	t.Parallel()
	dir := e2etest.Folder(t, map[string]string{"k.asc": `struct Node { char tag; Node* next; };
__global__ void k() { printf("%d %d %d\n", int(sizeof(void*)), int(sizeof(long)), int(sizeof(Node))); }`})
	if result := e2etest.Run(t, dir, "build", "k.asc", "-o", "k.wasm"); result.Status != 0 {
		t.Fatal(result)
	}
	for _, file := range []string{"k.asc", "k.wasm"} {
		if got := output(t, dir, "launch", file, "k", "--grid", "1", "--block", "1"); got != "8 8 16\n" {
			t.Errorf("%s printed %q", file, got)
		}
	}
}

func TestPrograms(t *testing.T) {
	for name, want := range map[string]string{
		"host_library.asc":   "10\nfive5 71\n100\n13\nno input 7\n",
		"kernel_cxx.asc":     "4 26 14 134 140 -32513 ",
		"device_library.asc": "2 9 4 7 5 3 6 1 8 ",
	} {
		for _, mode := range []string{"run", "check"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				if got := output(t, t.TempDir(), mode, testdata(name)); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
	}
}

func TestWideArithmeticIsTheHosts(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"run", "check"} {
		// It is warned of its doubles.
		if result := e2etest.Run(t, t.TempDir(), mode, testdata("wide_arithmetic.asc")); result.Status != 0 || result.Stdout != "PASS\n" {
			t.Errorf("%s: %v", mode, result)
		}
	}
}

func TestMacrosQuoteWhatWasWritten(t *testing.T) {
	t.Parallel()
	result, _ := e2etest.Report(t, t.TempDir(), "run", testdata("quotations.asc"))
	for _, want := range []string{
		"__gm__ int count = 5;\n", "again << <1, 1>> >()\n", "plain('a')\n", "__ubuf__ int* p = tile;\n",
		"float(h > 0 ? h : 0) = 2\n", "Assertion `(__ubuf__ int*)p == nullptr' failed",
	} {
		if !strings.Contains(result.Stdout, want) {
			t.Errorf("the output lacks %q: %v", want, result)
		}
	}
}

func TestOwnNamesMayBeThoseOfHeadersThatAreNotIncluded(t *testing.T) {
	for name, source := range map[string]string{
		"a variable":       "int clone = 3; int main() { return clone - strlen(\"abc\") + std::vector<int>().size(); }",
		"a kernel":         "__global__ void sync() {} int main(int n, char**) { if (n > 1) sync<<<1, 1>>>(); }",
		"a type":           "struct gettext { int n; }; gettext g; int main() { return g.n; }",
		"a macro's":        "enum { CLONE_VM, F_OK }; int main() { return CLONE_VM; }",
		"one of std":       "#include <iostream>\nusing namespace std; int set = 0; int main() { return stoi(to_string(set)); }",
		"the C library's":  "double y1, gamma; int main() { return y1 + gamma; }",
		"none, by neglect": "int main() { std::queue<std::optional<int>> q; std::atomic<int> n{usleep(1)}; return n + q.size(); }",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output(t, e2etest.Folder(t, map[string]string{"main.asc": source}), "run", "main.asc")
		})
	}
}

const launchOne = `
int launch(int n) {
    int result = 0, *device = nullptr;
    aclrtMalloc((void**)&device, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    kernel<<<1, 1>>>(device, n);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&result, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(device);
    return result;
}
`

func TestSeveralFiles(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{
		"inc/common.h": "#pragma once\n#include \"acl/acl.h\"\n__aicore__ int next(int);\nextern __gm__ int calls;\nint first(), second();\n",
		"a.asc": "#include <common.h>\n__aicore__ int own() { return 100; }\nstatic __global__ void kernel(int* p, int n) { *p = own() + next(n); }\n" +
			"static" + launchOne + "int first() { return launch(1); }",
		"b.cu": "#include \"inc/common.h\"\n__aicore__ int own() { return 200; }\nstatic __global__ void kernel(int* p, int n) { *p = own() + next(n) + calls; }\n" +
			"static" + launchOne + "int second() { return launch(2); }",
		"c.cpp":    "#include <common.h>\n__gm__ int calls;\n__aicore__ int next(int n) { ++calls; return n + STEP; }",
		"main.cpp": "#include <cstdio>\n#include \"acl/acl.h\"\ntypedef uint16_t half;\nint first(), second();\nint main() { aclInit(0); aclrtSetDevice(0); printf(\"%d\", first()); printf(\" %d\", second()); }",
	})
	if got := output(t, dir, "run", "-I", "inc", "-D", "STEP=10", "a.asc", "b.cu", "c.cpp", "main.cpp"); got != "111 214" {
		t.Errorf("got %q", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const header = "// 每个线程写一个数，昞\n#define STORE(p, n) \\\n    p[n] = n\n"
	const program = `#include "acl/acl.h"
#include "头 文件.h"
__global__ void kernel(int* p, int n) {  // 核函数
    STORE(p, n);
}` + launchOne + `int main() { aclInit(0); aclrtSetDevice(0); printf("结果：%d\n", launch(0)); launch(1); }
`
	windows := strings.NewReplacer("\n", "\r\n", "<<<", "<< <", ">>>", ">> >")
	for name, saved := range map[string]encoding.Encoding{
		"清洁 的.asc": unicode.UTF8, "mark.cpp": unicode.UTF8BOM, "gbk.cu": simplifiedchinese.GBK,
		"UTF16.ASC": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			name = "我的 程序/" + name
			files := map[string]string{name: program, "我的 程序/头 文件.h": header}
			for file, text := range files {
				if saved != unicode.UTF8 {
					files[file], _ = saved.NewEncoder().String(windows.Replace(text))
				}
			}
			result, r := e2etest.Report(t, e2etest.Folder(t, files), "check", name)
			if result.Stdout != "结果：0\n" || len(r.Findings) != 1 {
				t.Fatal(result)
			}
			if f := r.Findings[0]; f.Kind != report.OutOfBounds || f.Place() != name+":4:5" || f.Source != "    STORE(p, n);" {
				t.Errorf("got %+v", f)
			}
		})
	}
}
