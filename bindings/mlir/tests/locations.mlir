// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize)' %s \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// An op that stays keeps its location, even the one that the host's parser gave it. One that a rule
// made has that of the op that it replaces.
// CHECK: func.func @f(%arg0: i32 loc("x"))
// CHECK: arith.shli {{.*}} loc(callsite("inner.c":3:4 at "outer.c":5:6))
// CHECK-NEXT: return {{.*}} loc("{{.*}}locations.mlir":[[#@LINE+6]]:5)
// CHECK-NEXT: } loc(fused<"inlined">["a.c":1:2, "b.c":1:2])
// CHECK-NEXT: } loc("whole.c":1:1)
module {
  func.func @f(%x: i32 loc("x")) -> i32 {
    %0 = arith.constant 8 : i32  %1 = arith.muli %x, %0 : i32 loc(callsite("inner.c":3:4 at "outer.c":5:6))
    return %1 : i32
  } loc(fused<"inlined">["a.c":1:2, "b.c":1:2])
} loc("whole.c":1:1)
