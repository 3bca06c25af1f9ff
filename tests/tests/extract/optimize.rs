//! `Optimizer::run` on whole programs.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use ematch::library::{Library, Promises};
use ematch::{Costs, Module, Optimizer, Stop};

use crate::printed;

#[track_caller]
fn assert_becomes(text: &str, expected: &str) {
    let mut module = Module::parse(text).unwrap();
    Optimizer::new(&Library).run(&mut module).unwrap();
    module.verify().unwrap();
    assert_eq!(module.to_string(), printed(expected));
}

const SCALE: &str = "func.func @scale(%x: i32, %y: i32) -> i32 {
    %c8 = arith.constant 8 : i32
    %sum = arith.addi %x, %y : i32
    %back = arith.subi %sum, %y : i32
    %scaled = arith.muli %back, %c8 : i32
    return %scaled : i32
  }";

#[test]
fn a_run_says_what_it_gained_and_why_it_stopped() {
    let mut module = Module::parse(SCALE).unwrap();
    let outcome = Optimizer::new(&Library).run(&mut module).unwrap();
    assert!(outcome.to_string().starts_with("cost 11 -> 3; saturated after"), "{outcome}");
    assert_eq!(Costs::default().total(&module), 3);

    let once = module.to_string();
    let outcome = Optimizer::new(&Library).run(&mut module).unwrap();
    assert!(outcome.to_string().starts_with("no gain, cost 3;"), "{outcome}");
    assert_eq!(module.to_string(), once);
}

#[test]
fn costs_decide() {
    let mut module = Module::parse(SCALE).unwrap();
    let costs = Costs::default().with("arith.shli", 100);
    Optimizer::new(&Library).costs(costs).run(&mut module).unwrap();
    assert!(module.to_string().contains("arith.muli %arg0, %c8_i32"), "{module}");
}

#[test]
fn an_interrupted_run_gives_the_best_program_so_far() {
    let (mut module, flag) = (Module::parse(SCALE).unwrap(), AtomicBool::new(false));
    let optimizer = Optimizer::new(&Library).interrupt(&flag).on_iteration(|_| {
        flag.store(true, Ordering::Relaxed);
        ControlFlow::Continue(())
    });
    let outcome = optimizer.run(&mut module).unwrap();
    assert_eq!((outcome.saturation().stop(), outcome.cost_after()), (Stop::Interrupted, 3));
}

#[test]
fn an_interrupted_run_refines_nothing_more() {
    let text = "func.func @f(%x: i32, %y: i32) -> i32 {
      %product = arith.muli %x, %y overflow<nsw> : i32
      %quotient = arith.divsi %product, %y : i32
      return %quotient : i32
    }";
    for is_interrupted in [false, true] {
        let (mut module, flag) = (Module::parse(text).unwrap(), AtomicBool::new(is_interrupted));
        Optimizer::new(&Library).refinement(Promises).interrupt(&flag).run(&mut module).unwrap();
        assert_eq!(module.to_string().contains("arith.muli"), is_interrupted, "{module}");
    }
}

#[test]
fn an_op_that_stays_keeps_its_operand_order_flags_and_attributes() {
    assert_becomes(
        "func.func @f(%x: i32, %y: i32) -> i32 {
           %zero = arith.constant 0 : i32
           %same = arith.addi %x, %zero : i32
           %r = arith.muli %y, %same overflow<nsw> {note = 1 : i8} : i32
           return %r : i32
         }",
        "func.func @f(%x: i32, %y: i32) -> i32 {
           %r = arith.muli %y, %x overflow<nsw> {note = 1 : i8} : i32
           return %r : i32
         }",
    );
}

#[test]
fn a_new_op_has_the_location_of_the_one_that_it_replaces() {
    let text = SCALE.replace("%c8 : i32\n", "%c8 : i32 loc(\"scale.c\":7:3)\n");
    let mut module = Module::parse(&text).unwrap();
    Optimizer::new(&Library).run(&mut module).unwrap();
    let ops = module.pre_order(module.root()).into_iter().map(|op| &module[op]);
    let location = ops.filter(|op| op.name == "arith.shli").find_map(|op| op.location.clone());
    assert_eq!(location.unwrap().to_string(), r#"loc("scale.c":7:3)"#);
}

#[test]
fn a_block_reuses_what_dominates_it_and_nothing_else() {
    assert_becomes(
        "func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
           %early = arith.muli %x, %y : i32
           cf.cond_br %c, ^left, ^right
         ^left:
           %again = arith.muli %y, %x : i32
           %l = arith.divsi %again, %y : i32
           return %l : i32
         ^right:
           %r = arith.divsi %early, %y : i32
           return %r : i32
         }",
        "func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
           %early = arith.muli %x, %y : i32
           cf.cond_br %c, ^left, ^right
         ^left:
           %l = arith.divsi %early, %y : i32
           return %l : i32
         ^right:
           %r = arith.divsi %early, %y : i32
           return %r : i32
         }",
    );
}

/// An `extf` of `%x`, and then a second conversion.
fn through(from: &str, wide: &str, second: &str, to: &str) -> String {
    format!(
        "func.func @f(%x: {from}) -> {to} {{
           %wide = arith.extf %x : {from} to {wide}
           %r = arith.{second} %wide : {wide} to {to}
           return %r : {to}
         }}"
    )
}

#[test]
fn two_float_conversions_become_one_in_the_direction_of_their_widths() {
    for (from, cast, to) in
        [("tf32", "truncf", "f16"), ("f16", "extf", "tf32"), ("f8E5M2", "extf", "f16")]
    {
        let direct = format!(
            "func.func @f(%x: {from}) -> {to} {{
               %r = arith.{cast} %x : {from} to {to}
               return %r : {to}
             }}"
        );
        assert_becomes(&through(from, "f32", "truncf", to), &direct);
    }
}

#[test]
fn a_float_extension_that_loses_values_stays() {
    for text in [
        through("f8E8M0FNU", "f16", "truncf", "f8E8M0FNU"),
        through("f8E8M0FNU", "f16", "extf", "f32"),
        through("f6E2M3FN", "f8E5M2", "truncf", "f6E2M3FN"),
        "func.func @f(%x: f8E8M0FNU, %y: f8E8M0FNU) -> i1 {
           %a = arith.extf %x : f8E8M0FNU to f16
           %b = arith.extf %y : f8E8M0FNU to f16
           %r = arith.cmpf oeq, %a, %b : f16
           return %r : i1
         }"
        .into(),
    ] {
        assert_becomes(&text, &text);
    }
}

#[test]
fn an_integer_that_saturates_a_small_float_is_still_rounded() {
    let text = "func.func @f(%x: i8) -> f6E2M3FN {
        %float = arith.sitofp %x : i8 to f6E2M3FN
        %r = math.floor %float : f6E2M3FN
        return %r : f6E2M3FN
      }";
    assert_becomes(text, text);
}

#[test]
fn a_comparison_of_an_integer_without_bits_stays() {
    let text = "func.func @f(%x: i0) -> i1 {
        %bound = arith.constant 1.5 : f32
        %float = arith.sitofp %x : i0 to f32
        %r = arith.cmpf olt, %float, %bound : f32
        return %r : i1
      }";
    assert_becomes(text, text);
}

#[test]
fn a_function_within_one_that_gets_a_second_attempt_counts_once() {
    let text = format!(
        "func.func @outer(%a: i32) -> i32 {{
           builtin.module {{ {SCALE} }}
           %zero = arith.constant 0 : i32
           %trap = arith.divui %a, %zero : i32
           return %trap : i32
         }}"
    );
    let mut module = Module::parse(&text).unwrap();
    let outcome = Optimizer::new(&Library).explain(true).run(&mut module).unwrap();
    assert_eq!((outcome.functions(), outcome.explanations().len()), (2, 1));
}

#[test]
fn two_loads_around_a_store_that_may_alias_stay_two() {
    let text = "func.func @f(%m: memref<i32>, %other: memref<i32>, %x: i32) -> i32 {
        %before = memref.load %m[] : memref<i32>
        memref.store %x, %other[] : memref<i32>
        %after = memref.load %m[] : memref<i32>
        %r = arith.subi %before, %after : i32
        return %r : i32
      }";
    assert_becomes(text, text);
}

#[test]
fn nothing_is_shared_with_a_region_that_may_be_isolated() {
    let program = |body: &str| {
        format!(
            r#"func.func @f() -> i32 {{
                 %outer = arith.constant 0 : i32
                 "test.kernel"() ({{ ^entry(%x: i32): {body} "test.end"(%r) : (i32) -> () }}) : () -> ()
                 return %outer : i32
               }}"#
        )
    };
    assert_becomes(
        &program("%r = arith.subi %x, %x : i32"),
        &program("%r = arith.constant 0 : i32"),
    );
}

#[test]
fn a_rule_that_matches_each_op_of_a_large_function_once_is_not_banned() {
    ematch::patterns! {
        struct Double;
        double: arith.muli(x, 2) => arith.addi(x, x);
    }
    let links = (0..1500).map(|it| format!("%v{} = arith.muli %v{it}, %two : i32\n", it + 1));
    let text = format!(
        "func.func @f(%v0: i32) -> i32 {{ %two = arith.constant 2 : i32 {} return %v1500 : i32 }}",
        links.collect::<String>()
    );
    let mut module = Module::parse(&text).unwrap();
    let outcome = Optimizer::new(&Double).max_iterations(1).run(&mut module).unwrap();
    assert_eq!(outcome.cost_after(), 1500 * 2);
}

#[test]
fn threads_change_nothing() {
    let functions = (0..200).map(|number| SCALE.replace("@scale", &format!("@f{number}")));
    let module = Module::parse(&functions.collect::<String>()).unwrap();
    let [one, two] = [1, 2].map(|threads| {
        let mut module = module.clone();
        let outcome = Optimizer::new(&Library).threads(threads).run(&mut module).unwrap();
        assert_eq!(outcome.improved_functions(), 200);
        module.to_string()
    });
    assert_eq!(one, two);
}

#[test]
fn rules_that_merge_two_constants_are_an_error_and_change_nothing() {
    ematch::patterns! {
        struct Wrong;
        zero: arith.subi(_, _) => 0;
        one: arith.subi(_, _) => 1;
    }
    let mut module = Module::parse(SCALE).unwrap();
    let error = Optimizer::new(&Wrong).run(&mut module).unwrap_err();
    assert!(error.message().contains("0 : i32") && error.message().contains("1 : i32"), "{error}");
    assert_eq!(module.to_string(), printed(SCALE));
}

#[test]
fn fresh_graphs_are_taken_and_saturated_ones_are_not() {
    let optimizer = Optimizer::new(&Library);
    let mut fresh = Module::parse(SCALE).unwrap();
    crate::run(&mut fresh, &["equivalence-insert-graph"]).unwrap();
    let mut saturated = fresh.clone();
    assert_eq!(optimizer.run(&mut fresh).unwrap().cost_after(), 3);

    optimizer.saturate_in_place(&mut saturated).unwrap();
    let error = optimizer.run(&mut saturated).unwrap_err();
    assert!(error.message().contains("an e-graph that holds choices"), "{error}");
}
