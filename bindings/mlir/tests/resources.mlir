// A resource keeps its name and its data, in a nested module too.
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize)' %s | FileCheck %s
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(builtin.module(ematch-optimize))' %s | FileCheck %s

module {
  module @inner {
    // CHECK: dense_resource<weights> : tensor<2xi8>
    // CHECK: dense_resource<weights_1> : tensor<2xi8>
    // CHECK-NEXT: return {{.*}}, %arg0
    func.func @f(%x: i32) -> (tensor<2xi8>, tensor<2xi8>, i32) {
      %0 = arith.constant dense_resource<weights> : tensor<2xi8>
      %1 = arith.constant dense_resource<weights_1> : tensor<2xi8>
      %2 = arith.andi %x, %x : i32
      return %0, %1, %2 : tensor<2xi8>, tensor<2xi8>, i32
    }
  }
}

// CHECK: weights: "0x010000000102",
// CHECK-NEXT: weights_1: "0x010000000304"
{-# dialect_resources: { builtin: { weights: "0x010000000102", weights_1: "0x010000000304" } } #-}
