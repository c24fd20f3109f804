package ir_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
)

func load(t *testing.T, binary []byte) *ir.Module {
	t.Helper()
	module, err := ir.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	verify(t, module)
	return module
}

func verify(t *testing.T, module *ir.Module) {
	t.Helper()
	for _, f := range module.Funcs {
		if err := f.Verify(); err != nil {
			t.Fatalf("%v\n%.4000s", err, f)
		}
	}
}

func refuses(t *testing.T, binary []byte, cause string) {
	t.Helper()
	if _, err := ir.Load(binary); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func TestLoadDescribesAForeignKernel(t *testing.T) {
	module := load(t, wasmtest.Assemble(t, wasmtest.Sample))
	if k := module.Kernels[0]; !module.Foreign || k.Name != "k" || k.Params[1].Name != "by" || k.StackSize != 32 || k.Unbounded {
		t.Errorf("got %+v", k)
	}
}

func TestALaterSegmentEmptiesATableEntry(t *testing.T) {
	module := load(t, wasmtest.Assemble(t, `(table 1 funcref) (func) (elem (i32.const 0) 0) (elem (i32.const 0) funcref (ref.null func))`))
	if module.Table[0] != nil {
		t.Error("the entry is still set")
	}
}

var refused = []struct{ text, cause string }{
	{`(import "env" "sinf" (func))`, `imports "env.sinf"`},
	{`(import "simt" "barrier" (global i32))`, `imports "simt.barrier"`},
	{`(import "simt" "barrier" (func (param i32)))`, "must have [] -> []"},
	{`(import "simt" "reduce" (func (param i32 i32) (result i32))) (func (param i32) (drop (call 0 (i32.const 0) (local.get 0))))`, "must be a constant"},
	{`(import "simt" "reduce" (func (param i32 i32) (result i32))) (table 1 funcref) (elem (i32.const 0) 0)`, "through a table"},
	{`(func) (start 0)`, "start function"},
	{`(memory 1) (memory 1)`, "2 memories"},
	{`(memory 1) (global i32 (i32.const 8)) (data (global.get 0) "x")`, "no constant address"},
	{`(table 9 funcref) (global i32 (i32.const 8)) (func) (elem (global.get 0) 0)`, "no constant offset"},
	{`(table 1 funcref) (func) (elem (i32.const 70000) 0)`, "more than 65536 entries"},
	{`(global i32 (f32.const 1))`, "constant of its type"},
	{`(global i32 (i32.const 1)) (func (global.set 0 (i32.const 2)))`, "immutable"},
	{`(func (result i32 i32) unreachable)`, "several results"},
	{`(func (param externref))`, "[externref] -> [] is not supported"},
	{`(func (local v128))`, "locals of type v128"},
	{`(func (drop (i32x4.splat (i32.const 0))))`, "SIMD"},
	{`(func (return_call 0))`, "tail calls"},
	{`(func try end)`, "exception handling"},
	{`(func (i32.const 0) (block (param i32) drop))`, "blocks of type"},
	{`(memory 1) (func (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 0))))`, "memory.atomic.wait32 is not supported"},
	{`(func (drop (i32.load (i32.const 0))))`, "needs a memory"},
	{`(memory 1) (func (drop (i32.load align=8 (i32.const 0))))`, "alignment 8"},
	{`(memory 1) (func (drop (i32.atomic.load align=2 (i32.const 0))))`, "alignment 2"},
	{`(func (drop (i32.add (i32.const 0))))`, "operand is missing"},
	{`(func (drop (i32.eqz (f32.const 0))))`, "is f32, not i32"},
	{`(func (i32.const 0))`, "left on the stack"},
	{`(func (br 1))`, "no label 1"},
	{`(func (drop (local.get 0)))`, "no local 0"},
	{`(func (call 5))`, "no function 5"},
	{`(func ` + strings.Repeat("loop ", 201) + strings.Repeat("end ", 201) + `)`, "nested more than 200"},
}

func TestLoadNamesWhatItRefuses(t *testing.T) {
	for _, c := range refused {
		t.Run(c.cause, func(t *testing.T) { refuses(t, wasmtest.Assemble(t, c.text), c.cause) })
	}
}

var badDescriptions = []struct{ json, cause string }{
	{`{`, `malformed "simtbox" section`},
	{`{}`, "no version"},
	{`{"version": 99, "kernels": 1}`, "needs a newer simtbox"},
	{`{"version": 1, "objects": [{"name": "x", "space": "shared", "align": 3}]}`, "bad space or alignment"},
	{`{"version": 1, "code_references": [{"object": 2}]}`, "no object 2"},
	{`{"version": 1, "types": [{"kind": "array", "element": 1}]}`, "holds itself"},
	{`{"version": 1, "kernels": [{"export": "k"}]}`, "no export that matches"},
	{`{"version": 1, "kernels": [{"params": [{"pass": "value", "size": 9}]}]}`, "bad size"},
	{`{"version": 1, "kernels": [{"params": [{"pass": "post", "size": 4}]}]}`, "way of passing"},
}

func described(binary []byte, json string) []byte {
	module := wasm.Writer(string(binary))
	module.Section(wasm.Section{Name: hostabi.DescriptionSection, Content: []byte(json)})
	return module
}

func TestLoadNamesTheFaultOfADescription(t *testing.T) {
	sample := wasmtest.Assemble(t, wasmtest.Sample)
	for _, c := range badDescriptions {
		refuses(t, described(sample, c.json), c.cause)
	}
}

// FuzzLoad checks that whatever is not refused is lifted to well-formed code.
func FuzzLoad(f *testing.F) {
	sample := wasmtest.Assemble(f, wasmtest.Sample)
	f.Add(sample)
	f.Add(wasmtest.Assemble(f, `(memory i64 1) (func (export "k") (param i64) (i64.store offset=8 (local.get 0) (memory.size)))`))
	for _, c := range badDescriptions {
		f.Add(described(sample, c.json))
	}
	f.Add(hybridModule(f, true, vfCall("i64.const 0")+"(call $meet)", "", 16))
	for seed := range uint64(8) {
		f.Add(randomModule(seed))
	}
	f.Fuzz(func(t *testing.T, binary []byte) {
		if module, err := ir.Load(binary); err == nil {
			verify(t, module)
		}
	})
}

func TestACallGraphThatMultipliesIsRefused(t *testing.T) {
	const functions = 5000
	var text strings.Builder
	text.WriteString(`(export "k" (func 0)) (table 5000 funcref) (elem (i32.const 0)`)
	for i := range functions {
		text.WriteString(" " + strconv.Itoa(i))
	}
	text.WriteString(")" + strings.Repeat("(func (call_indirect (i32.const 0)))", functions))
	refuses(t, wasmtest.Assemble(t, text.String()), "reach more than")
}
