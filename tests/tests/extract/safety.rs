//! Programs that tempt `Optimizer::run` to spread poison, add a flag or run a trap.

use ematch::library::Library;
use ematch::{Costs, Module, Optimizer, Rules};

use crate::printed;

fn optimised(rules: &dyn Rules, costs: Costs, text: &str) -> String {
    let mut module = Module::parse(text).unwrap();
    Optimizer::new(&rules).costs(costs).run(&mut module).unwrap();
    module.verify().unwrap();
    module.to_string()
}

#[track_caller]
fn assert_becomes(rules: &dyn Rules, text: &str, expected: &str) {
    assert_eq!(optimised(rules, Costs::default(), text), printed(expected));
}

#[test]
fn a_value_never_gains_an_operand_that_may_be_poison() {
    // Both results equal `%b ^ %c`. Made free, the longer term must still not replace the shorter.
    let text = "func.func @f(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
        %ab = arith.xori %a, %b {equivalence.cost = #equivalence.cost<0>} : i32
        %ac = arith.xori %a, %c {equivalence.cost = #equivalence.cost<0>} : i32
        %long = arith.xori %ab, %ac {equivalence.cost = #equivalence.cost<1>} : i32
        %short = arith.xori %b, %c : i32
        return %long, %short : i32, i32
      }";
    let expected = "func.func @f(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
        %short = arith.xori %b, %c : i32
        return %short, %short : i32, i32
      }";
    assert_becomes(&Library, text, expected);
}

ematch::patterns! {
    struct IgnoringFlags;
    add: arith.addi(a, b) { .. } => arith.addi(a, b);
    mul: arith.mulf(a, b) { .. } => arith.mulf(a, b);
}

#[test]
fn a_plain_op_is_never_replaced_by_one_with_flags() {
    assert_becomes(
        &IgnoringFlags,
        "func.func @f(%a: i32, %x: f32) -> (i32, i32, f32, f32) {
           %flagged = arith.addi %a, %a overflow<nsw> : i32
           %plain = arith.addi %a, %a : i32
           %loose = arith.mulf %x, %x fastmath<reassoc> : f32
           %strict = arith.mulf %x, %x : f32
           return %flagged, %plain, %loose, %strict : i32, i32, f32, f32
         }",
        "func.func @f(%a: i32, %x: f32) -> (i32, i32, f32, f32) {
           %plain = arith.addi %a, %a : i32
           %strict = arith.mulf %x, %x : f32
           return %plain, %plain, %strict, %strict : i32, i32, f32, f32
         }",
    );
}

ematch::patterns! {
    struct CopyingFlags;
    shift: arith.muli(x, n: u64) { overflowFlags } if n.is_power_of_two()
        => arith.shli(x, { n.ilog2() }) { overflowFlags };
    double: arith.mulf(x, 2.0) { fastmath } => arith.addf(x, x) { fastmath };
}

#[test]
fn a_new_op_keeps_its_flags_only_where_they_mean_the_same() {
    // 1 * -128 does not overflow, but 1 << 7 does.
    let text = "func.func @f(%a: i8, %x: f32) -> (i8, i8, f32) {
        %c4 = arith.constant 4 : i8
        %c128 = arith.constant 128 : i8
        %two = arith.constant 2.0 : f32
        %low = arith.muli %a, %c4 overflow<nsw> : i8
        %sign = arith.muli %a, %c128 overflow<nsw> : i8
        %twice = arith.mulf %x, %two fastmath<fast> : f32
        return %low, %sign, %twice : i8, i8, f32
      }";
    let text = optimised(&CopyingFlags, Costs::default(), text);
    assert!(text.contains("arith.shli %arg0, %c2_i8 overflow<nsw> : i8"), "{text}");
    assert!(text.contains("arith.shli %arg0, %c7_i8 : i8"), "{text}");
    assert!(text.contains("arith.addf %arg1, %arg1 fastmath<fast>"), "{text}");
}

#[test]
fn a_select_still_hides_the_poison_of_the_arm_that_it_does_not_choose() {
    ematch::patterns! {
        struct SelectAsAnd;
        select_and: arith.select(c -> t, x, 0) -> t => arith.andi(c, x);
    }
    let text = "func.func @f(%c: i1, %x: i1) -> i1 {
        %false = arith.constant false
        %r = arith.select %c, %x, %false : i1
        return %r : i1
      }";
    assert_becomes(&SelectAsAnd, text, text);
}

#[test]
fn selects_on_one_condition_become_one() {
    assert_becomes(
        &Library,
        "func.func @f(%c: i1, %x: i32, %y: i32, %z: i32) -> i32 {
           %inner = arith.select %c, %x, %y : i32
           %outer = arith.select %c, %inner, %z : i32
           return %outer : i32
         }",
        "func.func @f(%c: i1, %x: i32, %y: i32, %z: i32) -> i32 {
           %outer = arith.select %c, %x, %z : i32
           return %outer : i32
         }",
    );
}

#[test]
fn selects_on_opposite_conditions_that_give_one_value_go() {
    assert_becomes(
        &Library,
        "func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
           %true = arith.constant true
           %not = arith.xori %c, %true : i1
           %inner = arith.select %not, %x, %y : i32
           %outer = arith.select %c, %inner, %y : i32
           return %outer : i32
         }",
        "func.func @f(%c: i1, %x: i32, %y: i32) -> i32 { return %y : i32 }",
    );
}

ematch::patterns! {
    /// Each is true wherever its division does not trap.
    struct Division;
    div_self: arith.divui(x, x) => 1;
    div_zero: arith.divui(0, _) => 0;
    cancel: arith.divui(arith.muli(x, y) { overflowFlags = [nuw] }, y) => x;
    sub_self: arith.subi(x, x) => 0;
    remainder: arith.subi(x, arith.muli(arith.divui(x, y), y)) => arith.remui(x, y);
}

#[test]
fn a_division_that_never_runs_proves_nothing() {
    // With `0 / 0 = 1` and `0 / 0 = 0`, the two constants would be one.
    assert_becomes(
        &Division,
        r#"func.func @f(%x: i32) -> (i32, i32, i32) {
           %one = arith.constant 1 : i32
           %zero = arith.subi %x, %x : i32
           "test.exit"(%one, %zero) : (i32, i32) -> ()
           %never = arith.divui %zero, %zero : i32
           return %one, %zero, %never : i32, i32, i32
         }"#,
        r#"func.func @f(%x: i32) -> (i32, i32, i32) {
           %one = arith.constant 1 : i32
           %zero = arith.constant 0 : i32
           "test.exit"(%one, %zero) : (i32, i32) -> ()
           %never = arith.divui %zero, %zero : i32
           return %one, %zero, %never : i32, i32, i32
         }"#,
    );
}

#[test]
fn a_division_that_never_runs_does_not_make_a_variable_constant() {
    // `(x * 0) / 0` would be `x` by one rule, and `0 / 0`, which is 1, by others.
    ematch::patterns! {
        struct Zero;
        mul_zero: arith.muli(_, zero @ 0) { .. } => zero;
    }
    let text = r#"func.func @f(%x: i32) -> i32 {
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        "test.exit"(%x, %one) : (i32, i32) -> ()
        %product = arith.muli %x, %zero overflow<nuw> : i32
        %never = arith.divui %product, %zero : i32
        return %never : i32
      }"#;
    let text = optimised(&(Division, Zero), Costs::default(), text);
    assert!(text.contains(r#""test.exit"(%arg0, %c1_i32)"#) && !text.contains("muli"), "{text}");
}

fn remainder_with(before: &str, after: &str) -> String {
    format!(
        r#"func.func @f(%x: i32, %y: i32) -> i32 {{
           {before}
           "test.exit_if_zero"(%y) : (i32) -> ()
           {after}
           return %r : i32
         }}"#
    )
}

#[test]
fn a_new_division_runs_only_where_an_old_one_would_have_trapped() {
    let long = "%q = arith.divui %x, %y : i32
                %p = arith.muli %q, %y : i32
                %r = arith.subi %x, %p : i32";
    let short = "%r = arith.remui %x, %y : i32";
    assert_becomes(&Division, &remainder_with("", long), &remainder_with("", short));

    ematch::patterns! {
        struct Reckless;
        // True where it does not trap.
        less: arith.muli(x, y) => arith.remui(x, y);
    }
    let text = remainder_with("%r = arith.muli %x, %y : i32", "");
    let costs = Costs::default().with("arith.remui", 0);
    assert_eq!(optimised(&Reckless, costs, &text), printed(&text));
}

#[test]
fn a_value_without_a_safe_form_keeps_its_op_and_its_users_are_still_optimised() {
    // Each difference can be poison when the other is not, so neither may stand for the other.
    let program = |product: &str| {
        format!(
            "func.func @f(%x: i32, %y: i32) -> (i32, i32) {{
               %unsigned = arith.subi %x, %y overflow<nuw> : i32
               %signed = arith.subi %x, %y overflow<nsw> : i32
               {product}
               return %unsigned, %r : i32, i32
             }}"
        )
    };
    ematch::patterns! {
        struct Merging;
        same: arith.subi(a, b) { overflowFlags = [nuw] } => arith.subi(a, b) { overflowFlags = [nsw] };
        double: arith.muli(x, 2) => arith.addi(x, x);
    }
    assert_becomes(
        &Merging,
        &program("%two = arith.constant 2 : i32 %r = arith.muli %signed, %two : i32"),
        &program("%r = arith.addi %signed, %signed : i32"),
    );
}
