//! Two ways of running the same rules give the same result.

use ematch_tests::random_pdl::Problem;

use crate::support::{apply, mlir_opt_each, run_mlir, run_passes};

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
