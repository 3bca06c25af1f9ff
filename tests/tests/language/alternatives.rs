//! One rule that stands for several.

use ematch::Rules;

use crate::check::Both;

fn with_constant(op: &str, left: &str, right: &str, constant: i32) -> String {
    format!("%a: i8; %c = arith.constant {constant} : i8; %0 = arith.{op} {left}, {right} : i8")
}

#[test]
fn a_bar_joins_ops_and_terms() {
    ematch::patterns! {
        struct Set;
        idempotent: (arith.andi | arith.ori)(x, x) => x;
        times_zero: arith.muli(_, 0) | arith.muli(0, _) => 0;
        unit: arith.divsi(x, one @ (1 | -1)) => arith.muli(x, one);
    }
    assert_eq!(Set.rule_names()[..3], ["idempotent/1", "idempotent/2", "times_zero/1"]);
    let rules = Both::of(Set);
    rules.rewrites("%a: i8; %0 = arith.andi %a, %a : i8; %1 = arith.ori %0, %a : i8", "a");
    rules.keeps("%a: i8; %0 = arith.xori %a, %a : i8");
    rules.rewrites(&with_constant("muli", "%a", "%c", 0), "0 : i8");
    rules.rewrites(&with_constant("muli", "%c", "%a", 0), "0 : i8");
    rules.rewrites(&with_constant("divsi", "%a", "%c", -1), "muli(a, -1 : i8)");
    rules.keeps(&with_constant("divsi", "%a", "%c", 2));
}

#[test]
fn for_repeats_rules_with_each_row() {
    ematch::patterns! {
        struct Set;
        for (op, one, fold) in [(arith.addi, 0, i8::wrapping_add), (arith.muli, 1, i8::wrapping_mul)] {
            unit: op(x, one) => x;
            fold: op(a: i8, b: i8) => { fold(a, b) };
        }
    }
    assert_eq!(
        Set.rule_names()[..2],
        ["unit(arith.addi, 0, i8::wrapping_add)", "fold(arith.addi, 0, i8::wrapping_add)"]
    );
    let rules = Both::of(Set);
    rules.rewrites(&with_constant("addi", "%a", "%c", 0), "a");
    rules.rewrites(&with_constant("muli", "%a", "%c", 1), "a");
    rules.keeps(&with_constant("addi", "%a", "%c", 1));
    rules.rewrites(&with_constant("muli", "%c", "%c", 7), "49 : i8");
}

#[test]
fn a_cell_is_one_expression_in_rust() {
    ematch::patterns! {
        struct Set;
        for (op, sum) in [(toy.f, 1 + 2)] {
            scaled: op(_) => { sum * 10 };
        }
    }
    Both::of(Set).rewrites(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, "30 : i8");
}

#[test]
fn loops_nest_and_leave_other_names_alone() {
    ematch::patterns! {
        struct Set;
        for min in [arith.minsi, arith.minui] {
            for value in [3, 1] {
                clamp: min(toy.min(n: u8), arith.constant { value = value }) => { n.min(value).min(9) };
            }
        }
    }
    assert_eq!(Set.rule_names()[1], "clamp(arith.minsi, 1)");
    Both::of(Set).rewrites(
        r#"; %0 = arith.constant 5 : i8; %1 = "toy.min"(%0) : (i8) -> i8;
           %2 = arith.constant 1 : i8; %3 = arith.minui %1, %2 : i8"#,
        "1 : i8",
    );
}

#[test]
fn a_double_arrow_makes_two_rules() {
    ematch::patterns! {
        struct Set;
        turn: toy.left(x) { n: u8 } if n > 0 <=> toy.right(x) { n: u8 };
    }
    assert_eq!(Set.rule_names(), ["turn", "turn-rev"]);
    let rules = Both::of(Set);
    rules.keeps(r#"%a: i8; %0 = "toy.left"(%a) {n = 0} : (i8) -> i8"#);
    rules.keeps(r#"%a: i8; %0 = "toy.right"(%a) {n = 0} : (i8) -> i8"#);
}
