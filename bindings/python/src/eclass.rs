//! Classes and nodes as Python holds them.
//!
//! While rules run, the e-graph is locked, and a callback sees it only through the context of its
//! match. The context knows only canonical ids, so it answers only for classes that it gave itself.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ematch::natives::Context;
use ematch::{ENode, Id};
use pyo3::exceptions::PyRecursionError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::egraph::Shared;
use crate::errors::invalid;
use crate::terms::Atom;

/// An e-graph, and the number of the callback that a class was given to, or else 0.
#[derive(Clone)]
pub struct Origin {
    pub graph: Arc<Shared>,
    call: u64,
}

/// How deep callbacks may nest. Python's own limit counts none of the stack that a run takes, which
/// is about 48 KiB in a debug build.
const MAX_DEPTH: usize = 32;

thread_local! {
    /// How many callbacks this thread is in.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// The number and the context of the innermost callback that this thread runs.
    static CALLBACK: Cell<Option<(u64, NonNull<Context<'static>>)>> = const { Cell::new(None) };
}

impl Origin {
    pub fn outside_rules(graph: &Arc<Shared>) -> Self {
        Self { graph: graph.clone(), call: 0 }
    }

    /// Runs a callback, whose classes read the e-graph through `context` until it returns.
    pub fn for_callback<T>(
        graph: &Arc<Shared>,
        context: &Context<'_>,
        callback: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        struct Restore(Option<(u64, NonNull<Context<'static>>)>);

        impl Drop for Restore {
            fn drop(&mut self) {
                CALLBACK.set(self.0);
                DEPTH.set(DEPTH.get() - 1);
            }
        }

        static CALLS: AtomicU64 = AtomicU64::new(1);
        if DEPTH.get() == MAX_DEPTH {
            let message = format!("the functions of rules are nested more than {MAX_DEPTH} deep");
            return Err(PyRecursionError::new_err(message));
        }
        DEPTH.set(DEPTH.get() + 1);
        let call = CALLS.fetch_add(1, Ordering::Relaxed);
        let _outer = Restore(CALLBACK.replace(Some((call, NonNull::from(context).cast()))));
        callback(&Self { graph: graph.clone(), call })
    }

    /// Reads the context of the callback that this is the origin of, if that still runs here.
    #[allow(unsafe_code)]
    fn with_context<T>(&self, read: impl FnOnce(&Context<'_>) -> T) -> Option<T> {
        let (_, context) = CALLBACK.get().filter(|&(call, _)| call == self.call)?;
        // SAFETY: `for_callback` borrows the context for as long as this thread's `CALLBACK` has it,
        // and `read` cannot keep the reference.
        Some(read(unsafe { context.as_ref() }))
    }

    pub fn class(&self, id: Id) -> EClass {
        EClass { origin: self.clone(), id }
    }

    pub fn node(&self, node: &ENode<'_>) -> Node {
        let (op, operands) = (node.symbol().to_owned(), node.operands().to_vec());
        Node {
            origin: self.clone(),
            op,
            operands,
            value: node.attribute("value").and_then(Atom::of),
        }
    }

    /// The id of a class, if it may be used here.
    pub fn id_of(&self, class: &EClass) -> PyResult<Id> {
        if !Arc::ptr_eq(&self.graph, &class.origin.graph) {
            Err(invalid("the EClass is of another e-graph"))
        } else if self.call != 0 && self.call != class.origin.call {
            Err(invalid("a rule's function can use only the classes of its own match"))
        } else {
            Ok(class.id)
        }
    }
}

/// A set of terms that are known to be equal. `==` tells whether two are one class by now.
#[pyclass(module = "ematch", frozen)]
pub struct EClass {
    origin: Origin,
    id: Id,
}

/// A member of a class: an op whose operands are classes.
#[pyclass(module = "ematch", frozen)]
pub struct Node {
    origin: Origin,
    /// The word of the op. For an atom it is "#integer", "#float" or "#string".
    #[pyo3(get)]
    op: String,
    operands: Vec<Id>,
    /// The number or string that the node is, if it is an atom.
    #[pyo3(get)]
    value: Option<Atom>,
}

#[pymethods]
impl EClass {
    /// The number that stands for the class until the e-graph next changes.
    #[getter]
    fn id(&self) -> PyResult<usize> {
        match self.origin.with_context(|_| ()) {
            Some(()) => Ok(self.id.into()),
            None => Ok(self.origin.graph.read()?.find(self.id).into()),
        }
    }

    /// The number or string of an atom in the class, if there is one.
    #[getter]
    fn value(&self) -> PyResult<Option<Atom>> {
        let in_match = |cx: &Context<'_>| cx.constant(self.id.into()).and_then(Atom::of);
        if let Some(value) = self.origin.with_context(in_match) {
            return Ok(value);
        }
        let egraph = self.origin.graph.read()?;
        Ok(egraph.nodes(self.id).find_map(|node| node.attribute("value")).and_then(Atom::of))
    }

    /// The members of the class.
    #[getter]
    fn nodes(&self) -> PyResult<Vec<Node>> {
        let in_match = |cx: &Context<'_>| {
            let node = |op| Node {
                origin: self.origin.clone(),
                op: ematch::SymbolLang::word_of(cx.name(op)).to_owned(),
                operands: cx.operands(op).into_iter().filter_map(|it| cx.id(it)).collect(),
                value: cx.attribute(op, "value").and_then(Atom::of),
            };
            cx.defining_ops(self.id.into()).into_iter().map(node).collect()
        };
        if let Some(nodes) = self.origin.with_context(in_match) {
            return Ok(nodes);
        }
        Ok(self.origin.graph.read()?.nodes(self.id).map(|node| self.origin.node(&node)).collect())
    }

    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        Ok(Arc::ptr_eq(&self.origin.graph, &other.origin.graph) && self.id()? == other.id()?)
    }

    /// Equality changes as classes merge, so a class has no hash.
    #[classattr]
    const __hash__: Option<Py<PyAny>> = None;

    fn __repr__(&self) -> String {
        format!("<EClass {}>", self.id().unwrap_or(self.id.into()))
    }
}

#[pymethods]
impl Node {
    #[classattr]
    fn __match_args__() -> (&'static str, &'static str) {
        ("op", "operands")
    }

    /// The classes of the operands.
    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.operands.iter().map(|&id| self.origin.class(id)))
    }

    /// The op without its operands, as an s-expression writes it.
    fn __str__(&self) -> String {
        match &self.value {
            Some(Atom::Integer(value)) => ematch::SymbolLang::integer(*value).to_string(),
            Some(Atom::Float(value)) => ematch::SymbolLang::float(*value).to_string(),
            Some(Atom::String(value)) => ematch::SymbolLang::string(value).to_string(),
            None => self.op.clone(),
        }
    }

    fn __repr__(&self) -> String {
        let operands: String = self.operands.iter().map(|id| format!(" {id:?}")).collect();
        format!("<Node {}{operands}>", self.__str__())
    }
}
