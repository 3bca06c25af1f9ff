//! Rules that prove two different constants equal.

use ematch::analysis::ConstantFolding;
use ematch::{Module, Optimizer};
use snapbox::{assert_data_eq, str};

use crate::function;

ematch::patterns! {
    struct Careless;
    sub_comm: arith.subi(a, b) => arith.subi(b, a);
}

fn difference() -> Module {
    function(
        "%5 = arith.constant 5 : i32
         %3 = arith.constant 3 : i32
         %0 = arith.subi %5, %3 : i32
         %1 = arith.subi %3, %5 : i32
         return %0, %1",
    )
}

#[test]
fn saturation_stops_only_if_asked() {
    let optimizer = Optimizer::new(&Careless).analysis::<ConstantFolding>();
    assert!(optimizer.saturate(&difference()).is_ok());
    let error = optimizer.check_constants(true).saturate(&difference()).unwrap_err();
    assert_data_eq!(
        error.to_string(),
        str![[r#"
<input>:1:1: error: the rules prove the constants 2 : i32 and -2 : i32 equal, so one of them is wrong
func.func @f(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
^
<input>:1:1: note: in @f, 2 : i32 equals -2 : i32:
    2
  = arith.subi(5, 3)  by the analysis ConstantFolding backwards
  = arith.subi(3, 5)  by sub_comm at [..]
  = -2                by the analysis ConstantFolding
<input>:1:1: note: a strict `RuleChecker` looks for wrong rules
"#]]
    );
}

#[test]
fn a_run_always_stops_and_leaves_the_module() {
    let optimizer = Optimizer::new(&Careless).analysis::<ConstantFolding>();
    let mut module = difference();
    let error = optimizer.run(&mut module).unwrap_err().to_string();
    assert!(error.contains("by sub_comm"), "{error}");
    assert_eq!(module.to_string(), difference().to_string());
}

#[test]
fn a_stored_class_of_two_constants_is_found_before_any_rule_runs() {
    let module = function(
        "%r = equivalence.graph -> (i32) {
           %1 = arith.constant 1 : i32
           %2 = arith.constant 2 : i32
           %x = equivalence.class %1, %2 : i32
           equivalence.yield %x : i32
         }
         return %r",
    );
    let optimizer = Optimizer::new(&Careless).max_iterations(0).check_constants(true);
    let error = optimizer.saturate(&module).unwrap_err().to_string();
    assert!(error.contains("= 2  by the class at"), "{error}");
}

#[test]
fn two_nans_are_no_clash() {
    let module = Module::parse(
        "func.func @f() -> f32 {
           %r = equivalence.graph -> (f32) {
             %1 = arith.constant 0x7FC00000 : f32
             %2 = arith.constant 0xFFC00001 : f32
             %x = equivalence.class %1, %2 : f32
             equivalence.yield %x : f32
           }
           return %r : f32
         }",
    );
    Optimizer::new(&Careless).check_constants(true).saturate(&module.unwrap()).unwrap();
}

#[test]
fn a_constant_that_only_folding_finds_clashes_too() {
    ematch::patterns! {
        struct Swapping;
        analysis ematch::analysis::ConstantFolding;
        swap: arith.subi(a, b) => arith.subi(b, a);
    }
    let mut module = Module::parse(
        "func.func @f() -> i32 {
           %five = arith.constant 5 : i32
           %three = arith.constant 3 : i32
           %0 = arith.subi %five, %three : i32
           return %0 : i32
         }",
    )
    .unwrap();
    let error = Optimizer::new(&Swapping).run(&mut module).unwrap_err().to_string();
    assert!(error.contains("prove the constants") && error.contains("by swap"), "{error}");
}
