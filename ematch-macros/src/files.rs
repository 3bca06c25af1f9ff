//! The files that a rule set names, and the texts that it keeps for run time.

use std::io::ErrorKind;
use std::path::PathBuf;

use ematch_runtime::ir::{Error, Source};
use syn::LitStr;

use crate::errors::bail;

/// A text that the generated code holds.
pub struct File {
    pub source: Source,
    /// Where it lies, if the macro did not write it. The compiler then watches it for changes.
    pub path: Option<String>,
}

impl File {
    pub fn generated(name: &str, text: String) -> Self {
        Self { source: Source::new(name, text), path: None }
    }

    /// Reads a file whose path is absolute, or relative to the manifest of the calling crate.
    pub fn read(written: &LitStr) -> syn::Result<Self> {
        let root = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        let name = written.value();
        let path = root.join(&name);
        match (std::fs::read_to_string(&path), std::path::absolute(&path)) {
            (Ok(text), Ok(path)) => {
                Ok(Self { source: Source::new(name, text), path: Some(path.display().to_string()) })
            }
            (Err(cause), _) | (_, Err(cause)) => {
                let base =
                    if PathBuf::from(&name).is_relative() { " beside Cargo.toml" } else { "" };
                match cause.kind() {
                    ErrorKind::NotFound => bail!(written.span(), "there is no file `{name}`{base}"),
                    other => bail!(written.span(), "cannot read `{name}`{base}: {other}"),
                }
            }
        }
    }
}

/// An error inside a file, with its own line and column, reported at the token that names the file.
pub fn error_in(written: &LitStr, error: &Error) -> syn::Error {
    let place = error.line_and_column().map(|(line, column)| format!(":{line}:{column}"));
    let message = format!("{}{}: {}", written.value(), place.unwrap_or_default(), error.message());
    syn::Error::new(written.span(), message)
}
