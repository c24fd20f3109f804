;; Each warp waits for the one after it.
(module
  (import "simt" "thread_idx" (func $thread (param i32) (result i32)))
  (import "simt" "block_dim" (func $size (param i32) (result i32)))
  (import "simt" "fence" (func $fence (param i32)))
  (memory 8)
  (func (export "waiting") (param $out i32) (local $flag i32) (local $t i32)
    (local.set $flag (i32.add (local.get $out) (i32.shl (i32.shr_u (local.tee $t (call $thread (i32.const 0))) (i32.const 5)) (i32.const 2))))
    (if (i32.lt_u (i32.or (local.get $t) (i32.const 31)) (i32.sub (call $size (i32.const 0)) (i32.const 1)))
      (then (loop $wait (br_if $wait (i32.eqz (i32.atomic.load offset=4 (local.get $flag)))))))
    (call $fence (i32.const 1))
    (i32.atomic.store (local.get $flag) (i32.add (i32.atomic.load offset=4 (local.get $flag)) (i32.const 1)))))
