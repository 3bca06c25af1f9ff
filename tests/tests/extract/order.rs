//! Extraction around ops that have effects or may trap.

use crate::{EXTRACT, assert_extracts, assert_fails};

#[test]
fn a_later_op_with_effects_never_overtakes_one_that_waits() {
    assert_extracts(
        r#"func.func @f(%x: i32) {
           equivalence.graph {
             "test.store"(%late) : (i32) -> ()
             %loaded = "test.load"() : () -> i32
             %late = arith.addi %x, %x : i32
           }
           return
         }"#,
        r#"func.func @f(%x: i32) {
           %late = arith.addi %x, %x : i32
           "test.store"(%late) : (i32) -> ()
           %loaded = "test.load"() : () -> i32
           return
         }"#,
    );
}

#[test]
fn a_member_with_effects_runs_though_it_is_not_chosen() {
    assert_extracts(
        r#"func.func @f(%x: i32) -> i32 {
           %r = equivalence.graph -> (i32) {
             %echo = "test.print"(%x) : (i32) -> i32
             %class = equivalence.class %echo, %x : i32
             equivalence.yield %class : i32
           }
           return %r : i32
         }"#,
        r#"func.func @f(%x: i32) -> i32 {
           %echo = "test.print"(%x) : (i32) -> i32
           return %x : i32
         }"#,
    );
}

/// The division is cheaper than the two ops, but the check may be what keeps it from trapping.
fn division_after_check(choice: &str) -> String {
    format!(
        r#"func.func @f(%x: i32, %y: i32) -> i32 {{
           %r = equivalence.graph -> (i32) {{
             %half = arith.addi %x, %y : i32
             %slow = arith.muli %half, %y : i32
             %class = equivalence.class %quotient, %slow {choice} : i32
             "test.check"(%class) : (i32) -> ()
             %quotient = arith.divui %x, %y : i32
             equivalence.yield %class : i32
           }}
           return %r : i32
         }}"#
    )
}

#[test]
fn an_op_that_may_trap_never_moves_above_an_op_with_effects() {
    assert_extracts(
        &division_after_check(""),
        r#"func.func @f(%x: i32, %y: i32) -> i32 {
           %half = arith.addi %x, %y : i32
           %slow = arith.muli %half, %y : i32
           "test.check"(%slow) : (i32) -> ()
           return %slow : i32
         }"#,
    );
    let forced = division_after_check("(min_cost_index = 0)");
    assert_fails(&[EXTRACT], &forced, 6, "or that of a later op with effects");
}

#[test]
fn a_region_never_uses_the_result_of_its_own_op() {
    assert_extracts(
        r#"func.func @f(%x: i32) -> i32 {
           %r = equivalence.graph -> (i32) {
             %half = arith.addi %x, %x : i32
             %slow = arith.muli %half, %x : i32
             %passed = "test.pass"() ({ "test.yield"(%class) : (i32) -> () }) : () -> i32
             %class = equivalence.class %passed, %slow : i32
             equivalence.yield %class : i32
           }
           return %r : i32
         }"#,
        r#"func.func @f(%x: i32) -> i32 {
           %half = arith.addi %x, %x : i32
           %slow = arith.muli %half, %x : i32
           %passed = "test.pass"() ({ "test.yield"(%slow) : (i32) -> () }) : () -> i32
           return %slow : i32
         }"#,
    );
}

#[test]
fn a_value_that_a_later_block_does_without_goes() {
    assert_extracts(
        r#"func.func @f(%x: i32) -> i32 {
           %early = equivalence.graph -> (i32) {
             %square = arith.muli %x, %x : i32
             equivalence.yield %square : i32
           }
           "test.branch"()[^next] : () -> ()
         ^next:
           %r = equivalence.graph -> (i32) {
             %class = equivalence.class %early, %x : i32
             equivalence.yield %class : i32
           }
           return %r : i32
         }"#,
        r#"func.func @f(%x: i32) -> i32 {
           "test.branch"()[^next] : () -> ()
         ^next:
           return %x : i32
         }"#,
    );
}
