//! What a run gained, and why it stopped.

use std::fmt;

use crate::engine::Report;
use crate::explain::Explanation;

/// What [`Optimizer::run`](crate::optimizer::Optimizer::run) did. It prints as one line.
#[derive(Clone, Debug)]
pub struct Outcome {
    costs: [u64; 2],
    functions: usize,
    improved: usize,
    skipped: usize,
    is_rechecked: bool,
    pub(super) saturation: Report,
    explanations: Vec<Explanation>,
}

impl Outcome {
    pub(super) fn new(saturation: Report, is_rechecked: bool) -> Self {
        Self {
            costs: [0; 2],
            functions: 0,
            improved: 0,
            skipped: 0,
            is_rechecked,
            saturation,
            explanations: Vec::new(),
        }
    }

    /// Adds some functions, each with whether it was improved and whether it was skipped.
    pub(super) fn add(
        &mut self,
        costs: [u64; 2],
        functions: impl Iterator<Item = [bool; 2]>,
        explanations: Vec<Explanation>,
    ) {
        self.costs = [0, 1].map(|it| self.costs[it].saturating_add(costs[it]));
        for [is_improved, is_skipped] in functions {
            self.functions += 1;
            self.improved += usize::from(is_improved);
            self.skipped += usize::from(is_skipped);
        }
        self.explanations.extend(explanations);
    }

    /// What the input cost.
    pub fn cost_before(&self) -> u64 {
        self.costs[0]
    }

    /// What the output costs: never more than the input.
    pub fn cost_after(&self) -> u64 {
        self.costs[1]
    }

    /// How many functions were saturated.
    pub fn functions(&self) -> usize {
        self.functions
    }

    /// How many of them got cheaper, or run their ops less often. The others are as they were.
    pub fn improved_functions(&self) -> usize {
        self.improved
    }

    /// How many are as they were because what the rules proved about them could not be believed,
    /// as when they create a division by zero.
    pub fn skipped_functions(&self) -> usize {
        self.skipped
    }

    /// How each e-graph grew, and why it stopped.
    pub fn saturation(&self) -> &Report {
        &self.saturation
    }

    /// With [`Optimizer::explain`](crate::optimizer::Optimizer::explain): for each function, why the
    /// values that changed are what they were. Those are operands of terminators and of ops with
    /// effects or regions.
    pub fn explanations(&self) -> &[Explanation] {
        &self.explanations
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { costs: [before, after], functions, improved, skipped, saturation, .. } = self;
        if after < before {
            write!(f, "cost {before} -> {after}")?;
        } else if *improved > 0 {
            write!(f, "cost {before}, with less of it run")?;
        } else {
            write!(f, "no gain, cost {before}")?;
        }
        if *functions > 1 && *improved > 0 {
            write!(f, " in {improved} of {functions} functions")?;
        }
        if *skipped > 0 {
            write!(f, "; {skipped} left alone, since the rules may have proved something false")?;
        }
        if *improved > 0 && !self.is_rechecked {
            write!(f, "; too large to recheck")?;
        }
        write!(f, "; {saturation}")
    }
}
