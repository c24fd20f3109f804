;; The first lanes are inactive, and their addresses lie below 0.
(module
  (import "simt" "thread_idx" (func $thread (param i32) (result i32)))
  (memory 8)
  (func (export "border") (param $out i32) (local $t i32)
    (if (i32.ge_u (local.tee $t (call $thread (i32.const 0))) (i32.const 3))
      (then (i32.store (i32.add (local.get $out) (i32.shl (i32.sub (local.get $t) (i32.const 3)) (i32.const 2))) (local.get $t))))))
