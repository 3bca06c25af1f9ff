//! The `optimize` example and the shipped program, run by `mlir-runner` before and after.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use ematch::library::Library;
use ematch::{Module, Optimizer};

use crate::mlir::{SHOW, run_main};

const CHECKSUM: &str = include_str!("../../../examples/programs/checksum.mlir");

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// What the example prints for a file, and the costs that it reports. `cargo test` has built it.
fn optimize(file: &Path) -> (String, [u64; 2]) {
    let test = std::env::current_exe().unwrap();
    let output =
        Command::new(test.ancestors().nth(2).unwrap().join("examples/optimize")).arg(file).output();
    let output = output.expect("build the examples first, with `cargo build --examples`");
    let [text, report] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{report}");
    let costs: Vec<u64> = report.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    (text, costs.try_into().unwrap())
}

/// The results of the function `name`, whose arguments and results are `i32`s but for any `index`.
fn results(module: &str, name: &str, arguments: &[(&str, i32)], count: usize) -> Vec<i64> {
    let printed = Module::parse(module).unwrap().to_string().replace("@main", "@unused");
    let mut text = printed.trim_end().strip_suffix('}').unwrap().to_string() + SHOW;
    text += "func.func @main() {\n";
    for (number, (ty, value)) in arguments.iter().enumerate() {
        writeln!(text, "%a{number} = arith.constant {value} : {ty}").unwrap();
    }
    let names: Vec<_> = (0..arguments.len()).map(|it| format!("%a{it}")).collect();
    let types: Vec<_> = arguments.iter().map(|it| it.0).collect();
    let (names, types, outputs) =
        (names.join(", "), types.join(", "), vec!["i32"; count].join(", "));
    writeln!(text, "%r:{count} = call @{name}({names}) : ({types}) -> ({outputs})").unwrap();
    for number in 0..count {
        writeln!(text, "%w{number} = arith.extui %r#{number} : i32 to i64").unwrap();
        writeln!(text, "call @show(%w{number}) : (i64) -> ()").unwrap();
    }
    run_main(&(text + "return\n}\n}\n"), "-O0")
}

fn optimized_checksum() -> String {
    let mut module = Module::parse(CHECKSUM).unwrap();
    Optimizer::new(&Library).run(&mut module).unwrap();
    module.to_string()
}

#[test]
fn the_checksum_loses_its_products_and_divisions() {
    let text = optimized_checksum();
    for op in ["muli", "divsi", "remui", "subi"] {
        assert!(CHECKSUM.contains(op) && !text.contains(op), "{text}");
    }
}

#[test]
#[ignore = "needs the MLIR tools"]
fn the_checksum_stays_the_same() {
    let run = |text: &str| results(text, "checksum", &[("index", 1000), ("i32", 7)], 1);
    assert_eq!(run(&optimized_checksum()), run(CHECKSUM));
}

#[test]
#[ignore = "needs the MLIR tools and Python"]
fn the_example_keeps_the_values_of_sha256() {
    let folder = tempfile::tempdir().unwrap();
    let mut convert = Command::new(root().join("benches/to-mlir"));
    convert.arg(root().join("benches/workloads/peephole")).arg(folder.path());
    assert!(convert.status().unwrap().success());
    let file = folder.path().join("input.mlir");
    let (after, [cost_before, cost_after]) = optimize(&file);
    assert!(cost_after < cost_before, "{cost_before} -> {cost_after}");
    println!("cost {cost_before} -> {cost_after}");

    // Eight words of state, and six blocks of sixteen.
    let arguments: Vec<_> =
        (1..=104).map(|it: i32| ("i32", it.wrapping_mul(0x6A09_E667))).collect();
    let run = |text: &str| results(text, "sha256", &arguments, 8);
    assert_eq!(run(&after), run(&std::fs::read_to_string(file).unwrap()));
}
