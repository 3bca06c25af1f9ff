//! Which values of a unit are one e-class, across members, leaders and the results of graphs.

use super::unit::Unit;
use crate::ir::{Module, ValueId};
use crate::partition::Partition;
use crate::program::stored::{Class, Graph};

/// The values of a unit, by e-class.
#[derive(Debug, Default)]
pub(super) struct EClasses(Partition<ValueId>);

impl EClasses {
    pub(super) fn new(module: &Module, unit: &Unit) -> Self {
        let mut classes = Partition::default();
        for op in unit.ops() {
            if let Some(class) = Class::of(module, op) {
                module[op].operands.iter().for_each(|&it| classes.unite(class.result(), it));
            } else if let Some(graph) = Graph::of(module, op) {
                let pairs = module[op].results().iter().zip(graph.yielded());
                pairs.for_each(|(&result, &value)| classes.unite(value, result));
            }
        }
        Self(classes)
    }

    /// The value that stands for a value's e-class.
    pub(super) fn find(&self, value: ValueId) -> ValueId {
        self.0.find(value)
    }
}
