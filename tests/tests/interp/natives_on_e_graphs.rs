//! Natives under saturation, where values are classes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ematch::natives::{Context, Op, Value};
use ematch::{Attribute, Error, Natives};
use snapbox::{assert_data_eq, str};

use crate::saturation::{same, saturate, saturate_with};

/// Says that `t.in {n}` is `t.out {n = compute(n)}` unless `reject(n)`.
const COMPUTE: &str = r#"pdl.pattern @compute : benefit(1) {
  %t = type
  %n = attribute
  %old = operation "t.in" {"n" = %n} -> (%t : !pdl.type)
  apply_native_constraint "reject"(%n : !pdl.attribute) {isNegated = true}
  rewrite %old {
    %m = apply_native_rewrite "compute"(%n : !pdl.attribute) : !pdl.attribute
    %new = operation "t.out" {"n" = %m} -> (%t : !pdl.type)
    replace %old with %new
  }
}"#;

const INPUTS: &str = r#"%0 = "t.in"() {n = 0} : () -> i32
    %1 = "t.in"() {n = 4} : () -> i32
    %2 = "t.in"() {n = -1} : () -> i32
    %r = "t.use"(%0, %1, %2) : (i32, i32, i32) -> i32"#;

#[test]
fn natives_guard_compute_and_give_up() {
    let natives = Natives::new()
        .constraint("reject", |n: i64| n < 0)
        .rewrite("compute", |n: i64| 12_i64.checked_div(n));
    assert_data_eq!(
        saturate_with(natives, COMPUTE, INPUTS),
        str![[r#"
c0 = t.in(n = -1 : i64)
c1 = t.in(n = 0 : i64)
c2 = t.in(n = 4 : i64) | t.out(n = 3 : i64)
c3 = t.use(c1, c2, c0)
yield(c3)
"#]]
    );
}

#[test]
fn an_error_of_a_native_right_side_points_at_the_call_in_its_own_rule() {
    let natives = Natives::new().rewrite("refuse", |_: Op| Err::<(), _>("not today"));
    let rules = ["t.other", "t.in"].map(|name| {
        format!(
            r#"pdl.pattern : benefit(1) {{
  %t = type
  %op = operation "{name}" -> (%t : !pdl.type)
  rewrite %op with "refuse"
}}
"#
        )
    });
    assert_data_eq!(
        saturate_with(natives, &rules.concat(), INPUTS),
        str!["9:3: error: native 'refuse' failed: not today"]
    );
}

#[test]
fn an_error_ends_the_run_and_names_the_rule() {
    let natives = Natives::new()
        .constraint("reject", |_: Attribute| false)
        .rewrite("compute", |n: i64| u8::try_from(n));
    assert_data_eq!(
        saturate_with(natives, COMPUTE, INPUTS),
        str![
            "1:20: error: native 'compute' failed: out of range integral type conversion attempted (in rule 'compute')"
        ]
    );
}

#[test]
fn an_external_rewrite_sees_classes() {
    /// A sum equals the sum of those terms that are not known to be `t.zero`.
    fn drop_zeros(cx: &mut Context, root: Op) -> Result<(), Error> {
        let is_zero = |term: Value| cx.defining_ops(term).iter().any(|&op| cx.name(op) == "t.zero");
        let terms: Vec<_> = cx.operands(root).into_iter().filter(|&term| !is_zero(term)).collect();
        let ty = cx.type_of(terms[0]).clone();
        let sum = cx.create("t.sum", &terms, &[], &[ty])?;
        cx.replace(root, &cx.results(sum))
    }
    let rule = r#"pdl.pattern : benefit(1) {
      %terms = operands
      %t = type
      %sum = operation "t.sum"(%terms : !pdl.range<value>) -> (%t : !pdl.type)
      rewrite %sum with "drop_zeros"
    }"#;
    let body = r#"%0 = "t.nought"() : () -> i32
                  %r = "t.sum"(%x, %0, %y) : (i32, i32, i32) -> i32"#;
    let natives = Natives::new().rewrite("drop_zeros", drop_zeros);
    assert_data_eq!(
        saturate_with(natives, &(same("nought", "zero") + rule), body),
        str![[r#"
c0 = arg0()
c1 = arg1()
c2 = t.nought() | t.zero()
c3 = t.sum(c0, c1) | t.sum(c0, c2, c1)
yield(c3)
"#]]
    );
}

#[test]
fn an_external_rewrite_can_look_into_an_op_with_several_results_that_it_has_created() {
    fn take_remainder(cx: &mut Context, root: Op) -> Result<(), Error> {
        let operands = cx.operands(root);
        let types = [0, 1].map(|it| cx.type_of(operands[it]).clone());
        let first = cx.create("t.divmod", &operands, &[], &types)?;
        let again = cx.create("t.divmod", &operands, &[], &types)?;
        let (results, repeated) = (cx.results(first), cx.results(again));
        assert_eq!((cx.defining_ops(results[1]), cx.operands(first)), (vec![first], operands));
        assert!(cx.equivalent(results[1], repeated[1]) && !cx.equivalent(results[0], repeated[1]));
        cx.replace(root, &repeated[1..])
    }
    let rule = r#"pdl.pattern : benefit(1) {
      %all = operands
      %t = type
      %mod = operation "t.mod"(%all : !pdl.range<value>) -> (%t : !pdl.type)
      rewrite %mod with "take_remainder"
    }"#;
    let natives = Natives::new().rewrite("take_remainder", take_remainder);
    assert_data_eq!(
        saturate_with(natives, rule, r#"%r = "t.mod"(%x, %y) : (i32, i32) -> i32"#),
        str![[r#"
c0 = arg0()
c1 = arg1()
c2 = t.divmod(c0, c1) : i32, i32 #0
c3 = t.divmod(c0, c1) : i32, i32 #1 | t.mod(c0, c1)
yield(c3)
"#]]
    );
}

#[test]
fn a_constraint_may_not_change_the_e_graph() {
    let natives = Natives::new()
        .rewrite("compute", |n: i64| n)
        .constraint("reject", |cx: &mut Context, _: Attribute| {
            cx.create("t.extra", &[], &[], &[]).map(|_| true)
        });
    assert_data_eq!(
        saturate_with(natives, COMPUTE, INPUTS),
        str![
            "1:20: error: native 'reject' failed: only the right-hand side of a rule may change the e-graph (in rule 'compute')"
        ]
    );
}

#[test]
fn a_constraint_may_not_change_the_e_graph_after_a_rewriter_at_its_root() {
    let rule = |name: &str| {
        format!(
            r#"pdl.pattern @{name} : benefit(1) {{
              %all = operands
              %t = type
              %op = operation "t.use"(%all : !pdl.range<value>) -> (%t : !pdl.type)
              apply_native_constraint "{name}"(%op : !pdl.operation)
              rewrite %op with "note"
            }}"#
        )
    };
    // Whichever is asked second comes after the other's rewriter.
    let has_rewritten = Arc::new(AtomicBool::new(false));
    let flag = has_rewritten.clone();
    let meddle = move |cx: &mut Context, _: Op| match flag.load(Ordering::Relaxed) {
        true => cx.create("t.extra", &[], &[], &[]).map(|_| true),
        false => Ok(true),
    };
    let natives = Natives::new()
        .rewrite("note", move |_: Op| has_rewritten.store(true, Ordering::Relaxed))
        .constraint("one", meddle.clone())
        .constraint("other", meddle);
    let error = saturate_with(natives, &(rule("one") + &rule("other")), INPUTS);
    assert_data_eq!(
        error,
        str![
            "11:15: error: native 'other' failed: only the right-hand side of a rule may change the e-graph[..]"
        ]
    );
}

#[test]
fn a_rule_file_folds_constants_with_built_in_natives() {
    let rule = r#"pdl.pattern : benefit(1) {
      %t = type
      %a = attribute
      %b = attribute
      %left = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
      %right = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
      %l = result 0 of %left
      %r = result 0 of %right
      %root = operation "arith.divsi"(%l, %r : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      %q = apply_native_constraint "divsi"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      rewrite %root {
        %new = operation "arith.constant" {"value" = %q}
        replace %root with %new
      }
    }"#;
    let body = "%six = arith.constant 6 : i32
                %seven = arith.constant 7 : i32
                %zero = arith.divsi %six, %seven : i32
                %r = arith.divsi %seven, %zero : i32";
    assert_data_eq!(
        saturate(rule, body),
        str![[r#"
c0 = arith.constant(value = 0 : i32) | arith.divsi(c1, c2)
c1 = arith.constant(value = 6 : i32)
c2 = arith.constant(value = 7 : i32)
c3 = arith.divsi(c2, c0)
yield(c3)
"#]]
    );
}
