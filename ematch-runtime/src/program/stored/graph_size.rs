//! Counting the e-classes and e-nodes of stored graphs.

use slotmap::SecondaryMap;

use super::{Class, Graph};
use crate::ir::{Module, OpId, ValueId};

/// The size of a graph, with all that is nested in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GraphSize {
    /// The class ops, and the results that are a class of their own.
    pub classes: usize,
    /// The results of all ops but classes.
    pub nodes: usize,
}

/// The size of each graph, an inner one before the one around it.
pub fn graph_sizes(module: &Module) -> Vec<GraphSize> {
    let order = module.post_order(module.root());
    let is_only_a_member = only_members(module, &order);
    let mut inside = SecondaryMap::<OpId, GraphSize>::new();
    let mut sizes = Vec::new();
    for op in order {
        let mut size = inside.remove(op).unwrap_or_default();
        if Graph::of(module, op).is_some() {
            sizes.push(size);
        }
        if Class::of(module, op).is_some() {
            size.classes += 1;
        } else {
            let results = module[op].results();
            size.nodes += results.len();
            size.classes +=
                results.iter().filter(|&&it| is_only_a_member.get(it) != Some(&true)).count();
        }
        if let Some(entry) = module.parent(op).and_then(|parent| inside.entry(parent)) {
            let total = entry.or_default();
            total.classes += size.classes;
            total.nodes += size.nodes;
        }
    }
    sizes
}

/// For each used value, whether it has one use, and that by a class.
fn only_members(module: &Module, ops: &[OpId]) -> SecondaryMap<ValueId, bool> {
    let mut found = SecondaryMap::new();
    for &op in ops {
        let is_class = Class::of(module, op).is_some();
        for &operand in &module[op].operands {
            found.insert(operand, is_class && !found.contains_key(operand));
        }
    }
    found
}
