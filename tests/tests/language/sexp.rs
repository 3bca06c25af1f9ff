//! Terms as s-expressions.

use ematch::{Attribute, Term, Type};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::egraph::Calc;

ematch::patterns! {
    struct Atoms;

    language atoms {
        int { value: i64 };
        float { value: f64 };
        bool { value: bool };
        word { text: String };
        label { text: String };
        cast(value) { to: Type, hint: Attribute };
        if(condition, then, else);
        pi;
    }
}

#[test]
fn a_word_is_the_first_atom_that_can_hold_it() {
    let cases = [
        ("-7", Atoms::int(-7)),
        ("2.5", Atoms::float(2.5)),
        ("1e300", Atoms::float(1e300)),
        ("(float inf)", Atoms::float(f64::INFINITY)),
        ("true", Atoms::bool(true)),
        ("pi", Atoms::pi()),
        ("inf", Atoms::word("inf")),
        (r#""pi""#, Atoms::word("pi")),
        (r#""7""#, Atoms::word("7")),
        (r#""a \"b\"""#, Atoms::word("a \"b\"")),
        ("(label 7)", Atoms::label("7")),
        ("(if true 1 x)", Atoms::r#if(Atoms::bool(true), Atoms::int(1), Atoms::word("x"))),
        (
            r#"(cast i8 "1 : i32" pi)"#,
            Atoms::cast(Type::integer(8), Attribute::integer(1, Type::integer(32)), Atoms::pi()),
        ),
    ];
    for (text, term) in cases {
        assert_eq!(Term::parse(&Atoms, text).unwrap(), term);
        assert_eq!(term.to_string(), text);
    }
}

#[test]
fn the_number_of_operands_chooses_among_ops_of_one_symbol() {
    let term = Term::parse(&Calc, "; a difference\n(- (- x)\n\t(nil)) ; of two").unwrap();
    assert_eq!(term, Calc::sub(Calc::neg(Calc::var("x")), Calc::nil()));
    assert_eq!(term.operands()[0].operands()[0].payload("name"), Some("x".to_owned()));
    assert_eq!(term.fold(|_, below: &[usize]| 1 + below.iter().sum::<usize>()), 4);
}

#[test]
fn a_mistake_has_its_line_and_column() {
    let cases = [
        ("", (1, 1), "expected a term"),
        ("(+ x\n  (* y 2)", (1, 1), "this '(' is never closed"),
        ("(+ x y))", (1, 8), "unmatched ')'"),
        ("x y", (1, 3), "expected the end of the text after the term"),
        ("(+ \"x y)", (1, 4), "this '\"' is never closed"),
        ("(+ x\n  (lisst y))", (2, 4), "the language has no op 'lisst'; did you mean 'list'?"),
        ("(+ x)", (1, 2), "'+' takes 2 argument(s), not 1"),
        ("(call)", (1, 2), "'call' takes at least 1 argument(s), not 0"),
        ("()", (1, 1), "expected the symbol of an op after '('"),
        ("(num x)", (1, 6), "expected a payload of type i64"),
        ("(- 1.5)", (1, 4), "no atom of the language can hold '1.5'"),
        ("99999999999999999999", (1, 1), "no atom of the language can hold '99999999999999999999'"),
        ("(- ?x)", (1, 4), "only a pattern can have a variable"),
    ];
    for (text, place, message) in cases {
        let error = Term::parse(&Calc, text).unwrap_err();
        assert_eq!((error.line_and_column(), error.message()), (Some(place), message));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_printed_reads_back(text in r#"[-+.0-9e?;()"\\ \npié]{0,4}"#, int: i64, float: f64) {
        for atom in [Atoms::word(&text), Atoms::label(&text), Atoms::int(int), Atoms::float(float)] {
            prop_assert_eq!(Term::parse(&Atoms, &atom.to_string()).unwrap(), atom);
        }
    }

    #[test]
    fn any_text_is_a_term_or_an_error(text in r#"[-+1x?;()"\\ \né]{0,12}"#) {
        match Term::parse(&Calc, &text) {
            Ok(term) => prop_assert_eq!(Term::parse(&Calc, &term.to_string()).unwrap(), term),
            Err(error) => prop_assert!(error.to_string().starts_with("<term>:")),
        }
    }
}

#[test]
fn equal_terms_hash_alike_however_they_are_shared() {
    let x = Atoms::word("x");
    let parse = |text| Term::parse(&Atoms, text).unwrap();
    let terms = [Atoms::r#if(&x, &x, &x), parse("(if x x x)"), parse("(if x x y)")];
    assert_eq!(std::collections::HashSet::from(terms).len(), 2);
}
