//! A workload as the peers read it: parsed, with its symbols numbered.

use serde::Deserialize;

use crate::{Job, Result};

/// The contents of `problem.json`.
#[derive(Debug, Deserialize)]
pub struct Problem {
    /// The operators, constants and variables, by number.
    pub symbols: Vec<Symbol>,
    /// How the workload writes each of them.
    pub labels: Vec<String>,
    /// The rewrite rules.
    pub rules: Vec<Rule>,
    /// The inputs, each an e-graph of its own.
    pub graphs: Vec<Graph>,
}

impl Problem {
    /// Reads the problem of a job.
    pub fn read(job: &Job) -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(job.folder.join("problem.json"))?)?)
    }
}

/// The head of a node.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Symbol {
    /// An operator with this many operands.
    Operator(usize),
    /// A constant or a variable of a graph.
    Leaf,
}

/// One side of a rule.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Pattern {
    /// A pattern variable, by number.
    Variable(u32),
    /// A symbol and its operands.
    Node(u32, Vec<Pattern>),
}

/// A rewrite rule.
#[derive(Debug, Deserialize)]
pub struct Rule {
    /// What it matches.
    pub lhs: Pattern,
    /// What it adds to the matched class.
    pub rhs: Pattern,
}

/// Terms that share their subterms.
#[derive(Debug, Deserialize)]
pub struct Graph {
    /// Each node's symbol, and its operands as positions earlier in this list.
    pub nodes: Vec<(u32, Vec<usize>)>,
    /// The positions of the terms to optimise.
    pub roots: Vec<usize>,
}
