use snapbox::{assert_data_eq, str};

use crate::support::{error, run};

const PASS: &[&str] = &["convert-pdl-to-match"];

#[test]
fn a_result_used_twice_is_checked_at_each_use() {
    let pattern = r#"
pdl.pattern @square : benefit(2) {
  %t = type
  %inner = operation "t.inner" -> (%t : !pdl.type)
  %r = result 0 of %inner
  %mul = operation "t.mul"(%r, %r : !pdl.value, !pdl.value)
  rewrite %mul with "square"(%r : !pdl.value)
}"#;
    assert_data_eq!(
        run(PASS, pattern),
        str![[r#"
module {
  module @rewriters {
    match.rewriter @square(%arg0: !pdl.operation, %arg1: !pdl.value) {
      apply_native_rewrite "square"(%arg0, %arg1 : !pdl.operation, !pdl.value)
    }
  }
  match.matcher @square root(%arg0: !pdl.operation) {
    has_name %arg0, "t.mul"
    check_operand_count %arg0 is 2
    check_result_count %arg0 is 0
    %0 = get_operand 0 of %arg0 : !match.optional<!pdl.value>
    %1 = is_not_null %0 : !pdl.value
    %2 = get_defining_op of %1 : !pdl.value -> !match.optional<!pdl.operation>
    %3 = is_not_null %2 : !pdl.operation
    %4 = get_result 0 of %3 : !match.optional<!pdl.value>
    %5 = is_not_null %4 : !pdl.value
    equal %5, %1 : !pdl.value
    has_name %3, "t.inner"
    check_operand_count %3 is 0
    check_result_count %3 is 1
    %6 = get_result 0 of %3 : !match.optional<!pdl.value>
    %7 = is_not_null %6 : !pdl.value
    %8 = get_value_type of %7 : !pdl.type
    %9 = get_operand 1 of %arg0 : !match.optional<!pdl.value>
    %10 = is_not_null %9 : !pdl.value
    equal %10, %1 : !pdl.value
    success @rewriters::@square benefit(2) (%arg0, %1 : !pdl.operation, !pdl.value)
  }
}

"#]]
    );
}

#[test]
fn a_second_root_is_found_among_the_users_of_a_shared_value() {
    let pattern = r#"
pdl.pattern @pair : benefit(1) {
  %x = operand
  %rest = operands
  %load = operation "t.load"(%x : !pdl.value)
  %store = operation "t.store"(%rest, %x : !pdl.range<value>, !pdl.value)
  rewrite %load { erase %store }
}"#;
    assert_data_eq!(
        run(PASS, pattern),
        str![[r#"
module {
  module @rewriters {
    match.rewriter @pair(%arg0: !pdl.operation) {
      erase %arg0
    }
  }
  match.matcher @pair root(%arg0: !pdl.operation) {
    has_name %arg0, "t.load"
    check_operand_count %arg0 is 1
    check_result_count %arg0 is 0
    %0 = get_operand 0 of %arg0 : !match.optional<!pdl.value>
    %1 = is_not_null %0 : !pdl.value
    %2 = get_users of %1
    foreach %arg1 in %2 : !pdl.range<operation> {
      %3 = get_operands 1 of %arg1 : !match.optional<!pdl.value>
      %4 = is_not_null %3 : !pdl.value
      equal %4, %1 : !pdl.value
      has_name %arg1, "t.store"
      check_operand_count %arg1 is at_least 1
      check_result_count %arg1 is 0
      %5 = get_operands 0 of %arg1 : !match.optional<!pdl.range<value>>
      %6 = is_not_null %5 : !pdl.range<value>
      success @rewriters::@pair benefit(1) (%arg1 : !pdl.operation)
    }
  }
}

"#]]
    );
}

#[test]
fn result_types_are_listed_inferred_or_taken_from_the_replaced_op() {
    let pattern = r#"
pdl.pattern @types : benefit(1) {
  %any = types
  %root = operation "t.old" -> (%any : !pdl.range<type>)
  rewrite %root {
    %one = attribute = 1 : i8
    %t = type
    %inferred = operation "arith.constant" {"value" = %one} -> (%t : !pdl.type)
    %listed = operation "t.listed" -> (%t : !pdl.type)
    %new = operation "t.new"
    replace %root with %new
  }
}"#;
    assert_data_eq!(
        run(PASS, pattern),
        str![[r#"
module {
  module @rewriters {
    match.rewriter @types(%arg0: !pdl.operation) {
      %0 = constant_attribute 1 : i8
      %1 = create_operation "arith.constant" {"value" = %0}  -> <inferred>
      %2 = pdl.result 0 of %1
      %3 = get_value_type of %2 : !pdl.type
      %4 = create_operation "t.listed"  -> (%3 : !pdl.type)
      %5 = pdl.results of %arg0 
      %6 = get_value_type of %5 : !pdl.range<type>
      %7 = create_operation "t.new"  -> (%6 : !pdl.range<type>)
      %8 = pdl.results of %7 
      replace %arg0 with (%8 : !pdl.range<value>)
    }
  }
  match.matcher @types root(%arg0: !pdl.operation) {
    has_name %arg0, "t.old"
    check_operand_count %arg0 is 0
    %0 = get_results of %arg0 : !match.optional<!pdl.range<value>>
    %1 = is_not_null %0 : !pdl.range<value>
    %2 = get_value_type of %1 : !pdl.range<type>
    success @rewriters::@types benefit(1) (%arg0 : !pdl.operation)
  }
}

"#]]
    );
}

#[test]
fn uses_are_replaced_in_the_forms_of_a_union() {
    let pattern = r#"
pdl.pattern @same : benefit(1) {
  %x = operand
  %root = operation "t.id"(%x : !pdl.value)
  rewrite %root {
    apply_native_rewrite "ematch.replace_uses"(%root, %x : !pdl.operation, !pdl.value)
  }
}"#;
    assert_data_eq!(
        run(&["convert-pdl-to-match", "ematchify"], pattern),
        str![[r#"
module {
  module @rewriters {
    match.rewriter @same(%arg0: !pdl.value, %arg1: !pdl.operation) {
      %0 = ematch.get_class_result %arg0
      %1 = create_range %0 : !pdl.value 
      ematch.union %arg1 : !pdl.operation, %1 : !pdl.range<value>
    }
  }
  match.matcher @same root(%arg0: !pdl.operation) {
    has_name %arg0, "t.id"
    check_operand_count %arg0 is 1
    check_result_count %arg0 is 0
    %0 = get_operand 0 of %arg0 : !match.optional<!pdl.value>
    %1 = is_not_null %0 : !pdl.value
    %2 = ematch.get_class_representative %1
    success @rewriters::@same benefit(1) (%2, %arg0 : !pdl.value, !pdl.operation)
  }
}

"#]]
    );
}

#[test]
fn roots_that_share_only_a_type_are_an_error() {
    let pattern = r#"pdl.pattern : benefit(1) {
  %t = type
  %a = operation "t.a" -> (%t : !pdl.type)
  %b = operation "t.b" -> (%t : !pdl.type)
  rewrite %a { erase %a }
}"#;
    assert_data_eq!(
        error(PASS, pattern),
        str![
            "line 4: 'pdl.operation' op expected a bindable user when defined in the matcher body of a `pdl.pattern`"
        ]
    );
}

#[test]
fn a_rewrite_cannot_use_what_nothing_binds() {
    let pattern = r#"pdl.pattern : benefit(1) {
  %root = operation "t.a"
  %t = type
  %free = attribute : %t
  rewrite %root { %new = operation "t.b" {"k" = %free} }
}"#;
    assert_data_eq!(
        error(PASS, pattern),
        str!["line 4: the rewrite uses this value, but nothing in the pattern binds it"]
    );
}

#[test]
fn a_taken_symbol_is_an_error() {
    assert_data_eq!(
        error(PASS, "module {\nmodule @rewriters {}\n}"),
        str!["line 2: cannot define the symbol @rewriters: the module already has it"]
    );
}
