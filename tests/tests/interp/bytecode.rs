//! The corners of `pdl_interp`: null, groups, switches and loops.

use crate::support::{apply, interp};

const PROGRAM: &str = r#"
  %a = "t.a"() : () -> i32
  %b = "t.b"() : () -> i64
  "t.root"(%a, %b) {flag, size = 2 : i32} : (i32, i64) -> ()
"#;

/// Whether the root passes tests, in which `$` stands for `pdl_interp.`.
#[track_caller]
fn passes(tests: &str) -> bool {
    let rules = interp(&tests.replace('$', "pdl_interp."), "pdl_interp.erase %root");
    let result = apply(&rules, PROGRAM);
    assert!(!result.contains("error"), "{result}");
    !result.contains("t.root")
}

#[track_caller]
fn is_null(queries: &str, ty: &str) -> bool {
    passes(&format!("{queries} $is_not_null %it : !pdl.{ty} -> ^end, ^match"))
}

const NULL_OP: &str = "%v = $get_operand 9 of %root  %op = $get_defining_op of %v : !pdl.value";

#[test]
fn null_passes_through_navigation() {
    assert!(is_null(&format!("{NULL_OP} %it = $get_operand 0 of %op"), "value"));
    assert!(is_null(&format!("{NULL_OP} %it = $get_attribute \"a\" of %op"), "attribute"));
    assert!(is_null(&format!("{NULL_OP} %it = $get_value_type of %v : !pdl.type"), "type"));
    assert!(is_null(
        "%a = $get_attribute \"flag\" of %root  %it = $get_attribute_type of %a",
        "type"
    ));
    assert!(!is_null(
        &format!("{NULL_OP} %it = $get_users of %v : !pdl.value"),
        "range<operation>"
    ));
}

#[test]
fn null_fails_every_check_but_equals_null() {
    assert!(!passes(&format!("{NULL_OP} $check_operation_name of %op is \"t.a\" -> ^match, ^end")));
    assert!(!passes(&format!(
        "{NULL_OP} $check_operand_count of %op is at_least 0 -> ^match, ^end"
    )));
    assert!(passes(&format!(
        "{NULL_OP} $switch_operation_name of %op to [\"t.a\"](^end) -> ^match"
    )));
    assert!(passes(&format!(
        "{NULL_OP} %w = $get_result 0 of %root  $are_equal %v, %w : !pdl.value -> ^match, ^end"
    )));
}

#[test]
fn a_group_of_a_plain_op_is_the_rest_of_the_list() {
    let group = |index: u32, ty: &str| {
        is_null(&format!("%it = $get_operands {index} of %root : !pdl.{ty}"), ty)
    };
    assert_eq!([0, 1, 2].map(|index| group(index, "value")), [true, false, true]);
    assert_eq!([1, 2, 3].map(|index| group(index, "range<value>")), [false, false, true]);
}

#[test]
fn a_switch_takes_the_first_equal_case() {
    let size = "%a = $get_attribute \"size\" of %root";
    let cases = "[2, 2 : i32, 2 : i32](^end, ^match, ^end)";
    assert!(passes(&format!("{size} $switch_attribute %a to {cases} -> ^end")));
    let types = "%v = $get_operands of %root : !pdl.range<value>
                 %t = $get_value_type of %v : !pdl.range<type>";
    assert!(passes(&format!(
        "{types} $switch_types %t to [[i32], [i32, i64]](^end, ^match) -> ^end"
    )));
}

/// A loop over the types of the root's operands that leaves the matcher at one type.
fn finalizing_at(ty: &str) -> String {
    format!(
        "%v = $get_operands of %root : !pdl.range<value>
        %ts = $get_value_type of %v : !pdl.range<type>
        $foreach %t : !pdl.type in %ts {{
          $check_type %t is {ty} -> ^stop, ^next
        ^stop:
          $finalize
        ^next:
          $continue
        }} -> ^match"
    )
}

#[test]
fn a_loop_runs_to_its_end_unless_it_finalizes() {
    assert!(passes(&finalizing_at("f32")));
    assert!(!passes(&finalizing_at("i64")));
}

#[test]
fn a_rewriter_may_branch_and_loop() {
    let body = r#"%all = pdl_interp.get_operands of %root : !pdl.range<value>
    pdl_interp.foreach %v : !pdl.value in %all {
      %new = pdl_interp.create_operation "t.each"(%v : !pdl.value)
      pdl_interp.continue
    } -> ^done
    ^done:
    pdl_interp.erase %root"#;
    let result = apply(&interp(crate::support::ALWAYS, body), PROGRAM);
    assert_eq!(result.matches("t.each").count(), 2, "{result}");
}
