//! Text from other versions of MLIR.

use ematch_runtime::ir::{Attribute, Dialects, Effects, Module, Source};
use ematch_tests::outside::older_mlir_opt;

use crate::{GENERIC, fixtures, print, reprint};

fn function(op: &str) -> String {
    format!("func.func @f(%arg0: i32) {{\n%0 = {op}\n%1 = {op}\nreturn\n}}")
}

fn is_refused(text: &str, is_strict: bool) -> bool {
    let mut dialects = Dialects::default();
    dialects.set_strict(is_strict);
    Module::parse_with(Source::new("in.mlir", text), &dialects).is_err()
}

#[test]
fn an_op_that_does_not_fit_is_kept_as_it_came_with_one_warning() {
    for (op, reason) in [
        (r#""arith.later"(%arg0) : (i32) -> i32"#, "its dialect has no such op"),
        (r#""arith.addi"(%arg0) : (i32) -> i32"#, "expected 2 operands, but found 1"),
        (
            r#""arith.cmpi"(%arg0, %arg0) {predicate = 99 : i64} : (i32, i32) -> i1"#,
            "failed to satisfy",
        ),
        (
            r#""arith.addi"(%arg0, %arg0) <{overflowFlags = #arith.overflow<later>}> : (i32, i32) -> i32"#,
            "invalid attribute",
        ),
    ] {
        let module = Module::parse(&function(op)).unwrap();
        assert!(module.to_string().contains(&format!("%1 = {op}\n")), "{module}");
        let [warning] = &module.warnings()[..] else { panic!("one warning for {op}") };
        assert!(warning.to_string().starts_with("<input>:2:6: warning: 'arith."), "{warning}");
        assert!(warning.message().contains(reason), "{warning}");
        assert_eq!(module.effects(module.pre_order(module.root())[2]), Effects::Ordered);
        assert!(is_refused(&function(op), true));
    }
}

#[test]
fn wrong_types_and_the_essential_dialects_stay_errors() {
    for op in [
        r#""arith.addf"(%arg0, %arg0) : (i32, i32) -> i32"#,
        r#""func.later"() : () -> i32"#,
        r#""func.call"() : () -> i32"#,
        r#""equivalence.later"() : () -> i32"#,
        r#""pdl.type"(%arg0) : (i32) -> !pdl.type"#,
    ] {
        assert!(is_refused(&function(op), false), "{op}");
    }
}

#[test]
fn a_loop_and_its_terminator_may_each_be_of_another_version() {
    for (on_loop, on_yield) in [(" <{later}>", ""), ("", " <{later}>")] {
        let text = format!(
            r#"func.func @f(%n: index) {{
              "scf.for"(%n, %n, %n){on_loop} ({{
              ^bb0(%i: index):
                "scf.yield"(){on_yield} : () -> ()
              }}) : (index, index, index) -> ()
              return
            }}"#
        );
        assert_eq!(reprint(&reprint(&text, &[]), &[GENERIC]), reprint(&text, &[GENERIC]));
    }
}

#[test]
fn booleans_may_take_a_byte_each() {
    let dense =
        |data: &str, count| format!("dense<{data}> : tensor<{count}xi1>").parse::<Attribute>();
    assert_eq!(dense("\"0x010001\"", 3).unwrap(), dense("[true, false, true]", 3).unwrap());
    assert_eq!(dense("\"0x01\"", 9).unwrap(), dense("true", 9).unwrap());
    assert_eq!(dense("\"0x01\"", 2).unwrap(), dense("[true, false]", 2).unwrap());
    assert!(dense("\"0x010002\"", 3).is_err());
}

/// MLIR 22 renumbered the kinds, so only their numbers mean the same on both sides of a pipe.
#[test]
#[ignore = "needs MLIR 19's mlir-opt"]
fn the_kinds_of_an_atomic_update_survive_a_generic_pipe() {
    let update = |kind| format!("memref.atomic_rmw {kind} %x, %m[] : (i32, memref<i32>) -> i32\n");
    let updates = ["addi", "andi", "assign", "maxs", "minu", "muli", "ori"].map(update).concat();
    let program = format!("func.func @f(%x: i32, %m: memref<i32>) {{\n{updates}return\n}}");
    let piped = reprint(&older_mlir_opt(&[GENERIC], &program).unwrap(), &[GENERIC]);
    assert_eq!(older_mlir_opt(&[], &piped), older_mlir_opt(&[], &program));
}

#[test]
#[ignore = "needs MLIR 19's mlir-opt"]
fn what_mlir_19_prints_comes_back_the_same() {
    let mut count = 0;
    let functions = fixtures::ALL.iter().flat_map(|(custom, _)| {
        let aliases = &custom[..custom.find("module").unwrap()];
        let ops = custom.lines().filter(|line| line.starts_with("    ") && !line.ends_with('{'));
        let header = custom.lines().find(|line| line.contains("func @") && line.ends_with('{'));
        let single =
            move |op| Some(format!("{aliases}{}\n{op}\n\"t.end\"() : () -> ()\n}}", header?));
        ops.step_by(2).filter_map(single).chain([custom.to_string()])
    });
    for generic in functions.filter_map(|text| older_mlir_opt(&[GENERIC], &text).ok()) {
        let piped = print(&Module::parse(&generic).unwrap(), &[GENERIC]);
        assert_eq!(older_mlir_opt(&[GENERIC], &piped), Ok(generic));
        count += 1;
    }
    assert!(count > 50, "only {count} programs are valid in MLIR 19");
}

#[test]
fn a_property_is_printed_where_another_version_had_it() {
    for op in [
        r#""linalg.index"() {dim = 0 : i64} : () -> index"#,
        r#""llvm.intr.ldexp"(%arg0, %arg0) : (i32, i32) -> i32"#,
    ] {
        assert!(reprint(&function(op), &[GENERIC]).contains(op), "{op}");
    }
}

#[test]
fn a_terminator_is_printed_after_an_opaque_op_of_its_name() {
    let text = r#"transform.sequence failures(propagate) {
        ^bb0(%op: !transform.any_op):
          %0 = "transform.yield"() : () -> !transform.any_op
          transform.yield
        }"#;
    assert_eq!(crate::reprint(text, &[]).matches("yield").count(), 2);
}
