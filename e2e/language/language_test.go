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

var hosts = []string{"sandbox", "native"}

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

func TestSandboxHasTheDataModelOfTheNativeHost(t *testing.T) {
	t.Parallel()
	want := output(t, t.TempDir(), "run", "--host", "native", testdata("data_model.asc"))
	if got := output(t, t.TempDir(), "run", testdata("data_model.asc")); got != want || !strings.Contains(got, "1099511627776") {
		t.Errorf("the sandbox prints\n%s\nand the native host\n%s", got, want)
	}
}

func TestPrograms(t *testing.T) {
	for name, want := range map[string]string{
		"host_library.asc": "10\nfive5 71\n100\n13\n",
		"kernel_cxx.asc":   "4 26 14 134 140 -32513 ",
	} {
		for _, host := range hosts {
			for _, mode := range []string{"run", "check"} {
				t.Run(name+"/"+host+"/"+mode, func(t *testing.T) {
					t.Parallel()
					if got := output(t, t.TempDir(), mode, "--host", host, testdata(name)); got != want {
						t.Errorf("got %q, want %q", got, want)
					}
				})
			}
		}
	}
}

func TestWhatTheSandboxCannotDoIsNamed(t *testing.T) {
	for statement, want := range map[string]struct {
		kind report.Kind
		text string
	}{
		`try { throw std::runtime_error("no input"); } catch (...) {}`: {report.Trap, "(no input), and the sandbox cannot catch exceptions; --host native"},
		`throw 3;`:                                 {report.Trap, "an exception was thrown, and"},
		`return std::vector<int>().at(argc);`:      {report.Trap, "--host native"},
		`return std::stoi("none");`:                {report.Trap, "stoi"},
		`std::thread([] {}).join();`:               {report.Trap, "std::thread, and the sandbox has only one host thread; --host native"},
		`return system("true");`:                   {report.Trap, "cannot start programs"},
		`std::vector<char> v((4UL << 30) + argc);`: {report.Limit, ""},
		`return malloc((4UL << 30) + 1) != 0;`:     {report.Limit, ""},
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			dir := e2etest.Folder(t, map[string]string{"main.asc": "#include <thread>\nint main(int argc, char**) {\n" + statement + "\n}\n"})
			result, r := e2etest.Report(t, dir, "run", "main.asc")
			for _, f := range r.Findings {
				if f.Kind == want.kind && strings.Contains(f.Message, want.text) && f.Line == 3 {
					return
				}
			}
			t.Errorf("want %v at line 3: %v", want, result)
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
	for _, host := range hosts {
		if got := output(t, dir, "run", "--host", host, "-I", "inc", "-D", "STEP=10", "a.asc", "b.cu", "c.cpp", "main.cpp"); got != "111 214" {
			t.Errorf("%s: got %q", host, got)
		}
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
