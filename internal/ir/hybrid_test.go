package ir_test

import (
	"fmt"
	"testing"

	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
)

// hybridModule has a kernel and one vector function, with the given code.
func hybridModule(t testing.TB, hybrid bool, scalarCode, functionCode string, parameterSize int) []byte {
	binary := wasmtest.Assemble(t, fmt.Sprintf(`(module
		(import "simt" "vf_call" (func $call (param i64 i32 i32 i32 i64)))
		(import "simt" "sync_all" (func $meet))
		(memory i64 1)
		(func (export "k") (param i64) %s)
		(func (export "f") (param i64) %s))`, scalarCode, functionCode))
	return described(binary, fmt.Sprintf(`{"version": 3,
		"kernels": [{"name": "k", "export": "k", "hybrid": %v, "params": [{"size": 8, "pass": "value"}]}],
		"vector_functions": [{"name": "f", "export": "f", "hybrid": true, "params": [{"size": %d, "pass": "address"}]}]}`, hybrid, parameterSize))
}

func vfCall(function string) string {
	return fmt.Sprintf(`(call $call (%s) (i32.const 32) (i32.const 1) (i32.const 1) (local.get 0))`, function)
}

func TestAHybridKernelListsItsVectorFunctions(t *testing.T) {
	kernel := load(t, hybridModule(t, true, vfCall("i64.const 0"), "", 16)).Kernels[0]
	if function := kernel.VectorFunctions[0]; len(kernel.VectorFunctions) != 1 || function.Name != "f" || function.Hybrid {
		t.Errorf("the vector functions are %v", kernel.VectorFunctions)
	}
}

func TestOnlyScalarCodeMayUseThePipes(t *testing.T) {
	good := vfCall("i64.const 0")
	refuses(t, hybridModule(t, false, good, "", 16), `"k" uses vf_call, which only the scalar code`)
	refuses(t, hybridModule(t, true, good, "(call $meet)", 16), `"f" uses sync_all, which only the scalar code`)
	refuses(t, hybridModule(t, true, vfCall("i64.const 1"), "", 16), "must be a constant below 1")
	refuses(t, hybridModule(t, true, vfCall("local.get 0"), "", 16), "must be a constant below 1")
	refuses(t, hybridModule(t, true, good, "", 1<<32-1), "a vector function may have 7168")
	refuses(t, wasmtest.Assemble(t, `(import "simt" "sync_all" (func)) (table 1 funcref) (elem (i32.const 0) 0)`), "through a table")
}
