//! Types that rules test, and types that they work out.

use ematch::Type;

use crate::check::Both;

fn casts(from: &str, to: &str) -> String {
    format!("%a: {from}; %0 = arith.extsi %a : {from} to i64; %1 = arith.trunci %0 : i64 to {to}")
}

#[test]
fn a_rule_applies_only_where_its_replacement_has_the_roots_type() {
    ematch::patterns! {
        struct Set;
        round_trip: arith.trunci(arith.extsi(x)) => x;
    }
    let rules = Both::of(Set);
    rules.rewrites(&casts("i8", "i8"), "a");
    rules.keeps(&casts("i8", "i16"));
}

#[test]
fn types_bind_and_reach_rust() {
    ematch::patterns! {
        struct Set;
        narrow: arith.trunci(arith.extsi(x -> from)) -> to
            if from.integer_width() < to.integer_width() => arith.extsi(x);
    }
    let rules = Both::of(Set);
    rules.rewrites(&casts("i8", "i16"), "extsi(a) -> i16");
    rules.keeps(&casts("i16", "i8"));
}

#[test]
fn fixed_types_are_tested() {
    ematch::patterns! {
        struct Set;
        on_root: arith.addi(a, b) -> i1 => arith.xori(a, b);
        on_operand: arith.muli(a, b -> "vector<4xi1>") => arith.andi(a, b);
        same: toy.cast(x -> t) -> t => x;
    }
    let rules = Both::of(Set);
    let apply = |op, ty| format!("%a: {ty}, %b: {ty}; %0 = arith.{op} %a, %b : {ty}");
    rules.rewrites(&apply("addi", "i1"), "xori(a, b)");
    rules.keeps(&apply("addi", "i2"));
    rules.rewrites(&apply("muli", "vector<4xi1>"), "andi(a, b)");
    rules.keeps(&apply("muli", "vector<2xi1>"));
    rules.rewrites(r#"%a: i8; %0 = "toy.cast"(%a) : (i8) -> i8"#, "a");
    rules.keeps(r#"%a: i8; %0 = "toy.cast"(%a) : (i8) -> i9"#);
}

#[test]
fn descriptions_carry_types_to_created_ops() {
    ematch::patterns! {
        struct Set;
        less: arith.cmpi(a, b) { predicate = slt }
            => arith.cmpi(arith.subi(b, a), 0) { predicate = sgt };
        max: arith.maxui(a, b) => arith.select(arith.cmpi(a, b) { predicate = ugt }, a, b);
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8, %b: i8; %0 = arith.cmpi slt, %a, %b : i8",
        "cmpi(subi(b, a), 0 : i8) {predicate = 4 : i64} -> i1",
    );
    rules.rewrites(
        "%a: vector<2xi8>, %b: vector<2xi8>; %0 = arith.maxui %a, %b : vector<2xi8>",
        "select(cmpi(a, b) {predicate = 8 : i64} -> vector<2xi1>, a, b) -> vector<2xi8>",
    );
}

#[test]
fn each_match_gets_ops_of_its_own_types_whatever_the_last_one_had() {
    ematch::patterns! {
        struct Set;
        double: arith.addi(a, a) => arith.shli(a, 1);
        cancel: arith.subi(a, a) => arith.shli(0, 1);
    }
    let graph = Both::of(Set).saturated(
        "%a: i8, %b: i16, %c: i8; %0 = arith.addi %a, %a : i8; %1 = arith.addi %b, %b : i16;
         %2 = arith.addi %c, %c : i8; %3 = arith.subi %b, %b : i16;
         %4:4 = \"toy.use\"(%0, %1, %2, %3) : (i8, i16, i8, i16) -> (i8, i8, i8, i8)",
    );
    let shifts = graph.lines().filter(|line| line.contains("arith.shli"));
    let mut types: Vec<_> = shifts.filter_map(|line| line.rsplit(' ').next()).collect();
    types.sort_unstable();
    assert_eq!(types, ["i16", "i16", "i8", "i8"], "{graph}");
}

#[test]
fn a_rule_never_builds_an_op_whose_types_disagree() {
    ematch::patterns! {
        struct Set;
        narrow: arith.trunci(arith.addi(arith.extsi(a), arith.extsi(b))) => arith.addi(a, b);
    }
    let rules = Both::of(Set);
    let sum = |b| {
        format!(
            "%a: i8, %b: {b}; %0 = arith.extsi %a : i8 to i32; %1 = arith.extsi %b : {b} to i32;
             %2 = arith.addi %0, %1 : i32; %3 = arith.trunci %2 : i32 to i8"
        )
    };
    rules.rewrites(&sum("i8"), "addi(a, b)");
    rules.keeps(&sum("i16"));
}

#[test]
fn a_created_type_is_fixed_borrowed_or_computed() {
    fn doubled(ty: &Type) -> Option<Type> {
        Some(Type::integer(ty.integer_width()? * 2))
    }
    ematch::patterns! {
        struct Set;
        fixed: toy.f(x) => arith.trunci(arith.extui(x) -> i64);
        borrowed: toy.g(x, like) => arith.trunci(arith.extui(x) -> type(like));
        computed: toy.h(x -> t) => arith.trunci(arith.extui(x) -> { doubled(&t) });
    }
    let rules = Both::of(Set);
    rules.rewrites(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, "trunci(extui(a) -> i64) -> i8");
    rules.rewrites(
        r#"%a: i8, %b: i9; %0 = "toy.g"(%a, %b) : (i8, i9) -> i8"#,
        "trunci(extui(a) -> i9) -> i8",
    );
    rules.rewrites(r#"%a: i8; %0 = "toy.h"(%a) : (i8) -> i8"#, "trunci(extui(a) -> i16) -> i8");
    rules.keeps(r#"%a: f32; %0 = "toy.h"(%a) : (f32) -> f32"#);
}

#[test]
fn a_computed_type_of_the_replacement_is_checked() {
    ematch::patterns! {
        struct Set;
        byte: toy.f(x) => toy.g(x) -> { Type::integer(8) };
    }
    let rules = Both::of(Set);
    rules.rewrites(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, "g(a)");
    rules.keeps(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i9"#);
}
