//! What the ignored tests need beside Rust: MLIR's own programs, and the folder `../shared`.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

/// A path in `../shared`.
pub fn shared(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../shared", path].iter().collect()
}

/// A path in the folder of MLIR's programs, which `MLIR_BIN` names.
pub fn mlir_tool(name: &str) -> PathBuf {
    std::env::var_os("MLIR_BIN").map_or("/usr/lib/llvm-22/bin".into(), PathBuf::from).join(name)
}

/// What one of MLIR's programs prints for an input, or else its complaint.
pub fn try_mlir(tool: &str, arguments: &[&str], input: &str) -> Result<String, String> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let output = Command::new(mlir_tool(tool)).args(arguments).stdin(file).output();
    let output = output.expect("the tool is in $MLIR_BIN");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// What one of MLIR's programs prints for an input that it must accept.
pub fn run_mlir(tool: &str, arguments: &[&str], input: &str) -> String {
    try_mlir(tool, arguments, input).unwrap_or_else(|complaint| panic!("{tool}: {complaint:.2000}"))
}

/// What the `mlir-opt` of MLIR 19, in the folder that `OLDER_MLIR_BIN` names, makes of an input.
pub fn older_mlir_opt(arguments: &[&str], input: &str) -> Result<String, String> {
    let folder = std::env::var("OLDER_MLIR_BIN").unwrap_or("/usr/lib/llvm-19/bin".into());
    let arguments = [&["--allow-unregistered-dialect", "--mlir-disable-threading"], arguments];
    try_mlir(&format!("{folder}/mlir-opt"), &arguments.concat(), input)
}
