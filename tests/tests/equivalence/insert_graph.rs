use ematch_runtime::program::stored::insert_graphs;
use snapbox::{assert_data_eq, str};

use crate::{after, assert_unchanged};

#[test]
fn a_loop_with_a_store_is_entered_and_only_used_arguments_get_a_class() {
    let text = "
        func.func @fill(%unused: i1, %n: index, %m: memref<?xindex>) {
          scf.for %i = %n to %n step %n {
            memref.store %i, %m[%i] : memref<?xindex>
          }
          return
        }";
    assert_data_eq!(
        after(insert_graphs, text),
        str![[r#"
module {
  func.func @fill(%arg0: i1, %arg1: index, %arg2: memref<?xindex>) {
    equivalence.graph {
      %0 = equivalence.class %arg1 : index
      %1 = equivalence.class %arg2 : memref<?xindex>
      scf.for %arg3 = %0 to %0 step %0 {
        equivalence.graph {
          %2 = equivalence.class %arg3 : index
          memref.store %2, %1[%2] : memref<?xindex>
        }
      }
    }
    return
  }
}

"#]]
    );
}

#[test]
fn a_block_yields_what_other_blocks_use() {
    let text = "
        func.func @f(%go: i1, %x: i32) -> i32 {
          %square = arith.muli %x, %x : i32
          %cube = arith.muli %square, %x : i32
          cf.br ^first(%square : i32)
        ^last:
          return %sum : i32
        ^first(%y: i32):
          %partial = arith.addi %square, %cube : i32
          %sum = arith.addi %partial, %y : i32
          cf.cond_br %go, ^first(%x : i32), ^last
        }";
    assert_data_eq!(
        after(insert_graphs, text),
        str![[r#"
module {
  func.func @f(%arg0: i1, %arg1: i32) -> i32 {
    %0:4 = equivalence.graph -> (i32, i32, i1, i32) {
      %4 = equivalence.class %arg0 : i1
      %5 = equivalence.class %arg1 : i32
      %6 = arith.muli %5, %5 : i32
      %7 = arith.muli %6, %5 : i32
      equivalence.yield %6, %7, %4, %5 : i32, i32, i1, i32
    }
    cf.br ^bb2(%0#0 : i32)
  ^bb1:  // pred: ^bb2
    %1 = equivalence.graph -> (i32) {
      equivalence.yield %3#2 : i32
    }
    return %1 : i32
  ^bb2(%2: i32):  // 2 preds: ^bb0, ^bb2
    %3:3 = equivalence.graph -> (i1, i32, i32) {
      %4 = equivalence.class %2 : i32
      %5 = arith.addi %0#0, %0#1 : i32
      %6 = arith.addi %5, %4 : i32
      equivalence.yield %0#2, %0#3, %6 : i1, i32, i32
    }
    cf.cond_br %3#0, ^bb2(%3#1 : i32), ^bb1
  }
}

"#]]
    );
}

#[test]
fn a_block_that_never_runs_gets_no_graph() {
    let text = "
        func.func @f(%x: i32) -> i32 {
          return %x : i32
        ^never:
          %cycle = arith.addi %cycle, %x : i32
          return %cycle : i32
        }";
    assert_data_eq!(
        after(insert_graphs, text),
        str![[r#"
module {
  func.func @f(%arg0: i32) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %2 = equivalence.class %arg0 : i32
      equivalence.yield %2 : i32
    }
    return %0 : i32
  ^bb1:  // no predecessors
    %1 = arith.addi %1, %0 : i32
    return %1 : i32
  }
}

"#]]
    );
}

#[test]
fn regions_of_unknown_ops_are_entered_unless_they_hold_a_cycle() {
    let text = r#"
        "my.func"() <{sym_name = "f", function_type = () -> ()}> ({
          "my.circuit"() ({
            %wire = "my.register"(%wire) : (i1) -> i1
            "my.end"() : () -> ()
          }, {
            %one = arith.constant 1 : i32
            "my.end"(%one) : (i32) -> ()
          }, {}) : () -> ()
          "my.return"() : () -> ()
        }) : () -> ()"#;
    assert_data_eq!(
        after(insert_graphs, text),
        str![[r#"
module {
  "my.func"() <{function_type = () -> (), sym_name = "f"}> ({
    equivalence.graph {
      "my.circuit"() ({
        %0 = "my.register"(%0) : (i1) -> i1
        "my.end"() : () -> ()
      }, {
        %0 = equivalence.graph -> (i32) {
          %c1_i32 = arith.constant 1 : i32
          equivalence.yield %c1_i32 : i32
        }
        "my.end"(%0) : (i32) -> ()
      }, {
      }) : () -> ()
    }
    "my.return"() : () -> ()
  }) : () -> ()
}

"#]]
    );
}

#[test]
fn patterns_and_declarations_are_left_alone() {
    let text = "
        func.func private @declared(i32) -> i32
        pdl_interp.func @matcher(%op: !pdl.operation) {
          pdl_interp.finalize
        }
        module @patterns {
          func.func @helper() {
            return
          }
        }";
    assert_unchanged(insert_graphs, text);
}
