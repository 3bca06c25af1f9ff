//! Asking the search to pass over nodes that say nothing new.

use crate::ir::Type;
use crate::rules::{Analysis, Node};

/// Keeps patterns from looking through a constant's other forms, and through a node that is equal
/// to one of its own operands. It has no fact.
///
/// Once `x * 0` is `0` and `x & x` is `x`, every `0` matches as a product and every such `x` as a
/// conjunction, to any depth. That is slow, and can go on for ever: `0 * 3` gives `0 * 9`, and so on.
/// The nodes stay in the graph. Rules that must expand `x` to `x * 1` cannot run with this.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pruning;

impl Analysis for Pruning {
    type Fact = ();

    fn unknown(_: &Type) {}

    fn make(_: &Node<'_, ()>) {}

    fn merge((): &(), (): &()) {}
}
