//! What the greedy driver folds before rules see it.

use ematch::{Greedy, Module};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use snapbox::{assert_data_eq, str};

use crate::support::{apply, mlir_opt_each, run_passes};

const PROGRAM: &str = "func.func @f(%x: i32, %y: f32) -> (i32, i32, i32, i32, f32, f32) {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %plus_zero = arith.constant 0.0 : f32
  %nine = arith.muli %three, %three : i32
  %same = arith.addi %zero, %x : i32
  %swapped = arith.muli %three, %x : i32
  %traps = arith.divsi %three, %zero : i32
  %kept = arith.addf %y, %plus_zero : f32
  %gone = arith.subf %y, %plus_zero : f32
  return %nine, %same, %swapped, %traps, %kept, %gone : i32, i32, i32, i32, f32, f32
}";

#[test]
fn constants_and_identities_fold_but_traps_and_signed_zeros_stay() {
    assert_data_eq!(
        apply("", PROGRAM),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: f32) -> (i32, i32, i32, i32, f32, f32) {
    %c0_i32 = arith.constant 0 : i32
    %c3_i32 = arith.constant 3 : i32
    %cst = arith.constant 0.000000e+00 : f32
    %c9_i32 = arith.constant 9 : i32
    %0 = arith.muli %arg0, %c3_i32 : i32
    %1 = arith.divsi %c3_i32, %c0_i32 : i32
    %2 = arith.addf %arg1, %cst : f32
    return %c9_i32, %arg0, %0, %1, %2, %arg1 : i32, i32, i32, i32, f32, f32
  }
}

"#]]
    );
}

#[test]
fn the_plain_result_stands_for_the_poison_of_a_flag() {
    let program = "func.func @f() -> (i8, i8) {
      %most = arith.constant 127 : i8
      %two = arith.constant 2 : i8
      %sum = arith.addi %most, %two overflow<nsw> : i8
      %half = arith.divui %most, %two exact : i8
      return %sum, %half : i8, i8
    }";
    assert!(apply("", program).contains("return %c-127_i8, %c63_i8"));
}

#[test]
fn folding_can_be_turned_off() {
    let mut module = Module::parse(PROGRAM).unwrap();
    let before = module.to_string();
    Greedy::new(&()).fold(false).run(&mut module).unwrap();
    assert_eq!(module.to_string(), before);
}

/// One op on constants and arguments, beside a pattern that never matches.
fn single_op(rng: &mut SmallRng) -> String {
    let integer = "addi subi muli andi ori xori shli shrsi shrui";
    let float = "addf subf mulf divf";
    let (ops, ty, values) = match rng.random_bool(0.7) {
        true => (integer, "i8", ["0", "1", "-1", "5"]),
        false => (float, "f32", ["0.0", "-0.0", "1.0", "2.5"]),
    };
    let op = ops.split(' ').collect::<Vec<_>>().choose(rng).unwrap().to_string();
    let [a, b] = [(); 2].map(|()| values.choose(rng).unwrap());
    let [left, right] = [(); 2].map(|()| ["%x", "%a", "%b"].choose(rng).unwrap());
    format!(
        r#"module @patterns {{
          pdl.pattern : benefit(1) {{ %0 = operation "t.none" rewrite %0 {{ erase %0 }} }}
        }}
        module @ir {{
          func.func @f(%x: {ty}) -> {ty} {{
            %a = arith.constant {a} : {ty}
            %b = arith.constant {b} : {ty}
            %r = arith.{op} {left}, {right} : {ty}
            return %r : {ty}
          }}
        }}
        "#
    )
}

#[test]
#[ignore = "needs mlir-opt"]
fn single_ops_fold_as_in_mlir() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let inputs: Vec<_> = (0..1000).map(|_| single_op(rng)).collect();
    for (input, theirs) in inputs.iter().zip(mlir_opt_each("--test-pdl-bytecode-pass", &inputs)) {
        let ours = run_passes(&["ematch-apply-pdl-interp"], input).unwrap();
        assert_eq!(ours, run_passes(&[], &theirs).unwrap(), "{input}");
    }
}
