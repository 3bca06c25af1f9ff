//! Files of patterns and of dialect descriptions.

use ematch::Rules;

use crate::check::Both;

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
