package toolchain_test

import (
	"testing"

	"github.com/simtbox/simtbox/internal/toolchain"
)

// hybridDeclarations has a function of each class, on one line.
const hybridDeclarations = "__simt_vf__ void threads(int n) {} __simd_vf__ void lanes(int n) {} __simt_callee__ inline void of_threads() {} " +
	"__simd_callee__ inline void of_lanes() {} __aicore__ inline void scalar() {}\n"

var hybridFaults = map[string]string{
	"__simt_vf__ void f() { ^scalar(); }":                         "'scalar' is an __aicore__ function, and __simt_vf__ and __simt_callee__ functions can call only",
	"__simd_callee__ void f() { ^scalar(); }":                     "'scalar' is an __aicore__ function, and __simd_vf__ and __simd_callee__ functions can call only",
	"__simt_vf__ void f() { [] { ^of_lanes(); }(); }":             "'of_lanes' is a __simd_callee__ function",
	"__simd_vf__ void f() { ^of_threads(); }":                     "'of_threads' is a __simt_callee__ function, and __simd_vf__",
	"__callee__ void f() { ^of_threads(); }":                      "a __callee__ function can call only __callee__ functions",
	"__global__ __vector__ void k() { ^of_threads(); }":           "kernels and __aicore__ functions can call only __aicore__ and __callee__",
	"__global__ __vector__ void k() { ^threads(1); }":             "asc_vf_call<threads>(dim3(threads), ...)",
	"__simt_vf__ void f() { ^asc_vf_call<lanes>(1); }":            "only scalar code can start a vector function",
	"__global__ void k() { ^asc_vf_call<scalar>(dim3(1)); }":      "'scalar' is neither",
	"__global__ void k() { ^asc_vf_call<threads>(1); }":           "takes its threads first",
	"__global__ void k() { ^asc_vf_call<lanes>(dim3(1), 1); }":    "and no threads",
	"__global__ void k() { ^asc_vf_call<threads>(32, 1, 2); }":    "one argument for each",
	"__global__ void k() { ^asc_vf_call<lanes>(); }":              "then one argument for each parameter",
	"__global__ void k(int* p) { *p = ^threadIdx.x; }":            "threadIdx and blockDim exist only in",
	"__global__ void k() { ^asc_syncthreads(); }":                 "'asc_syncthreads' is for threads",
	"__global__ void k() { __VEC_SCOPE__ { ^of_threads(); } }":    "__VEC_SCOPE__ can call only",
	"^__simt_callee__ __launch_bounds__(32) void f() {}":          "or a SIMT vector function",
	"^__simt_vf__ __launch_bounds__(4096) void f() {}":            "from 1 to 2048",
	"^__vector__ __aicore__ void f() {}":                          "apply only to a __global__ function",
	"__global__ void k() {}\nvoid f() { k^<<<1, 32, 0, 0>>>(); }": "launched with a count of blocks",

	"__simt_vf__ void f(float* p) { *p = AscendC::LocalTensor<float>().^GetValue(0); }":                          "'AscendC::LocalTensor::GetValue' is for scalar code",
	"^__simd_vf__ void f(int& n) {}\n__global__ void k(int n) { f(n); }":                                         "parameter 'n' of 'f' is a reference",
	"^__simd_vf__ int f() { return 1; }\n__global__ void k() { f(); }":                                           "a vector function must return void",
	"__simd_vf__ void f(int, int* p) {}\n__global__ void k(int n) { ^f(0, &n); }":                                "argument 'p' of 'f' is the address",
	"__simd_vf__ void f() { ^__VEC_SCOPE__ {} }":                                                                 "only scalar code can start a vector function; __simd_vf__",
	"__global__ void k(int* p) { ^asc_vf_call<lanes>(p); }":                                                      "cannot be converted to the type of the function's parameter",
	"#define DEVICE __aicore__\n^__global__ DEVICE void k() {}":                                                  "a macro hides",
	"__simt_vf__ int f() { return 1; }\n__global__ void k() { ^asc_vf_call<f>(dim3(1)); }":                       "must return void",
	"__simt_vf__ void f(int& n) {}\n__global__ void k(int n) { ^asc_vf_call<f>(dim3(1), n); }":                   "cannot take a reference",
	"__simt_vf__ void f(char, int* p) {}\n__global__ void k() { int a[4]; ^asc_vf_call<f>(dim3(1), 0, a + 1); }": "argument 'p' of 'f' is the address of a local",
}

func TestEachHybridFaultIsNamedAtItsPlace(t *testing.T) {
	for marked, want := range hybridFaults {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			expectFault(t, hybridDeclarations+marked, want, toolchain.KernelsOnly)
		})
	}
}

func TestModeFollowsTheSource(t *testing.T) {
	const isHybrid = "\n#ifndef __NPU_COMPILER_INTERNAL_PURE_SIMT__\n#error hybrid\n#endif\n"
	for source, want := range map[string]bool{
		"#ifdef MIXED\n#include <kernel_operator.h>\n#endif\n__global__ void k(int* p) { *p = threadIdx.x; }": false,
		"#include <kernel_operator.h>":                                true,
		"#include \"own.h\"":                                          true,
		"__aicore__ __attribute__((used)) __global__ void k() {}":     true,
		"__global__ __mix__(0, 1) void k() {}":                        true,
		"__aicore__ void f() {} __global__ void k() {} // __vector__": false,
		"#define __simt_vf__\n__simt_vf__ __global__ void k() {}":     false,
	} {
		findings := findingsOf(t, toolchain.Request{Files: inMemory("main.asc", source+isHybrid, "own.h", "__simd_vf__ void f();")})
		if got := len(findings) == 1 && findings[0].Message == "hybrid"; got != want || !got && len(findings) > 0 {
			t.Errorf("%s\nwant hybrid to be %v, got %+v", source, want, findings)
		}
	}
}
