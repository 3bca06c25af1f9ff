//! The files in `tests/formats` were written for or by version 0.1. Every later version must open
//! them, so they are never updated: a new version of a format gets a new file.

use ematch::extract::Snapshot;
use serde_json::Value;

use crate::shell::Shell;

fn run(script: &str) -> String {
    let shell = Shell::new();
    shell.copy_fixtures();
    shell.run(script)
}

/// What `program.mlir` comes to.
fn optimised() -> String {
    let text =
        run("ematch-opt program.mlir --ematch-optimize=patterns-file=rules.mlir 2>/dev/null");
    assert_eq!(text.matches("arith.").count(), 2, "{text}");
    text
}

#[test]
fn an_e_graph_with_or_without_choices() {
    let extract = "--equivalence-extract=remove-graphs";
    let saturate =
        "--ematch-saturate='patterns-file=rules.mlir max-iters=9' --equivalence-select-dag";
    assert_eq!(run(&format!("ematch-opt egraph.mlir {saturate} {extract}")), optimised());
    assert_eq!(run(&format!("ematch-opt selected.mlir {extract}")), optimised());
}

#[test]
fn an_e_graph_as_json() {
    let snapshot = Snapshot::from_json("egraph.json", &run("cat egraph.json")).unwrap();
    assert_eq!(snapshot.to_problem().graph().nodes().count(), 12);
}

#[test]
fn lowered_patterns() {
    for file in ["match.mlir", "pdl_interp.mlir"] {
        let script =
            format!("ematch-opt program.mlir --ematch-optimize=patterns-file={file} 2>/dev/null");
        assert_eq!(run(&script), optimised());
    }
}

#[test]
fn a_cost_file() {
    let options = "patterns-file=rules.mlir cost-file=costs.json";
    let remark =
        run(&format!("ematch-opt program.mlir --ematch-optimize='{options}' -o /dev/null"));
    assert!(remark.contains("cost 20 -> 11;"), "{remark}");
}

#[test]
fn a_dialect_description() {
    let ops = "%0 = gates.constant 5 : i4 %1 = gates.all inverted %0, %0 : i4";
    let generic =
        run(&format!("echo '{ops}' | ematch-opt --dialect gates.dialect --mlir-print-op-generic"));
    assert!(
        generic.contains(r#""gates.all"(%0, %0) <{mode = 1 : i64}> : (i4, i4) -> i4"#),
        "{generic}"
    );
}

#[test]
fn statistics_keep_every_field_that_they_had() {
    fn holds(new: &Value, old: &Value) -> bool {
        match old {
            Value::Object(fields) => fields.iter().all(|(name, old)| holds(&new[name], old)),
            Value::Array(items) => items.iter().enumerate().all(|(at, old)| holds(&new[at], old)),
            _ => new == old,
        }
    }
    let new = run("ematch-opt program.mlir --equivalence-insert-graph -o /dev/null 2>/dev/null \
         --ematch-saturate='patterns-file=rules.mlir max-iters=1 stats-file=/dev/stdout'");
    let [new, old] = [new, run("cat stats.json")].map(|text| text.parse::<Value>().unwrap());
    assert!(holds(&new, &old), "{new}");
}
