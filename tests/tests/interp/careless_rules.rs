//! A rule cannot create an op that its description forbids, nor touch one that it does not cover.

use ematch::analysis::{KnownBits, Ranges};
use ematch::natives::{Context, Value};
use ematch::{Error, Greedy, Module, Natives, Optimizer, Patterns, Rules};

use crate::support::{apply, run_passes, run_pure};

const SELECTS: &str = "
func.func @floats(%c: i1, %a: f32, %b: f32) -> f32 {
  %r = arith.select %c, %a, %b : f32
  return %r : f32
}
func.func @integers(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = arith.select %c, %a, %b : i32
  return %r : i32
}";

/// A rule for `select` with this right-hand side. With `range`, no plan covers its left side.
fn careless(range: bool, right_side: &str) -> String {
    let rest = if range { "%rest = operands" } else { "%b = operand" };
    let (last, kind) = if range { ("%rest", "!pdl.range<value>") } else { ("%b", "!pdl.value") };
    format!(
        r#"pdl.pattern @careless : benefit(1) {{
          %t = type  %c = operand  %a = operand  {rest}
          %root = operation "arith.select"(%c, %a, {last} : !pdl.value, !pdl.value, {kind}) -> (%t : !pdl.type)
          rewrite %root {{ {right_side} }}
        }}"#
    )
}

const XOR: &str = r#"%new = operation "arith.xori"(%a, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new"#;

/// The e-nodes that each function gains, and the warnings.
fn growth(rules: &dyn Rules, program: &str) -> (Vec<usize>, Vec<String>) {
    let saturated = Optimizer::new(&rules).saturate(&Module::parse(program).unwrap()).unwrap();
    let report = saturated.report();
    let gains = report.graphs().iter().map(|it| it.size().nodes() - it.input().nodes());
    (gains.collect(), report.warnings().to_vec())
}

fn assert_one_refusal(warnings: &[String], op: &str) {
    let [warning] = warnings else { panic!("{warnings:?}") };
    assert!(warning.starts_with("rule 'careless' at "), "{warning}");
    assert!(warning.contains(&format!("would create an invalid '{op}'")), "{warning}");
}

fn xor_with_itself(cx: &mut Context<'_>, value: Value) -> Result<Value, Error> {
    let op = cx.create_inferred("arith.xori", &[value, value], &[])?;
    Ok(cx.results(op)[0])
}

ematch::patterns! {
    struct Compiled;
    careless: arith.select(_, a, _) => arith.xori(a, a);
}

#[test]
fn only_the_ill_typed_match_is_dropped_in_every_form_of_a_rule() {
    let in_rust = r#"%new = apply_native_rewrite "xor"(%a : !pdl.value) : !pdl.value
        replace %root with (%new : !pdl.value)"#;
    let mut forms: Vec<Box<dyn Rules>> = vec![Box::new(Compiled)];
    for (range, right_side) in [(false, XOR), (true, XOR), (false, in_rust), (true, in_rust)] {
        let rules = Patterns::parse(&careless(range, right_side)).unwrap();
        forms.push(Box::new(rules.with_natives(Natives::new().rewrite("xor", xor_with_itself))));
    }
    for rules in &forms {
        let (gains, warnings) = growth(rules, SELECTS);
        assert_eq!(gains, [0, 1]);
        assert_one_refusal(&warnings, "arith.xori");

        let mut module = Module::parse(SELECTS).unwrap();
        let report = Greedy::new(rules).fold(false).run(&mut module).unwrap();
        assert_one_refusal(&report.warnings, "arith.xori");
        let text = module.to_string();
        assert!(text.contains("arith.select %arg0, %arg1, %arg2 : f32"), "{text}");
        assert!(text.contains("arith.xori %arg1, %arg1 : i32"), "{text}");
    }
}

#[test]
fn one_head_is_checked_for_each_type_of_its_operands() {
    let widen = r#"pdl.pattern @careless : benefit(1) {
      %t = type  %x = operand
      %root = operation "arith.index_cast"(%x : !pdl.value) -> (%t : !pdl.type)
      %index = result 0 of %root
      %narrow = type : i16
      %back = operation "arith.index_cast"(%index : !pdl.value) -> (%narrow : !pdl.type)
      rewrite %back {
        %new = operation "arith.extsi"(%x : !pdl.value) -> (%narrow : !pdl.type)
        replace %back with %new
      }
    }"#;
    let casts = |ty| {
        format!(
            "func.func @from_{ty}(%x: {ty}) -> i16 {{
              %0 = arith.index_cast %x : {ty} to index
              %1 = arith.index_cast %0 : index to i16
              return %1 : i16
            }}\n"
        )
    };
    let (gains, warnings) =
        growth(&Patterns::parse(widen).unwrap(), &["i8", "i32", "i4"].map(casts).concat());
    assert_eq!(gains, [1, 0, 1]);
    assert_one_refusal(&warnings, "arith.extsi");
}

#[test]
fn a_missing_property_or_operand_is_a_fault_too() {
    for (op, operands) in
        [("arith.cmpi", "%a, %a : !pdl.value, !pdl.value"), ("arith.addi", "%a : !pdl.value")]
    {
        let new = format!(
            r#"%new = operation "{op}"({operands}) -> (%t : !pdl.type) replace %root with %new"#
        );
        let program = "func.func @f(%c: i1, %a: i1, %b: i1) -> i1 {
          %r = arith.select %c, %a, %b : i1
          return %r : i1
        }";
        let (gains, warnings) = growth(&Patterns::parse(&careless(false, &new)).unwrap(), program);
        assert_eq!(gains, [0]);
        assert_one_refusal(&warnings, op);
    }
}

ematch::patterns! {
    struct Knowing;
    analysis KnownBits;
    analysis Ranges;

    bits: arith.negf(x) if cx.fact::<KnownBits>(x).is_some_and(|it| it.constant().is_some() || it.is_non_negative()) => x;
    range: arith.negf(x) if cx.fact::<Ranges>(x).is_some_and(|it| it.constant().is_some() || it.is_non_negative()) => x;
}

#[test]
fn integer_analyses_know_nothing_of_a_float() {
    let program = "func.func @f(%c: i1) -> f32 {
      %zero = arith.constant 0.0 : f32
      %same = arith.select %c, %zero, %zero : f32
      %r = arith.negf %same : f32
      return %r : f32
    }";
    let saturated = Optimizer::new(&Knowing).saturate(&Module::parse(program).unwrap()).unwrap();
    let graph = &saturated.report().graphs()[0];
    assert_eq!(graph.size(), graph.input());
}

#[test]
fn the_greedy_driver_leaves_an_op_with_an_undeclared_property_alone() {
    let double_negation = r#"pdl.pattern : benefit(1) {
      %x = operand  %t = type
      %inner = operation "arith.negf"(%x : !pdl.value) -> (%t : !pdl.type)
      %negated = result 0 of %inner
      %outer = operation "arith.negf"(%negated : !pdl.value) -> (%t : !pdl.type)
      rewrite %outer { replace %outer with (%x : !pdl.value) }
    }"#;
    let program = r#"func.func @f(%x: f32) -> (f32, f32, f32, f32) {
      %plain = arith.negf %x : f32
      %as_root = "arith.negf"(%plain) <{mode = 1}> : (f32) -> f32
      %odd = "arith.negf"(%x) <{mode = 1}> : (f32) -> f32
      %as_operand = arith.negf %odd : f32
      %one = arith.constant 1.0 : f32
      %not_folded = "arith.negf"(%one) <{mode = 1}> : (f32) -> f32
      %odd_one = "arith.constant"() <{value = 1.0 : f32, mode = 1}> : () -> f32
      %no_constant = arith.negf %odd_one : f32
      return %as_root, %as_operand, %not_folded, %no_constant : f32, f32, f32, f32
    }"#;
    let both = format!("module @patterns {{ {double_negation} }} module @ir {{ {program} }}");
    for text in [apply(double_negation, program), run_passes(&["ematch-optimize"], &both).unwrap()]
    {
        assert_eq!(text.matches("arith.negf").count(), 6, "{text}");
        assert_eq!(text.matches("mode = 1").count(), 4, "{text}");
    }
}

#[test]
fn a_created_op_takes_the_spelling_of_the_program() {
    let module = |spelling| {
        format!(
            r#"module @patterns {{
              pdl.pattern : benefit(1) {{
                %x = operand  %t = type
                %root = operation "t.twice"(%x : !pdl.value) -> (%t : !pdl.type)
                rewrite %root {{
                  %two = attribute = 2
                  %new = operation "t.scale"(%x : !pdl.value) {{"by" = %two}} -> (%t : !pdl.type)
                  replace %root with %new
                }}
              }}
            }}
            module @ir {{
              func.func @f(%x: i32, %y: i32) -> (i32, i32, i32) {{
                %0 = "t.scale"(%x) {spelling} : (i32) -> i32
                %1 = "t.twice"(%x) : (i32) -> i32
                %2 = "t.twice"(%y) : (i32) -> i32
                return %0, %1, %2 : i32, i32, i32
              }}
            }}"#
        )
    };
    for spelling in ["<{by = 2 : i64}>", "{by = 2 : i64}"] {
        let text = run_pure(&["equivalence-insert-graph", "ematch-saturate"], &module(spelling));
        let text = text.unwrap();
        assert_eq!(text.matches("t.scale").count(), 2, "{text}");
        assert_eq!(text.matches(&format!(") {spelling} :")).count(), 2, "{text}");
    }
}
