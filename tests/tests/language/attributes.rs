//! Attributes, and flags that are safe by default.

use crate::check::Both;

fn add_zero(flags: &str) -> String {
    format!("%a: i8; %0 = arith.constant 0 : i8; %1 = arith.addi %a, %0 {flags} : i8")
}

fn multiply(flags: &str) -> String {
    format!("%a: f32, %b: f32; %0 = arith.mulf %a, %b fastmath<{flags}> : f32")
}

#[test]
fn a_flag_that_is_not_mentioned_must_be_at_its_default() {
    ematch::patterns! {
        struct Set;
        add_zero: arith.addi(x, 0) => x;
        shift: arith.shrui(x, x) => 0;
        round: arith.truncf(arith.extf(x)) => x;
    }
    let rules = Both::of(Set);
    rules.rewrites(&add_zero(""), "a");
    rules.keeps(&add_zero("overflow<nsw>"));
    rules.rewrites("%a: i8; %0 = arith.shrui %a, %a : i8", "0 : i8");
    rules.keeps("%a: i8; %0 = arith.shrui %a, %a exact : i8");
    let round = |mode| {
        format!(
            "%a: f32; %0 = arith.extf %a : f32 to f64; %1 = arith.truncf %0 {mode} : f64 to f32"
        )
    };
    rules.rewrites(&round(""), "a");
    rules.keeps(&round("upward"));
}

#[test]
fn a_rule_can_accept_any_flags() {
    ematch::patterns! {
        struct Set;
        add_zero: arith.addi(x, 0) { .. } => x;
        shift: arith.shrui(x, x) { isExact = _ } => 0;
    }
    let rules = Both::of(Set);
    rules.rewrites(&add_zero(""), "a");
    rules.rewrites(&add_zero("overflow<nsw, nuw>"), "a");
    rules.rewrites("%a: i8; %0 = arith.shrui %a, %a : i8", "0 : i8");
    rules.rewrites("%a: i8; %0 = arith.shrui %a, %a exact : i8", "0 : i8");
}

#[test]
fn flags_match_exactly_or_at_least() {
    ematch::patterns! {
        struct Set;
        exactly: arith.mulf(a, _) { fastmath = [afn] } => a;
        at_least: arith.mulf(a, b) { fastmath = f @ [nnan, nsz, ..] }
            => arith.addf(a, b) { fastmath = f };
    }
    let rules = Both::of(Set);
    rules.rewrites(&multiply("afn"), "a");
    rules.keeps(&multiply("afn,nnan"));
    rules.rewrites(&multiply("fast"), "addf(a, b) {fastmath = #arith.fastmath<fast>}");
    rules.rewrites(&multiply("nsz,nnan"), "addf(a, b) {fastmath = #arith.fastmath<nnan,nsz>}");
}

#[test]
fn a_created_op_has_only_the_flags_that_it_is_given() {
    ematch::patterns! {
        struct Set;
        dropped: arith.mulf(a, b) { .. } => arith.addf(a, b);
        given: arith.muli(a, b) => arith.subi(a, b) { overflowFlags = [nuw, nsw] };
        exact: arith.divui(a, b) { isExact = true } => arith.shrui(a, b) { isExact = true };
    }
    let rules = Both::of(Set);
    rules.rewrites(&multiply("fast"), "addf(a, b)");
    rules.rewrites(
        "%a: i8, %b: i8; %0 = arith.muli %a, %b : i8",
        "subi(a, b) {overflowFlags = #arith.overflow<nsw, nuw>}",
    );
    rules.rewrites(
        "%a: i8, %b: i8; %0 = arith.divui %a, %b exact : i8",
        "shrui(a, b) {isExact = unit}",
    );
    rules.keeps("%a: i8, %b: i8; %0 = arith.divui %a, %b : i8");
}

#[test]
fn enum_cases_are_written_by_name() {
    ematch::patterns! {
        struct Set;
        swap: arith.cmpi(a, b) { predicate = sgt } => arith.cmpi(b, a) { predicate = slt };
        never: arith.cmpf(_, _) { predicate = false } => false;
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8, %b: i8; %0 = arith.cmpi sgt, %a, %b : i8",
        "cmpi(b, a) {predicate = 2 : i64} -> i1",
    );
    rules.keeps("%a: i8, %b: i8; %0 = arith.cmpi ugt, %a, %b : i8");
    rules.rewrites("%a: f32; %0 = arith.cmpf false, %a, %a : f32", "false");
    rules.keeps("%a: f32; %0 = arith.cmpf true, %a, %a : f32");
}

#[test]
fn whole_attributes_match_exactly() {
    ematch::patterns! {
        struct Set;
        typed: toy.f(x) { k = 1 : i32 } => toy.g(x) { k = "one" };
        string: toy.f(x) { k = "two" } => toy.g(x) { "odd-name" = attr("[1, 2]") };
        any_type: toy.h(x) { k = 3 } => toy.g(x) { k = 4 };
    }
    let rules = Both::of(Set);
    let op = |name, k| format!(r#"%a: i8; %0 = "toy.{name}"(%a) {{k = {k}}} : (i8) -> i8"#);
    rules.rewrites(&op("f", "1 : i32"), r#"g(a) {k = "one"}"#);
    rules.keeps(&op("f", "1 : i64"));
    rules.rewrites(&op("f", r#""two""#), "g(a) {odd-name = [1, 2]}");
    rules.rewrites(&op("h", "3 : i16"), "g(a) {k = 4 : i64}");
    rules.keeps(r#"%a: i8; %0 = "toy.h"(%a) : (i8) -> i8"#);
}

#[test]
fn an_attribute_written_twice_is_the_same() {
    ematch::patterns! {
        struct Set;
        twice: toy.flip(toy.flip(x) { axis }) { axis } => x;
    }
    let rules = Both::of(Set);
    let flips = |inner, outer| {
        format!(
            r#"%a: i8; %0 = "toy.flip"(%a) {{axis = {inner}}} : (i8) -> i8;
               %1 = "toy.flip"(%0) {{axis = {outer}}} : (i8) -> i8"#
        )
    };
    rules.rewrites(&flips(1, 1), "a");
    rules.keeps(&flips(1, 2));
}
