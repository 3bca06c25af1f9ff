//! Python's rules as `Rewrites`, and the calls of their functions.

use std::sync::Arc;

use ematch::natives::Context;
use ematch::{Match, Pattern, Rewrites, SymbolLang};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::eclass::{EClass, Origin};
use crate::egraph::Shared;
use crate::errors::exception;
use crate::terms::{Atom, convert};

/// An `ematch.Rule`.
#[derive(FromPyObject)]
pub struct Rule {
    name: String,
    left: String,
    #[pyo3(attribute("_right"))]
    right: RightSide,
    #[pyo3(attribute("_guard"))]
    guard: Option<Callback>,
    #[pyo3(attribute("_place"))]
    place: (String, u32),
    stateful: bool,
}

#[derive(FromPyObject)]
enum RightSide {
    Pattern(String),
    Computed(Callback),
}

/// A function, and the variable for each of its arguments.
#[derive(FromPyObject)]
struct Callback(Py<PyAny>, Vec<String>);

/// Checks the sides of a rule, and gives the names of its variables.
#[pyfunction]
pub fn check_rule(name: &str, left: &str, right: Option<&str>) -> PyResult<Vec<String>> {
    if let Some(right) = right {
        Rewrites::new(&SymbolLang).add(name, left, right).map_err(exception)?;
    }
    let left = Pattern::parse(&SymbolLang, left).map_err(exception)?;
    Ok(left.variables().map(str::to_owned).collect())
}

impl Rule {
    pub fn calls_python(&self) -> bool {
        self.guard.is_some() || matches!(self.right, RightSide::Computed(_))
    }

    fn add_to(
        self,
        rewrites: &mut Rewrites,
        graph: &Arc<Shared>,
        note: String,
    ) -> Result<(), ematch::Error> {
        let Self { name, left, right, guard, place: (file, line), stateful } = self;
        graph.language.check_text(&left, true)?;
        let rule = match right {
            RightSide::Pattern(right) => {
                graph.language.check_text(&right, true)?;
                rewrites.add(&name, &left, &right)?
            }
            RightSide::Computed(right) => {
                let graph = graph.clone();
                rewrites.add_computed(&name, &left, move |context, found| {
                    right.call(&graph, context, found, |term, origin| {
                        let read = || convert(term, &graph.language, |it| origin.id_of(it));
                        let read = (!term.is_none()).then(read).transpose();
                        read.map_err(|error| with_note(term.py(), error, &note))
                    })
                })?
            }
        };
        rule.written_at(file, line, 1);
        if !stateful {
            rule.stateless();
        }
        if let Some(guard) = guard {
            let graph = graph.clone();
            rule.when(move |context, found| {
                guard.call(&graph, context, found, |it, _| it.is_truthy())
            });
        }
        Ok(())
    }
}

/// The rules, for runs on one e-graph.
pub fn rewrites(py: Python<'_>, rules: Vec<Rule>, graph: &Arc<Shared>) -> PyResult<Rewrites> {
    let mut rewrites = Rewrites::new(&SymbolLang);
    for rule in rules {
        let note = format!("in rule '{}' at {}:{}", rule.name, rule.place.0, rule.place.1);
        let added = rule.add_to(&mut rewrites, graph, note.clone());
        added.map_err(|error| with_note(py, exception(error), &note))?;
    }
    Ok(rewrites)
}

/// For an exception whose traceback does not lead to the rule.
fn with_note(py: Python<'_>, error: PyErr, note: &str) -> PyErr {
    error.add_note(py, note).err().unwrap_or(error)
}

impl Callback {
    fn call<T>(
        &self,
        graph: &Arc<Shared>,
        context: &Context<'_>,
        found: &Match,
        read: impl FnOnce(&Bound<'_, PyAny>, &Origin) -> PyResult<T>,
    ) -> Result<T, ematch::Error> {
        let Self(function, variables) = self;
        let call = |py: Python<'_>, origin: &Origin| {
            let arguments = variables.iter().map(|name| Binding::of(name, found, origin));
            read(&function.bind(py).call1(PyTuple::new(py, arguments)?)?, origin)
        };
        Origin::for_callback(graph, context, |origin| Python::attach(|py| call(py, origin)))
            .map_err(ematch::Error::custom)
    }
}

/// What a variable stands for in a match.
#[derive(IntoPyObject)]
pub enum Binding {
    Class(EClass),
    Payload(Option<Atom>),
}

impl Binding {
    pub fn of(variable: &str, found: &Match, origin: &Origin) -> Self {
        match found.get(variable) {
            Some(id) => Self::Class(origin.class(id)),
            None => Self::Payload(found.attribute(variable).and_then(Atom::of)),
        }
    }
}
