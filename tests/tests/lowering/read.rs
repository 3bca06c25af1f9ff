//! Reading a patterns module for running it.

use ematch_runtime::pattern::Test;
use ematch_runtime::pattern::pdl_interp::{BlockId, Terminator};
use snapbox::{assert_data_eq, str};

use crate::support::{brief, read_pdl, read_pdl_interp, try_read};

/// A matcher of these blocks, from line 2 on, and a rewriter `@rewriters::@r` that takes an op.
pub fn with_matcher(blocks: &str) -> String {
    format!(
        "pdl_interp.func @matcher(%root: !pdl.operation) {{{blocks}
         ^end:
           pdl_interp.finalize
         }}
         module @rewriters {{
           pdl_interp.func @r(%op: !pdl.operation) {{ pdl_interp.finalize }}
         }}"
    )
}

fn fault(text: &str) -> String {
    brief(&try_read(text).unwrap_err())
}

#[test]
fn an_empty_module_holds_no_patterns() {
    assert_eq!(read_pdl("module {}"), []);
    assert_eq!(read_pdl("module { module @rewriters {} }"), []);
}

#[test]
fn rewriters_need_a_matcher() {
    let text = "module { module @rewriters { pdl_interp.func @r() { pdl_interp.finalize } } }";
    assert_data_eq!(
        fault(text),
        str![
            "line 1: the patterns module is not empty, but has no `pdl.pattern`, `match.matcher` or `pdl_interp.func @matcher` directly in it"
        ]
    );
}

#[test]
fn forms_cannot_be_mixed() {
    let pattern = "pdl.pattern : benefit(1) { %op = operation rewrite %op with \"f\" }\n";
    let text = pattern.to_owned() + &with_matcher("pdl_interp.branch ^end");
    assert_data_eq!(
        fault(&text),
        str![
            "line 2: a patterns module holds `pdl.pattern` ops, `match.matcher` ops or one `pdl_interp.func @matcher`, but not a mixture"
        ]
    );
}

#[test]
fn a_match_needs_a_rewriter_that_takes_its_inputs() {
    let record = |what| {
        with_matcher(&format!("\npdl_interp.record_match {what} : benefit(1), loc([]) -> ^end"))
    };
    assert_data_eq!(
        fault(&record("@rewriters::@other")),
        str!["line 2: there is no rewriter @rewriters::@other"]
    );
    assert_data_eq!(
        fault(&record("@rewriters::@r")),
        str!["line 2: the rewriter @rewriters::@r takes (!pdl.operation), but is given ()"]
    );
}

#[test]
fn a_cycle_of_branches_is_an_error() {
    let blocks = r#"
        pdl_interp.branch ^again
      ^again:
        pdl_interp.check_operation_name of %root is "t.a" -> ^again, ^end"#;
    assert_data_eq!(
        fault(&with_matcher(blocks)),
        str![
            "line 4: this branch closes a cycle, so the function can loop for ever; only `pdl_interp.foreach` may repeat"
        ]
    );
}

#[test]
fn a_call_of_an_ematch_function_must_have_its_type() {
    let blocks = r#"
        pdl_interp.apply_rewrite "union"(%root, %root : !pdl.operation, !pdl.operation)
        pdl_interp.branch ^end"#;
    assert_data_eq!(
        fault(&with_matcher(blocks)),
        str![
            "line 2: 'union' takes two values, an operation and a range, or two ranges, and gives nothing, but is used as (!pdl.operation, !pdl.operation) -> ()"
        ]
    );
}

#[test]
fn a_negated_call_is_the_typed_test_with_its_branches_swapped() {
    let blocks = r#"
        %v = pdl_interp.get_operand 0 of %root
        pdl_interp.apply_constraint "is_arg_12"(%v : !pdl.value) {isNegated = true} -> ^next, ^end
      ^next:
        pdl_interp.branch ^end"#;
    let program = read_pdl_interp(&with_matcher(blocks));
    assert!(matches!(
        program.matcher[BlockId::ENTRY].terminator.node,
        Terminator::Test {
            test: Test::IsArgument(_, 12),
            on_true: BlockId(2),
            on_false: BlockId(1)
        }
    ));
}
