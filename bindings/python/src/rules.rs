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
}

/// The rules, for runs on one e-graph.
pub fn rewrites(rules: Vec<Rule>, graph: &Arc<Shared>) -> Result<Rewrites, ematch::Error> {
    let mut rewrites = Rewrites::new(&SymbolLang);
    for Rule { name, left, right, guard, place: (file, line), stateful } in rules {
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
                        let term = (!term.is_none()).then_some(term);
                        term.map(|it| convert(it, &graph.language, |it| origin.id_of(it)))
                            .transpose()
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
    }
    Ok(rewrites)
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
