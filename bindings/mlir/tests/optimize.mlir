// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize)' %s | FileCheck %s
// Bytecode, in and out.
// RUN: mlir-opt --emit-bytecode %s -o %t.in
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize)' --emit-bytecode %t.in -o %t.out
// RUN: mlir-opt %t.out | FileCheck %s
// Among MLIR's own passes.
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(cse,ematch-optimize,symbol-dce)' %s | FileCheck %s
// The flags for printing do not reach the text that the pass exchanges.
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize)' %s --emit-bytecode \
// RUN:   --mlir-elide-elementsattrs-if-larger=1 --mlir-print-skip-regions --mlir-pretty-debuginfo \
// RUN:   --mlir-print-local-scope | mlir-opt | FileCheck %s

// CHECK: module @whole attributes {toy.note = "kept"}
module @whole attributes {toy.note = "kept"} {
  // CHECK-LABEL: func.func @cancel
  // CHECK-NEXT: return %arg0 : i32
  func.func @cancel(%x: i32, %y: i32) -> i32 {
    %sum = arith.addi %x, %y : i32
    %difference = arith.subi %sum, %y : i32
    return %difference : i32
  }

  // CHECK-LABEL: func.func @table
  // CHECK-NEXT: dense<[1, 2, 3]>
  func.func @table() -> tensor<3xi8> {
    %0 = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
    return %0 : tensor<3xi8>
  }
}
