//! What a run gained, and why it stopped.

use std::fmt;

use crate::engine::Report;
use crate::explain::Explanation;

/// What [`Optimizer::run`](crate::optimizer::Optimizer::run) did. It prints as one line.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(super) costs: [u64; 2],
    pub(super) functions: usize,
    pub(super) improved: usize,
    pub(super) skipped: usize,
    pub(super) saturation: Report,
    pub(super) explanations: Vec<Explanation>,
}

impl Outcome {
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

    /// How many of them got cheaper. The others are as they were.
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
        } else {
            write!(f, "no gain, cost {before}")?;
        }
        if *functions > 1 && *improved > 0 {
            write!(f, " in {improved} of {functions} functions")?;
        }
        if *skipped > 0 {
            write!(f, "; {skipped} left alone, since the rules may have proved something false")?;
        }
        write!(f, "; {saturation}")
    }
}
