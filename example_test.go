package simtbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/simtbox/simtbox"
)

// Sandbox a kernel: load its module, launch it within limits, and read the result.
func Example() {
	wasm, err := os.ReadFile("testdata/vec_add.v1.wasm") // from `simtbox build`
	if err != nil {
		log.Fatal(err)
	}
	module, err := simtbox.Load(wasm)
	if err != nil {
		log.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	x, y, z := []float32{1, 2, 3}, []float32{10, 20, 30}, make([]float32, 3)
	report, err := module.Launch(ctx, simtbox.Launch{
		Kernel: "vec_add",
		Grid:   simtbox.Dim3{X: 1},
		Block:  simtbox.Dim3{X: 32},
		Args:   []any{x, y, z, len(z)},
	}, simtbox.Options{MaxDeviceMemory: 64 << 20, MaxOutput: 1 << 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Status, z)
	// Output: ok [11 22 33]
}

// Find the bug in a kernel.
func ExampleModule_Launch() {
	ctx := context.Background()
	module, err := simtbox.Build(ctx, simtbox.Source{Files: map[string]string{"fill.asc": `
__global__ void fill(int* out, int n) {
    if (threadIdx.x <= n) out[threadIdx.x] = 7;
}`}})
	if err != nil {
		log.Fatal(err)
	}
	report, err := module.Launch(ctx, simtbox.Launch{
		Kernel: "fill",
		Grid:   simtbox.Dim3{X: 1},
		Block:  simtbox.Dim3{X: 32},
		Args:   []any{make([]int32, 10), 10},
	}, simtbox.Options{Mode: simtbox.ModeCheck})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Printf("%s at %s:%d in thread %v\n", finding.Kind, finding.File, finding.Line, *finding.Thread)
	}
	// Output: out-of-bounds at fill.asc:3 in thread [10 0 0]
}

func ExampleProgram_Run() {
	ctx := context.Background()
	program, err := simtbox.Compile(ctx, simtbox.Source{Files: map[string]string{"hello.asc": `
#include <cstdlib>
#include "acl/acl.h"

__global__ void hello() { printf("thread %u\n", threadIdx.x); }

int main(int argc, char** argv) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    hello<<<1, std::atoi(argv[1]), 0, nullptr>>>();
    aclrtSynchronizeDevice();
    aclrtResetDevice(0);
    return aclFinalize();
}`}})
	if err != nil {
		log.Fatal(err)
	}
	report, err := program.Run(ctx, simtbox.Options{Args: []string{"2"}, Seed: new(uint64)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report.Stdout)
	// Output:
	// thread 0
	// thread 1
}

func ExampleCompileError() {
	_, err := simtbox.Build(context.Background(), simtbox.Source{Files: map[string]string{
		"bad.asc": "__global__ int answer() { return 42; }",
	}})
	if failure, ok := errors.AsType[*simtbox.CompileError](err); ok {
		fmt.Println(failure.Findings[0].Kind, "on line", failure.Findings[0].Line)
	}
	// Output: compile-error on line 1
}
