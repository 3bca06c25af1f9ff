use snapbox::{assert_data_eq, str};

use crate::support::{error, run};

const PASS: &[&str] = &["match-combine-matchers"];

const THREE: &str = r#"
module @r {}
match.matcher root(%op: !pdl.operation) {
  %k = get_attribute "k" of %op : !match.optional<!pdl.attribute>
  %v = is_not_null %k : !pdl.attribute
  has_name %op, "t.a"
  success @r benefit(1) (%v : !pdl.attribute)
}
match.matcher @only_b root(%op: !pdl.operation) {
  has_name %op, "t.b"
  success @r benefit(2)
}
match.matcher root(%op: !pdl.operation) {
  has_name %op, "t.a"
  success @r benefit(3)
}"#;

#[test]
fn the_most_shared_question_comes_first_and_becomes_a_switch() {
    assert_data_eq!(
        run(PASS, THREE),
        str![[r#"
module {
  match.matcher @combined root(%arg0: !pdl.operation) {
    switch_op_name %arg0
    case "t.a" {
      success @r benefit(3)
      %0 = get_attribute "k" of %arg0 : !match.optional<!pdl.attribute>
      %1 = is_not_null %0 : !pdl.attribute
      success @r benefit(1) (%1 : !pdl.attribute)
    }
    case "t.b" {
      success @r benefit(2)
    }
  }
  module @r {
  }
}

"#]]
    );
}

#[test]
fn groups_are_named_after_their_root() {
    assert_data_eq!(
        run(&["match-combine-matchers=group-by-root"], THREE),
        str![[r#"
module {
  match.matcher @combined_t.a root(%arg0: !pdl.operation) {
    has_name %arg0, "t.a"
    success @r benefit(3)
    %0 = get_attribute "k" of %arg0 : !match.optional<!pdl.attribute>
    %1 = is_not_null %0 : !pdl.attribute
    success @r benefit(1) (%1 : !pdl.attribute)
  }
  match.matcher @only_b root(%arg0: !pdl.operation) {
    has_name %arg0, "t.b"
    success @r benefit(2)
  }
  module @r {
  }
}

"#]]
    );
}

#[test]
fn steps_whose_results_differ_in_type_stay_apart() {
    let matchers = r#"
module @r {}
match.matcher root(%op: !pdl.operation) {
  %one = get_operands 1 of %op : !match.optional<!pdl.value>
  %all = get_operands 1 of %op : !match.optional<!pdl.range<value>>
  %a = is_not_null %one : !pdl.value
  %b = is_not_null %all : !pdl.range<value>
  %n = "t.count"(%b) : (!pdl.range<value>) -> i32
  "t.check"(%n) {limit = 3} : (i32) -> ()
  success @r benefit(1) (%a : !pdl.value)
}"#;
    assert_data_eq!(
        run(PASS, matchers),
        str![[r#"
module {
  match.matcher root(%arg0: !pdl.operation) {
    %0 = get_operands 1 of %arg0 : !match.optional<!pdl.value>
    %1 = is_not_null %0 : !pdl.value
    %2 = get_operands 1 of %arg0 : !match.optional<!pdl.range<value>>
    %3 = is_not_null %2 : !pdl.range<value>
    %4 = "t.count"(%3) : (!pdl.range<value>) -> i32
    "t.check"(%4) {limit = 3 : i64} : (i32) -> ()
    success @r benefit(1) (%1 : !pdl.value)
  }
  module @r {
  }
}

"#]]
    );
}

#[test]
fn constraints_needed_in_opposite_orders_are_not_shared() {
    let matcher = |first: &str, second: &str| {
        format!(
            r#"match.matcher root(%op: !pdl.operation) {{
                 %a = apply_native_constraint "{first}"(%op : !pdl.operation) : !pdl.type
                 has_type %a, i32
                 %b = apply_native_constraint "{second}"(%op : !pdl.operation) : !pdl.type
                 success @r benefit(1) (%b : !pdl.type)
               }}"#
        )
    };
    let matchers = format!("module @r {{}} {} {}", matcher("f", "g"), matcher("g", "f"));
    assert_data_eq!(
        run(PASS, &matchers),
        str![[r#"
module {
  match.matcher @combined root(%arg0: !pdl.operation) {
    try {
      %0 = apply_native_constraint "f"(%arg0 : !pdl.operation) : !pdl.type
      has_type %0, i32
      %1 = apply_native_constraint "g"(%arg0 : !pdl.operation) : !pdl.type
      success @r benefit(1) (%1 : !pdl.type)
    }
    try {
      %0 = apply_native_constraint "g"(%arg0 : !pdl.operation) : !pdl.type
      has_type %0, i32
      %1 = apply_native_constraint "f"(%arg0 : !pdl.operation) : !pdl.type
      success @r benefit(1) (%1 : !pdl.type)
    }
  }
  module @r {
  }
}

"#]]
    );
}

#[test]
fn a_combined_matcher_cannot_be_combined_again() {
    assert_data_eq!(
        error(PASS, &run(PASS, THREE)),
        str!["line 3: combine-matchers does not support nested `try`/`switch_*` in input matchers"]
    );
}
