//! Generated code neither sees nor disturbs the names around it.

use crate::check::Both;

const CALL: &str = r#"; %0 = arith.constant 4 : i8; %1 = "toy.f"(%0) : (i8) -> i8"#;

#[allow(dead_code, non_camel_case_types, unused_macros)]
mod shadowed {
    #![no_implicit_prelude]

    mod core {}
    mod std {}
    mod ematch {}
    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Vec;
    struct String;
    struct Type;
    struct Value;
    struct usize;
    struct str;
    trait Rules {}
    macro_rules! unreachable {
        () => {};
    }

    ::ematch::patterns! {
        pub(super) struct Set;
        language toy { f(x); named { name: String }; }
        constants arith.constant;
        guarded: f(n: u8) if n > 1 => { n + 1 };
        payload: named { name } if name.is_empty() => 0;
        ranges: other.sum(..xs) if xs.is_empty() => rust { xs };
    }
}

#[test]
fn the_prelude_may_be_shadowed() {
    Both::of(shadowed::Set).rewrites(CALL, "5 : i8");
}

#[test]
fn variables_may_have_the_names_of_generated_ones() {
    ematch::patterns! {
        struct Set;
        clash: toy.f(__arguments @ m: u8) if let __results = m + 1 && cx.constant(__arguments).is_some()
            => { __results };
    }
    Both::of(Set).rewrites(CALL, "5 : i8");
}

#[test]
fn raw_identifiers_and_keywords_of_the_language_are_names() {
    ematch::patterns! {
        struct Set;
        include: toy.f(r#type: u8) => toy.if({ r#type + 1 }) { match = 1 };
        pattern: toy.g(rust, with) => toy.h(with, rust);
    }
    Both::of(Set).rewrites(CALL, "if(5 : i8) {match = 1 : i64}");
}

#[test]
fn another_macro_can_write_the_rules() {
    macro_rules! offset {
        ($vis:vis $set:ident, $op:literal, $from:literal, $ty:ty, $n:ident, $guard:expr, $by:expr) => {
            ematch::patterns! {
                $vis struct $set(u8);
                fixed: $op($from) => $from;
                moved: $op($n: $ty) if $guard && self.0 > 0 => { $n + $by * 2 };
            }
        };
    }
    offset!(Set, "toy.f", -1, u8, n, n == 3 || n == 4, 1 + 2);
    Both::of(Set(1)).rewrites(CALL, "10 : i8");
    Both::of(Set(0)).keeps(CALL);
}

#[test]
fn a_path_may_start_with_colons() {
    ematch::patterns! {
        struct Set;
        use ::ematch::library::Library;
        analysis ::ematch::analysis::KnownBits;
        include ::core::concat!("tests/language/files/", "printed.mlir") {}
        next: toy.f(n: ::core::primitive::u8) => { n + 1 };
    }
    Both::of(Set).rewrites(CALL, "5 : i8");
}
