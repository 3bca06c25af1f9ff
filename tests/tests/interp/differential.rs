//! Two ways of running the same rules give the same result.

use ematch_tests::random_pdl::Problem;

use crate::support::{apply, mlir_opt_each, mlir_tool, run_mlir, run_passes, run_pure};

const APPLY: &str = "ematch-apply-pdl-interp";

fn run(pipeline: &[&str], text: &str) -> String {
    run_passes(pipeline, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The patterns after each pass in turn, printed and read again between two passes.
fn lowered_in_steps(problem: &Problem, passes: &[&str]) -> String {
    passes.iter().fold(problem.patterns.clone(), |text, pass| run(&[pass], &text))
}

#[test]
#[ignore = "needs mlir-opt"]
fn greedy_rewriting_agrees_with_mlirs_lowering_and_interpreter() {
    let problems = Problem::first(300);
    let inputs: Vec<_> = problems.iter().map(Problem::to_module).collect();
    let patterns: Vec<_> = problems.iter().map(|problem| problem.patterns.clone()).collect();
    let interpreted = mlir_opt_each("--test-pdl-bytecode-pass", &inputs);
    let lowered = mlir_opt_each("--convert-pdl-to-pdl-interp", &patterns);
    let mut changed = 0;
    for (seed, (problem, input)) in problems.iter().zip(&inputs).enumerate() {
        let ours = run(&[APPLY], input);
        assert_eq!(ours, run(&[], &interpreted[seed]), "seed {seed}:\n{input}");
        let from_their_lowering = run(&[APPLY], &problem.with_patterns(&lowered[seed]));
        assert_eq!(ours, from_their_lowering, "seed {seed}:\n{input}");
        changed += usize::from(ours != run(&[APPLY], &problem.with_patterns("module {}")));
    }
    assert!(changed * 10 > problems.len() * 9, "only {changed} programs were rewritten");
}

#[test]
fn greedy_rewriting_is_the_same_with_every_stage_printed_and_read_back() {
    let stages = ["convert-pdl-to-match", "match-combine-matchers", "convert-match-to-pdl-interp"];
    for (seed, problem) in Problem::first(40).iter().enumerate() {
        let staged = problem.with_patterns(&lowered_in_steps(problem, &stages));
        assert_eq!(run(&[APPLY], &problem.to_module()), run(&[APPLY], &staged), "seed {seed}");
    }
}

#[test]
#[ignore = "needs mlir-pdll"]
fn pdll_runs_unchanged() {
    let pdll = r#"
        Constraint Doubled(x: Value) -> Op { return op<arith.addi>(x, x); }

        Pattern Quadruple with benefit(2) {
          let x: Value;
          let twice = Doubled(x);
          let root = op<arith.addi>(twice.0, twice.0) -> (t: Type);
          replace root with op<arith.shli>(x, op<arith.constant> {value = attr<"2 : i32">} -> (t));
        }

        Pattern Forward => replace op<t.forward>(values: ValueRange) with values;
        Pattern Drop => erase op<t.note> {level = attr<"\"debug\"">};
    "#;
    let program = r#"func.func @f(%x: i32, %y: i32) -> (i32, i32) {
      %0 = arith.addi %x, %x : i32
      %1 = arith.addi %0, %0 : i32
      %2:2 = "t.forward"(%1, %y) : (i32, i32) -> (i32, i32)
      "t.note"() {level = "debug"} : () -> ()
      "t.note"() {level = "error"} : () -> ()
      return %2#0, %2#1 : i32, i32
    }"#;
    snapbox::assert_data_eq!(
        apply(&run_mlir("mlir-pdll", &["-x", "mlir"], pdll), program),
        snapbox::str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32) -> (i32, i32) {
    %c2_i32 = arith.constant 2 : i32
    %0 = arith.shli %arg0, %c2_i32 : i32
    "t.note"() {level = "error"} : () -> ()
    return %0, %arg1 : i32, i32
  }
}

"#]]
    );
}

/// With the ops' definitions, PDLL leaves result types to inference and names results.
#[test]
#[ignore = "needs mlir-pdll, mlir-opt and MLIR's headers"]
fn pdll_with_natives_and_op_definitions_runs_unchanged() {
    let pdll = r#"
        #include "mlir/Dialect/Arith/IR/ArithOps.td"
        Constraint is_power_of_two(a: Attr);
        Constraint is_one(a: Attr);
        Rewrite exact_log2(a: Attr) -> Attr;

        Pattern Shift {
          let root = op<arith.muli>(x: Value, op<arith.constant> {value = n: Attr});
          is_power_of_two(n);
          not is_one(n);
          replace root with op<arith.shli>(x, op<arith.constant> {value = exact_log2(n)});
        }
        Pattern High {
          let root = op<t.high>(a: Value, b: Value);
          rewrite root with {
            let product = op<arith.mului_extended>(a, b);
            replace root with product.high;
          };
        }
        Pattern Twice => replace op<t.flip>(op<t.flip>(x: Value)) with x;
    "#;
    let program = r#"func.func @f(%x: i32) -> i32 {
      %eight = arith.constant 8 : i32
      %0 = arith.muli %x, %eight : i32
      %1 = "t.high"(%0, %x) : (i32, i32) -> i32
      %2 = "t.flip"(%1) : (i32) -> i32
      %3 = "t.flip"(%2) : (i32) -> i32
      return %3 : i32
    }"#;
    let headers = mlir_tool("../include");
    let pdl = run_mlir("mlir-pdll", &["-x", "mlir", "-I", headers.to_str().unwrap()], pdll);
    let both =
        format!("{}\nmodule @ir {{ {program} }}", pdl.replacen("module", "module @patterns", 1));
    snapbox::assert_data_eq!(
        run_pure(&[APPLY], &both).unwrap(),
        snapbox::str![[r#"
module {
  module @ir {
    func.func @f(%arg0: i32) -> i32 {
      %c3_i32 = arith.constant 3 : i32
      %0 = arith.shli %arg0, %c3_i32 : i32
      %low, %high = arith.mului_extended %0, %arg0 : i32
      return %high : i32
    }
  }
}

"#]]
    );

    // `mlir-opt` infers types only in a dialect that the file uses, as `@ir` does here.
    let lowered = run(&["ematch-convert-pdl-to-pdl-interp"], &both);
    assert!(
        run_mlir("mlir-opt", &["--allow-unregistered-dialect"], &lowered).contains("<inferred>")
    );
}

#[test]
#[ignore = "needs mlir-pdll and MLIR's headers"]
fn pdll_with_the_constraints_of_ods_runs_unchanged() {
    let pdll = r#"
        #include "mlir/IR/OpBase.td"
        Pattern => replace op<t.a>(x: Value<t: I32>) with x;
        Pattern => replace op<t.b>(x: Value<t: AnyRankedTensor>) {n = n: I64Attr} with x;
    "#;
    let program = r#"func.func @f(%i: i32, %t: tensor<2xi8>) -> (i32, tensor<2xi8>) {
      %0 = "t.a"(%i) : (i32) -> i32
      %1 = "t.b"(%0) {n = 1} : (i32) -> i32
      %2 = "t.a"(%t) : (tensor<2xi8>) -> tensor<2xi8>
      %3 = "t.b"(%2) {n = 1} : (tensor<2xi8>) -> tensor<2xi8>
      %4 = "t.b"(%3) {n = 1.0} : (tensor<2xi8>) -> tensor<2xi8>
      return %1, %4 : i32, tensor<2xi8>
    }"#;
    let headers = mlir_tool("../include");
    let pdl = run_mlir("mlir-pdll", &["-x", "mlir", "-I", headers.to_str().unwrap()], pdll);
    let both =
        format!("{}\nmodule @ir {{ {program} }}", pdl.replacen("module", "module @patterns", 1));
    let result = run_pure(&[APPLY], &both).unwrap();
    for kept in [r#"%0 = "t.b"(%arg0)"#, r#"%1 = "t.a"(%arg1)"#, r#"%2 = "t.b"(%1) {n = 1.0"#] {
        assert!(result.contains(kept), "{result}");
    }
}
