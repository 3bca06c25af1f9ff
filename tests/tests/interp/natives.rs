//! Rust functions called from loaded patterns, under the greedy driver.

use ematch::natives::{Context, FromItem, IntoItem, Op, Value};
use ematch::{Attribute, Error, Natives, Patterns, Type};
use snapbox::{assert_data_eq, str};

use crate::support::{apply, rewritten};

/// Replaces `t.in {n}` by `t.out {n = compute(n)}` where `accept(n)`.
const COMPUTE: &str = r#"pdl.pattern @compute : benefit(1) {
  %n = attribute
  %old = operation "t.in" {"n" = %n}
  apply_native_constraint "accept"(%n : !pdl.attribute)
  rewrite %old {
    %before = operation "t.before"
    %m = apply_native_rewrite "compute"(%n : !pdl.attribute) : !pdl.attribute
    %new = operation "t.out" {"n" = %m}
    erase %old
  }
}"#;

fn compute(natives: Natives, inputs: &[&str]) -> String {
    let accept = Natives::new().constraint("accept", |_: Attribute| true);
    let rules = Patterns::parse(COMPUTE).unwrap().with_natives(accept.and(natives));
    let ops: Vec<_> = inputs.iter().map(|n| format!("\"t.in\"() {{n = {n}}} : () -> ()")).collect();
    rewritten(&rules, &ops.join("\n"))
}

#[test]
fn a_number_takes_the_type_of_the_first_argument() {
    let natives = Natives::new()
        .constraint("accept", |n: u64| n.is_power_of_two())
        .rewrite("compute", |n: u64| n.ilog2());
    assert_data_eq!(
        compute(natives, &["8 : i32", "-128 : i8", "6 : i32", "8.0"]),
        str![[r#"
module {
  "t.before"() : () -> ()
  "t.out"() {n = 3 : i32} : () -> ()
  "t.before"() : () -> ()
  "t.out"() {n = 7 : i8} : () -> ()
  "t.in"() {n = 6 : i32} : () -> ()
  "t.in"() {n = 8.000000e+00 : f64} : () -> ()
}

"#]]
    );
}

#[test]
fn a_rewrite_that_gives_up_leaves_no_trace() {
    let natives = Natives::new().rewrite("compute", |n: i64| 12_i64.checked_div(n));
    assert_data_eq!(
        compute(natives, &["0", "4"]),
        str![[r#"
module {
  "t.in"() {n = 0 : i64} : () -> ()
  "t.before"() : () -> ()
  "t.out"() {n = 3 : i64} : () -> ()
}

"#]]
    );
}

#[test]
fn the_next_best_match_is_tried_when_a_rewrite_gives_up() {
    let fallback = r#"pdl.pattern : benefit(0) { %0 = operation "t.in" rewrite %0 { erase %0 } }"#;
    let natives = Natives::new()
        .constraint("accept", |_: Attribute| true)
        .rewrite("compute", |_: Attribute| None::<Attribute>);
    let rules = Patterns::parse(&format!("{COMPUTE} {fallback}")).unwrap().with_natives(natives);
    assert_eq!(rewritten(&rules, r#""t.in"() {n = 1} : () -> ()"#).trim(), "module {\n}");
}

#[test]
fn an_error_ends_the_run_and_points_at_the_call() {
    let natives = Natives::new().rewrite("compute", |text: String| text.parse::<i32>());
    assert_data_eq!(
        compute(natives, &["\"seven\""]),
        str!["7:10: error: native 'compute' failed: invalid digit found in string"]
    );
}

#[test]
fn calls_are_checked_against_the_function_before_anything_runs() {
    let with_value = Natives::new().rewrite("compute", |_: Value| 1);
    assert_data_eq!(
        compute(with_value, &[]),
        str![
            "7:10: error: native rewrite 'compute' takes (!pdl.value), but the call passes (!pdl.attribute)"
        ]
    );
    let two_results = Natives::new().rewrite("compute", |n: i64| (n, n));
    assert_data_eq!(
        compute(two_results, &[]),
        str![
            "7:10: error: native rewrite 'compute' returns (!pdl.attribute, !pdl.attribute), but the call expects (!pdl.attribute)"
        ]
    );
    let misspelt = Natives::new().rewrite("computed", |n: i64| n);
    assert_data_eq!(
        compute(misspelt, &[]),
        str!["7:10: error: unknown native rewrite 'compute'; did you mean 'computed'?"]
    );
    let constraint = Natives::new().constraint("compute", |n: i64| Some(n));
    assert_data_eq!(
        compute(constraint, &[]),
        str!["7:10: error: unknown native rewrite 'compute'; it is registered as a constraint"]
    );
}

#[test]
fn a_constraint_that_spells_its_meaning_is_checked_too() {
    let pattern = r#"pdl.pattern : benefit(1) { %op = operation "t.a"
      apply_native_constraint "is(0)"(%op : !pdl.operation)
      rewrite %op { erase %op } }"#;
    assert_data_eq!(
        apply(pattern, ""),
        str![
            "2:7: error: native constraint 'is(0)' takes (!pdl.attribute), but the call passes (!pdl.operation)"
        ]
    );
}

#[test]
fn a_constraint_may_not_change_the_program() {
    let natives = Natives::new()
        .rewrite("compute", |n: i64| n)
        .constraint("accept", |cx: &mut Context, _: Attribute| {
            cx.create("t.extra", &[], &[], &[]).map(|_| true)
        });
    assert_data_eq!(
        compute(natives, &["1"]),
        str!["4:3: error: native 'accept' failed: only a rewriter may change the program"]
    );
}

#[test]
fn an_external_rewrite_does_all_the_work() {
    fn expand(cx: &mut Context, root: Op, terms: Vec<Value>) -> Result<(), Error> {
        let mut sum = terms[0];
        for &term in &terms[1..] {
            if cx.constant(term).and_then(Attribute::as_i64) != Some(0) {
                let add = cx.create_inferred("arith.addi", &[sum, term], &[])?;
                sum = cx.results(add)[0];
            }
        }
        cx.replace(root, &[sum])
    }
    let pattern = r#"pdl.pattern : benefit(1) {
      %terms = operands
      %t = type
      %sum = operation "t.sum"(%terms : !pdl.range<value>) -> (%t : !pdl.type)
      rewrite %sum with "expand"(%terms : !pdl.range<value>)
    }"#;
    let program = r#"func.func @f(%x: i32, %y: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %sum = "t.sum"(%x, %zero, %y, %x) : (i32, i32, i32, i32) -> i32
      return %sum : i32
    }"#;
    let natives = Natives::new().rewrite("expand", expand);
    let rules = Patterns::parse(pattern).unwrap().with_natives(natives);
    assert_data_eq!(
        rewritten(&rules, program),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.addi %0, %arg0 : i32
    return %1 : i32
  }
}

"#]]
    );
}

fn read<T: FromItem>(text: &str) -> Option<T> {
    T::from_attribute(&text.parse().unwrap())
}

fn write(number: impl IntoItem, ty: &str) -> Option<String> {
    Some(number.into_attribute(&ty.parse::<Type>().unwrap())?.to_string())
}

#[test]
fn an_attribute_converts_only_if_nothing_is_lost() {
    assert_eq!((read::<i8>("-1 : i8"), read::<u64>("-1 : i8")), (Some(-1), Some(255)));
    assert_eq!((read::<u8>("256 : i32"), read::<u8>("-1 : si8")), (None, None));
    assert_eq!(read::<u128>("-1 : i128"), Some(u128::MAX));
    assert_eq!((read::<bool>("true"), read::<bool>("1 : i32")), (Some(true), None));
    assert_eq!((read::<f64>("1.5 : f16"), read::<f32>("1.5 : f64")), (Some(1.5), None));
    assert_eq!((read::<i64>("1.0"), read::<f64>("1")), (None, None));
}

#[test]
fn a_type_attribute_converts_to_its_type() {
    assert_eq!((read::<Type>("i8"), read::<Type>("1 : i8")), (Some(Type::integer(8)), None));
}

#[test]
fn a_number_is_wrapped_or_rounded_to_its_type() {
    assert_eq!(write(257, "i8").as_deref(), Some("1 : i8"));
    assert_eq!(write(3, "f32").as_deref(), Some("3.000000e+00 : f32"));
    assert_eq!(write(2049.0, "f16").as_deref(), Some("2.048000e+03 : f16"));
    assert_eq!((write(1.5, "i32"), write(1, "none")), (None, None));
}
