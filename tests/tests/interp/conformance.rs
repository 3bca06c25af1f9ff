//! The conformance file that needs a command with natives of its own.

use std::process::{Command, Stdio};

use crate::support::{conformance_file, mlir_tool};

#[test]
#[ignore = "needs FileCheck and ../shared"]
fn llvms_tests_of_native_functions_pass() {
    let file = &conformance_file("llvm/Rewrite/pdl-bytecode-natives.mlir");
    let mut opt = Command::new(env!("CARGO_BIN_EXE_opt_with_natives"))
        .args([file, "-ematch-apply-pdl-interp", "-split-input-file"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = opt.stdout.take().unwrap();
    let checked = Command::new(mlir_tool("FileCheck")).arg(file).stdin(output).status().unwrap();
    assert!(opt.wait().unwrap().success() && checked.success());
}
