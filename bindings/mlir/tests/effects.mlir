// ematch has no description of `spirv` or `acc`, and so asks the host.
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize)' --allow-unregistered-dialect %s | FileCheck %s
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{assume-pure=toy})' \
// RUN:   --allow-unregistered-dialect %s | FileCheck %s --check-prefix=ASSUMED

// A pure op is merged and leaves the loop. One that may trap is merged and stays.
// CHECK-LABEL: func.func @loop
// CHECK: %[[SUM:.*]] = spirv.IAdd
// CHECK-NEXT: scf.for
// CHECK-NEXT: %[[BOUND:.*]] = acc.get_lowerbound
// CHECK-NEXT: "toy.use"(%[[SUM]], %[[SUM]], %[[BOUND]], %[[BOUND]])
func.func @loop(%x: i32, %y: i32, %b: !acc.data_bounds_ty, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %0 = spirv.IAdd %x, %y : i32
    %1 = spirv.IAdd %x, %y : i32
    %2 = acc.get_lowerbound %b : (!acc.data_bounds_ty) -> index
    %3 = acc.get_lowerbound %b : (!acc.data_bounds_ty) -> index
    "toy.use"(%0, %1, %2, %3) : (i32, i32, index, index) -> ()
  }
  return
}

// CHECK-LABEL: func.func @memory
// CHECK-NEXT: spirv.Load
// CHECK-NEXT: spirv.Store
// CHECK-NEXT: spirv.Load
func.func @memory(%p: !spirv.ptr<i32, Function>, %x: i32) -> (i32, i32) {
  %0 = spirv.Load "Function" %p : i32
  spirv.Store "Function" %p, %x : i32
  %1 = spirv.Load "Function" %p : i32
  return %0, %1 : i32, i32
}

// The host knows nothing of an unregistered op either.
// CHECK-LABEL: func.func @unregistered
// CHECK-COUNT-2: "toy.next"
// ASSUMED-LABEL: func.func @unregistered
// ASSUMED: return %0, %0
func.func @unregistered() -> (i32, i32) {
  %0 = "toy.next"() : () -> i32
  %1 = "toy.next"() : () -> i32
  return %0, %1 : i32, i32
}
