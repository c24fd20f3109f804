package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

const launchKernels = `#include "simt_api/asc_simt.h"
__global__ void add(const float* x, const float* y, float* z, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = x[i] + y[i];
}
template <typename T> __global__ void scale(T* data, T by) { data[threadIdx.x] = data[threadIdx.x] * by; }
struct View { int shape[2]; int64_t offset; int64_t* data; };
__global__ void fill(View view) { view.data[threadIdx.x] = view.offset + view.shape[threadIdx.x]; }
__global__ void where(uint8_t* out) {
    ((int*)out)[((blockIdx.z * gridDim.y + blockIdx.y) * blockDim.y + threadIdx.y)] = 100 * blockIdx.z + 10 * blockIdx.y + threadIdx.y;
}
`

func launchFolder(t *testing.T) string {
	return e2etest.Folder(t, map[string]string{
		"k.asc":     launchKernels,
		"x.csv":     "1,2\n3,4\n",
		"Excel.CSV": "\ufeffLänge;Höhe\r\n0,5;1,5\r\n2,5;1.000,5\r\n",
		"ints.csv":  "1234\n5678\n9012\n3456\n",
	})
}

func expectOutput(t *testing.T, dir, line, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(expect(t, dir, line, 0).Stdout), " "); got != want {
		t.Errorf("simtbox %s: got %s, want %s", line, got, want)
	}
}

func TestLaunchFromSource(t *testing.T) {
	dir := launchFolder(t)
	for args, want := range map[string]string{
		"add --grid 2 --block 3 x=x.csv y=Excel.CSV z=zeros:4 n=4 --out z=-":                                     "1.5 3.5 5.5 1004.5",
		"add --grid 1 --block 4 3=2 0=x.csv 1=x.csv 2=x.csv --out 2=- --mode check":                              "2,4 3,4",
		"scale<int> --grid 1 --block 4 data=x.csv by=-3 --out data=-":                                            "-3,-6 -9,-12",
		"scale<half> --grid 1 --block 4 data=x.csv by=0.5 --out data=-":                                          "0.5,1 1.5,2",
		"scale<bfloat16_t> --grid 1 --block 1 data=x.csv by=nan --out data=-":                                    "NaN,2 3,4",
		"fill --grid 1 --block 2 view.shape=[1,2] view.offset=0x10000000000 view.data=zeros:2 --out view.data=-": "1099511627777 1099511627778",
		"where --grid 1,2,2 --block 1,2 out=int32:zeros:8 --out out=-":                                           "0 1 10 11 100 101 110 111",
	} {
		expectOutput(t, dir, "launch k.asc "+args, want)
	}
}

func TestBuildThenLaunchThroughEachFormat(t *testing.T) {
	dir := launchFolder(t)
	expect(t, dir, "build k.asc --kernel scale<float> -o k.wasm", 0, "scale<float>(float* data, float by)", "fill(View view)")
	const double = "launch k.wasm scale<float> --grid 1 --block 4 by=2 "
	expect(t, dir, double+"data=x.csv --out data=a.npy", 0, "data: 2 x 2 float32 [2, 4, 6, 8]")
	expect(t, dir, double+"data=a.npy --out data=a.npy", 0, "data: 2 x 2 float32 [4, 8, 12, 16]")
	expect(t, dir, double+"data=a.npy --out data=b.bin", 0)
	expect(t, dir, double+"data=b.bin --out data=c.csv", 0)
	if got := e2etest.Read(t, dir, "c.csv"); got != "16\n32\n48\n64\n" {
		t.Errorf("got %q", got)
	}
	expect(t, dir, "launch k.wasm add --grid 1 --block 8 --mode check x=x.csv y=zeros:8 z=zeros:8 n=5", 121,
		"k.asc:4:", "x[4]", "if (i < n) z[i] = x[i] + y[i];")
}

func TestLaunchMistakes(t *testing.T) {
	dir := launchFolder(t)
	const add = "k.asc add --grid 1 --block 4 x=x.csv y=x.csv "
	for args, want := range map[string]string{
		"k.asc add x=1":                       "needs --grid and --block",
		"k.asc --grid 1 --block 1 x=1":        "the name of a kernel",
		"k.asc add --grid 1,2,3,4 --block 1":  "one to three whole numbers",
		"k.asc sub --grid 1 --block 1":        `there is no kernel "sub"; the module has`,
		"none.wasm add --grid 1 --block 1":    `there is no file "none.wasm"`,
		add:                                   "no value is given for z, n in add(",
		add + "z=zeros:4 m=4":                 `there is no parameter "m"`,
		add + "z=zeros:4 n=4 n=5":             "n is given twice",
		add + "z=zeros:4 n=1.5":               `parameter n: "1.5" is not a whole number`,
		add + "z=7 n=4":                       "needs a buffer",
		add + "z=int32:zeros:4 n=4":           "needs float32 elements, not int32",
		add + "z=none.npy n=4":                `there is no file "none.npy"`,
		add + "z=zeros:4 n=4 --out n=n.csv":   `"n" is not a buffer; this launch has x, y, z`,
		add + "z=zeros:4 n=4 --out z=z.txt":   "not a .npy, .bin or .csv file",
		add + "z=zeros:4 n=4 --out z=a/z.npy": "cannot write a/z.npy",
	} {
		expect(t, dir, "launch "+args, 125, want)
	}
	expect(t, dir, "launch "+add+"z=zeros:999999999999 n=4", 124, "does not fit in device memory")
}

func TestLaunchThatDoesNotRunSavesNothing(t *testing.T) {
	dir := launchFolder(t)
	expect(t, dir, "launch k.asc scale<int> --grid 1 --block 4096 data=zeros:1 by=1 --out data=x.csv", 121, "invalid-launch", "4096", "1024")
	if got := e2etest.Read(t, dir, "x.csv"); got != "1,2\n3,4\n" {
		t.Errorf("the file now holds %q", got)
	}
}

func TestLaunchThatTimesOutHasNoOtherFinding(t *testing.T) {
	dir := folderWith(t, "__global__ void spin(int* p) { for (;;) ++*p; }")
	expect(t, dir, "launch main.asc spin --grid 1 --block 1 --mode check --timeout 300ms p=zeros:1", 124, "[timeout]", "1 error in 1 launch")
}

func TestBuildOfWrongSourceWritesNothing(t *testing.T) {
	dir := folderWith(t, "__global__ void k() { nothing(); }")
	expect(t, dir, "build main.asc -o k.wasm", 120, "main.asc:1:23: error:")
	expect(t, dir, "launch main.asc k --grid 1 --block 1", 120, "main.asc:1:23: error:")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder has %v", entries)
	}
}

func buildWith(t *testing.T, dir, compiler, source string, args ...string) {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", source))
	if err != nil {
		t.Fatal(err)
	}
	if result := e2etest.Finish(t, e2etest.Command(t, dir, compiler, append(args, path)...)); result.Status != 0 {
		t.Fatal(result)
	}
}

func TestKernelInWebAssemblyText(t *testing.T) {
	dir := launchFolder(t)
	buildWith(t, dir, "wat2wasm", "reverse.wat", "-o", "k.wasm")
	const reverse = "launch k.wasm reverse --block 2 --ubuf 8 0=int32:x.csv 1=-2 "
	for _, mode := range []string{"run", "check", "profile"} {
		expectOutput(t, dir, reverse+"--grid 2 --out 0=- --mode "+mode, "96,98 92,94")
	}
	expect(t, dir, "launch k.wasm reverse --grid 1 --block 1 0=x.csv 1=1", 125, "give a type such as float32")

	result, r := e2etest.Report(t, dir, "launch", strings.Fields(reverse + "--grid 3 --mode check")[1:]...)
	if len(r.Findings) == 0 || r.Findings[0].Kind != report.OutOfBounds || r.Findings[0].Function == "" || r.Findings[0].Offset == 0 ||
		!strings.Contains(r.Findings[0].Message, "of arg0") {
		t.Errorf("want an overrun by function and offset, got %v", result)
	}
}

func TestKernelInPlainC(t *testing.T) {
	dir := launchFolder(t)
	for _, level := range []string{"-O0", "-O2"} {
		buildWith(t, dir, e2etest.Clang(t), "digits.c", "--target=wasm32", level, "-nostdlib", "-Wl,--no-entry", "-o", "k.wasm")
		for _, mode := range []string{"run", "check"} {
			expectOutput(t, dir, "launch k.wasm weigh --grid 1 --block 4 0=int32:ints.csv 1=float32:zeros:4 2=2 --out 1=- --mode "+mode, "8 7 0 0.75")
		}
	}
}

func TestModuleQuotesOnlySourceInTheCurrentFolder(t *testing.T) {
	const line = "out[1] = 7;"
	dir := e2etest.Folder(t, map[string]string{"k.c": `__attribute__((export_name("k"))) void k(int* out) { ` + line + " }", "below/empty": ""})
	build := e2etest.Command(t, dir, e2etest.Clang(t), "--target=wasm32", "-g", "-O1", "-nostdlib", "-Wl,--no-entry", "k.c", "-o", "k.wasm")
	if result := e2etest.Finish(t, build); result.Status != 0 {
		t.Fatal(result)
	}
	const overrun = "k.wasm k --grid 1 --block 1 --mode check 0=int32:zeros:1"
	expect(t, dir, "launch "+overrun, 121, "k.c:1:", line)
	if result := expect(t, filepath.Join(dir, "below"), "launch ../"+overrun, 121, "k.c:1:"); strings.Contains(result.Stderr, line) {
		t.Error(result)
	}
}

func TestModulesThatAreRefused(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{
		"text.wasm": "not a module",
		"wasi.wat":  `(module (import "wasi_snapshot_preview1" "proc_exit" (func (param i32))) (func (export "k")))`,
	})
	if result := e2etest.Finish(t, e2etest.Command(t, dir, "wat2wasm", "wasi.wat", "-o", "wasi.wasm")); result.Status != 0 {
		t.Fatal(result)
	}
	expect(t, dir, "launch wasi.wasm k --grid 1 --block 1", 125, "wasi_snapshot_preview1.proc_exit")
	expect(t, dir, "launch wasi.wat k --grid 1 --block 1", 125, "wat2wasm")
	expect(t, dir, "launch text.wasm k --grid 1 --block 1", 125, "text.wasm: ")
}
