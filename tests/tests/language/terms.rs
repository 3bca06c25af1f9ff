//! Variables, wildcards, names and constants in the short form.

use crate::check::Both;

#[test]
fn a_variable_written_twice_is_one_value() {
    ematch::patterns! {
        struct Set;
        sub_self: arith.subi(x, x) => 0;
    }
    let rules = Both::of(Set);
    rules.rewrites("%a: i32; %0 = arith.subi %a, %a : i32", "0 : i32");
    rules.rewrites("%a: index; %0 = arith.subi %a, %a : index", "0 : index");
    rules.keeps("%a: i32, %b: i32; %0 = arith.subi %a, %b : i32");
}

#[test]
fn terms_nest_and_wildcards_match_anything() {
    ematch::patterns! {
        struct Set;
        absorb: arith.andi(a, arith.ori(a, _)) => a;
        cancel: arith.subi(arith.addi(a, b), b) => a;
    }
    let rules = Both::of(Set);
    rules.rewrites("%a: i8, %b: i8; %0 = arith.ori %a, %b : i8; %1 = arith.andi %a, %0 : i8", "a");
    rules.rewrites("%a: i8, %b: i8; %0 = arith.addi %b, %a : i8; %1 = arith.subi %0, %a : i8", "b");
    rules.keeps("%a: i8, %b: i8; %0 = arith.ori %b, %a : i8; %1 = arith.andi %a, %0 : i8");
}

#[test]
fn a_sub_term_can_be_named_on_either_side() {
    ematch::patterns! {
        struct Set;
        repeat: arith.ori(once @ arith.ori(_, b), b) => once;
        square: toy.fourth(x) => arith.muli(s @ arith.muli(x, x), s);
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8, %b: i8; %0 = arith.ori %a, %b : i8; %1 = arith.ori %0, %b : i8",
        "ori(a, b)",
    );
    rules.rewrites(r#"%a: i8; %0 = "toy.fourth"(%a) : (i8) -> i8"#, "muli(muli(a, a), muli(a, a))");
}

#[test]
fn an_integer_literal_has_every_width_that_it_fits() {
    ematch::patterns! {
        struct Set;
        ones: arith.andi(x, -1) => x;
        two:  arith.muli(x, 2) => arith.addi(x, x);
        wide: toy.big(_) => 300;
    }
    let rules = Both::of(Set);
    rules.rewrites("%a: i1; %0 = arith.constant true; %1 = arith.andi %a, %0 : i1", "a");
    rules.rewrites("%a: i8; %0 = arith.constant 255 : i8; %1 = arith.andi %a, %0 : i8", "a");
    rules.rewrites("%a: i200; %0 = arith.constant -1 : i200; %1 = arith.andi %a, %0 : i200", "a");
    rules.keeps("%a: i16; %0 = arith.constant 255 : i16; %1 = arith.andi %a, %0 : i16");
    rules.rewrites("%a: i2; %0 = arith.constant 2 : i2; %1 = arith.muli %a, %0 : i2", "addi(a, a)");
    rules.keeps("%a: i1; %0 = arith.constant false; %1 = arith.muli %a, %0 : i1");
    rules.rewrites(r#"%a: i9; %0 = "toy.big"(%a) : (i9) -> i9"#, "-212 : i9");
    rules.keeps(r#"%a: i8; %0 = "toy.big"(%a) : (i8) -> i8"#);
}

#[test]
fn a_literal_is_a_splat_at_a_vector_type() {
    ematch::patterns! {
        struct Set;
        times_zero: arith.muli(_, 0) => 0;
    }
    let rules = Both::of(Set);
    let product = |constant| {
        format!(
            "%a: vector<2xi8>; %0 = arith.constant dense<{constant}> : vector<2xi8>;
             %1 = arith.muli %a, %0 : vector<2xi8>"
        )
    };
    rules.rewrites(&product("0"), "dense<0> : vector<2xi8>");
    rules.keeps(&product("[0, 1]"));
}

#[test]
fn a_float_literal_is_exact_and_compares_by_bits() {
    ematch::patterns! {
        struct Set;
        add_zero: arith.addf(x, -0.0) => x;
        tenth: arith.mulf(x, 0.1) => arith.divf(x, 10);
    }
    let rules = Both::of(Set);
    let apply = |op, constant, ty| {
        format!("%a: {ty}; %0 = arith.constant {constant} : {ty}; %1 = arith.{op} %a, %0 : {ty}")
    };
    rules.rewrites(&apply("addf", "-0.0", "f16"), "a");
    rules.keeps(&apply("addf", "0.0", "f16"));
    rules.rewrites(&apply("mulf", "0.1", "f64"), "divf(a, 1.000000e+01 : f64)");
    rules.keeps(&apply("mulf", "0.1", "f32"));
}

#[test]
fn true_and_false_are_constants() {
    ematch::patterns! {
        struct Set;
        first: arith.select(true, a, _) => a;
        same: arith.cmpi(x, x) { predicate = ne } => false;
        as_choice: toy.id(x) => arith.select(false, x, x);
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8, %b: i8; %0 = arith.constant true; %1 = arith.select %0, %a, %b : i8",
        "a",
    );
    rules.rewrites("%a: i8; %0 = arith.cmpi ne, %a, %a : i8", "false");
    rules.rewrites(r#"%a: i8; %0 = "toy.id"(%a) : (i8) -> i8"#, "select(false, a, a) -> i8");
    rules.rewrites(
        "%a: vector<2xi8>; %0 = arith.cmpi ne, %a, %a : vector<2xi8>",
        "dense<false> : vector<2xi1>",
    );
}

#[test]
fn a_bound_constant_can_be_used_again() {
    ematch::patterns! {
        struct Set;
        to_right: arith.subi(n: i64, x) => toy.rsub(x, n);
        boxed: toy.boxed() { value } => value;
    }
    let rules = Both::of(Set);
    rules.rewrites(
        "%a: i8; %0 = arith.constant 3 : i8; %1 = arith.subi %0, %a : i8",
        "rsub(a, 3 : i8)",
    );
    rules.rewrites(r#"; %0 = "toy.boxed"() {value = 3 : i8} : () -> i8"#, "3 : i8");
    rules.keeps(r#"; %0 = "toy.boxed"() {value = 3 : i16} : () -> i8"#);
}

#[test]
fn a_range_takes_the_remaining_operands() {
    ematch::patterns! {
        struct Set;
        drop_zero: toy.sum(0, ..rest) => toy.sum(..rest);
        first: "toy.first-of"(x, ..) => x;
    }
    let rules = Both::of(Set);
    rules.rewrites(
        r#"%a: i8, %b: i8; %0 = arith.constant 0 : i8; %1 = "toy.sum"(%0, %0, %a, %b) : (i8, i8, i8, i8) -> i8"#,
        "sum(a, b)",
    );
    rules.rewrites(r#"%a: i8, %b: i8; %0 = "toy.first-of"(%b, %a) : (i8, i8) -> i8"#, "b");
    rules.keeps(r#"; %0 = "toy.first-of"() : () -> i8"#);
}

#[test]
fn an_op_matches_only_with_its_number_of_operands() {
    ematch::patterns! {
        struct Set;
        unary: toy.f(x) => x;
        nullary: toy.zero => 0;
    }
    let rules = Both::of(Set);
    rules.keeps(r#"%a: i8; %0 = "toy.f"(%a, %a) : (i8, i8) -> i8"#);
    rules.keeps(r#"%a: i8; %0:2 = "toy.f"(%a) : (i8) -> (i8, i8)"#);
    rules.rewrites(r#"; %0 = "toy.zero"() : () -> i8"#, "0 : i8");
}

#[test]
fn the_higher_benefit_wins() {
    ematch::patterns! {
        struct Set;
        plain: toy.f(x) => toy.g(x);
        #[benefit(2)]
        better: toy.f(x) => toy.h(x);
    }
    Both::of(Set).rewrites(r#"%a: i8; %0 = "toy.f"(%a) : (i8) -> i8"#, "h(a)");
}
