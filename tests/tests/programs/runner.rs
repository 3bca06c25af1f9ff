//! Passes many programs at once through the real `mlir-opt` and `mlir-runner`.

use std::collections::HashSet;
use std::fmt::Write;

use ematch_tests::outside::{mlir_tool, try_mlir};

use crate::generator::INPUTS;

const SPLIT: &str = "// -----\n";

/// `--arith-expand` comes after `--convert-arith-to-llvm`, since its `minimumf` ignores the sign of a zero.
pub const LOWERING: [&str; 11] = [
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-arith-to-llvm",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-to-llvm",
    "--convert-index-to-llvm",
    "--convert-cf-to-llvm",
    "--reconcile-unrealized-casts",
];

/// Defines what the programs call. `@attempt` runs one, and then ends the line that it has shown.
const RUNTIME: &str = r#"
llvm.func @printI64(i64)
llvm.func @printComma()
llvm.func @printNewline()
llvm.func @_setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.func @_longjmp(!llvm.ptr, i32)
llvm.mlir.global internal @start(dense<0> : tensor<128xi64>) {alignment = 16} : !llvm.array<128 x i64>

llvm.func @show(%value: i64) attributes {no_inline} {
  llvm.call @printI64(%value) : (i64) -> ()
  llvm.call @printComma() : () -> ()
  llvm.return
}

llvm.func @leave() attributes {no_inline} {
  %start = llvm.mlir.addressof @start : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_longjmp(%start, %one) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
}

llvm.func @attempt(%program: !llvm.ptr, %a: i64, %b: i64, %c: i64) attributes {no_inline} {
  %start = llvm.mlir.addressof @start : !llvm.ptr
  %word = llvm.call @_setjmp(%start) : (!llvm.ptr) -> i32
  %has_left = llvm.trunc %word : i32 to i1
  llvm.cond_br %has_left, ^end, ^run
^run:
  %result = llvm.call %program(%a, %b, %c) : !llvm.ptr, (i64, i64, i64) -> i64
  llvm.call @show(%result) : (i64) -> ()
  llvm.br ^end
^end:
  llvm.call @printNewline() : () -> ()
  llvm.return
}
"#;

/// What `mlir-opt` makes of each module, all of which it must accept.
pub fn mlir_opt_each(passes: &[&str], modules: &[String]) -> Result<Vec<String>, String> {
    let options =
        ["--split-input-file", "--allow-unregistered-dialect", "--mlir-disable-threading"];
    let output = try_mlir("mlir-opt", &[&options, passes].concat(), &modules.join(SPLIT))?;
    Ok(output.split(SPLIT).map(String::from).collect())
}

/// For each program in `llvm` and each of the inputs, what it shows. `level` is as in `-O2`.
pub fn run_each(
    seeds: &[u64],
    modules: &[String],
    level: &str,
) -> Result<Vec<Vec<Vec<i64>>>, String> {
    let library =
        format!("--shared-libs={}", mlir_tool("../lib/libmlir_c_runner_utils.so").display());
    let arguments = [level, "--entry-point-result=void", &library];
    let output = try_mlir("mlir-runner", &arguments, &link(seeds, modules))?;
    let shown = |line: &str| line.split_terminator(", ").map(|it| it.parse().unwrap()).collect();
    let runs: Vec<Vec<i64>> = output.lines().map(shown).collect();
    assert_eq!(runs.len(), seeds.len() * INPUTS.len());
    Ok(runs.chunks(INPUTS.len()).map(<[_]>::to_vec).collect())
}

/// One module with all programs, and a `@main` that runs each on all inputs.
fn link(seeds: &[u64], modules: &[String]) -> String {
    let (mut text, mut declared) = (RUNTIME.to_string(), HashSet::new());
    for line in modules.iter().flat_map(|it| it.lines()).filter(|it| it.starts_with("  ")) {
        let is_declaration = line.starts_with("  llvm.func") && !line.ends_with('{');
        let is_defined = line.contains("@show(") || line.contains("@leave_if(");
        if let Some((word, _)) =
            line.trim().strip_prefix("llvm.call @leave_if(").and_then(|it| it.split_once(')'))
        {
            // LLVM's back end may move a division above a call, but not above a branch.
            let id = text.len();
            writeln!(text, "%leaves{id} = llvm.trunc {word} : i64 to i1").unwrap();
            writeln!(text, "llvm.cond_br %leaves{id}, ^leave{id}, ^stay{id}\n^leave{id}:").unwrap();
            writeln!(text, "llvm.call @leave() : () -> ()\nllvm.unreachable\n^stay{id}:").unwrap();
        } else if !is_declaration || (!is_defined && declared.insert(line)) {
            text.extend([line, "\n"]);
        }
    }
    text += "llvm.func @main() {\n";
    for (row, inputs) in INPUTS.iter().enumerate() {
        for (name, value) in ["a", "b", "c"].iter().zip(inputs) {
            writeln!(text, "%{name}{row} = llvm.mlir.constant({value} : i64) : i64").unwrap();
        }
    }
    for seed in seeds {
        writeln!(text, "%p{seed} = llvm.mlir.addressof @p{seed} : !llvm.ptr").unwrap();
        for row in 0..INPUTS.len() {
            let call = format!("llvm.call @attempt(%p{seed}, %a{row}, %b{row}, %c{row})");
            writeln!(text, "{call} : (!llvm.ptr, i64, i64, i64) -> ()").unwrap();
        }
    }
    text + "llvm.return\n}\n"
}
