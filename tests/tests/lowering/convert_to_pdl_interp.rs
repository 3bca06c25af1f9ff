use snapbox::{assert_data_eq, str};

use crate::support::{error, run};

#[test]
fn each_scope_has_a_failure_block() {
    let matcher = r#"
match.rewriter @r(%user: !pdl.operation) {
  %new = create_operation "t.new"
}
match.matcher root(%op: !pdl.operation) {
  try {
    has_name %op, "t.a"
    %optional = get_result 0 of %op : !match.optional<!pdl.value>
    %value = is_not_null %optional : !pdl.value
    %users = get_users of %value
    foreach %user in %users : !pdl.range<operation> {
      success @r benefit(2) (%user : !pdl.operation)
    }
  }
  success @r benefit(1) (%op : !pdl.operation)
}"#;
    assert_data_eq!(
        run(&["convert-match-to-pdl-interp"], matcher),
        str![[r#"
module {
  pdl_interp.func @matcher(%arg0: !pdl.operation) {
    pdl_interp.check_operation_name of %arg0 is "t.a" -> ^bb3, ^bb2
  ^bb1:  // pred: ^bb5
    pdl_interp.finalize
  ^bb2:  // 3 preds: ^bb0, ^bb3, ^bb4
    pdl_interp.record_match @r(%arg0 : !pdl.operation) : benefit(1), generatedOps(["t.new"]), loc([%arg0]) -> ^bb5
  ^bb3:  // pred: ^bb0
    %0 = pdl_interp.get_result 0 of %arg0
    pdl_interp.is_not_null %0 : !pdl.value -> ^bb4, ^bb2
  ^bb4:  // pred: ^bb3
    %1 = pdl_interp.get_users of %0 : !pdl.value
    pdl_interp.foreach %arg1 : !pdl.operation in %1 {
      pdl_interp.record_match @r(%arg1 : !pdl.operation) : benefit(2), generatedOps(["t.new"]), loc([%arg0, %arg1]), root("t.a") -> ^bb2
    ^bb1:  // pred: ^bb2
      pdl_interp.continue
    ^bb2:  // pred: ^bb0
      pdl_interp.branch ^bb1
    } -> ^bb2
  ^bb5:  // pred: ^bb2
    pdl_interp.branch ^bb1
  }
  pdl_interp.func @r(%arg0: !pdl.operation) {
    %0 = pdl_interp.create_operation "t.new" 
    pdl_interp.finalize
  }
}

"#]]
    );
}

#[test]
fn an_op_of_another_dialect_cannot_be_lowered() {
    let rewriter = "match.rewriter @r() {\n  \"t.helper\"() : () -> ()\n}";
    assert_data_eq!(
        error(&["convert-match-to-pdl-interp"], rewriter),
        str!["line 2: 't.helper' op has no counterpart in pdl_interp"]
    );
}

#[test]
fn ematch_ops_become_calls_and_keep_their_attributes() {
    let patterns = r#"
module {
  module @patterns {
    pdl_interp.func @f(%v: !pdl.value) {
      %class = ematch.get_class_result %v {note = 1}
      ematch.are_equivalent %v, %class -> ^same, ^end
    ^same:
      ematch.union %v : !pdl.value, %class : !pdl.value
      ematch.is_arg %v, 0 -> ^end, ^end
    ^end:
      pdl_interp.finalize
    }
  }
}"#;
    assert_data_eq!(
        run(&["convert-ematch-to-pdl-interp"], patterns),
        str![[r#"
module {
  module @patterns {
    pdl_interp.func @f(%arg0: !pdl.value) {
      %0 = pdl_interp.apply_rewrite "get_class_result"(%arg0 : !pdl.value) : !pdl.value {note = 1 : i64}
      pdl_interp.apply_constraint "are_equivalent"(%arg0, %0 : !pdl.value, !pdl.value) -> ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      pdl_interp.apply_rewrite "union"(%arg0, %0 : !pdl.value, !pdl.value)
      ematch.is_arg %arg0, 0 -> ^bb2, ^bb2
    ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb1
      pdl_interp.finalize
    }
  }
}

"#]]
    );
}

#[test]
fn class_helpers_wait_for_the_checks_that_do_not_need_them() {
    let pattern = r#"
pdl.pattern @twice : benefit(1) {
  %x = operand
  %op = operation "t.add"(%x, %x : !pdl.value, !pdl.value)
  rewrite %op with "twice"(%x : !pdl.value)
}"#;
    assert_data_eq!(
        run(&["ematch-convert-pdl-to-pdl-interp"], pattern),
        str![[r#"
module {
  pdl_interp.func @matcher(%arg0: !pdl.operation) {
    pdl_interp.check_operation_name of %arg0 is "t.add" -> ^bb2, ^bb1
  ^bb1:  // 7 preds: ^bb0, ^bb2, ^bb3, ^bb4, ^bb5, ^bb6, ^bb8
    pdl_interp.finalize
  ^bb2:  // pred: ^bb0
    pdl_interp.check_operand_count of %arg0 is 2 -> ^bb3, ^bb1
  ^bb3:  // pred: ^bb2
    pdl_interp.check_result_count of %arg0 is 0 -> ^bb4, ^bb1
  ^bb4:  // pred: ^bb3
    %0 = pdl_interp.get_operand 0 of %arg0
    pdl_interp.is_not_null %0 : !pdl.value -> ^bb5, ^bb1
  ^bb5:  // pred: ^bb4
    %1 = pdl_interp.get_operand 1 of %arg0
    pdl_interp.is_not_null %1 : !pdl.value -> ^bb6, ^bb1
  ^bb6:  // pred: ^bb5
    pdl_interp.apply_constraint "are_equivalent"(%1, %0 : !pdl.value, !pdl.value) -> ^bb7, ^bb1
  ^bb7:  // pred: ^bb6
    %2 = pdl_interp.apply_rewrite "get_class_representative"(%0 : !pdl.value) : !pdl.value
    pdl_interp.record_match @rewriters::@twice(%arg0, %2 : !pdl.operation, !pdl.value) : benefit(1), loc([%arg0]), root("t.add") -> ^bb8
  ^bb8:  // pred: ^bb7
    pdl_interp.branch ^bb1
  }
  module @rewriters {
    pdl_interp.func @twice(%arg0: !pdl.operation, %arg1: !pdl.value) {
      %0 = pdl_interp.apply_rewrite "get_class_result"(%arg1 : !pdl.value) : !pdl.value
      pdl_interp.apply_rewrite "twice"(%arg0, %0 : !pdl.operation, !pdl.value)
      pdl_interp.finalize
    }
  }
}

"#]]
    );
}
