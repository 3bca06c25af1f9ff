use snapbox::{assert_data_eq, str};

use crate::support::run;

const DOUBLE_NEGATION: &str = r#"
pdl.pattern @double_negation : benefit(1) {
  %x = operand
  %t = types
  %inner = operation "t.neg"(%x : !pdl.value) -> (%t : !pdl.range<type>)
  %y = result 0 of %inner
  %outer = operation "t.neg"(%y : !pdl.value) -> (%t : !pdl.range<type>)
  rewrite %outer {
    replace %outer with (%x : !pdl.value)
    erase %inner
  }
}"#;

#[test]
fn a_defining_op_is_any_member_and_a_replacement_is_a_union() {
    assert_data_eq!(
        run(&["convert-pdl-to-match", "ematchify"], DOUBLE_NEGATION),
        str![[r#"
module {
  module @rewriters {
    match.rewriter @double_negation(%arg0: !pdl.value, %arg1: !pdl.operation, %arg2: !pdl.operation) {
      %0 = ematch.get_class_result %arg0
      %1 = create_range %0 : !pdl.value 
      ematch.union %arg1 : !pdl.operation, %1 : !pdl.range<value>
    }
  }
  match.matcher @double_negation root(%arg0: !pdl.operation) {
    has_name %arg0, "t.neg"
    check_operand_count %arg0 is 1
    %0 = get_operand 0 of %arg0 : !match.optional<!pdl.value>
    %1 = is_not_null %0 : !pdl.value
    %2 = ematch.get_class_vals %1
    foreach %arg1 in %2 : !pdl.range<value> {
      %3 = get_defining_op of %arg1 : !pdl.value -> !match.optional<!pdl.operation>
      %4 = is_not_null %3 : !pdl.operation
      %5 = get_result 0 of %4 : !match.optional<!pdl.value>
      %6 = is_not_null %5 : !pdl.value
      %7 = ematch.get_class_result %6
      ematch.equivalent %7, %1
      has_name %4, "t.neg"
      check_operand_count %4 is 1
      %8 = get_operand 0 of %4 : !match.optional<!pdl.value>
      %9 = is_not_null %8 : !pdl.value
      %10 = get_results of %4 : !match.optional<!pdl.range<value>>
      %11 = is_not_null %10 : !pdl.range<value>
      %12 = ematch.get_class_results %11
      %13 = get_value_type of %12 : !pdl.range<type>
      %14 = get_results of %arg0 : !match.optional<!pdl.range<value>>
      %15 = is_not_null %14 : !pdl.range<value>
      %16 = ematch.get_class_results %15
      %17 = get_value_type of %16 : !pdl.range<type>
      equal %17, %13 : !pdl.range<type>
      %18 = ematch.get_class_representative %9
      success @rewriters::@double_negation benefit(1) (%18, %arg0, %4 : !pdl.value, !pdl.operation, !pdl.operation)
    }
  }
}

"#]]
    );
}

#[test]
fn a_class_is_known_only_in_the_scope_of_its_null_check() {
    let matcher = r#"
module @r {}
match.matcher private @m root(%root: !pdl.operation) {
  %optional = get_result 0 of %root : !match.optional<!pdl.value>
  try {
    %a = is_not_null %optional : !pdl.value
    equal %a, %a : !pdl.value
    success @r benefit(1)
  }
  %b = is_not_null %optional : !pdl.value
  equal %b, %b : !pdl.value
  success @r benefit(2) (%b : !pdl.value)
} attributes {kept}"#;
    assert_data_eq!(
        run(&["ematchify", "convert-ematch-to-match"], matcher),
        str![[r#"
module {
  module @r {
  }
  match.matcher private @m root(%arg0: !pdl.operation) {
    %0 = get_result 0 of %arg0 : !match.optional<!pdl.value>
    try {
      %3 = is_not_null %0 : !pdl.value
      %4 = apply_native_rewrite "get_class_result"(%3 : !pdl.value) : !pdl.value
      apply_native_constraint "are_equivalent"(%4, %4 : !pdl.value, !pdl.value)
      success @r benefit(1)
    }
    %1 = is_not_null %0 : !pdl.value
    %2 = apply_native_rewrite "get_class_result"(%1 : !pdl.value) : !pdl.value
    apply_native_constraint "are_equivalent"(%2, %2 : !pdl.value, !pdl.value)
    success @r benefit(2) (%1 : !pdl.value)
  } attributes {kept}
}

"#]]
    );
}
