;; Nested loops with early exits, a switch, a call, a call through the table and a stack frame.
(module
  (import "simt" "thread_idx" (func $thread (param i32) (result i32)))
  (memory 8)
  (global $__stack_pointer (mut i32) (i32.const 4096))
  (type $unary (func (param i32) (result i32)))
  (table 2 funcref)
  (elem (i32.const 0) $twice $spill)
  (func $twice (type $unary) (i32.shl (local.get 0) (i32.const 1)))
  (func $spill (type $unary) (local $frame i32)
    (local.set $frame (i32.sub (global.get $__stack_pointer) (i32.const 32)))
    (memory.fill (local.get $frame) (local.get 0) (i32.const 32))
    (i32.load8_u (i32.add (local.get $frame) (i32.and (local.get 0) (i32.const 31)))))
  (func (export "loops") (param $out i32) (local $t i32) (local $i i32) (local $j i32) (local $sum i64) (local $x f32)
    (local.set $t (call $thread (i32.const 0)))
    (block $done
      (loop $outer
        (local.set $j (i32.const 0))
        (loop $inner
          (block $c (block $b (block $a (br_table $a $b $c (i32.rem_u (i32.add (local.get $t) (local.get $j)) (i32.const 3))))
              (local.set $sum (i64.add (local.get $sum) (i64.extend_i32_s (call $twice (local.get $i))))))
            (local.set $x (f32.add (local.get $x) (f32.convert_i32_u (local.get $j)))))
          (br_if $done (i32.gt_u (i32.mul (local.get $i) (local.get $j)) (local.get $t)))
          (br_if $inner (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (i32.const 4))))
        (br_if $outer (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.and (local.get $t) (i32.const 15))))))
    (local.set $out (i32.add (local.get $out) (i32.shl (local.get $t) (i32.const 4))))
    (i64.store (local.get $out) (local.get $sum))
    (f32.store offset=8 (local.get $out) (local.get $x))
    (i32.store offset=12 (local.get $out) (call_indirect (type $unary) (local.get $j) (i32.and (local.get $t) (i32.const 1))))))
