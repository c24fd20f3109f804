// Package wasmtest makes WebAssembly modules for tests.
package wasmtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Assemble gives the binary of a module in the text format, which need not be valid.
func Assemble(t testing.TB, text string) []byte {
	t.Helper()
	output := filepath.Join(t.TempDir(), "module.wasm")
	assembler := exec.CommandContext(t.Context(), "wat2wasm", "-", "-o", output, "--no-check", "--debug-names",
		"--enable-threads", "--enable-memory64", "--enable-exceptions", "--enable-tail-call", "--enable-multi-memory")
	assembler.Stdin = strings.NewReader(text)
	if messages, err := assembler.CombinedOutput(); err != nil {
		t.Fatalf("wat2wasm (Debian's wabt): %v\n%s", err, messages)
	}
	binary, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// Sample is a valid kernel module with every kind of section and of control flow.
const Sample = `(module
  (type $unary (func (param i32) (result i32)))
  (import "simt" "thread_idx" (func $thread (type $unary)))
  (memory 1 2)
  (table 3 funcref)
  (elem (i32.const 1) $twice $thread)
  (global $__stack_pointer (mut i32) (i32.const 4096))
  (global $count (mut i64) (i64.const -5))
  (data (i32.const 16) "abc")
  (func $twice (type $unary) (local $frame i32)
    (local.set $frame (i32.sub (global.get $__stack_pointer) (i32.const 32)))
    (i32.store offset=4 (local.get $frame) (local.get 0))
    (i32.shl (i32.load offset=4 (local.get $frame)) (i32.const 1)))
  (func (export "k") (param $out i32) (param $by f32) (local $i i32)
    (local.set $i (call $thread (i32.const 0)))
    (block $done (loop $again
      (block $odd (br_table $odd $again $done $odd (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))
      (drop (i32.atomic.rmw.add (local.get $out) (call_indirect (type $unary) (local.get $i) (i32.const 1))))
      (br_if $again (local.get $i))))
    (global.set $count (i64.trunc_sat_f64_s (f64.const 2.5)))
    (memory.copy (local.get $out) (i32.const 16) (i32.const 3))
    (f32.store (local.get $out)
      (if (result f32) (local.get $i) (then (select (local.get $by) (f32.const 1) (local.get $i))) (else unreachable)))))`
