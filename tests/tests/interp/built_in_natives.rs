//! The natives that a rule file can call with no Rust.

use crate::support::apply;
use ematch_runtime::ir::named_constraints::{ATTRIBUTE_CONSTRAINTS, TYPE_CONSTRAINTS};

/// Matches any `t.in` where a call holds. An argument is an attribute, or `type T`.
fn call(name: &str, arguments: &[&str], result: &str, created: &str) -> String {
    let (mut text, mut handles, mut kinds) = (String::new(), Vec::new(), Vec::new());
    for (index, argument) in arguments.iter().enumerate() {
        let (definition, kind) = match argument.strip_prefix("type ") {
            Some(ty) => (format!("type : {ty}"), "!pdl.type"),
            None => (format!("attribute = {argument}"), "!pdl.attribute"),
        };
        text += &format!("%a{index} = {definition}\n");
        handles.push(format!("%a{index}"));
        kinds.push(kind);
    }
    let call =
        format!("apply_native_constraint {name:?}({} : {})", handles.join(", "), kinds.join(", "));
    let pattern = format!(
        r#"pdl.pattern : benefit(1) {{
          {text} %old = operation "t.in"
          {}
          rewrite %old {{ %new = operation "t.out" {created} erase %old }}
        }}"#,
        result.replace("CALL", &call)
    );
    let output = apply(&pattern, r#""t.in"() : () -> ()"#);
    assert!(!output.contains("error"), "{output}");
    output
}

fn holds(name: &str, arguments: &[&str]) -> bool {
    call(name, arguments, "CALL", "").contains("t.out")
}

/// What a function gives, or `no match`.
fn value(name: &str, arguments: &[&str]) -> String {
    let output = call(name, arguments, "%r = CALL : !pdl.attribute", r#"{"r" = %r}"#);
    let result = output.split_once("{r = ").and_then(|(_, rest)| rest.split_once('}'));
    result.map_or("no match", |(result, _)| result).into()
}

#[test]
fn arithmetic_is_that_of_the_op_with_the_same_name() {
    assert_eq!(value("addi", &["100 : i8", "100 : i8"]), "-56 : i8");
    assert_eq!(value("divui", &["-2 : i8", "2 : i8"]), "127 : i8");
    assert_eq!(value("shli", &["1 : i128", "100 : i128"]), format!("{} : i128", 1_u128 << 100));
    assert_eq!(value("mulf", &["1.5 : f16", "2.0 : f16"]), "3.000000e+00 : f16");
    assert_eq!(value("ctpop", &["-1 : i5"]), "5 : i5");
    assert_eq!(value("extsi", &["-1 : i8", "type i32"]), "-1 : i32");
    let lanes = ["dense<[1, 2]> : vector<2xi8>", "dense<1> : vector<2xi8>"];
    assert_eq!(value("addi", &lanes), "dense<[2, 3]> : vector<2xi8>");
}

#[test]
fn there_is_no_match_without_one_certain_result() {
    assert_eq!(value("divsi", &["1 : i8", "0 : i8"]), "no match");
    assert_eq!(value("divsi", &["-128 : i8", "-1 : i8"]), "no match");
    assert_eq!(value("shli", &["1 : i8", "8 : i8"]), "no match");
    assert_eq!(value("divf", &["0.0", "0.0"]), "no match");
    assert_eq!(value("addi", &["1 : i8", "1 : i16"]), "no match");
    assert_eq!(value("addi", &["1.0", "1.0"]), "no match");
    assert_eq!(value("addi", &["\"one\"", "\"one\""]), "no match");
}

#[test]
fn a_cast_needs_types_that_its_op_takes() {
    assert_eq!(value("trunci", &["257 : i16", "type i8"]), "1 : i8");
    assert_eq!(value("index_cast", &["-1 : i8", "type index"]), "-1 : index");
    assert_eq!(value("extsi", &["257 : i16", "type i8"]), "no match");
    assert_eq!(value("truncf", &["1.0 : f32", "type f64"]), "no match");
    assert_eq!(value("extui", &["1 : i8", "type index"]), "no match");
    assert_eq!(value("index_cast", &["1 : i8", "type i16"]), "no match");
}

#[test]
fn comparisons_are_tests_and_functions() {
    assert!(holds("cmpi_slt", &["-1 : i8", "0 : i8"]));
    assert!(!holds("cmpi_ult", &["-1 : i8", "0 : i8"]));
    assert!(holds("cmpf_une", &["0x7FC00000 : f32", "0x7FC00000 : f32"]));
    assert!(!holds("cmpf_oeq", &["0x7FC00000 : f32", "0x7FC00000 : f32"]));
    assert_eq!(value("cmpi", &["2", "-1 : i8", "0 : i8"]), "true");
}

#[test]
fn tests_and_helpers_work_at_any_width() {
    assert!(holds("is_zero", &["0 : i7"]) && holds("is_zero", &["0.0 : f32"]));
    assert!(!holds("is_zero", &["-0.0 : f32"]));
    assert!(holds("equals", &["2.0 : f16", "2"]) && !holds("equals", &["0 : i8", "256"]));
    assert!(holds("is_power_of_two", &["-128 : i8"]) && !holds("is_shift_amount", &["8 : i8"]));
    assert_eq!(value("exact_log2", &["64 : i16"]), "6 : i16");
    assert_eq!(value("exact_inverse", &["4.0 : f32"]), "2.500000e-01 : f32");
    assert_eq!(value("exact_inverse", &["3.0 : f32"]), "no match");
    assert_eq!(
        value("constant_of", &["1", "type vector<2xf32>"]),
        "dense<1.000000e+00> : vector<2xf32>"
    );
    for (number, ty, expected) in [
        ("200 : ui8", "type i32", "200 : i32"),
        ("200 : ui8", "type ui8", "200 : ui8"),
        ("200 : ui8", "type f32", "2.000000e+02 : f32"),
        ("200", "type i8", "-56 : i8"),
        ("200", "type si8", "no match"),
        ("-1 : si8", "type ui8", "no match"),
    ] {
        assert_eq!(value("constant_of", &[number, ty]), expected);
    }
    assert_eq!(value("bit_width", &["type i17"]), "17 : i64");
}

#[test]
fn each_is_in_the_manual() {
    let page = include_str!("../../../docs/natives.md");
    // The manual links to the list of those that ODS predefines.
    let from_ods = [TYPE_CONSTRAINTS, ATTRIBUTE_CONSTRAINTS].join(" ");
    let is_own = |name: &&str| !from_ods.split_whitespace().any(|known| known == *name);
    for name in ematch_runtime::pattern::natives::built_in_names(true).filter(is_own) {
        let name = name.strip_prefix("cmpi_").or(name.strip_prefix("cmpf_")).unwrap_or(name);
        assert!(page.contains(&format!("`{name}`")), "natives.md lacks {name}");
    }
}
