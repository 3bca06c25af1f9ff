// RUN: printf 'version 1\ndialect toy\nop flip operands a: i32 results r: i32' > toy.dialect
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{dialect=toy.dialect})' %s \
// RUN:   --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-remark @below {{ematch-optimize: no gain}}
module {
  func.func @misfit(%x: i32) -> i32 {
    // expected-warning @below {{'toy.flip' op is kept as it is}}
    %0 = "toy.flip"(%x, %x) : (i32, i32) -> i32
    return %0 : i32
  }
}

// -----

func.func @wrong_type(%x: f32) -> i32 {
  // expected-error @below {{'toy.flip' op operand #0}}
  %0 = "toy.flip"(%x) : (f32) -> i32
  return %0 : i32
}
