//! Which classes the ops that a rewriter has created are in, while they may still wait in a log.

use crate::egraph::{ClassId, Graph, HeadId, Key, fold_operands};
use crate::hash::IndexSet;

/// Gives a node the canonical class that the graph has for it, or else a number beyond all classes.
/// Equal nodes get equal numbers.
pub(super) struct ValueNumbers<'g> {
    graph: &'g Graph,
    absent: IndexSet<Key>,
}

impl<'g> ValueNumbers<'g> {
    pub(super) fn new(graph: &'g Graph) -> Self {
        Self { graph, absent: IndexSet::default() }
    }

    /// The number of a node with any number of operands.
    pub(super) fn op(&mut self, head: HeadId, operands: &[ClassId]) -> ClassId {
        let children =
            fold_operands(operands, ClassId::NONE, &mut |pair| self.node(HeadId::PAIR, pair));
        self.node(head, children)
    }

    fn node(&mut self, head: HeadId, children: [ClassId; 2]) -> ClassId {
        let bound = self.graph.class_bound();
        let may_exist = children.iter().all(|child| child.index() < bound);
        match may_exist.then(|| self.graph.lookup(head, children)).flatten() {
            Some(node) => self.graph.class_of(node),
            None => ClassId::at(bound + self.absent.insert_full((head, children)).0),
        }
    }
}
