package toolchain_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

func newToolchain(t *testing.T, config toolchain.Config) *toolchain.Toolchain {
	t.Helper()
	tools, err := toolchain.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

func compile(t *testing.T, request toolchain.Request) (*toolchain.Program, error) {
	t.Helper()
	return newToolchain(t, toolchain.Config{}).Compile(t.Context(), request)
}

func findingsOf(t *testing.T, request toolchain.Request) []report.Finding {
	t.Helper()
	program, err := compile(t, request)
	if err != nil {
		t.Fatal(err)
	}
	return program.Findings
}

func inMemory(files ...string) map[string][]byte {
	named := map[string][]byte{}
	for i := 0; i < len(files); i += 2 {
		named[files[i]] = []byte(files[i+1])
	}
	return named
}

// Each source has one finding, on the line of its ^ and, unless that starts the line, at its column.
var faults = map[string]string{
	"^__global__ int k() { return 1; }":                               "a kernel must return void",
	"__global__ void k() {}\nvoid f() { k^(); }":                      "host code can only launch: k<<<grid",
	"void g() {}\n^void f() { g<<<1, 1>>>(); }":                       "'g' is not a kernel",
	"__global__ void k() {}\n^void f() { k<<<1>>>(); }":               "a launch takes a grid and a block",
	"__global__ void k() {}\n^__global__ void j() { k(); }":           "'k' is a kernel",
	"__global__ void k() {}\n^__global__ void j() { k<<<1, 1>>>(); }": "which only host code can launch",
	"int g();\n__aicore__ int f() { return ^g(); }":                   "'g' is a host function",
	"struct S { int get(); };\n^__global__ void k(S s) { s.get(); }":  "'get' is a host function",
	"__aicore__ int g();\nint f() { return 1L + 2L + ^g(); }":         "host code cannot call 'g'",
	"^void f() { asc_syncthreads(); }":                                "host code cannot call 'asc_syncthreads'",
	"^int f() { return threadIdx.x; }":                                "only in kernels and __aicore__ functions",
	"^__global__ void k() { std::vector<int> v(3); }":                 "can call only __aicore__ functions",
	"^struct S { __global__ void k() {} };":                           "a kernel cannot be a member",
	"^struct S { static __global__ void k() {} };\nauto used = S::k;": "a kernel cannot be a member",
	"^__global__ void k(int& n) {}":                                   "parameter 'n' of kernel 'k' is a reference",
	"struct S { std::string s; };\n^__global__ void k(S s) {}":        "parameter 's' of kernel 'k' is a S, which has a copy constructor",
	"struct S { int& r; };\n^__global__ void k(S s) {}":               "has a member 'r' that is a reference",
	"__global__ void k(^__ubuf__ int* p) {}":                          "cannot be __ubuf__",
	"^__global__ __launch_bounds__(4096) void k() {}":                 "from 1 to 2048, not 4096",
	"^__global__ __launch_bounds__(256, 2) void k() {}":               "exactly one integer constant",
	"^__global__ __maxnreg__(200) void k() {}":                        "from 1 to 128, not 200",
	"^__global__ __launch_bounds__(64) __maxnreg__(32) void k() {}":   "but not both",
	"^__aicore__ __launch_bounds__(64) void f() {}":                   "only to a __global__ function",
	"int n;\n__global__ void k() { ^n = 1; }":                         "'n' is a host variable",
	"^__global__ void k() { __ubuf__ int n = 1; }":                    "cannot have an initialiser",
	"^void f() { __ubuf__ int n; }":                                   "__ubuf__ variables exist only in",
	"^__global__ void k(int n) { __ubuf__ int a[n]; }":                "use extern __ubuf__",
	"^__global__ void k(int** p) { *p = new int; }":                   "cannot allocate memory",
	"^__global__ void k(void** p) { *p = malloc(4); }":                "cannot allocate memory",
	"^__global__ void k() { throw 1; }":                               "cannot use exceptions",
	"^__global__ void k(int* p) { thread_local int n; *p = n++; }":    "cannot use thread_local",
	"^struct S { __aicore__ virtual int f() { return 1; } }; __global__ void k(S* s) { S t; t.f(); *s = t; ((S*)&t + threadIdx.x)->f(); }": "virtual functions",
	"__aicore__ int g(int);\n__global__ void k(long* p) { *p = 1L + ^g(2); }":                                                              "the device function 'g(int)' is not defined",
	"^__global__ void k() { asm(\"nop\"); }":                                                                                               "inline assembly cannot be simulated",

	"__global__ void k() { ^__shared__ float tile[4]; tile[0] = 1; }":            "'__shared__' is CUDA; in Ascend C, use __ubuf__",
	"^__device__ int f() { return 1; }\n__global__ void k(int* p) { *p = f(); }": "use __aicore__",
	"__global__ void k() { ^__syncthreads(); }":                                  "use asc_syncthreads",
	"__global__ void k(int* p) { ^atomicAdd(p, 1); }":                            "use asc_atomic_add",
	"__global__ void k(int* p) { *p = ^__shfl_down_sync(~0u, *p, 1); }":          "use asc_shfl_down, which takes no mask",
	"void f(void* p) { ^cudaMalloc(&p, 4); }":                                    "use aclrtMalloc",
	"#define SYNC ^__syncthreads()\n__global__ void k() { SYNC; SYNC; }":         "use asc_syncthreads",
	"^#include <cuda_runtime.h>":                                                 "include acl/acl.h and simt_api/asc_simt.h",

	"// 注释，没问题；\nint a = 1^；\nint b = 2;":                       "； (U+FF1B) is full-width or typographic punctuation; type the ASCII ;",
	"int f^（int a）{ return a; }":                                "type the ASCII (",
	"const char* s = ^“text”;":                                  `type the ASCII "`,
	"int a^\u200b = 1, b = a;":                                  "invisible character (U+200B)",
	"struct S {};\n^S f(S a) { return std::min(a, a); }":        "invalid operands",
	"__global__ void k(float* p) { *p = ^exp(-0.5 * *p); }":     "no 'exp' of doubles; call expf",
	"int n;\n^asm(\".nonsense\");":                              "unknown directive",
	"^void f() { asm(\".nonsense\"); }":                         "unknown directive",
	"__global__ void k(float* p) { *p = ^__builtin_expf(*p); }": "the C library's 'expf' here, which the device lacks",
	"^__global__ void k(float* p, long double* q) { *p = *q; }": "the host's has another format",
	"^#include \"absent.h\"":                                    "'absent.h' file not found",
	"int g(int);\nint used = ^g(1);":                            "'g(int)' is not defined in any file",
	"void f(size_t n) { char* ^p = &n; }":                       "'size_t *' (aka 'unsigned long *')",

	"__global__ void k(float* p) { double ^d = *p, e = d; *p = e; }": "'d' uses double",
}

func TestEachFaultIsNamedAtItsPlace(t *testing.T) {
	for marked, want := range faults {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			expectFault(t, marked, want, toolchain.WholeProgram)
		})
	}
}

// expectFault wants one finding, at the ^ in the source.
func expectFault(t *testing.T, marked, want string, target toolchain.Target) {
	before, _, _ := strings.Cut(marked, "^")
	line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")
	source := strings.ReplaceAll(marked, "^", "") + "\nint main() {}\n"
	findings := findingsOf(t, toolchain.Request{Target: target, Files: inMemory("main.asc", source)})
	if len(findings) != 1 {
		t.Fatalf("%s\ngot %+v", source, findings)
	}
	f := findings[0]
	if !strings.Contains(f.Message, want) || f.File != "main.asc" || f.Line != line || f.Column != column && column > 1 {
		t.Errorf("%s\ngot %s: %s, want line %d column %d", source, f.Place(), f.Message, line, column)
	}
	for _, word := range []string{"hip", "HIP", "__device__ f", "__simt", "$", "__ubuf__ is CUDA"} {
		if text := strings.ReplaceAll(fmt.Sprint(f.Message, f.Notes), "chip", ""); strings.Contains(text, word) && !strings.Contains(source, word) {
			t.Errorf("%q is in %s", word, text)
		}
	}
}

func TestProgramWithoutMain(t *testing.T) {
	findings := findingsOf(t, toolchain.Request{Target: toolchain.WholeProgram, Files: inMemory("k.asc", "__global__ void k() {}")})
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "no main function") {
		t.Errorf("got %+v", findings)
	}
}

func TestProgramThatCannotBeLinkedIsAtFault(t *testing.T) {
	for source, want := range map[string]string{
		"static char c[3L << 30], d[3L << 30];\nint main(int n, char**) { return c[n]++ + d[n]++; }": "arrays are too large",
		"asm(\".text\\n.quad main\");\nint main() {}":                                                "cannot be linked: relocation",
	} {
		if findings := findingsOf(t, wholeProgram(source)); len(findings) != 1 || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%s\ngot %+v", source, findings)
		}
	}
}

func TestBadRequests(t *testing.T) {
	const kernel = "template <class T> __global__ void scale(T*) {}"
	good := inMemory("k.asc", kernel)
	for _, c := range []struct {
		request        toolchain.Request
		field, problem string
	}{
		{toolchain.Request{Sources: []string{"absent.asc"}}, "files", "cannot read absent.asc: no such file"},
		{toolchain.Request{Sources: []string{"."}}, "files", "it is a folder"},
		{toolchain.Request{Files: inMemory("k.h", "")}, "files", "nothing to compile"},
		{toolchain.Request{Files: inMemory("k.asc", string(toolchaintest.Kernels(t, "__global__ void k() {}")))}, "files", "not source text"},
		{toolchain.Request{Files: inMemory("../k.asc", "")}, "files", "within the program's folder"},
		{toolchain.Request{Files: inMemory("/k.asc", "")}, "files", "within the program's folder"},
		{toolchain.Request{Files: inMemory("k.asc", "", "k.asc/h", "")}, "files", "both a file and the folder"},
		{toolchain.Request{Files: good, IncludeDirs: []string{"/etc"}}, "files", "outside the program's folder"},
		{toolchain.Request{Files: good, Defines: []string{"-o"}}, "defines", "not a define"},
		{toolchain.Request{Files: good, Defines: []string{"A=1\n#include <x>"}}, "defines", "not a define"},
		{toolchain.Request{Files: good, Instantiate: []string{"scale<int>; int x"}}, "kernel", "not the name of a kernel"},
		{toolchain.Request{Files: good, Instantiate: []string{"scale<flaot>"}}, "kernel", "there is no kernel scale<flaot>"},
		{toolchain.Request{Files: good, Instantiate: []string{"scale<int, 4>"}}, "kernel", "takes other arguments"},
	} {
		_, err := compile(t, c.request)
		if refusal, ok := errors.AsType[*toolchain.RequestError](err); !ok || refusal.Field != c.field || !strings.Contains(refusal.Problem, c.problem) {
			t.Errorf("got %v, want %q", err, c.problem)
		}
	}
}

func TestUndefinedConstantsAreWarnedOf(t *testing.T) {
	const source = `template <int bits> __aicore__ unsigned low() { return bits == 32 ? ~0u : (1u << bits) - 1; }
constexpr int kLanes = 32, kLarge = 1 << 20;
__global__ void k(unsigned* out) {
    out[0] = low<32>() + (1u << kLanes);
    out[1] = kLarge * kLarge;
    for (unsigned char rest = out[2]; rest != 0; rest >>= 8) ++out[3];
}`
	program := toolchaintest.Compile(t, toolchain.Request{Target: toolchain.KernelsOnly, Files: map[string][]byte{"k.asc": []byte(source)}})
	var lines []int
	for _, f := range program.Findings {
		if lines = append(lines, f.Line); f.Kind != report.Undefined || f.Severity != report.Warning || strings.Contains(f.Message, "-W") {
			t.Errorf("got %+v", f)
		}
	}
	if slices.Sort(lines); !slices.Equal(lines, []int{4, 5}) {
		t.Errorf("got %+v", program.Findings)
	}
}
