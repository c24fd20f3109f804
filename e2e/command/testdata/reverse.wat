;; A kernel that no compiler wrote: each block reverses its part of a buffer
;; through shared memory, and adds a number from the module's own data.
(module
  (import "simt" "thread_idx" (func $thread_idx (param i32) (result i32)))
  (import "simt" "block_idx" (func $block_idx (param i32) (result i32)))
  (import "simt" "block_dim" (func $block_dim (param i32) (result i32)))
  (import "simt" "shared_base" (func $shared_base (result i32)))
  (import "simt" "barrier" (func $barrier))
  (memory 1)
  (data (i32.const 1024) "\64\00\00\00")

  (func $element (param $base i32) (param $index i32) (result i32)
    (i32.add (local.get $base) (i32.shl (local.get $index) (i32.const 2))))

  (func (export "reverse") (param $data i32) (param $factor i32)
    (local $thread i32) (local $size i32) (local $mine i32)
    (local.set $thread (call $thread_idx (i32.const 0)))
    (local.set $size (call $block_dim (i32.const 0)))
    (local.set $mine (call $element (local.get $data)
      (i32.add (i32.mul (call $block_idx (i32.const 0)) (local.get $size)) (local.get $thread))))
    (i32.store (call $element (call $shared_base) (local.get $thread)) (i32.load (local.get $mine)))
    (call $barrier)
    (i32.store (local.get $mine)
      (i32.add (i32.load (i32.const 1024))
        (i32.mul (local.get $factor)
          (i32.load (call $element (call $shared_base)
            (i32.sub (i32.sub (local.get $size) (i32.const 1)) (local.get $thread)))))))))
