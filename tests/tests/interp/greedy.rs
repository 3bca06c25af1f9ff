//! The greedy driver: order, benefits, clean-up and convergence.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;

use ematch::{Greedy, Module, Patterns};
use snapbox::{assert_data_eq, str};

use crate::support::{ALWAYS, apply, interp, rewritten};

/// A rule that renames an op.
fn rename(from: &str, to: &str, benefit: u16) -> String {
    format!(
        r#"pdl.pattern @{from}_to_{to} : benefit({benefit}) {{
          %operands = operands
          %types = types
          %old = operation "t.{from}"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
          rewrite %old {{
            %new = operation "t.{to}"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
            replace %old with %new
          }}
        }}
        "#
    )
}

const A: &str = r#""t.a"() : () -> i32"#;

#[test]
fn the_highest_benefit_wins_and_of_equals_the_later_pattern() {
    let rules = rename("a", "low", 1) + &rename("a", "early", 2) + &rename("a", "late", 2);
    assert!(apply(&rules, A).contains("t.late"));
}

#[test]
fn benefits_are_compared_across_rule_sets() {
    let [low, high] = [rename("a", "low", 1), rename("a", "high", 2)];
    let [low, high] = [low, high].map(|text| Patterns::parse(&text).unwrap());
    assert!(rewritten(&(&low, &high), A).contains("t.high"));
    assert!(rewritten(&[high, low], A).contains("t.high"));
}

#[test]
fn created_ops_are_rewritten_in_turn() {
    let rules = Patterns::parse(&(rename("a", "b", 1) + &rename("b", "c", 1))).unwrap();
    let mut module = Module::parse(A).unwrap();
    assert_eq!(Greedy::new(&rules).run(&mut module).unwrap().rewrites, 2);
    assert!(module.to_string().contains("t.c"));
}

#[test]
fn dead_ops_go_but_unknown_ops_stay() {
    let program = r#"func.func @f(%x: i32, %c: i1) {
      %0 = arith.muli %x, %x : i32
      %1 = arith.divsi %0, %x : i32
      %2 = "t.unknown"(%x) : (i32) -> i32
      %3 = scf.if %c -> i32 {
        scf.yield %1 : i32
      } else {
        scf.yield %x : i32
      }
      return
    ^unreachable:
      %4 = "t.unknown"(%4) : (i32) -> i32
      return
    }"#;
    assert_data_eq!(
        apply("", program),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i1) {
    %0 = "t.unknown"(%arg0) : (i32) -> i32
    return
  }
}

"#]]
    );
}

#[test]
fn constants_are_merged_and_hoisted_within_their_function() {
    let program = r#"func.func @f(%c: i1) {
      "t.first"() : () -> ()
      %one = arith.constant 1 : i32
      scf.if %c {
        %again = arith.constant 1 : i32
        %two = arith.constant 2 : i32
        "t.use"(%one, %again, %two) : (i32, i32, i32) -> ()
      }
      "t.region"() ({
        %own = arith.constant 1 : i32
        "t.use"(%own) : (i32) -> ()
      }) : () -> ()
      return
    }"#;
    assert_data_eq!(
        apply("", program),
        str![[r#"
module {
  func.func @f(%arg0: i1) {
    %c2_i32 = arith.constant 2 : i32
    %c1_i32 = arith.constant 1 : i32
    "t.first"() : () -> ()
    scf.if %arg0 {
      "t.use"(%c1_i32, %c1_i32, %c2_i32) : (i32, i32, i32) -> ()
    }
    "t.region"() ({
      %c1_i32_0 = arith.constant 1 : i32
      "t.use"(%c1_i32_0) : (i32) -> ()
    }) : () -> ()
    return
  }
}

"#]]
    );
}

#[test]
fn rules_that_undo_each_other_are_an_error() {
    assert_data_eq!(
        apply(&(rename("a", "b", 1) + &rename("b", "a", 1)), A),
        str![
            "1:1: error: the rules did not converge within max-rewrites=1000; rule 'a_to_b' at <input>:1:1 still applies"
        ]
    );
}

#[test]
fn a_search_that_runs_away_is_an_error() {
    let roots = (0..8).map(|it| format!("%op{it} = operation \"t.use\"(%x : !pdl.value)\n"));
    let others: Vec<_> = (1..8).map(|it| format!("erase %op{it}")).collect();
    let rule = format!(
        "pdl.pattern : benefit(1) {{ %x = operand {} rewrite %op0 {{ {} }} }}",
        roots.collect::<String>(),
        others.join("\n")
    );
    let program = format!("%x = {A}\n{}", "\"t.use\"(%x) : (i32) -> ()\n".repeat(30));
    assert_data_eq!(
        apply(&rule, &program),
        str!["31:1: error: matching this op takes more than 1000620 steps"]
    );
}

#[test]
fn a_rule_that_leaves_its_match_in_place_is_an_error() {
    let rules = interp(ALWAYS, r#"%new = pdl_interp.create_operation "t.extra""#);
    assert_data_eq!(
        apply(&rules, r#""t.root"() : () -> ()"#),
        str![
            "1:1: error: the rules did not converge in 10 rounds; rule 'rule' at <input>:11:3 still applies"
        ]
    );
}

#[test]
fn a_rule_that_widens_its_op_for_ever_is_an_error() {
    let body = r#"%all = pdl_interp.get_operands of %root : !pdl.range<value>
    %new = pdl_interp.create_operation "t.root"(%all, %all : !pdl.range<value>, !pdl.range<value>)
    pdl_interp.erase %root"#;
    let program = format!(r#"%0 = {A} "t.root"(%0) : (i32) -> ()"#);
    assert!(apply(&interp(ALWAYS, body), &program).contains("did not converge"));
}

#[test]
fn an_interrupted_run_stops_and_says_so() {
    let rules = Patterns::parse(&rename("a", "a", 1)).unwrap();
    let (mut module, flag) = (Module::parse(A).unwrap(), AtomicBool::new(true));
    assert!(Greedy::new(&rules).interrupt(&flag).run(&mut module).unwrap().interrupted);
}

#[test]
fn a_long_chain_is_rewritten_and_erased_without_recursion() {
    const LENGTH: usize = 20_000;
    let mut program = String::from("func.func @f(%v0: i32, %d0: i32) -> i32 {\n");
    for (previous, next) in (0..LENGTH).zip(1..) {
        writeln!(program, r#"%v{next} = "t.a"(%v{previous}) : (i32) -> i32"#).unwrap();
        writeln!(program, "%d{next} = arith.muli %d{previous}, %d0 : i32").unwrap();
    }
    let mut module = Module::parse(&format!("{program} return %v{LENGTH} : i32 }}")).unwrap();
    let rules = Patterns::parse(&rename("a", "b", 1)).unwrap();
    assert_eq!(Greedy::new(&rules).run(&mut module).unwrap().rewrites, LENGTH);
    assert!(!module.to_string().contains("arith.muli"));
}

#[test]
fn ops_that_share_operands_with_a_wide_op_are_erased_in_linear_time() {
    const COUNT: usize = 30_000;
    let mut program = String::from("func.func @f(%a: i32) { %x = arith.addi %a, %a : i32\n");
    (0..COUNT).for_each(|n| writeln!(program, "%d{n} = arith.muli %x, %a : i32").unwrap());
    let [operands, types] = ["%x", "i32"].map(|word| vec![word; COUNT].join(", "));
    write!(program, r#""t.use"({operands}) : ({types}) -> () return }}"#).unwrap();
    let rewritten = rewritten(&(), &program);
    assert!(rewritten.contains("arith.addi") && !rewritten.contains("arith.muli"));
}
