;; Each thread writes its number to a local array at an index, and gives element 3.
(module
  (import "simt" "thread_idx" (func $thread_idx (param i32) (result i32)))
  (memory 1)
  (global $__stack_pointer (mut i32) (i32.const 65536))
  (func (export "stack") (param $out i32) (param $index i32) (local $own i32) (local $t i32)
    (local.set $own (i32.sub (global.get $__stack_pointer) (i32.const 32)))
    (local.set $t (call $thread_idx (i32.const 0)))
    (i32.store (i32.add (local.get $own) (i32.shl (local.get $index) (i32.const 2))) (local.get $t))
    (i32.store (i32.add (local.get $out) (i32.shl (local.get $t) (i32.const 2))) (i32.load offset=12 (local.get $own)))))
