//! E-graphs as MLIR: what saturation reads and writes.

use ematch::{Module, Optimizer, Patterns};
use snapbox::{assert_data_eq, str};

ematch::patterns! {
    struct Algebra;

    mul_one: arith.muli(x, 1) => x;
    double: arith.addi(x, x) => arith.shli(x, 1);
}

/// Saturates, and checks that doing so again, from the text, changes nothing.
fn saturated(text: &str) -> String {
    let [once, twice] = [1, 2].map(|times| {
        (0..times).fold(text.to_owned(), |text, _| {
            let mut module = Module::parse(&text).unwrap_or_else(|error| panic!("{error}"));
            Optimizer::new(&Algebra).saturate_in_place(&mut module).unwrap();
            module.to_string()
        })
    });
    assert_eq!(once, twice);
    once
}

#[test]
fn a_created_op_stands_before_its_root() {
    let text = "func.func @f(%x: i32) -> i32 {
      %0 = arith.addi %x, %x : i32
      return %0 : i32
    }";
    assert_data_eq!(
        saturated(text),
        str![[r#"
module {
  func.func @f(%arg0: i32) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %c1_i32 = arith.constant 1 : i32
      %1 = arith.shli %arg0, %c1_i32 : i32
      %2 = arith.addi %arg0, %arg0 : i32
      %3 = equivalence.class %2, %1 : i32
      equivalence.yield %3 : i32
    }
    return %0 : i32
  }
}

"#]]
    );
}

#[test]
fn an_inner_class_follows_an_outer_one_and_nothing_leaks_out() {
    let text = "func.func @f(%x: i32, %c: i1) -> i32 {
      %one = arith.constant 1 : i32
      %y = arith.subi %x, %one : i32
      %r = scf.if %c -> i32 {
        %same = arith.subi %x, %one : i32
        %0 = arith.muli %same, %one : i32
        scf.yield %0 : i32
      } else {
        scf.yield %y : i32
      }
      return %r : i32
    }";
    assert_data_eq!(
        saturated(text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i1) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %c1_i32 = arith.constant 1 : i32
      %1 = arith.subi %arg0, %c1_i32 : i32
      %2 = equivalence.class %1 : i32
      %3 = scf.if %arg1 -> (i32) {
        %4 = equivalence.graph -> (i32) {
          %5 = arith.muli %6, %c1_i32 : i32
          %6 = equivalence.class %5 leader %2 : i32
          equivalence.yield %6 : i32
        }
        scf.yield %4 : i32
      } else {
        equivalence.graph {
        }
        scf.yield %2 : i32
      }
      equivalence.yield %3 : i32
    }
    return %0 : i32
  }
}

"#]]
    );
}

#[test]
fn a_block_reaches_the_values_of_its_dominators_through_their_results() {
    let text = "func.func @f(%x: i32, %y: i32, %c: i1) -> i32 {
      %first = arith.subi %x, %y : i32
      cf.cond_br %c, ^left, ^right
    ^left:
      %again = arith.subi %x, %y : i32
      %mine = arith.andi %again, %y : i32
      return %mine : i32
    ^right:
      %twin = arith.andi %first, %y : i32
      return %twin : i32
    }";
    assert_data_eq!(
        saturated(text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i1) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %3 = arith.subi %arg0, %arg1 : i32
      equivalence.yield %3 : i32
    }
    cf.cond_br %arg2, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    %1 = equivalence.graph -> (i32) {
      %3 = arith.andi %0, %arg1 : i32
      equivalence.yield %3 : i32
    }
    return %1 : i32
  ^bb2:  // pred: ^bb0
    %2 = equivalence.graph -> (i32) {
      %3 = arith.andi %0, %arg1 : i32
      equivalence.yield %3 : i32
    }
    return %2 : i32
  }
}

"#]]
    );
}

#[test]
fn a_division_after_a_region_does_not_serve_one_inside_it() {
    let text = "func.func @f(%x: i32, %y: i32, %c: i1, %m: memref<i32>) -> i32 {
      scf.if %c {
        %0 = arith.divui %x, %y : i32
        memref.store %0, %m[] : memref<i32>
      }
      %1 = arith.divui %x, %y : i32
      %2 = arith.divui %x, %y : i32
      %3 = arith.subi %1, %2 : i32
      return %3 : i32
    }";
    assert_data_eq!(
        saturated(text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i1, %arg3: memref<i32>) -> i32 {
    %0 = equivalence.graph -> (i32) {
      scf.if %arg2 {
        equivalence.graph {
          %4 = arith.divui %arg0, %arg1 : i32
          %5 = equivalence.class %4 leader %2 : i32
          memref.store %5, %arg3[] : memref<i32>
        }
      }
      %1 = arith.divui %arg0, %arg1 : i32
      %2 = equivalence.class %1 : i32
      %3 = arith.subi %2, %2 : i32
      equivalence.yield %3 : i32
    }
    return %0 : i32
  }
}

"#]]
    );
}

#[test]
fn equal_ops_with_several_results_merge() {
    let text = "func.func @f(%x: i32, %y: i32) -> (i32, i32) {
      %one = arith.constant 1 : i32
      %also_x = arith.muli %x, %one : i32
      %a:2 = arith.mului_extended %x, %y : i32
      %b:2 = arith.mului_extended %also_x, %y : i32
      return %a#0, %b#1 : i32, i32
    }";
    assert_data_eq!(
        saturated(text),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32) -> (i32, i32) {
    %0:2 = equivalence.graph -> (i32, i32) {
      %1 = equivalence.class %arg0, %2 : i32
      %c1_i32 = arith.constant 1 : i32
      %2 = arith.muli %1, %c1_i32 : i32
      %low, %high = arith.mului_extended %1, %arg1 : i32
      equivalence.yield %low, %high : i32, i32
    }
    return %0#0, %0#1 : i32, i32
  }
}

"#]]
    );
}

#[test]
fn a_class_of_nothing_but_classes_is_an_error() {
    let text = "%r = equivalence.graph -> (i32) {
      %a = equivalence.class %b : i32
      %b = equivalence.class %a : i32
      equivalence.yield %a : i32
    }";
    let error = Optimizer::new(&Algebra).saturate(&Module::parse(text).unwrap()).unwrap_err();
    assert_eq!(error.message(), "this class holds only classes that hold no value");
    assert_eq!(error.line_and_column(), Some((2, 12)));
}

#[test]
fn a_rule_that_would_create_an_invalid_op_gets_a_warning() {
    let rule = r#"pdl.pattern : benefit(1) {
      %t = type
      %x = operand
      %old = operation "arith.divf"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      rewrite %old {
        %new = operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
        replace %old with %new
      }
    }"#;
    let text = "func.func @f(%x: f32) -> f32 {
      %0 = arith.divf %x, %x : f32
      return %0 : f32
    }";
    let (rule, mut module) = (Patterns::parse(rule).unwrap(), Module::parse(text).unwrap());
    let (optimizer, before) = (Optimizer::new(&rule), module.to_string());
    optimizer.run(&mut module).unwrap();
    assert_eq!(module.to_string(), before);
    let report = optimizer.saturate_in_place(&mut module).unwrap();
    assert!(report.warnings()[0].contains("an invalid 'arith.addi'"), "{report:?}");
    assert!(!module.to_string().contains("addi"), "{module}");
}
