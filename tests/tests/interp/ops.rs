//! The text of the nine `ematch` ops.

use ematch_runtime::ir::{Module, PrintOptions};
use snapbox::{assert_data_eq, str};

use crate::support::{apply, run_passes};

const ALL: &str = r#"module @patterns {
  pdl_interp.func @all(%arg0: !pdl.operation, %arg1: !pdl.value) {
    %0 = ematch.get_class_vals %arg1
    %1 = ematch.get_class_results %0
    %2 = ematch.get_class_result %arg1 {note}
    %3 = ematch.get_class_representative %2
    %4 = ematch.dedup %arg0
    ematch.union %2 : !pdl.value, %3 : !pdl.value
    ematch.union %4 : !pdl.operation, %1 : !pdl.range<value>
    ematch.union %0 : !pdl.range<value>, %1 : !pdl.range<value>
    ematch.equivalent %2, %3
    ematch.are_equivalent %2, %3 -> ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    ematch.is_arg %2, 1 -> ^bb2, ^bb2
  ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb1
    pdl_interp.finalize
  }
}
"#;

#[test]
fn the_custom_form_is_printed_as_it_was_read() {
    assert_eq!(run_passes(&[], ALL).unwrap().trim_end(), ALL.trim_end());
}

#[test]
fn the_generic_form_reads_back() {
    let mut options = PrintOptions::default();
    options.generic = true;
    let generic = Module::parse(ALL).unwrap().print(&options);
    assert_data_eq!(
        &generic,
        str![[r#"
"builtin.module"() <{sym_name = "patterns"}> ({
  "pdl_interp.func"() <{function_type = (!pdl.operation, !pdl.value) -> (), sym_name = "all"}> ({
  ^bb0(%arg0: !pdl.operation, %arg1: !pdl.value):
    %0 = "ematch.get_class_vals"(%arg1) : (!pdl.value) -> !pdl.range<value>
    %1 = "ematch.get_class_results"(%0) : (!pdl.range<value>) -> !pdl.range<value>
    %2 = "ematch.get_class_result"(%arg1) {note} : (!pdl.value) -> !pdl.value
    %3 = "ematch.get_class_representative"(%2) : (!pdl.value) -> !pdl.value
    %4 = "ematch.dedup"(%arg0) : (!pdl.operation) -> !pdl.operation
    "ematch.union"(%2, %3) : (!pdl.value, !pdl.value) -> ()
    "ematch.union"(%4, %1) : (!pdl.operation, !pdl.range<value>) -> ()
    "ematch.union"(%0, %1) : (!pdl.range<value>, !pdl.range<value>) -> ()
    "ematch.equivalent"(%2, %3) : (!pdl.value, !pdl.value) -> ()
    "ematch.are_equivalent"(%2, %3)[^bb1, ^bb2] : (!pdl.value, !pdl.value) -> ()
  ^bb1:  // pred: ^bb0
    "ematch.is_arg"(%2)[^bb2, ^bb2] <{index = 1 : i32}> : (!pdl.value) -> ()
  ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb1
    "pdl_interp.finalize"() : () -> ()
  }) : () -> ()
}) : () -> ()

"#]]
    );
    assert_eq!(run_passes(&[], &generic).unwrap().trim_end(), ALL.trim_end());
}

#[test]
fn all_but_two_are_lowered_to_calls() {
    let lowered = run_passes(&["convert-ematch-to-pdl-interp"], &format!("module {{ {ALL} }}"));
    assert_data_eq!(
        lowered.unwrap(),
        str![[r#"
module {
  module @patterns {
    pdl_interp.func @all(%arg0: !pdl.operation, %arg1: !pdl.value) {
      %0 = pdl_interp.apply_rewrite "get_class_vals"(%arg1 : !pdl.value) : !pdl.range<value>
      %1 = pdl_interp.apply_rewrite "get_class_results"(%0 : !pdl.range<value>) : !pdl.range<value>
      %2 = pdl_interp.apply_rewrite "get_class_result"(%arg1 : !pdl.value) : !pdl.value {note}
      %3 = pdl_interp.apply_rewrite "get_class_representative"(%2 : !pdl.value) : !pdl.value
      %4 = pdl_interp.apply_rewrite "dedup"(%arg0 : !pdl.operation) : !pdl.operation
      pdl_interp.apply_rewrite "union"(%2, %3 : !pdl.value, !pdl.value)
      pdl_interp.apply_rewrite "union"(%4, %1 : !pdl.operation, !pdl.range<value>)
      pdl_interp.apply_rewrite "union"(%0, %1 : !pdl.range<value>, !pdl.range<value>)
      ematch.equivalent %2, %3
      pdl_interp.apply_constraint "are_equivalent"(%2, %3 : !pdl.value, !pdl.value) -> ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      ematch.is_arg %2, 1 -> ^bb2, ^bb2
    ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb1
      pdl_interp.finalize
    }
  }
}

"#]]
    );
}

#[test]
fn operands_are_typed() {
    let error = |op: &str| {
        apply(
            &format!(
                "pdl_interp.func @f(%op: !pdl.operation, %v: !pdl.value) {{\n{op}\npdl_interp.finalize }}"
            ),
            "",
        )
    };
    assert_data_eq!(
        error("%0 = ematch.dedup %v"),
        str![
            "2:19: error: use of value '%v' expects different type than prior uses: '!pdl.operation' vs '!pdl.value'"
        ]
    );
    assert_data_eq!(
        error(r#"%0 = "ematch.get_class_vals"(%v) : (!pdl.value) -> !pdl.value"#),
        str![
            "2:6: error: 'ematch.get_class_vals' op result #0 must be '!pdl.range<value>', but got '!pdl.value'"
        ]
    );
    assert_data_eq!(
        error("ematch.union %v : !pdl.value, %op : !pdl.operation"),
        str![
            "2:1: error: 'ematch.union' op operand #1 must be '!pdl.value' or '!pdl.range<value>', but got '!pdl.operation'"
        ]
    );
    assert_data_eq!(
        error(r#""ematch.is_arg"(%v)[^next, ^next] : (!pdl.value) -> () ^next:"#),
        str!["2:1: error: 'ematch.is_arg' op requires attribute 'index'"]
    );
    assert_data_eq!(
        error("ematch.onion %v"),
        str!["2:1: error: custom op 'ematch.onion' is unknown; did you mean 'ematch.union'?"]
    );
}
