//! Runs the real `mlir-opt`.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

/// What `mlir-opt` prints for this input, or else its complaint.
pub fn mlir_opt(input: &str, options: &[&str]) -> Result<String, String> {
    let folder = std::env::var_os("MLIR_BIN").unwrap_or("/usr/lib/llvm-22/bin".into());
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let output = Command::new(PathBuf::from(folder).join("mlir-opt"))
        .args(["--allow-unregistered-dialect", "--mlir-disable-threading"])
        .args(options)
        .stdin(file)
        .output()
        .expect("mlir-opt is in $MLIR_BIN");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
