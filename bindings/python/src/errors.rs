//! ematch's errors as exceptions, and its other messages as values.

use ematch::cli::embedded::lines;
use pyo3::prelude::*;

pyo3::import_exception!(ematch._errors, Error);

/// A message, and the place that it is about.
#[pyclass(module = "ematch", frozen, get_all)]
#[derive(Clone)]
pub struct Diagnostic {
    message: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    /// All of it as `ematch-opt` prints it, with the line of source and the notes.
    text: String,
}

impl Diagnostic {
    pub fn new(error: &ematch::Error) -> Self {
        let place = lines(error).next().and_then(|first| first.place);
        Self {
            message: error.message().to_owned(),
            file: place.map(|place| place.0.to_owned()),
            line: place.map(|place| place.1),
            column: place.map(|place| place.2),
            text: error.to_string(),
        }
    }
}

#[pymethods]
impl Diagnostic {
    fn __str__(&self) -> &str {
        &self.text
    }

    fn __repr__(&self) -> String {
        format!("<Diagnostic {}>", self.text.lines().next().unwrap_or_default())
    }
}

/// The exception that a callback raised, or else an `ematch.Error`.
pub fn exception(error: ematch::Error) -> PyErr {
    if let Some(raised) = error.downcast_ref::<PyErr>() {
        return Python::attach(|py| raised.clone_ref(py));
    }
    let kind = format!("{:?}", error.kind()).to_lowercase();
    let Diagnostic { message, file, line, column, text } = Diagnostic::new(&error);
    Error::new_err((text, message, kind, file, line, column))
}

/// An `ematch.Error` for a call that does not fit the e-graph.
pub fn invalid(message: &str) -> PyErr {
    exception(ematch::Error::new(message).with_kind(ematch::ErrorKind::Invalid))
}
