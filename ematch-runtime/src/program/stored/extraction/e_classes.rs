//! Which values of a unit are one e-class, across members, leaders and the results of graphs.

use super::unit::Unit;
use crate::hash::HashMap;
use crate::ir::{Module, ValueId};
use crate::program::stored::{Class, Graph};

/// For each value that equals another, the one that stands for them all.
#[derive(Debug, Default)]
pub(super) struct EClasses(HashMap<ValueId, ValueId>);

impl EClasses {
    pub(super) fn new(module: &Module, unit: &Unit) -> Self {
        let mut classes = Self::default();
        for op in unit.ops() {
            if let Some(class) = Class::of(module, op) {
                module[op].operands.iter().for_each(|&it| classes.unite(it, class.result()));
            } else if let Some(graph) = Graph::of(module, op) {
                let pairs = module[op].results().iter().zip(graph.yielded());
                pairs.for_each(|(&result, &value)| classes.unite(result, value));
            }
        }
        for value in Vec::from_iter(classes.0.keys().copied()) {
            classes.compress(value);
        }
        classes
    }

    /// The value that stands for a value's e-class.
    pub(super) fn find(&self, value: ValueId) -> ValueId {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn unite(&mut self, one: ValueId, other: ValueId) {
        let (one, other) = (self.compress(one), self.compress(other));
        if one != other {
            self.0.insert(one, other);
        }
    }

    /// Points a value, and all on the way, at the end of its chain.
    fn compress(&mut self, mut value: ValueId) -> ValueId {
        let mut end = value;
        while let Some(&next) = self.0.get(&end) {
            end = next;
        }
        while value != end {
            value = self.0.insert(value, end).unwrap_or(end);
        }
        end
    }
}
