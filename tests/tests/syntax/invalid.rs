//! Programs that `mlir-opt` refuses are refused, at the op that is wrong.

use ematch_runtime::ir::{Module, Source};

use crate::mlir_opt::mlir_opt;

const PARAMETERS: &str = "%c: i1, %i: i32, %n: index, %f: f32, %m: memref<?x4xf32>, \
                          %t: tensor<4xf32>, %v: vector<4xf32>, %p: !llvm.ptr";

/// The body of a function, and a part of the message about it.
const BODIES: &[(&str, &str)] = &[
    ("%0 = arith.addi %i, %n : i32", "expects different type than prior uses"),
    ("%0 = arith.addf %i, %i : i32", "operand #0 must be float"),
    ("%0 = arith.addi %i, %i overflow<big> : i32", "expected any of: none, nsw, nuw"),
    ("%0 = arith.extsi %i : i32 to i8", "cast incompatible"),
    ("%0 = arith.adi %i, %i : i32", "did you mean 'arith.addi'?"),
    ("%0 = arith.addi %1, %i : i32 %1 = arith.addi %i, %i : i32", "does not dominate"),
    ("func.call @nowhere() : () -> ()", "does not reference a valid function"),
    ("%0 = index.casts %i : i32 to i64", "cast incompatible"),
    ("%0 = scf.if %c -> i32 { scf.yield %i : i32 }", "must have an else block"),
    (
        "%0 = scf.if %c -> i32 { scf.yield %i : i32 } else { scf.yield %f : f32 }",
        "region #1 yields",
    ),
    ("scf.for %k = %n to %n step %n { scf.yield %i : i32 }", "should be (), but are (i32)"),
    ("scf.for %k = %n to %n step %n iter_args(%a = %i) -> (i32, i32) {}", "carries 1 values"),
    ("scf.for %k = %i to %i step %i {}", "expects different type"),
    ("scf.while : () -> () { scf.yield } do { scf.yield }", "to end with 'scf.condition'"),
    ("scf.while : () -> () { scf.condition(%c) %i : i32 } do { scf.yield }", "after the condition"),
    ("scf.index_switch %n case 1 {} case 1 {} default {}", "duplicate case value: 1"),
    ("scf.parallel (%a, %b) = (%n) to (%n) step (%n) {}", "the arguments of the body"),
    ("%0 = scf.parallel (%a) = (%n) to (%n) step (%n) init (%f) -> f32 {}", "the reduced values"),
    ("scf.forall (%a) in (1, 2) {}", "the arguments of the body"),
    ("scf.yield ^b:", "expects parent op"),
    ("cf.br ^b(%i : i32) ^b(%x: f32):", "successor #0 should be (f32), but are (i32)"),
    ("cf.cond_br %c, ^b, ^b(%i : i32) ^b:", "successor #1 should be ()"),
    ("cf.switch %i : i32, [default: ^b, 1: ^b(%i : i32)] ^b:", "successor #1 should be ()"),
    ("%0 = memref.load %m[%n] : memref<?x4xf32>", "incorrect number of indices"),
    ("memref.store %i, %m[%n, %n] : memref<?x4xf32>", "expects different type"),
    ("%0 = memref.alloc() : memref<?xf32>", "incorrect number of dynamic sizes"),
    ("%0 = memref.cast %m : memref<?x4xf32> to memref<?x5xf32>", "same shape"),
    ("%0 = memref.get_global @nowhere : memref<f32>", "does not reference a valid global"),
    ("%0 = tensor.from_elements %f : tensor<2xf32>", "one operand for each element"),
    ("%0 = tensor.cast %t : tensor<4xf32> to tensor<4xi32>", "same element type"),
    (
        "%0 = \"vector.extract\"(%v, %n) <{static_position = array<i64: 1>}> \
         : (vector<4xf32>, index) -> f32",
        "expected 0 values for 'dynamic_position'",
    ),
    (
        "%0 = \"vector.shuffle\"(%v, %v) <{mask = array<i64: 1>}> \
         : (vector<4xf32>, vector<4xf32>) -> vector<2xf32>",
        "the type of vector is shuffled",
    ),
    ("%0 = llvm.icmp \"less\" %i, %i : i32", "expected one of: eq, ne"),
    ("%0 = llvm.extractvalue %p[0] : !llvm.ptr", "cannot infer the type"),
];

fn function(body: &str) -> String {
    format!("func.func @f({PARAMETERS}) {{\n{body}\nreturn\n}}")
}

#[test]
fn each_fault_is_reported_on_its_line() {
    for (body, message) in BODIES {
        let Err(error) = Module::parse(&function(body)) else { panic!("accepted: {body}") };
        assert!(error.message().contains(message), "{error}");
        assert!(error.to_string().starts_with("<input>:2:"), "{error}");
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_refuses_them_too() {
    assert!(mlir_opt(&function(""), &[]).is_ok());
    for (body, _) in BODIES {
        assert!(mlir_opt(&function(body), &[]).is_err(), "{body}");
    }
}

#[test]
fn what_cannot_be_read_comes_with_the_command_that_converts_it() {
    const COMMAND: &str = "mlir-opt --allow-unregistered-dialect --mlir-print-op-generic in.mlir";
    for op in ["omp.barrier", "affine.dma_wait %tag[0], %n : memref<1xi32>"] {
        let error =
            Module::parse_with(Source::new("in.mlir", op), &Default::default()).unwrap_err();
        assert!(error.message().contains(COMMAND), "{error}");
    }
    let error = Source::from_bytes("in.mlir", b"ML\xefR\x0d".to_vec()).unwrap_err();
    assert!(error.message().contains(COMMAND), "{error}");
}
