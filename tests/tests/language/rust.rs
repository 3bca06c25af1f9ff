//! Guards, computed attributes and right-hand sides in Rust.

use std::sync::atomic::{AtomicUsize, Ordering};

use ematch::{Attribute, Error, Greedy, Optimizer, Type};
use snapbox::assert_data_eq;

use crate::check::{Both, parse};

fn on_constant(op: &str, constant: &str, ty: &str) -> String {
    format!("%a: {ty}; %0 = arith.constant {constant} : {ty}; %1 = arith.{op} %a, %0 : {ty}")
}

fn on_constants(op: &str, left: i32, right: i32) -> String {
    format!(
        "; %0 = arith.constant {left} : i8; %1 = arith.constant {right} : i8;
         %2 = arith.{op} %0, %1 : i8"
    )
}

#[test]
fn a_guard_sees_typed_bindings() {
    ematch::patterns! {
        struct Set;
        mul_pow2: arith.muli(x, n: u64) if n.is_power_of_two() => arith.shli(x, { n.ilog2() });
    }
    let rules = Both::of(Set);
    rules.rewrites(&on_constant("muli", "8", "i32"), "shli(a, 3 : i32)");
    rules.rewrites(&on_constant("muli", "-128", "i8"), "shli(a, 7 : i8)");
    rules.keeps(&on_constant("muli", "6", "i32"));
    rules.keeps(&on_constant("muli", "0", "i32"));
    rules.keeps(&on_constant("muli", "0x10000000000000000", "i128"));
}

#[test]
fn what_a_guard_binds_is_in_scope_on_the_right() {
    ematch::patterns! {
        struct Set;
        fold: arith.addi(a: i8, b: i8) if let Some(sum) = a.checked_add(b) && sum != 7 => { sum };
    }
    let rules = Both::of(Set);
    rules.rewrites(&on_constants("addi", 100, 27), "127 : i8");
    rules.keeps(&on_constants("addi", 100, 28));
    rules.keeps(&on_constants("addi", 3, 4));
}

#[test]
fn none_means_no_match() {
    ematch::patterns! {
        struct Set;
        by_question_mark: arith.divui(a: u8, b: u8) => { a.checked_div(b)? };
        by_value: arith.remui(a: u8, b: u8) => { a.checked_rem(b) };
        in_guard: arith.divsi(a: i8, b: i8) if a.checked_div(b)? == 1 => 1;
    }
    let rules = Both::of(Set);
    rules.rewrites(&on_constants("divui", 7, 2), "3 : i8");
    rules.rewrites(&on_constants("remui", 7, 2), "1 : i8");
    rules.rewrites(&on_constants("divsi", 7, 7), "1 : i8");
    for op in ["divui", "remui", "divsi"] {
        rules.keeps(&on_constants(op, 7, 0));
    }
}

#[test]
fn floats_strings_types_and_attributes_bind() {
    ematch::patterns! {
        struct Set;
        halve: arith.divf(x, c: f64) if c.abs() > 1.0 => arith.mulf(x, { c.recip() });
        greet: toy.f(x) { name: String, of: Type, flag: bool, rest }
            => toy.g(x) { text = { format!("{name} {of} {flag} {rest}") }, list = { Attribute::array([rest]) } };
    }
    let rules = Both::of(Set);
    rules.rewrites(&on_constant("divf", "4.0", "f32"), "mulf(a, 2.500000e-01 : f32)");
    rules.rewrites(
        r#"%a: i8; %0 = "toy.f"(%a) {name = "x", of = f32, flag = true, rest = @s} : (i8) -> i8"#,
        r#"g(a) {list = [@s]} {text = "x f32 true @s"}"#,
    );
    rules.keeps(r#"%a: i8; %0 = "toy.f"(%a) {name = 1, of = f32, flag = true, rest} : (i8) -> i8"#);
}

#[test]
fn a_computed_bool_is_a_splat_at_a_vector_type() {
    ematch::patterns! {
        struct Set;
        same: arith.cmpi(x, x) { predicate: u8 } => { predicate == 0 };
    }
    let rules = Both::of(Set);
    rules.rewrites("%a: i8; %0 = arith.cmpi ne, %a, %a : i8", "false");
    rules.rewrites(
        "%a: vector<2xi8>; %0 = arith.cmpi eq, %a, %a : vector<2xi8>",
        "dense<true> : vector<2xi1>",
    );
}

#[test]
fn an_attribute_binds_as_a_type_of_ones_own() {
    struct Half(i64);
    impl ematch::natives::FromItem for Half {
        fn from_attribute(attribute: &Attribute) -> Option<Self> {
            attribute.as_i64().filter(|n| n % 2 == 0).map(|n| Half(n / 2))
        }
    }
    ematch::patterns! {
        struct Set;
        halve: arith.addi(x, half: Half) => toy.add_twice(x, { half.0 });
    }
    let rules = Both::of(Set);
    rules.rewrites(&on_constant("addi", "6", "i8"), "add_twice(a, 3 : i8)");
    rules.keeps(&on_constant("addi", "7", "i8"));
}

#[test]
fn a_set_holds_state() {
    ematch::patterns! {
        struct Set { most: u32, asked: AtomicUsize }
        unshift: arith.shli(x, n: u32) if self.allows(n) => arith.muli(x, { 1u32 << n });
    }
    impl Set {
        fn allows(&self, shift: u32) -> bool {
            let _ = self.asked.fetch_add(1, Ordering::Relaxed);
            shift <= self.most
        }
    }
    let set = std::sync::Arc::new(Set { most: 3, asked: AtomicUsize::new(0) });
    let rules = Both::of(set.clone());
    rules.rewrites(&on_constant("shli", "3", "i32"), "muli(a, 8 : i32)");
    rules.keeps(&on_constant("shli", "4", "i32"));
    assert!(set.asked.load(Ordering::Relaxed) > 0);
}

#[test]
fn a_guard_asks_the_context_about_values() {
    ematch::patterns! {
        struct Set;
        to_right: arith.addi(a, b) if cx.constant(a).is_some() && cx.constant(b).is_none()
            => arith.addi(b, a);
        long: toy.sum(..xs) if xs.len() > 2 => toy.long(..xs);
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8; %0 = arith.constant 1 : i8; %1 = arith.addi %0, %a : i8",
        "addi(a, 1 : i8)",
    );
    rules.rewrites(r#"%a: i8; %0 = "toy.sum"(%a, %a, %a) : (i8, i8, i8) -> i8"#, "long(a, a, a)");
    rules.keeps(r#"%a: i8; %0 = "toy.sum"(%a, %a) : (i8, i8) -> i8"#);
}

#[test]
fn a_right_hand_side_can_be_rust() {
    ematch::patterns! {
        struct Set;
        unroll: toy.power(x, n: u8) if let Some(more) = n.checked_sub(1) => rust {
            let mut product = x;
            for _ in 0..more {
                let op = cx.create_inferred("arith.muli", &[product, x], &[])?;
                product = cx.results(op)[0];
            }
            product
        };
        only: toy.sum(..xs) => rust { (xs.len() == 1).then(|| xs[0]) };
    }
    let rules = Both::of(Set);
    let power = |n| {
        format!(
            r#"%a: i8; %0 = arith.constant {n} : i8; %1 = "toy.power"(%a, %0) : (i8, i8) -> i8"#
        )
    };
    rules.rewrites(&power(3), "muli(muli(a, a), a)");
    rules.keeps(&power(0));
    rules.rewrites(r#"%a: i8; %0 = "toy.sum"(%a) : (i8) -> i8"#, "a");
    rules.keeps(r#"%a: i8; %0 = "toy.sum"(%a, %a) : (i8, i8) -> i8"#);
}

#[test]
fn an_error_in_rust_ends_the_run_and_names_the_rule() {
    ematch::patterns! {
        struct Set;
        refuse: toy.f(x) => rust { Err(Error::new("not today"))?; x };
    }
    let mut module = parse(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, &Set);
    let greedy = Greedy::new(&Set).run(&mut module).unwrap_err();
    let saturating = Optimizer::new(&Set).run(&mut module).unwrap_err();
    for error in [greedy, saturating] {
        assert_data_eq!(
            error.message(),
            "native 'Set::refuse' failed: not today (in rule 'refuse' at [..]rust.rs:[..]:9)"
        );
        assert_eq!(error.message().matches("in rule").count(), 1, "{error}");
    }
}

#[test]
fn rust_cannot_create_an_op_without_a_name() {
    ematch::patterns! {
        struct Set;
        nameless: toy.f(x) -> t => rust { cx.create("", &[x], &[], &[t])? };
    }
    let mut module = parse(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, &Set);
    let error = Greedy::new(&Set).run(&mut module).unwrap_err();
    assert!(error.message().contains("an op to create must have a name"), "{error}");
}

#[test]
fn a_format_string_mentions_its_widths() {
    ematch::patterns! {
        struct Set;
        pad: toy.f(x) { n: u8, width: usize } => toy.g(x) { text = { format!("{n:0width$}") } };
    }
    let program = r#"%a: i8; %0 = "toy.f"(%a) {n = 7, width = 3} : (i8) -> i8"#;
    Both::of(Set).rewrites(program, r#"g(a) {text = "007"}"#);
}
