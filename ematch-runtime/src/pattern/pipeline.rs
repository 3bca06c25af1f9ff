//! The stages in order. The macro, the run-time loader and the passes all call these.

use crate::ir::{Diagnostic, Dialects};

use super::{matcher, pdl, pdl_interp};

/// What a patterns module holds. One that holds nothing is an empty list of `pdl` patterns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Patterns {
    /// `pdl.pattern` ops.
    Pdl(Vec<pdl::Pattern>),
    /// `match.matcher` ops and their rewriters.
    Match(matcher::Program),
    /// `pdl_interp.func @matcher` and its rewriters.
    PdlInterp(pdl_interp::Program),
}

/// What rules are applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// An e-graph: rules match over classes, and add equalities.
    EGraph,
    /// Ordinary IR: rules replace and erase ops.
    Destructive,
}

/// One straight-line matcher and one rewriter per pattern, in order.
pub fn separate(
    _patterns: &[pdl::Pattern],
    _target: Target,
    _dialects: &Dialects,
) -> Result<matcher::Program, Diagnostic> {
    todo!()
}

/// One matcher for all the patterns, or none if there are none, and one rewriter per pattern.
pub fn combined(
    _patterns: &[pdl::Pattern],
    _target: Target,
    _dialects: &Dialects,
) -> Result<matcher::Program, Diagnostic> {
    todo!()
}

/// Lowers patterns of any form to `pdl_interp`, in which the `ematch` ops are typed instructions.
pub fn to_pdl_interp(
    _patterns: Patterns,
    _target: Target,
    _dialects: &Dialects,
) -> Result<pdl_interp::Program, Diagnostic> {
    todo!()
}
