//! From `pdl_interp` back to `match`.

use super::{matcher, pdl_interp};

/// A program that records the same matches in the same order, if one can be proved to.
pub fn lift(_program: &pdl_interp::Program) -> Option<matcher::Program> {
    None
}
