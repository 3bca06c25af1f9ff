//! The e-graph behind `ematch.EGraph`.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};
use std::time::Duration;

use ematch::{Backoff, EGraph, ENode, Id, Optimizer, Pattern, SymbolLang};
use ematch_runtime::rules::Arities;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::eclass::{EClass, Origin};
use crate::errors::{exception, invalid};
use crate::report::Report;
use crate::rules::{self, Binding, Rule};
use crate::terms::{Language, Term, convert};
use crate::waiting::interruptibly;

/// What an e-graph shares with its classes.
pub struct Shared {
    /// Nothing waits for this lock: its holder may be the very call that a callback runs in.
    egraph: RwLock<EGraph>,
    pub language: Arities,
}

impl Shared {
    pub fn read(&self) -> PyResult<RwLockReadGuard<'_, EGraph>> {
        self.egraph.try_read().map_err(unavailable)
    }

    fn write(&self) -> PyResult<RwLockWriteGuard<'_, EGraph>> {
        self.egraph.try_write().map_err(unavailable)
    }
}

fn unavailable<T>(cause: TryLockError<T>) -> PyErr {
    invalid(match cause {
        TryLockError::Poisoned(_) => "a panic has left the e-graph unusable",
        TryLockError::WouldBlock => {
            "the e-graph is in use by a call that has not returned; \
             a rule's function can use only the classes of its own match"
        }
    })
}

/// An e-graph of the open language.
#[pyclass(module = "ematch._native", frozen)]
pub struct Graph(Origin);

/// How a saturation runs, and when it stops. `None` is the library's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Limits {
    max_iters: Option<usize>,
    max_nodes: Option<usize>,
    time_limit: Option<f64>,
    backoff: bool,
    count_rules: bool,
}

impl Limits {
    fn apply<'r>(&self, mut optimizer: Optimizer<'r>) -> PyResult<Optimizer<'r>> {
        if let Some(iterations) = self.max_iters {
            optimizer = optimizer.max_iterations(iterations);
        }
        if let Some(nodes) = self.max_nodes {
            optimizer = optimizer.max_nodes(if nodes == 0 { usize::MAX } else { nodes });
        }
        if let Some(seconds) = self.time_limit.filter(|&seconds| seconds != 0.0) {
            let fault = |_| PyValueError::new_err(format!("time_limit cannot be {seconds}"));
            optimizer = optimizer.time_limit(Duration::try_from_secs_f64(seconds).map_err(fault)?);
        }
        Ok(optimizer.backoff(self.backoff.then(Backoff::default)).count_rules(self.count_rules))
    }
}

/// What a Python function said that a term costs. It goes back to the function as the same object.
#[derive(Clone)]
struct Cost<'py>(f64, Bound<'py, PyAny>);

impl PartialEq for Cost<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl PartialOrd for Cost<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0)
    }
}

impl Graph {
    fn of(egraph: EGraph, language: Arities) -> Self {
        Self(Origin::outside_rules(&Arc::new(Shared { egraph: RwLock::new(egraph), language })))
    }

    fn term(&self, term: &Bound<'_, PyAny>) -> PyResult<ematch::Term> {
        convert(term, &self.0.graph.language, |class| self.0.id_of(class))
    }

    /// Calls `work` with an optimizer for some rules, and without the interpreter's lock.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        (rules, limits): (Vec<Rule>, Limits),
        work: impl FnOnce(&Shared, &Optimizer<'_>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (graph, calls_python) = (&self.0.graph, rules.iter().any(Rule::calls_python));
        let rules = rules::rewrites(py, rules, graph)?;
        let (interrupt, raised) = (AtomicBool::new(false), OnceLock::new());
        let optimizer = limits.apply(Optimizer::new(&rules))?;
        if !calls_python {
            let optimizer = optimizer.interrupt(&interrupt);
            return interruptibly(py, &interrupt, || work(graph, &optimizer))?;
        }
        // Callbacks belong on the caller's thread, where Python looks for signals as it runs them.
        let optimizer = optimizer.on_iteration(|_| match Python::attach(|py| py.check_signals()) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(_ = raised.set(error)),
        });
        let value = py.detach(|| work(graph, &optimizer));
        raised.get().map_or(value, |error| Err(error.clone_ref(py)))
    }
}

#[pymethods]
impl Graph {
    #[new]
    fn new(language: Option<&Language>) -> Self {
        Self::of(EGraph::new(&SymbolLang), language.map(|it| it.0.clone()).unwrap_or_default())
    }

    fn copy(&self) -> PyResult<Self> {
        Ok(Self::of(self.0.graph.read()?.clone(), self.0.graph.language.clone()))
    }

    fn add(&self, term: &Bound<'_, PyAny>) -> PyResult<EClass> {
        let term = self.term(term)?;
        Ok(self.0.class(self.0.graph.write()?.add(term).map_err(exception)?))
    }

    fn lookup(&self, term: &Bound<'_, PyAny>) -> PyResult<Option<EClass>> {
        let term = self.term(term)?;
        Ok(self.0.graph.read()?.lookup(term).map(|id| self.0.class(id)))
    }

    fn union(
        &self,
        left: &Bound<'_, PyAny>,
        right: &Bound<'_, PyAny>,
        reason: Option<String>,
    ) -> PyResult<bool> {
        let (left, right) = (self.term(left)?, self.term(right)?);
        let mut egraph = self.0.graph.write()?;
        let unite = || match reason {
            Some(reason) => egraph.union_because(left, right, reason),
            None => {
                let (left, right) = (egraph.add(left)?, egraph.add(right)?);
                egraph.union(left, right)
            }
        };
        unite().map_err(exception)
    }

    fn eclass(&self, id: u32) -> PyResult<Option<EClass>> {
        let id = Id::from(id as usize);
        Ok(self.0.graph.read()?.contains(id).then(|| self.0.class(id)))
    }

    fn classes(&self) -> PyResult<Vec<EClass>> {
        Ok(self.0.graph.read()?.classes().map(|id| self.0.class(id)).collect())
    }

    /// The numbers of classes and of nodes.
    fn size(&self) -> PyResult<(usize, usize)> {
        self.0.graph.read().map(|egraph| (egraph.class_count(), egraph.node_count()))
    }

    fn search<'py>(
        &self,
        py: Python<'py>,
        pattern: &str,
    ) -> PyResult<Vec<(EClass, Bound<'py, PyDict>)>> {
        self.0.graph.language.check_text(pattern, true).map_err(exception)?;
        let pattern = Pattern::parse(&SymbolLang, pattern).map_err(exception)?;
        let matches = py.detach(|| self.0.graph.read().map(|egraph| pattern.search(&egraph)))?;
        let convert = |found: &ematch::Match| {
            py.check_signals()?;
            let variables = found.variables().map(|it| (it, Binding::of(it, found, &self.0)));
            Ok((self.0.class(found.class()), variables.into_py_dict(py)?))
        };
        matches.iter().map(convert).collect()
    }

    fn saturate(&self, py: Python<'_>, rules: Vec<Rule>, limits: Limits) -> PyResult<Report> {
        self.run(py, (rules, limits), |graph, optimizer| {
            graph.write()?.saturate(optimizer).map(Report).map_err(exception)
        })
    }

    fn prove(
        &self,
        py: Python<'_>,
        left: &EClass,
        right: &EClass,
        rules: Vec<Rule>,
        limits: Limits,
    ) -> PyResult<bool> {
        let (left, right) = (self.0.id_of(left)?, self.0.id_of(right)?);
        self.run(py, (rules, limits), |graph, optimizer| {
            graph.write()?.prove(optimizer, left, right).map_err(exception)
        })
    }

    /// The search runs on an e-graph of its own, whose classes must not pass for those of this one.
    fn explain(
        &self,
        py: Python<'_>,
        left: &Term,
        right: &Term,
        rules: Vec<Rule>,
        limits: Limits,
    ) -> PyResult<Option<String>> {
        let language = &self.0.graph.language;
        [left, right].iter().try_for_each(|it| language.check_term(&it.0)).map_err(exception)?;
        let scratch = Self::of(EGraph::new(&SymbolLang), language.clone());
        scratch.run(py, (rules, limits), |_, optimizer| {
            let explanation = self.0.graph.read()?.explain(optimizer, &left.0, &right.0);
            Ok(explanation.map_err(exception)?.map(|it| it.to_string()))
        })
    }

    /// The cheapest term at a cost for each op, which is 1 for those that the table lacks.
    fn extract(
        &self,
        py: Python<'_>,
        root: &EClass,
        costs: HashMap<String, f64>,
    ) -> PyResult<Term> {
        if let Some((op, cost)) = costs.iter().find(|(_, cost)| !(0.0..).contains(*cost)) {
            return Err(PyValueError::new_err(format!("the cost of '{op}' cannot be {cost}")));
        }
        let root = self.0.id_of(root)?;
        let cost = |node: &ENode<'_>, operands: &[f64]| {
            costs.get(node.symbol()).unwrap_or(&1.0) + operands.iter().sum::<f64>()
        };
        py.detach(|| {
            let egraph = self.0.graph.read()?;
            // The e-graph remembers its choices at the default costs.
            Ok(Term(match costs.is_empty() {
                true => egraph.extract(root),
                false => egraph.extractor(cost).term(root),
            }))
        })
    }

    fn extract_by(&self, root: &EClass, function: &Bound<'_, PyAny>) -> PyResult<Term> {
        let (root, egraph) = (self.0.id_of(root)?, self.0.graph.read()?);
        let extractor = egraph.try_extractor(|node, operands: &[Cost<'_>]| {
            let operands: Vec<_> = operands.iter().map(|cost| &cost.1).collect();
            let cost = function.call1((self.0.node(node), operands))?;
            PyResult::Ok(Cost(cost.extract()?, cost))
        })?;
        Ok(Term(extractor.term(root)))
    }

    fn to_dot(&self) -> PyResult<String> {
        Ok(self.0.graph.read()?.snapshot(&[]).to_dot())
    }

    fn to_json(&self, roots: Vec<PyRef<'_, EClass>>) -> PyResult<String> {
        let roots = roots.iter().map(|root| self.0.id_of(root)).collect::<PyResult<Vec<_>>>()?;
        Ok(self.0.graph.read()?.snapshot(&roots).to_json())
    }
}
