//! Languages, and terms on their way between Python and ematch.

use std::collections::HashMap;
use std::fmt::{self, Write};

use ematch::{Attribute, Id, SymbolLang};
use ematch_runtime::rules::{Arities, FromItem};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString, PyTuple};

use crate::eclass::EClass;
use crate::errors::exception;

/// The ops that terms and rules may use, each with its number of operands, or `None` for any number.
#[pyclass(module = "ematch", frozen)]
pub struct Language(pub Arities);

#[pymethods]
impl Language {
    #[new]
    fn new(ops: &Bound<'_, pyo3::types::PyMapping>) -> PyResult<Self> {
        let mut arities = Arities::default();
        for (symbol, operands) in ops.items()?.extract::<Vec<(String, Option<usize>)>>()? {
            arities.declare(&symbol, operands).map_err(exception)?;
        }
        Ok(Self(arities))
    }
}

/// The payload of an atom.
#[derive(Clone, IntoPyObject)]
pub enum Atom {
    Integer(i64),
    Float(f64),
    String(String),
}

impl Atom {
    pub fn of(payload: &Attribute) -> Option<Self> {
        (payload.as_i64().map(Self::Integer))
            .or_else(|| f64::from_attribute(payload).map(Self::Float))
            .or_else(|| String::from_attribute(payload).map(Self::String))
    }
}

/// A term that belongs to no e-graph. It prints as an s-expression.
#[pyclass(module = "ematch", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct Term(pub ematch::Term);

#[pymethods]
impl Term {
    #[new]
    fn new(term: &Bound<'_, PyAny>) -> PyResult<Self> {
        let class = |_: &EClass| Err(PyTypeError::new_err("a Term cannot hold an EClass"));
        convert(term, &Arities::default(), class).map(Self)
    }

    #[classattr]
    fn __match_args__() -> (&'static str, &'static str) {
        ("op", "operands")
    }

    /// The word of the outermost op. For an atom it is "#integer", "#float" or "#string".
    #[getter]
    fn op(&self) -> &str {
        self.0.symbol()
    }

    /// The terms below the outermost op.
    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.operands().iter().cloned().map(Self))
    }

    /// The number or string that the term is, if it is an atom.
    #[getter]
    fn value(&self) -> Option<Atom> {
        self.0.attribute("value").and_then(Atom::of)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut start = Start(String::new());
        let end = if write!(start, "{}", self.0).is_ok() { "" } else { "..." };
        Ok(format!("Term({}{end})", start.0.into_bound_py_any(py)?.repr()?))
    }
}

/// The start of a text. A term that shares its branches can be too long to print, as a REPL would.
struct Start(String);

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const ENOUGH: usize = 10_000;
        if self.0.len() < ENOUGH { self.0.write_str(text) } else { Err(fmt::Error) }
    }
}

/// The term that a Python value stands for. `class` gives the id of each `EClass` in it.
///
/// Tuples may nest to any depth, and one that occurs several times is converted once.
pub fn convert(
    root: &Bound<'_, PyAny>,
    language: &Arities,
    class: impl Fn(&EClass) -> PyResult<Id>,
) -> PyResult<ematch::Term> {
    if !root.is_instance_of::<PyTuple>() {
        return leaf(root, language, class);
    }
    let (mut pending, mut terms) = (vec![(root.clone(), false)], Vec::new());
    let mut converted = HashMap::<_, ematch::Term>::new();
    while let Some((object, has_operands)) = pending.pop() {
        let Ok(tuple) = object.cast::<PyTuple>() else {
            terms.push(leaf(&object, language, &class)?);
            continue;
        };
        if has_operands {
            let op = tuple.get_item(0).ok().and_then(|it| it.cast_into::<PyString>().ok());
            let op =
                op.ok_or_else(|| PyTypeError::new_err("a tuple must start with its op, a str"))?;
            language.check_op(op.to_str()?, tuple.len() - 1).map_err(exception)?;
            let term = SymbolLang::op(op.to_str()?, terms.split_off(terms.len() + 1 - tuple.len()));
            converted.insert(object.as_ptr(), term.clone());
            terms.push(term);
        } else if let Some(term) = converted.get(&object.as_ptr()) {
            terms.push(term.clone());
        } else {
            pending.push((object.clone(), true));
            pending.extend(tuple.iter().skip(1).rev().map(|operand| (operand, false)));
        }
    }
    Ok(terms.pop().expect("the root is converted last"))
}

fn leaf(
    object: &Bound<'_, PyAny>,
    language: &Arities,
    class: impl Fn(&EClass) -> PyResult<Id>,
) -> PyResult<ematch::Term> {
    if let Ok(eclass) = object.cast::<EClass>() {
        class(eclass.get()).map(Into::into)
    } else if let Ok(text) = object.cast::<PyString>() {
        language.check_text(text.to_str()?, false).map_err(exception)?;
        ematch::Term::parse(&SymbolLang, text.to_str()?).map_err(exception)
    } else if object.is_instance_of::<PyInt>() && !object.is_instance_of::<PyBool>() {
        object.extract().map(SymbolLang::integer)
    } else if object.is_instance_of::<PyFloat>() {
        object.extract().map(SymbolLang::float)
    } else if let Ok(term) = object.cast::<Term>() {
        let Term(term) = term.get();
        language.check_term(term).map_err(exception).map(|()| term.clone())
    } else {
        let wanted = "a str, an int, a float, a tuple, a Term or an EClass";
        Err(PyTypeError::new_err(format!("a term is {wanted}, not {}", object.get_type().name()?)))
    }
}
