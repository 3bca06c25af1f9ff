//! Runs the real `mlir-opt` and `mlir-runner`.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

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

fn folder() -> PathBuf {
    std::env::var_os("MLIR_BIN").map_or("/usr/lib/llvm-22/bin".into(), PathBuf::from)
}

fn tool(name: &str, arguments: &[&str], input: &str) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let output = Command::new(folder().join(name)).args(arguments).arg(file.path()).output();
    let output = output.expect("the tool is in $MLIR_BIN");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{name}: {}: {complaint:.2000}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// What `mlir-opt` prints. It must accept the input.
pub fn mlir_opt(arguments: &[&str], input: &str) -> String {
    tool("mlir-opt", &[&["--mlir-disable-threading"], arguments].concat(), input)
}

/// What a module's `@main` shows, when it is compiled at a level such as `-O2`.
pub fn run_main(module: &str, level: &str) -> Vec<i64> {
    let library = folder().join("../lib/libmlir_c_runner_utils.so");
    let library = format!("--shared-libs={}", library.display());
    let arguments = [level, "--entry-point-result=void", &library];
    let output = tool("mlir-runner", &arguments, &mlir_opt(&LOWERING, module));
    output.lines().map(|line| line.parse().unwrap()).collect()
}
