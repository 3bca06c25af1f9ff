//! Pass pipelines on MLIR text.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ematch::cli::Driver;
use ematch::cli::embedded::{self, Remedies, Request, Severity, Summary};
use ematch::{PrintOptions, Source};
use pyo3::prelude::*;

use crate::errors::{Diagnostic, exception};
use crate::report::Report;
use crate::waiting::interruptibly;

const REMEDIES: Remedies = Remedies {
    assume_pure: |ops| format!("`assume_pure={:?}`", ops.split(',').collect::<Vec<_>>()),
    assume_any_pure: "`assume_pure`",
    load_dialect: "`dialects`",
    check_rules: "the pass `ematch-check-patterns{strict}`",
};

/// The name of a text, and the text.
type NamedText = (String, Vec<u8>);

fn source((name, text): NamedText) -> PyResult<Source> {
    Source::from_bytes(&name, text).map_err(exception)
}

/// Dialects, rules and costs that have been read.
#[pyclass(module = "ematch._native", frozen)]
pub struct Engine {
    engine: embedded::Engine,
    /// What reading them warned of.
    #[pyo3(get)]
    warnings: Vec<Diagnostic>,
}

/// What a pipeline gave.
#[pyclass(module = "ematch._native", frozen)]
pub struct Response {
    input: Source,
    response: embedded::Response,
}

fn checked(response: embedded::Response) -> PyResult<embedded::Response> {
    match response.error() {
        Some(error) => Err(exception(error.clone())),
        None => Ok(response),
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        dialects: Vec<NamedText>,
        rules: Vec<NamedText>,
        costs: Vec<NamedText>,
        assume_pure: Vec<String>,
        threads: usize,
    ) -> PyResult<Self> {
        py.detach(|| {
            let mut engine = embedded::Engine::new(Driver::new(), REMEDIES);
            engine.set_threads(threads);
            assume_pure.iter().for_each(|name| engine.assume_pure(name));
            let mut warnings = Vec::new();
            for (texts, load) in [
                (dialects, embedded::Engine::load_dialect as fn(&mut _, _) -> _),
                (rules, embedded::Engine::load_rules),
                (costs, embedded::Engine::load_costs),
            ] {
                for text in texts {
                    let response = checked(load(&mut engine, source(text)?))?;
                    warnings.extend(response.messages.iter().map(Diagnostic::new));
                }
            }
            Ok(Self { engine, warnings })
        })
    }

    fn run(
        &self,
        py: Python<'_>,
        pipeline: &str,
        module: NamedText,
        generic: bool,
        locations: bool,
    ) -> PyResult<Response> {
        let mut print = PrintOptions::default();
        (print.generic, print.debug_info) = (generic, locations);
        let (input, flag) = (source(module)?, Arc::<AtomicBool>::default());
        let interrupt = flag.clone();
        let request =
            Request { pipeline, input: input.clone(), print, summarises: true, interrupt };
        let response = interruptibly(py, &flag, || self.engine.run(request))?;
        Ok(Response { input, response: checked(response)? })
    }
}

impl Response {
    fn messages(&self, severity: Severity) -> Vec<Diagnostic> {
        let messages = self.response.messages.iter();
        messages.filter(|it| it.diagnostic().severity == severity).map(Diagnostic::new).collect()
    }

    fn last_summary(&self) -> Option<&Summary> {
        self.response.summaries.last()
    }
}

#[pymethods]
impl Response {
    #[getter]
    fn text(&self) -> &str {
        &self.response.text
    }

    #[getter]
    fn output(&self) -> &str {
        &self.response.output
    }

    #[getter]
    fn warnings(&self) -> Vec<Diagnostic> {
        self.messages(Severity::Warning)
    }

    #[getter]
    fn remarks(&self) -> Vec<Diagnostic> {
        self.messages(Severity::Remark)
    }

    /// The cost before the first pass that optimised, and that after the last.
    #[getter]
    fn costs(&self) -> Option<(u64, u64)> {
        let mut costs = self.response.summaries.iter().filter_map(|summary| summary.costs);
        let first = costs.next()?;
        Some((first[0], costs.next_back().unwrap_or(first)[1]))
    }

    #[getter]
    fn report(&self) -> Option<Report> {
        self.last_summary().map(|summary| Report(summary.report.clone()))
    }

    fn page(&self) -> Option<String> {
        Some(self.last_summary()?.page(self.input.name(), self.input.text(), self.text()))
    }
}
