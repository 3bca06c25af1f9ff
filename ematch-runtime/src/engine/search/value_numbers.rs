//! Which classes the ops that a rewriter has created are in, while they may still wait in a log.

use smallvec::SmallVec;

use crate::egraph::{ClassId, Graph, HeadId, Key, fold_operands};
use crate::engine::{Head, Heads};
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

    /// The number of each result of an op.
    pub(super) fn results(
        &mut self,
        heads: &Heads,
        head: HeadId,
        operands: &[ClassId],
    ) -> SmallVec<[ClassId; 1]> {
        let children =
            fold_operands(operands, ClassId::NONE, &mut |pair| self.node(HeadId::PAIR, pair));
        let class = self.node(head, children);
        let Some(op) = heads.op(head).filter(|_| head.is_hidden()) else { return [class].into() };
        let project = |(index, ty): (usize, &crate::ir::Type)| {
            let head = heads.find(&Head::Projection(index, ty.clone()));
            self.node(head.expect("creating an op interns its projections"), [class, ClassId::NONE])
        };
        op.results.iter().enumerate().map(project).collect()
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
