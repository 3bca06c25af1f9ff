//! What each selection pass chooses, and what extraction makes of it.

use crate::{DAG, EXTRACT, GREEDY, ILP, after, assert_extracts, assert_fails, printed};

#[test]
fn the_cheapest_member_stays_and_nothing_dead_does() {
    assert_extracts(
        "func.func @f(%x: i32) -> i32 {
           %r = equivalence.graph -> (i32) {
             %c1 = arith.constant 1 : i32
             %c2 = arith.addi %c1, %c1 : i32
             %product = arith.muli %x, %c2 : i32
             %sum = arith.addi %x, %x {note} : i32
             %class = equivalence.class %product, %sum : i32
             equivalence.yield %class : i32
           }
           return %r : i32
         }",
        "func.func @f(%x: i32) -> i32 {
           %sum = arith.addi %x, %x {note} : i32
           return %sum : i32
         }",
    );
}

#[test]
fn only_dag_and_ilp_count_a_shared_op_once() {
    let graph = "func.func @f(%x: f32) -> (f32, f32) {
        %r:2 = equivalence.graph -> (f32, f32) {
          %dear = math.exp %x {equivalence.cost = #equivalence.cost<10>} : f32
          %reuse = math.log %dear : f32
          %fresh = math.absf %x {equivalence.cost = #equivalence.cost<3>} : f32
          %class = equivalence.class %reuse, %fresh : f32
          equivalence.yield %dear, %class : f32, f32
        }
        return %r#0, %r#1 : f32, f32
      }";
    assert!(after(&[GREEDY, EXTRACT], graph).unwrap().contains("math.absf"));
    assert!(after(&[DAG, EXTRACT], graph).unwrap().contains("math.log"));
    assert!(after(&[ILP, EXTRACT], graph).unwrap().contains("math.log"));
}

#[test]
fn a_free_cycle_is_never_chosen() {
    let graph = "func.func @f(%x: i32) -> i32 {
        %r = equivalence.graph -> (i32) {
          %same = arith.andi %class, %class : i32
          %class = equivalence.class %same, %x : i32
          equivalence.yield %class : i32
        }
        return %r : i32
      }";
    for method in ["greedy", "dag", "ilp"] {
        let selection = format!("equivalence-select-{method} default-cost=0");
        let expected = printed("func.func @f(%x: i32) -> i32 { return %x : i32 }");
        assert_eq!(after(&[&selection, EXTRACT], graph).unwrap(), expected);
    }
}

#[test]
fn an_inner_class_may_choose_its_leader() {
    assert_extracts(
        r#"func.func @f(%x: i32) {
           equivalence.graph {
             %outer = equivalence.class %x : i32
             "test.loop"() ({
               %r = equivalence.graph -> (i32) {
                 %same = arith.andi %inner, %inner : i32
                 %inner = equivalence.class %same leader %outer : i32
                 equivalence.yield %inner : i32
               }
               "test.yield"(%r) : (i32) -> ()
             }) : () -> ()
           }
           return
         }"#,
        r#"func.func @f(%x: i32) {
           "test.loop"() ({ "test.yield"(%x) : (i32) -> () }) : () -> ()
           return
         }"#,
    );
}

#[test]
fn an_op_stays_while_any_result_is_used() {
    assert_extracts(
        "func.func @f(%x: i32, %y: i32) -> (i32, i1) {
           %r:2 = equivalence.graph -> (i32, i1) {
             %sum, %carry = arith.addui_extended %x, %y : i32, i1
             %class = equivalence.class %sum, %x : i32
             equivalence.yield %class, %carry : i32, i1
           }
           return %r#0, %r#1 : i32, i1
         }",
        "func.func @f(%x: i32, %y: i32) -> (i32, i1) {
           %sum, %carry = arith.addui_extended %x, %y : i32, i1
           return %x, %carry : i32, i1
         }",
    );
}

#[test]
fn an_op_that_a_rule_created_may_go_and_loses_its_mark() {
    assert_extracts(
        r#"func.func @f(%x: i32) -> i32 {
           %r = equivalence.graph -> (i32) {
             %short = "test.short"(%x) {equivalence.created} : (i32) -> i32
             %long = "test.long"(%x) {equivalence.created} : (i32) -> i32
             %longer = "test.longer"(%long) {equivalence.created} : (i32) -> i32
             %class = equivalence.class %longer, %short : i32
             equivalence.yield %class : i32
           }
           return %r : i32
         }"#,
        r#"func.func @f(%x: i32) -> i32 {
           %short = "test.short"(%x) : (i32) -> i32
           return %short : i32
         }"#,
    );
}

fn with_class(members: &str) -> String {
    format!(
        "func.func @f(%x: i32) -> i32 {{
           %r = equivalence.graph -> (i32) {{
             %zero = arith.constant 0 : i32
             %difference = arith.subi %x, %x : i32
             %cyclic = arith.addi %class, %class : i32
             %class = equivalence.class {members} : i32
             equivalence.yield %class : i32
           }}
           return %r : i32
         }}"
    )
}

#[test]
fn a_constant_wins_a_tie() {
    let expected = "func.func @f(%x: i32) -> i32 {
        %zero = arith.constant 0 : i32
        return %zero : i32
      }";
    let graph = with_class("%difference, %zero");
    assert_extracts(&graph, expected);
    assert_eq!(
        after(&["equivalence-select-constants", EXTRACT], &graph).unwrap(),
        printed(expected)
    );
}

#[test]
fn choices_from_another_tool_are_checked() {
    let out_of_range = with_class("%difference, %zero (min_cost_index = 2)");
    assert_fails(&[EXTRACT], &out_of_range, 6, "min_cost_index is 2, but must be from 0 to 1");
    let cyclic = with_class("%cyclic, %zero (min_cost_index = 0)");
    assert_fails(&[EXTRACT], &cyclic, 5, "needs its own result");
}

#[test]
fn ilp_fails_where_no_term_is_finite() {
    assert_fails(&[ILP], &with_class("%cyclic"), 2, "extraction ILP is infeasible or unbounded");
}

#[test]
fn an_interrupted_ilp_keeps_the_best_selection_so_far() {
    let mut module = ematch::Module::parse(
        "func.func @f(%x: f32) -> f32 {
          %graph = equivalence.graph -> (f32) {
            %shared = math.exp %x : f32
            %first = arith.addf %shared, %shared : f32
            %log = math.log %x : f32
            %sin = math.sin %x : f32
            %second = arith.mulf %log, %sin : f32
            %class = equivalence.class %first, %second : f32
            equivalence.yield %class : f32
          }
          return %graph : f32
        }",
    )
    .unwrap();
    let passes = ematch_runtime::passes::built_in();
    let pass = passes.iter().find(|pass| pass.name() == "equivalence-select-ilp").unwrap();
    let mut context = ematch_runtime::passes::Context::default();
    context.interrupt().store(true, std::sync::atomic::Ordering::Relaxed);
    pass.run(&mut module, &pass.parse_options("default-cost=1").unwrap(), &mut context).unwrap();
    assert!(context.take_messages()[0].message().starts_with("interrupted"));
    assert!(module.to_string().contains("min_cost_index = 0"), "{module}");
}
