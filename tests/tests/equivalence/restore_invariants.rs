use std::fmt::Write;

use ematch_runtime::program::stored::restore_invariants;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use snapbox::{assert_data_eq, str};

use crate::{after, assert_unchanged};

/// A function of `%a`, `%b` and `%c` whose graph has this body and yields `%out`.
fn in_graph(body: &str) -> String {
    format!(
        "func.func @f(%a: i32, %b: i32, %c: i32) -> i32 {{
          %result = equivalence.graph -> (i32) {{
            {body}
            equivalence.yield %out : i32
          }}
          return %result : i32
        }}"
    )
}

#[test]
fn classes_that_list_each_other_or_share_a_member_merge() {
    let text = in_graph(
        "%first = equivalence.class %a, %a, %first (min_cost_index = 1) : i32
         %second = equivalence.class %c, %third : i32
         %third = equivalence.class %b, %a : i32
         %out = arith.addi %second, %b : i32",
    );
    assert_data_eq!(
        after(restore_invariants, &text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i32) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %1 = equivalence.class %arg0, %arg1, %arg2 : i32
      %2 = arith.addi %1, %1 : i32
      equivalence.yield %2 : i32
    }
    return %0 : i32
  }
}

"#]]
    );
}

#[test]
fn a_class_in_normal_form_keeps_its_choice() {
    assert_unchanged(
        restore_invariants,
        &in_graph("%out = equivalence.class %a, %b (min_cost_index = 1) : i32"),
    );
}

#[test]
fn an_inner_class_follows_an_outer_one_and_takes_no_outer_use() {
    let text = in_graph(
        "%outer = equivalence.class %a : i32
         %inner:2 = equivalence.graph -> (i32, i32) {
           %square = arith.muli %b, %b : i32
           %linked = equivalence.class %a, %square : i32
           %own = equivalence.class %b : i32
           %redundant = equivalence.class %outer : i32
           equivalence.yield %linked, %redundant : i32, i32
         }
         %out = arith.addi %inner#0, %b : i32",
    );
    assert_data_eq!(
        after(restore_invariants, &text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i32) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %1 = equivalence.class %arg0 : i32
      %2:2 = equivalence.graph -> (i32, i32) {
        %4 = arith.muli %6, %6 : i32
        %5 = equivalence.class %4 leader %1 : i32
        %6 = equivalence.class %arg1 : i32
        equivalence.yield %5, %1 : i32, i32
      }
      %3 = arith.addi %2#0, %arg1 : i32
      equivalence.yield %3 : i32
    }
    return %0 : i32
  }
}

"#]]
    );
}

#[test]
fn outside_a_graph_nothing_is_used_before_it_is_defined() {
    let text = "
        func.func @f(%a: i32) -> i32 {
          %early = equivalence.class %a : i32
          %square = arith.muli %early, %early : i32
          %late = equivalence.class %early, %square : i32
          return %late : i32
        }";
    assert_unchanged(restore_invariants, text);
}

#[test]
fn dead_cycles_go_and_effects_stay() {
    let text = in_graph(
        r#"%product = arith.muli %dead, %dead : i32
           %dead = equivalence.class %c, %product : i32
           %argument = arith.addi %a, %a : i32
           %unused = "test.effect"(%argument) : (i32) -> i32
           %out = equivalence.class %b : i32"#,
    );
    assert_data_eq!(
        after(restore_invariants, &text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i32) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %1 = arith.addi %arg0, %arg0 : i32
      %2 = "test.effect"(%1) : (i32) -> i32
      %3 = equivalence.class %arg1 : i32
      equivalence.yield %3 : i32
    }
    return %0 : i32
  }
}

"#]]
    );
}

#[test]
fn a_long_chain_of_classes_becomes_one() {
    let mut body = "%out = equivalence.class %k0 : i32\n".to_owned();
    for n in 0..20_000 {
        writeln!(body, "%m{n} = arith.constant {n} : i32").unwrap();
        writeln!(body, "%k{n} = equivalence.class %m{n}, %k{} : i32", n + 1).unwrap();
    }
    body += "%k20000 = equivalence.class %a : i32";
    assert_eq!(after(restore_invariants, &in_graph(&body)).matches("equivalence.class").count(), 1);
}

/// Random classes and sums. In a graph, an op may use any value of its block.
fn random_block(rng: &mut SmallRng, outer: &[String], depth: usize, is_graph: bool) -> String {
    let names: Vec<_> = (0..5).map(|n| format!("%v{depth}_{n}")).collect();
    let mut text = String::new();
    for (index, name) in names.iter().enumerate() {
        let visible = [outer, &names[..if is_graph { names.len() } else { index }]].concat();
        let op = ["arith.addi", "equivalence.class", "equivalence.class"].choose(rng).unwrap();
        let [x, y] = [(); 2].map(|()| visible.choose(rng).unwrap());
        writeln!(text, "{name} = {op} {x}, {y} : i32\n\"test.use\"({x}) : (i32) -> ()").unwrap();
        if depth < 2 && rng.random_ratio(1, 4) {
            let inner = random_block(rng, &visible, depth + 1, true);
            writeln!(text, "equivalence.graph {{\n{inner}}}").unwrap();
        }
    }
    text
}

#[test]
fn random_classes_end_valid_and_settled() {
    for seed in 0..400 {
        let arguments = ["%a", "%b", "%c"].map(String::from);
        let body = random_block(&mut SmallRng::seed_from_u64(seed), &arguments, 0, false);
        let text = format!("func.func @f(%a: i32, %b: i32, %c: i32) {{\n{body}return\n}}");
        assert_eq!(
            after(restore_invariants, &text).matches("test.use").count(),
            text.matches("test.use").count()
        );
    }
}
