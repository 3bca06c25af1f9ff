//! The parts of the optimiser that can be turned off.

/// A part of [`Optimizer::run`](crate::optimizer::Optimizer::run) that works on control flow or on
/// memory. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Moves pure ops out of loops, into the arm that needs them, and out of all arms of a branch.
    Placement,
    /// Counts an op as often as the loops around it run it.
    Weights,
    /// Folds branches and loops whose way is known, and values that are the same on every edge.
    Branches,
    /// Tells the range analysis what loop bounds and conditions prove.
    Facts,
    /// Merges equal loads, forwards stored values and drops unused loads.
    Memory,
}

/// A set of stages. The default holds all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stages {
    off: u8,
}

impl Stages {
    pub(crate) fn has(self, stage: Stage) -> bool {
        self.off & 1 << stage as u8 == 0
    }

    #[must_use]
    pub(crate) fn with(self, stage: Stage, is_on: bool) -> Self {
        Self { off: self.off & !(1 << stage as u8) | u8::from(!is_on) << stage as u8 }
    }
}
