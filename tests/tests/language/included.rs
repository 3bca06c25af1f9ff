//! Files of patterns and of dialect descriptions.

use ematch::{Greedy, Rules};

use crate::check::{Both, parse};

fn times(constant: u32, flags: &str) -> String {
    format!("%a: i32; %0 = arith.constant {constant} : i32; %1 = arith.muli %a, %0 {flags} : i32")
}

ematch::patterns! {
    struct Shifts { most: u64 }

    before: arith.shli(x, 0) => x;
    include "tests/language/files/shifts.mlir" {
        is_cheap = |n: u64| n <= self.most,
        "shifts.log2" = u64::ilog2,
    }
    after: arith.muli(_, 0) => 0;
}

#[test]
fn natives_are_bound_to_rust_or_built_in() {
    let rules = Both::of(Shifts { most: 8 });
    rules.rewrites(&times(8, ""), "shli(a, 3 : i32)");
    rules.keeps(&times(6, ""));
    rules.keeps(&times(16, ""));
}

#[test]
fn the_error_of_a_bound_constraint_points_at_the_op_being_matched() {
    ematch::patterns! {
        struct Set;
        include "tests/language/files/shifts.mlir" {
            is_cheap = |n: u64| u8::try_from(n).map(|_| true),
            "shifts.log2" = u64::ilog2,
        }
    }
    let error = Greedy::new(&Set).run(&mut parse(&times(256, ""), &Set)).unwrap_err();
    assert!(error.message().starts_with("native 'is_cheap' failed: out of range"), "{error}");
    assert_eq!(error.line_and_column(), Some((3, 7)));
}

#[test]
fn included_patterns_accept_any_flags() {
    Both::of(Shifts { most: 8 }).rewrites(&times(8, "overflow<nsw>"), "shli(a, 3 : i32)");
}

#[test]
fn included_patterns_stand_among_the_others() {
    assert_eq!(Shifts { most: 8 }.rule_names(), ["before", "mul_pow2", "after"]);
    let rules = Both::of(Shifts { most: 8 });
    rules.rewrites(&times(1, ""), "a");
    rules.rewrites(&times(0, ""), "0 : i32");
}

#[test]
fn a_set_brings_its_dialect_and_its_constants() {
    ematch::patterns! {
        struct Set;
        dialect concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language/files/gates.dialect");
        constants gates.wire;
        forced: gates.nand(_, 0) => -1;
    }
    Both::of(Set).rewrites(
        r#"%a: i4; %0 = "gates.wire"() <{value = 0 : i4}> : () -> i4;
           %1 = "gates.nand"(%a, %0) : (i4, i4) -> i4"#,
        "wire() {value = -1 : i4} -> i4",
    );
}

#[test]
fn constants_may_come_before_their_language() {
    ematch::patterns! {
        struct Set;
        constants small;
        language calc { big { value: i64 }; small { value: i64 }; double(x); }
        zero: double(0) => 0;
    }
    Both::of(Set).simplifies("(double (small 0))", "(small 0)");
}

#[test]
fn a_number_takes_the_float_type_of_its_description() {
    ematch::patterns! {
        struct Set;
        dialect "tests/language/files/gates.dialect";
        written: gates.delay(x) { nanoseconds = 0.1 } => gates.delay(x) { nanoseconds = 2 };
        computed: gates.delay(x) { nanoseconds: f64 } if nanoseconds > 8.0
            => gates.delay(x) { nanoseconds = { nanoseconds / 2.0 } };
    }
    let rules = Both::of(Set);
    let delay = |time| {
        format!(r#"%a: i1; %0 = "gates.delay"(%a) <{{nanoseconds = {time} : f32}}> : (i1) -> i1"#)
    };
    rules.rewrites(&delay("0.1"), "delay(a) {nanoseconds = 2.000000e+00 : f32}");
    rules.rewrites(&delay("10.0"), "delay(a) {nanoseconds = 5.000000e+00 : f32}");
}

#[test]
fn a_file_may_call_the_constraints_that_printed_rules_do() {
    ematch::patterns! {
        struct Set;
        include "tests/language/files/printed.mlir";
    }
    let or = |n| format!("%a: i8; %0 = arith.constant {n} : i8; %1 = arith.ori %a, %0 : i8");
    Both::of(Set).rewrites(&or(255), "-1 : i8");
    Both::of(Set).keeps(&or(127));
}
