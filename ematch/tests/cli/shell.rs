//! A shell in an empty folder, with `ematch-opt` on its path.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub const IDENTITY: &str = "func.func @id(%x: i32) -> i32 {\n  return %x : i32\n}\n";

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A shell whose folder holds `in.mlir`.
    pub fn with_input(text: impl AsRef<[u8]>) -> Self {
        let shell = Self::new();
        fs::write(shell.folder().join("in.mlir"), text).unwrap();
        shell
    }

    /// Puts the files of `tests/formats` into the folder.
    pub fn copy_fixtures(&self) {
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), self.folder().join(entry.file_name())).unwrap();
        }
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// What a script prints on both streams, followed by its status if that is not 0.
    pub fn run(&self, script: &str) -> String {
        match self.output_and_status(script) {
            (output, 0) => output,
            (output, status) => format!("{output}[status {status}]\n"),
        }
    }

    pub fn output_and_status(&self, script: &str) -> (String, i32) {
        let tools = Path::new(env!("CARGO_BIN_EXE_ematch-opt")).parent().unwrap();
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1\n{script}")])
            .env("PATH", format!("{}:{}", tools.display(), env::var("PATH").unwrap()))
            .current_dir(self.folder())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        (String::from_utf8_lossy(&output.stdout).into_owned(), output.status.code().unwrap())
    }
}
