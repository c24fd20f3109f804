;; With 64-bit addresses, each thread sums the elements at a signed and an unsigned index from its own.
(module
  (import "simt" "thread_idx" (func $thread (param i32) (result i32)))
  (memory i64 8)
  (func (export "wide") (param $out i64) (param $index i32) (local $own i64) (local $t i32)
    (local.set $own (i64.add (local.get $out) (i64.shl (i64.extend_i32_u (local.tee $t (call $thread (i32.const 0)))) (i64.const 2))))
    (i32.store (local.get $own) (i32.add (local.get $t) (i32.add
      (i32.load offset=1024 (i64.add (local.get $own) (i64.shl (i64.extend_i32_s (local.get $index)) (i64.const 2))))
      (i32.load offset=2048 (i64.add (local.get $out) (i64.shl (i64.extend_i32_u (i32.add (local.get $index) (local.get $t))) (i64.const 2)))))))))
