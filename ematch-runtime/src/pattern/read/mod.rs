//! From ops to typed trees.

use crate::ir::{Diagnostic, Module, OpId};

use super::pipeline::Patterns;

/// Reads the patterns that stand directly in the `builtin.module` op `holder`, for running them.
pub fn patterns(_module: &Module, _holder: OpId) -> Result<Patterns, Diagnostic> {
    todo!()
}
