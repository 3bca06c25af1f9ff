//! What a saturating pass did, as values, for a program that embeds the passes.

use super::page::Page;
use crate::engine::Report;
use crate::explain::Explanation;

/// What one run of a saturating pass did.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The same in one line.
    pub line: String,
    /// What the program cost before and after, if the pass optimised it.
    pub costs: Option<[u64; 2]>,
    /// How each e-graph grew, and what each rule did.
    pub report: Report,
    /// Why values are equal, if the options asked for that.
    pub explanations: Vec<Explanation>,
}

impl Summary {
    /// The HTML page that the option `report` writes, given the program before and after.
    pub fn page(&self, title: &str, before: &str, after: &str) -> String {
        let Self { line: summary, report, explanations, .. } = self;
        Page { title, summary, before, after, report, explanations }.to_string()
    }
}
