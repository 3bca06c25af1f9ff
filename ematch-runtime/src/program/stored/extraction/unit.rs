//! The ops of one isolated op, and how far each may move.
//!
//! Selection and extraction both take their rules of order from here, so what the one chooses the
//! other can emit.

use crate::ir::{BlockId, Effects, Module, OpId, Trait};
use crate::program::stored::{CLASS, Graph, YIELD};

/// Where in its block an op may be emitted, once its operands are there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    /// Anywhere.
    Free,
    /// Anywhere after the last chained op that precedes it. That op may not return, and this one
    /// may trap.
    Anchored,
    /// In its order among the chained ops.
    Chained,
    /// Where it is: no graph encloses it.
    Outside,
}

/// An op of a [`Unit`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub(super) op: OpId,
    /// The block in which the op stands once the graphs are gone.
    pub(super) block: BlockId,
    pub(super) placement: Placement,
    /// Whether the op may go when nothing uses it.
    pub(super) is_removable: bool,
    /// Whether it is an op of the program, and no graph, class or yield.
    pub(super) is_code: bool,
}

/// What an isolated op holds, but for the contents of further isolated ops.
#[derive(Clone, Debug)]
pub(super) struct Unit {
    pub(super) owner: OpId,
    /// In textual order, each op after its regions.
    pub(super) sites: Vec<Site>,
}

impl Unit {
    /// The isolated ops whose units hold a graph or a class, in textual order.
    pub(super) fn owners(module: &Module) -> Vec<OpId> {
        let mut owners = crate::hash::IndexSet::default();
        let mut stack = vec![(module.root(), module.root())];
        while let Some((op, owner)) = stack.pop() {
            if Graph::of(module, op).is_some() || module[op].name == CLASS {
                owners.insert(owner);
            }
            let owner = if is_isolated(module, op) { op } else { owner };
            let start = stack.len();
            stack.extend(module.children(op).map(|child| (child, owner)));
            stack[start..].reverse();
        }
        owners.into_iter().collect()
    }

    pub(super) fn new(module: &Module, owner: OpId) -> Self {
        let own_block = |op: OpId| module[op].block().expect("a child stands in a block");
        let mut sites = Vec::new();
        let mut stack: Vec<_> = module.children(owner).map(|op| (op, None, false)).collect();
        while let Some((op, graphs_block, is_enclosed)) = stack.pop() {
            let block = graphs_block.unwrap_or_else(|| own_block(op));
            let is_graph = Graph::of(module, op).is_some();
            let is_class = module[op].name == CLASS;
            let is_code = !is_graph && !is_class && module[op].name != YIELD;
            let effects = match is_code {
                true => effects(module, op),
                false if is_class => Effects::Pure,
                false => Effects::Ordered,
            };
            let placement = match effects {
                _ if !is_code => Placement::Free,
                _ if !is_enclosed => Placement::Outside,
                _ if graphs_block.is_none() => Placement::Chained,
                Effects::Pure => Placement::Free,
                // One with regions may be a loop that never ends, which guards all that follows.
                Effects::MayTrap if module[op].regions().is_empty() => Placement::Anchored,
                Effects::MayTrap | Effects::Ordered => Placement::Chained,
            };
            let is_removable = effects != Effects::Ordered;
            sites.push(Site { op, block, placement, is_removable, is_code });
            if !module[op].regions().is_empty() && !is_isolated(module, op) {
                let entry = |child| (child, is_graph.then_some(block), is_enclosed || is_graph);
                stack.extend(module.children(op).map(entry));
            }
        }
        sites.reverse();
        Self { owner, sites }
    }

    pub(super) fn ops(&self) -> impl Iterator<Item = OpId> + Clone {
        self.sites.iter().map(|site| site.op)
    }
}

pub(super) fn is_isolated(module: &Module, op: OpId) -> bool {
    !module[op].regions().is_empty()
        && module.dialects().has_trait(&module[op].name, Trait::Isolated)
}

pub(super) fn is_constant(module: &Module, op: OpId) -> bool {
    module[op].operands.is_empty() && module.dialects().has_trait(&module[op].name, Trait::Constant)
}

/// An op that may end its block counts as ordered, even if it is pure or assumed to be.
fn effects(module: &Module, op: OpId) -> Effects {
    if module[op].next().is_none() { Effects::Ordered } else { module.effects(op) }
}
