//! `equivalence-graph-contains` and `ematch-saturate-benchmark`.

use ematch::Module;
use ematch_runtime::passes::{self, Context};
use snapbox::{assert_data_eq, str};

use crate::support::{ALWAYS, interp, run_passes, run_pure};

/// A pattern for an op on one operand, `%x`, with more statements.
fn unary(name: &str, op: &str, more: &str) -> String {
    format!(
        r#"pdl.pattern @{name} : benefit(1) {{
          %x = operand
          %types = types
          %op = operation "{op}"(%x : !pdl.value) -> (%types : !pdl.range<type>)
          {more}
          rewrite %op with "unused"
        }}"#
    )
}

fn on_argument(index: usize) -> String {
    format!(r#"apply_native_constraint "is_arg_{index}"(%x : !pdl.value)"#)
}

/// The report on a function of `%a: i32, %b: i32` that holds one graph.
fn report(patterns: &[String], graph: &str) -> String {
    let text = format!(
        "module @patterns {{ {} }}
        module @ir {{
          func.func @f(%a: i32, %b: i32) -> i32 {{
            %graph = equivalence.graph -> (i32) {{ {graph} }}
            return %graph : i32
          }}
        }}",
        patterns.concat()
    );
    let output = run_pure(&["equivalence-graph-contains"], &text).unwrap();
    let (report, module) = output.split_once("module {").unwrap();
    let program = |text: &str| text.split_once("module @ir").unwrap().1.to_owned();
    assert_eq!(program(module), program(&run_passes(&[], &text).unwrap()), "the program changed");
    report.into()
}

/// What a pass says on standard error.
fn messages(name: &str, options: &str, module: &mut Module) -> Vec<String> {
    let pass = passes::built_in().into_iter().find(|pass| pass.name() == name).unwrap();
    let mut context = Context::default();
    pass.run(module, &pass.parse_options(options).unwrap(), &mut context).unwrap();
    context.take_messages().iter().map(|message| message.message().into()).collect()
}

#[test]
fn every_match_counts_but_only_a_yielded_root_is_contained() {
    let patterns = [
        unary("top", "t.top", ""),
        unary("inner", "t.inner", ""),
        unary("Absent", "t.absent", ""),
        unary("dead", "t.dead", ""),
        unary("second", "t.pair", ""),
    ];
    let graph = r#"%0 = "t.inner"(%a) : (i32) -> i32
        %1 = "t.top"(%0) : (i32) -> i32
        %2 = "t.top"(%1) : (i32) -> i32
        %3 = "t.dead"(%b) : (i32) -> i32
        %4:2 = "t.pair"(%b) : (i32) -> (i32, i32)
        %class = equivalence.class %4#1, %2 : i32
        equivalence.yield %class : i32"#;
    assert_data_eq!(
        report(&patterns, graph),
        str![[r#"
Pattern containment results:
  @Absent: not contained (0 matches)
  @dead: not contained (1 match)
  @inner: not contained (1 match)
  @second: contained (1 match)
  @top: contained (2 matches)

"#]]
    );
}

#[test]
fn is_arg_looks_through_a_class_and_means_the_functions_argument() {
    let patterns = [0, 1, 7].map(|it| unary(&format!("arg{it}"), "t.use", &on_argument(it)));
    let graph = r#"%same = "t.same"(%b) : (i32) -> i32
        %class = equivalence.class %same, %b : i32
        %0 = "t.use"(%class) : (i32) -> i32
        scf.for %own = %a to %b step %b : i32 {
          %inner = equivalence.graph -> (i32) {
            %1 = "t.use"(%own) : (i32) -> i32
            equivalence.yield %1 : i32
          }
        }
        equivalence.yield %0 : i32"#;
    assert_data_eq!(
        report(&patterns, graph),
        str![[r#"
Pattern containment results:
  @arg0: not contained (0 matches)
  @arg1: contained (1 match)
  @arg7: not contained (0 matches)

"#]]
    );
}

#[test]
fn an_inner_yield_counts_through_its_leader() {
    let graph = r#"%0 = "t.outer"(%a) : (i32) -> i32
        %leader = equivalence.class %0 : i32
        %inner = equivalence.graph -> (i32) {
          %1 = "t.inner"(%a) : (i32) -> i32
          %class = equivalence.class %1 leader %leader : i32
          equivalence.yield %class : i32
        }
        equivalence.yield %inner : i32"#;
    assert!(
        report(&[unary("outer", "t.outer", "")], graph).contains("@outer: contained (1 match)")
    );
}

#[test]
fn only_a_rewriter_that_the_matcher_names_has_a_line() {
    let spare =
        "module @rewriters { pdl_interp.func @spare(%0: !pdl.value) { pdl_interp.finalize }";
    let rules = interp(ALWAYS, "pdl_interp.erase %root").replace("module @rewriters {", spare);
    let expected = "Pattern containment results:\n  @rule: not contained (0 matches)\n";
    assert_eq!(report(&[rules], "equivalence.yield %a : i32"), expected);
}

#[test]
fn a_pattern_for_an_op_outside_the_e_graph_gets_a_warning() {
    let rules = ["t.unknown", "memref.load", "func.call"].map(|op| {
        format!(
            r#"pdl.pattern : benefit(1) {{ %all = operands  %types = types
              %op = operation "{op}"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
              rewrite %op {{ erase %op }} }}"#
        )
    });
    let program = r#"func.func @f(%m: memref<i32>) -> i32 {
      %0 = memref.load %m[] : memref<i32>
      %1 = "t.unknown"(%0) : (i32) -> i32
      return %1 : i32
    }"#;
    let text = format!("module @patterns {{ {} }} module @ir {{ {program} }}", rules.concat());
    let text = run_passes(&["equivalence-insert-graph"], &text).unwrap();
    let lowered = run_passes(&["ematch-convert-pdl-to-pdl-interp"], &text).unwrap();
    for pass in ["ematch-saturate", "equivalence-graph-contains"] {
        for input in [&text, &lowered] {
            let warnings = messages(pass, "", &mut Module::parse(input).unwrap());
            assert_data_eq!(
                warnings.join("\n"),
                str![[r#"
no rule matches an unregistered op, [..] --assume-pure=t.unknown
no rule matches 'memref.load' in an e-graph, [..]
"#]]
            );
        }
    }
}

#[test]
fn an_empty_patterns_file_gets_a_warning() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let options = format!("patterns-file={{{}}}", file.path().display());
    let warnings = messages("ematch-apply-pdl-interp", &options, &mut Module::parse("").unwrap());
    assert_data_eq!(warnings.concat(), str!["the patterns file [..] holds no pattern"]);
}

#[test]
fn the_benchmark_times_each_phase_and_changes_only_the_patterns() {
    let pdl = r#"pdl.pattern @twice : benefit(1) {
      %t = type
      %x = operand
      %old = operation "arith.negf"(%x : !pdl.value) -> (%t : !pdl.type)
      rewrite %old { %new = operation "math.absf"(%x : !pdl.value) -> (%t : !pdl.type) }
    }"#;
    let program = "func.func @f(%x: f32) -> f32 { %0 = arith.negf %x : f32  return %0 : f32 }";
    let text = format!("module @patterns {{ {pdl} }} module @ir {{ {program} }}");
    let text = run_passes(&["equivalence-insert-graph"], &text).unwrap();
    let lowered = run_passes(&["ematch-convert-pdl-to-pdl-interp"], &text).unwrap();
    for input in [&text, &lowered] {
        let mut module = Module::parse(input).unwrap();
        let table = messages("ematch-saturate-benchmark", "num-runs=3", &mut module).remove(0);
        assert_eq!(module.to_string(), lowered);
        let rows = table.lines().skip_while(|line| !line.starts_with("phase")).skip(1);
        let times =
            |row: &str| row.split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect();
        let rows: Vec<Vec<f64>> = rows.map(times).collect();
        assert!(
            rows.len() > 3 && rows.iter().all(|row| row.len() == 3 && row.is_sorted()),
            "{table}"
        );
    }
}

#[test]
fn equal_ops_are_not_merged_first() {
    let graph = r#"%0 = "t.neg"(%a) : (i32) -> i32
        %1 = "t.neg"(%a) : (i32) -> i32
        equivalence.yield %1 : i32"#;
    assert_eq!(
        report(&[unary("negation", "t.neg", "")], graph),
        "Pattern containment results:\n  @negation: contained (2 matches)\n"
    );
}

#[test]
fn is_arg_never_means_the_argument_of_an_inner_region() {
    let text = format!(
        r#"module @patterns {{ {} }}
        module @ir {{
          func.func @f(%a: f32) -> f32 {{
            %r = "u.map"(%a) ({{
            ^bb0(%element: f32):
              %inner = arith.negf %element : f32
              "u.yield"(%inner) : (f32) -> ()
            }}) : (f32) -> f32
            %outer = arith.negf %a : f32
            %sum = arith.addf %r, %outer : f32
            return %sum : f32
          }}
        }}"#,
        unary("negated", "arith.negf", &on_argument(0))
    );
    let output = run_passes(&["equivalence-insert-graph", "equivalence-graph-contains"], &text);
    let output = output.unwrap();
    assert!(output.contains("@negated: not contained (1 match)"), "{output}");
}

#[test]
fn the_representative_is_a_member_and_has_no_other_members() {
    let graph = r#"%one = "t.one"() : () -> i32
        %class = equivalence.class %one, %a, %b : i32
        %root = "t.root"(%class) : (i32) -> i32
        equivalence.yield %root : i32"#;
    let tests = "%class = pdl_interp.get_operand 0 of %root
        %first = ematch.get_class_representative %class
        %members = ematch.get_class_vals %first
        pdl_interp.foreach %member : !pdl.value in %members {
          pdl_interp.are_equal %first, %member : !pdl.value -> ^same, ^next
        ^same:
          pdl_interp.record_match @rewriters::@rule(%root : !pdl.operation) : benefit(1), loc([%root]) -> ^next
        ^next:
          pdl_interp.continue
        } -> ^end";
    for class_of_member in ["%first", "%class"] {
        let tests =
            tests.replace("get_class_vals %first", &format!("get_class_vals {class_of_member}"));
        let found = report(&[interp(&tests, "")], graph);
        assert!(found.contains("@rule: contained (1 match)"), "{found}");
    }
}
