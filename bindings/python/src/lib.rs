//! The native half of the Python package, `ematch._native`. Defaults, file handling and drawing are
//! in `python/ematch`, and `_native.pyi` there documents what this crate exports.

#![cfg(feature = "extension")]

mod eclass;
mod egraph;
mod engine;
mod errors;
mod report;
mod rules;
mod terms;
mod waiting;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::eclass::{EClass, Node};
    #[pymodule_export]
    use crate::egraph::Graph;
    #[pymodule_export]
    use crate::engine::{Engine, Response};
    #[pymodule_export]
    use crate::errors::Diagnostic;
    #[pymodule_export]
    use crate::report::{Report, RuleReport};
    #[pymodule_export]
    use crate::rules::check_rule;
    #[pymodule_export]
    use crate::terms::{Language, Term};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs `ematch-opt`, and tells whether it succeeded.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<OsString>) -> bool {
        py.detach(|| ematch::cli::Driver::new().main_with(words.into_iter()) == ExitCode::SUCCESS)
    }
}
