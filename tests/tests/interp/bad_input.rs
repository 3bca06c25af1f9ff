//! Each fault in loaded rules gets an error with its cause and place.

use snapbox::{assert_data_eq, str};

use crate::support::{ALWAYS, apply, headline, interp, run_passes};

const PROGRAM: &str = r#"%a = "t.a"() : () -> i32
%r = "t.root"(%a) : (i32) -> i32
"t.use"(%r) : (i32) -> ()"#;

/// The error of a matcher, in which `$` stands for `pdl_interp.`. Its first line is line 4.
fn matcher(tests: &str) -> String {
    apply(&interp(&tests.replace('$', "pdl_interp."), ""), PROGRAM)
}

/// The error of a rewriter. Its first line is line 12.
fn rewriter(body: &str) -> String {
    apply(&interp(ALWAYS, &body.replace('$', "pdl_interp.")), PROGRAM)
}

fn pass_error(pass: &str, text: &str) -> String {
    headline(&run_passes(&[pass], text).unwrap_err())
}

#[test]
fn a_missing_submodule_or_file() {
    let error = |text| pass_error("ematch-apply-pdl-interp", text);
    assert_data_eq!(
        error("module { module @ir {} }"),
        str![
            "1:1: error: expected @patterns and @ir submodules, or a patterns-file: there is no @patterns"
        ]
    );
    assert_data_eq!(
        error("module { module @patterns {} }"),
        str![
            "1:1: error: expected @patterns and @ir submodules, or a patterns-file: there is no @ir"
        ]
    );
    let error = pass_error("ematch-apply-pdl-interp=patterns-file=absent.mlir", "");
    assert_data_eq!(error, str!["error: failed to parse patterns file: absent.mlir: [..]"]);
}

#[test]
fn a_missing_matcher_or_rewriter() {
    let rules = interp(ALWAYS, "");
    assert_data_eq!(
        apply(&rules.replace("@matcher", "@main"), ""),
        str![
            "1:1: error: the patterns module is not empty, but has no `pdl.pattern`, `match.matcher` or `pdl_interp.func @matcher` directly in it"
        ]
    );
    assert_data_eq!(
        apply(&rules.replace("func @rule", "func @other"), ""),
        str!["6:3: error: there is no rewriter @rewriters::@rule"]
    );
}

#[test]
fn a_matcher_that_can_loop_for_ever() {
    assert_data_eq!(
        matcher("$is_not_null %root : !pdl.operation -> ^tests, ^match"),
        str![
            "4:3: error: this branch closes a cycle, so the function can loop for ever; only `pdl_interp.foreach` may repeat"
        ]
    );
}

#[test]
fn an_ill_typed_op() {
    let tests = r#"%v = "$get_value_type"(%root) : (!pdl.operation) -> !pdl.type $branch ^match"#;
    assert_data_eq!(
        matcher(tests),
        str![
            "4:8: error: 'pdl_interp.get_value_type' op operand #0 must be '!pdl.value' or '!pdl.range<value>', but got '!pdl.operation'"
        ]
    );
}

#[test]
fn an_op_without_a_name() {
    assert_data_eq!(
        rewriter(r#"%new = $create_operation """#),
        str!["12:12: error: 'pdl_interp.create_operation' op has an invalid attribute 'name'"]
    );
}

#[test]
fn a_change_in_a_matcher() {
    assert_data_eq!(
        matcher("$erase %root $branch ^match"),
        str!["4:3: error: 'pdl_interp.erase' changes the program, so it must stand in a rewriter"]
    );
}

#[test]
fn an_unknown_native_even_where_nothing_matches() {
    let rules = interp(ALWAYS, r#"pdl_interp.apply_rewrite "absent"(%root : !pdl.operation)"#);
    assert_data_eq!(apply(&rules, ""), str!["12:5: error: unknown native rewrite 'absent'"]);
}

#[test]
fn class_helpers_without_an_e_graph() {
    assert_data_eq!(
        rewriter("%same = ematch.dedup %root"),
        str![
            "12:13: error: 'ematch.dedup' needs an e-graph, which ematch-apply-pdl-interp does not have; run these patterns with ematch-saturate"
        ]
    );
    let lowered = r#"%same = $apply_rewrite "dedup"(%root : !pdl.operation) : !pdl.operation"#;
    assert_data_eq!(
        rewriter(lowered),
        str![
            "12:13: error: 'ematch.dedup' needs an e-graph, which ematch-apply-pdl-interp does not have; run these patterns with ematch-saturate"
        ]
    );
}

#[test]
fn erasing_an_op_that_is_used() {
    assert_data_eq!(
        rewriter("$erase %root"),
        str!["12:5: error: cannot erase 't.root': 't.use' still uses it"]
    );
    assert_data_eq!(
        rewriter("%own = $get_result 0 of %root\n$replace %root with (%own : !pdl.value)"),
        str!["13:1: error: cannot erase 't.root': 't.use' still uses it"]
    );
}

#[test]
fn replacing_with_too_few_values_or_with_null() {
    assert_data_eq!(
        rewriter("$replace %root with ()"),
        str!["12:5: error: cannot replace 't.root', which has 1 result(s), with 0 value(s)"]
    );
    assert_data_eq!(
        rewriter("%none = $get_operand 5 of %root\n$replace %root with (%none : !pdl.value)"),
        str!["13:1: error: a replacement is null; test it with 'pdl_interp.is_not_null' first"]
    );
}

#[test]
fn using_what_was_replaced() {
    let body = r#"%a = $get_operand 0 of %root
    $replace %root with (%a : !pdl.value)
    %stale = $get_result 0 of %root
    %new = $create_operation "t.new"(%stale : !pdl.value)"#;
    assert_data_eq!(
        rewriter(body),
        str!["15:12: error: 't.root' has already been erased or replaced"]
    );
}

#[test]
fn a_result_type_that_cannot_be_inferred() {
    assert_data_eq!(
        rewriter(r#"%c = $create_operation "arith.constant" -> <inferred>"#),
        str!["12:10: error: cannot infer the result types of 'arith.constant'"]
    );
}

#[test]
fn a_rule_that_would_make_the_program_invalid_is_not_applied() {
    let body = r#"%a = $get_operand 0 of %root
    %t = $create_type i32
    %new = $create_operation "arith.addf"(%a, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    %v = $get_result 0 of %new
    $replace %root with (%v : !pdl.value)"#;
    let program = rewriter(body);
    assert!(program.contains("t.root") && !program.contains("addf"), "{program}");
}
