//! What explanations say.

use ematch::analysis::ConstantFolding;
use ematch::explain::Reason;
use ematch::{Module, Optimizer};
use snapbox::{assert_data_eq, str};

use crate::rules::{self, Compiled};
use crate::{checker, explained, function};

const CANCELLING: &str = "
    %0 = arith.addi %b, %a : i32
    %1 = arith.subi %0, %b : i32
    %2 = arith.muli %1, %c : i32
    %3 = arith.muli %c, %a : i32
    return %2, %3";

#[test]
fn each_step_names_its_rule_and_where_that_is_written() {
    assert_data_eq!(
        explained(&rules::planned(), CANCELLING).to_string(),
        str![[r#"
in @f, result 0 equals result 1:
    arith.muli(arith.subi(arith.addi(%arg1, %arg0), %arg1), %arg2)
  = arith.muli(%arg2, arith.subi(arith.addi(%arg1, %arg0), %arg1))  by mul_comm at <input>:2:1
  = arith.muli(%arg2, arith.subi(arith.addi(%arg0, %arg1), %arg1))  by add_comm at <input>:1:1
  = arith.muli(%arg2, %arg0)                                        by cancel at <input>:8:1
"#]]
    );
}

#[test]
fn a_compiled_rule_has_its_place_in_the_rust_file() {
    let lines: Vec<_> = include_str!("rules.rs").lines().collect();
    for step in explained(&Compiled, CANCELLING).chains()[0].steps() {
        let Reason::Rule(name, origin) = step.reason() else { panic!("{step:?}") };
        assert!(origin.file().ends_with("rules.rs"), "{origin}");
        let text = &lines[origin.line() as usize - 1][origin.column() as usize - 1..];
        assert!(text.starts_with(&format!("{name}:")), "{origin} is {text}");
    }
}

#[test]
fn the_checker_refuses_a_rule_that_does_something_else() {
    ematch::patterns! {
        struct Impostor;
        add_comm: arith.addi(a, b) => arith.muli(b, a);
    }
    let module =
        function("%0 = arith.addi %a, %b : i32 %1 = arith.muli %b, %a : i32 return %0, %1");
    let saturated = Optimizer::new(&Impostor).explain(true).saturate(&module).unwrap();
    for judge in [rules::is_instance, checker::computes_alike] {
        assert!(checker::replay(&saturated.explain(0, [0, 1]).unwrap(), judge).is_err());
    }
}

#[test]
fn there_is_none_for_different_values_or_without_asking() {
    let module =
        function("%0 = arith.addi %a, %b : i32 %1 = arith.addi %b, %a : i32 return %0, %1, %c");
    let saturate = |explain| Optimizer::new(&Compiled).explain(explain).saturate(&module).unwrap();
    assert!(saturate(false).explain(0, [0, 1]).is_none());
    assert!(saturate(true).explain(0, [0, 2]).is_none());
    assert!(saturate(true).explain(0, [0, 3]).is_none());
    assert!(saturate(true).explain(1, [0, 1]).is_none());
    assert!(saturate(true).explain(0, [2, 2]).unwrap().chains()[0].steps().is_empty());
}

#[test]
fn an_analysis_folds_one_op_at_a_time() {
    let module = function(
        "%2 = arith.constant 2 : i32
         %3 = arith.constant 3 : i32
         %6 = arith.muli %2, %3 : i32
         %5 = arith.addi %2, %3 : i32
         %1 = arith.subi %6, %5 : i32
         %0 = arith.muli %a, %1 : i32
         return %0, %a",
    );
    let rules = rules::planned();
    let optimizer = Optimizer::new(&rules).analysis::<ConstantFolding>().explain(true);
    let explanation = optimizer.saturate(&module).unwrap().explain(0, [0, 1]).unwrap();
    checker::replay(&explanation, rules::is_instance).unwrap();
    assert_data_eq!(
        explanation.to_string(),
        str![[r#"
in @f, result 0 equals result 1:
    arith.muli(%arg0, arith.subi(arith.muli(2, 3), arith.addi(2, 3)))
  = arith.muli(%arg0, arith.subi(6, arith.addi(2, 3)))  by the analysis ConstantFolding
  = arith.muli(%arg0, arith.subi(6, 5))                 by the analysis ConstantFolding
  = arith.muli(%arg0, 1)                                by the analysis ConstantFolding
  = %arg0                                               by mul_one at <input>:5:1
"#]]
    );
}

#[test]
fn a_stored_graph_gives_its_classes_as_reasons() {
    let body = "
        %r:2 = equivalence.graph -> (i32, i32) {
          %same = arith.ori %x, %x : i32
          %x = equivalence.class %a, %same : i32
          %y = equivalence.class %b, %c : i32
          %0 = arith.addi %same, %y : i32
          %1 = arith.addi %y, %x : i32
          equivalence.yield %0, %1 : i32, i32
        }
        return %r#0, %r#1";
    assert_data_eq!(
        explained(&rules::planned(), body).to_string(),
        str![[r#"
in @f, result 0 equals result 1:
    arith.addi(arith.ori(%v1, %v1), %arg1)
  = arith.addi(%arg1, arith.ori(%v1, %v1))  by add_comm at <input>:1:1
  = arith.addi(%arg1, %arg0)                by the class at <input>:4:16
where:
  %v1 is a value that the program uses before it defines it
"#]]
    );
}

#[test]
fn ops_with_many_operands_or_results_are_terms_too() {
    ematch::patterns! {
        struct Wide;
        pick: arith.select(arith.cmpi(x, y) { predicate = eq }, x, y) => y;
        pattern low_half {
            let t: Type;
            let wide = arith.mului_extended(x, y) -> (t, t);
            rewrite wide {
                union wide.0, arith.muli(x, y) -> t;
            }
        }
    }
    let module = function(
        "%v = \"test.read\"() : () -> i32
         %same = arith.cmpi eq, %a, %v : i32
         %0 = arith.select %same, %a, %v : i32
         %low, %high = arith.mului_extended %0, %c : i32
         %1 = arith.muli %v, %c : i32
         return %low, %1",
    );
    let saturated = Optimizer::new(&Wide).explain(true).saturate(&module).unwrap();
    let explanation = saturated.explain(0, [0, 1]).unwrap();
    checker::replay(&explanation, |_, _, _| true).unwrap();
    assert_data_eq!(
        explanation.to_string(),
        str![[r#"
in @f, result 0 equals result 1:
    arith.mului_extended(arith.select(arith.cmpi(%arg0, %v1) { predicate = eq }, %arg0, %v1), %arg2).0
  = arith.muli(arith.select(arith.cmpi(%arg0, %v1) { predicate = eq }, %arg0, %v1), %arg2)  by low_half at [..]
  = arith.muli(%v1, %arg2)                                                                  by pick at [..]
where:
  %v1 is result 0 of test.read at <input>:2:6
"#]]
    );
}

#[test]
fn a_run_explains_each_operand_that_it_changed() {
    let mut module = Module::parse(
        "func.func @kept(%x: i32) -> i32 { return %x : i32 }
         func.func @loop(%n: index, %x: i32, %cell: memref<i32>, %end: index) -> i32 {
           %one = arith.constant 1 : i32
           %sum = scf.for %i = %n to %end step %n iter_args(%s = %x) -> i32 {
             %0 = arith.muli %s, %one : i32
             memref.store %0, %cell[] : memref<i32>
             %1 = arith.addi %0, %x : i32
             scf.yield %1 : i32
           }
           %2 = arith.subi %sum, %sum : i32
           return %2 : i32
         }",
    )
    .unwrap();
    let outcome = Optimizer::new(&rules::planned()).explain(true).run(&mut module).unwrap();
    let [explanation] = outcome.explanations() else { panic!("{outcome:?}") };
    checker::replay(explanation, rules::is_instance).unwrap();
    assert_data_eq!(
        explanation.to_string(),
        str![[r#"
in @loop, operand 0 of memref.store at <input>:6:14:
    arith.muli(%v2, 1)
  = %v2  by mul_one at <input>:5:1
in @loop, operand 0 of scf.yield at <input>:8:14:
    arith.addi(arith.muli(%v2, 1), %arg1)
  = arith.addi(%v2, %arg1)  by mul_one at <input>:5:1
in @loop, operand 0 of func.return at <input>:11:12:
    arith.subi(%v1, %v1)
  = 0  by sub_self at <input>:7:1
where:
  %v1 is result 0 of scf.for at <input>:4:19
  %v2 is argument 1 of a block of scf.for at <input>:4:19
"#]]
    );
}

#[test]
fn flags_that_extraction_drops_are_a_step() {
    ematch::patterns! {
        struct Hopeful;
        double: arith.muli(a, 2) => arith.addi(a, a) { overflowFlags = [nsw] };
    }
    let mut module = function("%2 = arith.constant 2 : i32 %0 = arith.muli %a, %2 : i32 return %0");
    let outcome = Optimizer::new(&Hopeful).explain(true).run(&mut module).unwrap();
    let [explanation] = outcome.explanations() else { panic!("{module}") };
    checker::replay(explanation, checker::computes_alike).unwrap();
    assert_data_eq!(
        explanation.to_string(),
        str![[r#"
in @f, operand 0 of func.return at <input>:2:58:
    arith.muli(%arg0, 2)
  = arith.addi(%arg0, %arg0) { overflowFlags = nsw }  by double at [..]
  = arith.addi(%arg0, %arg0)                          by dropping flags
"#]]
    );
}
