//! What a saturation did.

use pyo3::prelude::*;

/// Why a saturation stopped, and what each rule did. It prints as one line.
#[pyclass(module = "ematch", frozen)]
pub struct Report(pub ematch::Report);

/// What one rule did.
#[pyclass(module = "ematch", frozen, get_all)]
pub struct RuleReport {
    name: String,
    matches: usize,
    nodes: usize,
    unions: usize,
    bans: usize,
}

#[pymethods]
impl Report {
    /// Why it stopped: "saturated", "goal", "max-iters", "max-nodes", "time-limit" and so on.
    #[getter]
    fn stop(&self) -> String {
        self.0.stop().name()
    }

    /// The most iterations that an e-graph took.
    #[getter]
    fn iterations(&self) -> usize {
        self.0.graphs().iter().map(|graph| graph.iterations().len()).max().unwrap_or(0)
    }

    /// What each rule did, in the order of the rules, if they were counted.
    #[getter]
    fn rules(&self) -> Vec<RuleReport> {
        let convert = |rule: &ematch::RuleReport| RuleReport {
            name: rule.name().to_owned(),
            matches: rule.matches(),
            nodes: rule.nodes(),
            unions: rule.unions(),
            bans: rule.bans(),
        };
        self.0.rules().iter().map(convert).collect()
    }

    /// The same as text, the most productive rule first.
    #[getter]
    fn rule_table(&self) -> String {
        self.0.rule_table()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Report: {}>", self.0)
    }
}

#[pymethods]
impl RuleReport {
    fn __repr__(&self) -> String {
        let Self { name, matches, nodes, unions, bans } = self;
        format!(
            "<RuleReport {name}: {matches} matches, {nodes} nodes, {unions} unions, {bans} bans>"
        )
    }
}
