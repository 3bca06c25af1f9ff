//! Runs the real `mlir-opt` and `mlir-runner`.

use ematch_tests::outside::{mlir_tool, run_mlir};

/// Defines `@show`, which prints an `i64` on a line of its own.
pub const SHOW: &str = "
func.func private @printI64(i64)
func.func private @printNewline()
func.func @show(%value: i64) attributes {no_inline} {
  call @printI64(%value) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
";

/// `--arith-expand` comes second, since its `minimumf` ignores the sign of a zero.
const LOWERING: [&str; 7] = [
    "--convert-arith-to-llvm",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

/// What `mlir-opt` prints. It must accept the input.
pub fn mlir_opt(arguments: &[&str], input: &str) -> String {
    run_mlir("mlir-opt", &[&["--mlir-disable-threading"], arguments].concat(), input)
}

/// What a module's `@main` shows, when it is compiled at a level such as `-O2`.
pub fn run_main(module: &str, level: &str) -> Vec<i64> {
    let library = mlir_tool("../lib/libmlir_c_runner_utils.so");
    let library = format!("--shared-libs={}", library.display());
    let arguments = [level, "--entry-point-result=void", &library];
    let output = run_mlir("mlir-runner", &arguments, &mlir_opt(&LOWERING, module));
    output.lines().map(|line| line.parse().unwrap()).collect()
}
