//! All that pdl can say.

use ematch::Greedy;

use crate::check::{Both, parse};

#[test]
fn one_result_of_several_is_united() {
    ematch::patterns! {
        struct Set;
        #[benefit(2)]
        pattern low_half {
            let t: Type;
            let args: ValueRange;
            let wide = arith.mului_extended(..args) -> (t, t);
            rewrite wide {
                union wide.0, arith.muli(..args) -> t;
            }
        }
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8, %b: i8; %0, %1 = arith.mului_extended %a, %b : i8; %2 = arith.addi %0, %a : i8",
        "addi(muli(a, b), a)",
    );
    rules.rewrites(
        "%a: i8, %b: i8; %0, %1 = arith.mului_extended %a, %b : i8",
        "muli(a, b), mului_extended(a, b) #1",
    );
}

#[test]
fn all_results_are_replaced_by_values_or_by_an_op() {
    ematch::patterns! {
        struct Set;
        pattern by_values {
            let op = toy.swap(a, b) -> (_, _);
            rewrite op { replace op with (b, a); }
        }
        pattern by_op {
            let op = toy.wide(a, b) -> (_, _);
            rewrite op {
                let new = arith.mulsi_extended(a, b);
                replace op with new;
            }
        }
        pattern by_range {
            let op = toy.identity(..xs -> ts) -> (..ts);
            rewrite op { replace op with (..xs); }
        }
    }
    let rules = Both::of(Set);
    let op = |name, b, results| {
        format!(r#"%a: i8, %b: {b}; %0:2 = "toy.{name}"(%a, %b) : (i8, {b}) -> ({results})"#)
    };
    rules.rewrites(&op("swap", "f32", "f32, i8"), "b, a");
    rules.keeps(&op("swap", "f32", "i8, f32"));
    rules.rewrites(&op("wide", "i8", "i8, i8"), "mulsi_extended(a, b) #0, mulsi_extended(a, b) #1");
    rules.rewrites(&op("identity", "f32", "i8, f32"), "a, b");
    rules.keeps(&op("identity", "f32", "i8, i8"));
}

#[test]
fn a_result_is_an_operand() {
    ematch::patterns! {
        struct Set;
        pattern second {
            let pair = toy.pair(_, b) -> (_, _);
            let root = toy.id(pair.1);
            rewrite root { replace root with b; }
        }
        pattern repack {
            let parts = toy.unpack(whole) -> (..);
            let root = toy.pack(..parts);
            rewrite root { replace root with whole; }
        }
    }
    let rules = Both::of(Set);
    let pick = |index| {
        format!(
            r#"%a: i8, %b: i8; %0:2 = "toy.pair"(%a, %b) : (i8, i8) -> (i8, i8);
               %1 = "toy.id"(%0#{index}) : (i8) -> i8"#
        )
    };
    rules.rewrites(&pick(1), "b");
    rules.keeps(&pick(0));
    let repack = |order| {
        format!(
            r#"%a: i16; %0:2 = "toy.unpack"(%a) : (i16) -> (i8, i8);
               %1 = "toy.pack"({order}) : (i8, i8) -> i16"#
        )
    };
    rules.rewrites(&repack("%0#0, %0#1"), "a");
    rules.keeps(&repack("%0#1, %0#0"));
}

#[test]
fn an_op_of_any_name_matches() {
    ematch::patterns! {
        struct Set;
        poisoned: _(poison @ toy.poison(), _) => poison;
        pattern marked {
            let op: Op;
            if cx.attribute(op, "toy.transparent").is_some();
            rewrite op { replace op with rust { cx.operands(op) }; }
        }
    }
    let rules = Both::of(Set);
    rules.rewrites(
        r#"%a: i8; %0 = "toy.poison"() : () -> i8; %1 = arith.subi %0, %a : i8"#,
        "poison() -> i8",
    );
    rules.rewrites("%a: i8; %0 = math.absi %a {toy.transparent} : i8", "a");
    rules.keeps("%a: i8; %0 = math.absi %a : i8");
}

#[test]
fn two_roots_are_joined_by_a_shared_value() {
    ematch::patterns! {
        struct Set;
        pattern fuse {
            let sin = toy.sin(x) -> t;
            let cos = toy.cos(x) -> t;
            rewrite sin {
                let both = toy.sincos(x) -> (t, t);
                replace sin with both.0;
                replace cos with both.1;
            }
        }
    }
    let rules = Both::of(Set);
    let sum = |angle| {
        format!(
            r#"%a: f32, %b: f32; %0 = "toy.sin"(%a) : (f32) -> f32;
               %1 = "toy.cos"({angle}) : (f32) -> f32; %2 = arith.addf %0, %1 : f32"#
        )
    };
    rules.rewrites(&sum("%a"), "addf(sincos(a) #0, sincos(a) #1)");
    rules.keeps(&sum("%b"));
}

#[test]
fn variables_are_declared_with_their_kinds() {
    ematch::patterns! {
        struct Set;
        pattern declared {
            let byte: Type = i8;
            let one: Attribute = 1 : i8;
            let x: Value -> byte;
            let k: Attribute -> byte;
            let ts: TypeRange;
            let op = toy.f(x) { one, k } -> (..ts);
            rewrite op { replace op with toy.g(x) { k } -> (..ts); }
        }
    }
    let rules = Both::of(Set);
    let op = |ty, one, k| {
        format!(r#"%a: {ty}; %0 = "toy.f"(%a) {{one = {one}, k = {k}}} : ({ty}) -> f32"#)
    };
    rules.rewrites(&op("i8", "1 : i8", "2 : i8"), "g(a) {k = 2 : i8} -> f32");
    rules.keeps(&op("i9", "1 : i8", "2 : i8"));
    rules.keeps(&op("i8", "2 : i8", "2 : i8"));
    rules.keeps(&op("i8", "1 : i8", "2 : i9"));
}

#[test]
fn erase_removes_an_op_with_effects() {
    ematch::patterns! {
        struct Set;
        pattern holds {
            let check = io.assert(true) -> ();
            rewrite check { erase check; }
        }
    }
    let program = r#"%a: i1; %0 = arith.constant true; "io.assert"(%0) : (i1) -> ();
                     "io.assert"(%a) : (i1) -> ()"#;
    let mut module = parse(program, &Set);
    assert_eq!(Greedy::new(&Set).run(&mut module).unwrap().rewrites, 1);
    assert_eq!(module.to_string().matches("io.assert").count(), 1);
}

#[test]
fn rust_runs_among_the_other_actions() {
    ematch::patterns! {
        struct Set;
        pattern mixed {
            let op = toy.f(x);
            rewrite op {
                let doubled = arith.addi(x, x);
                rust {
                    let results = cx.results(doubled);
                    cx.replace(op, &results)?;
                }
            }
        }
    }
    Both::of(Set).rewrites(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, "addi(a, a)");
}

#[test]
fn the_op_behind_a_range_may_be_any_member() {
    ematch::patterns! {
        struct Set;
        rename: toy.halve(x) -> (t, u) => toy.split(x) -> (t, u);
        pattern rejoin {
            let parts = toy.split(whole) -> (..);
            let root = toy.join(..parts);
            rewrite root { replace root with toy.same(whole); }
        }
    }
    let saturated = Both::of(Set).saturated(
        r#"%a: i16; %0:2 = "toy.halve"(%a) : (i16) -> (i8, i8);
           %1 = "toy.join"(%0#0, %0#1) : (i8, i8) -> i16"#,
    );
    assert!(saturated.contains("toy.same"), "{saturated}");
}
