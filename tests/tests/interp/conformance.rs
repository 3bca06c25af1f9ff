//! The conformance files that the shared runner cannot judge: one needs natives of its own, and
//! the others pin an order of ops that has no meaning.

use std::process::{Command, Stdio};

use snapbox::{assert_data_eq, str};

use crate::egraph::describe;
use crate::support::{conformance_file, mlir_tool, run_passes};

#[test]
#[ignore = "needs FileCheck and ../shared"]
fn llvms_tests_of_native_functions_pass() {
    let file = &conformance_file("llvm/Rewrite/pdl-bytecode-natives.mlir");
    let mut opt = Command::new(env!("CARGO_BIN_EXE_opt_with_natives"))
        .args([file, "-ematch-apply-pdl-interp", "-split-input-file"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = opt.stdout.take().unwrap();
    let checked = Command::new(mlir_tool("FileCheck")).arg(file).stdin(output).status().unwrap();
    assert!(opt.wait().unwrap().success() && checked.success());
}

/// The e-graphs that passes leave of a conformance file.
fn graphs(pipeline: &[&str], name: &str) -> String {
    let text = std::fs::read_to_string(conformance_file(&format!("tamagoyaki/{name}"))).unwrap();
    describe(&run_passes(pipeline, &text).unwrap())
}

fn patterns_file(pass: &str, name: &str) -> String {
    format!("{pass}=patterns-file={{{}}}", conformance_file(&format!("tamagoyaki/{name}")))
}

#[test]
#[ignore = "needs ../shared"]
fn a_product_gains_a_shift_from_rules_in_each_form() {
    let from_file = patterns_file("ematch-saturate", "ematch_mul_to_shift_split/patterns.mlir");
    let expected = graphs(&["ematch-saturate"], "ematch_mul_to_shift.mlir");
    assert_data_eq!(
        &expected,
        str![[r#"
c0 = arg0()
c1 = arith.constant(value = 1 : i32)
c2 = arith.constant(value = 2 : i32)
c3 = test.op() | arith.muli(c0, c2) | arith.shli(c0, c1)
yield(c3)

c0 = arg0()
c1 = arith.constant(value = 1 : i32)
c2 = arith.constant(value = 2 : i32)
c3 = arith.muli(c0, c2) | arith.shli(c0, c1)
yield(c3)
"#]]
    );
    assert_eq!(graphs(&["ematch-saturate"], "ematch_mul_to_shift_pdl_interp.mlir"), expected);
    assert_eq!(graphs(&[&from_file], "ematch_mul_to_shift_split/ir.mlir"), expected);
}

#[test]
#[ignore = "needs ../shared"]
fn a_match_follows_a_leader_outwards() {
    let found = graphs(&["ematch-saturate=max-iters=1"], "ematch_follow_leader.mlir");
    assert_data_eq!(
        found,
        str![[r#"
c0 = arg0()
c1 = graph()
c2 = arith.addi(c0, c0)
c3 = inner arith.muli(c0, c0) | inner math.absi(c4)
c4 = inner arith.subi(c0, c0) | inner leader(c2)
inner yield(c3)
yield(c2)
"#]]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn a_union_across_graphs_gives_the_inner_class_a_leader() {
    let found = graphs(&["ematch-saturate=max-iters=3"], "ematch_nested_cross_graph.mlir");
    assert_data_eq!(
        found,
        str![[r#"
c0 = arg0()
c1 = arith.constant(value = 1 : i32)
c2 = graph()
c3 = inner leader(c0) | inner arith.muli(c3, c1)
yield(c2)
inner yield(c3)
"#]]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn negations_in_the_llvm_dialect_share_their_zero() {
    let saturate = patterns_file("ematch-saturate", "llvm_neg_rewrites/patterns.mlir");
    let found = graphs(&["equivalence-insert-graph", &saturate], "llvm_neg_rewrites/ir.mlir");
    assert_data_eq!(
        found,
        str![[r#"
c0 = arg0()
c1 = arg1()
c2 = llvm.mlir.constant(value = 0 : i32)
c3 = llvm.add(c0, c1, overflowFlags = 0 : i32)
c4 = llvm.sub(c1, c0, overflowFlags = 0 : i32) | llvm.sub(c5, c6, overflowFlags = 0 : i32)
c5 = llvm.sub(c2, c0, overflowFlags = 0 : i32)
c6 = llvm.sub(c2, c1, overflowFlags = 0 : i32)
c7 = llvm.add(c5, c6, overflowFlags = 0 : i32) | llvm.sub(c2, c3, overflowFlags = 0 : i32)
c8 = llvm.xor(c4, c7)
yield(c8)
"#]]
    );
}
