//! What two e-graphs know together, and what both know.

use smallvec::SmallVec;

use super::EGraph;
use crate::egraph::{ClassId, NodeId};
use crate::hash::HashMap;
use crate::ir::Error;
use crate::rules::{ENode, Id, Operator};

impl EGraph {
    /// Adds every term and every equality of another e-graph.
    ///
    /// # Errors
    /// As for [`add`](Self::add) and [`union`](Self::union).
    pub fn absorb(&mut self, other: &Self) -> Result<(), Error> {
        let mut own = HashMap::<Id, Id>::default();
        for node in other.node_ids().map(|id| other.node(id)) {
            let added = self.add_copy(&node, node.operands().iter().map(|operand| own[operand]))?;
            self.union(*own.entry(node.class()).or_insert(added), added)?;
        }
        self.assumptions.extend(other.assumptions.iter().cloned());
        Ok(())
    }

    /// An e-graph of the terms that both have, in which two terms are equal if they are in both. It
    /// has this one's language and analyses, and ids of its own.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    pub fn intersect(&self, other: &Self) -> Result<Self, Error> {
        #[expect(clippy::mutable_key_type, reason = "the cached signature is not hashed")]
        let mut by_op = HashMap::<(Operator, usize), Vec<NodeId>>::default();
        let op_of = |node: ENode<'_>| (node.operator(), node.operands().len());
        other.node_ids().for_each(|id| by_op.entry(op_of(other.node(id))).or_default().push(id));
        let partners =
            |id| by_op.get(&op_of(self.node(id))).into_iter().flatten().map(move |&it| (id, it));
        let mut waiting: Vec<(NodeId, NodeId)> = self.node_ids().flat_map(partners).collect();

        // A class of the result is a pair of classes, and a node is a pair of nodes with one op.
        let (mut common, mut classes) = (self.emptied(), HashMap::<[Id; 2], Id>::default());
        loop {
            let (count, mut blocked) = (waiting.len(), Vec::new());
            for pair in waiting {
                let (left, right) = (self.node(pair.0), other.node(pair.1));
                let operands = left.operands().iter().zip(right.operands());
                let operands = operands.map(|(&left, &right)| classes.get(&[left, right]).copied());
                let Some(operands) = operands.collect::<Option<SmallVec<[Id; 4]>>>() else {
                    blocked.push(pair);
                    continue;
                };
                let added = common.add_copy(&left, operands.into_iter())?;
                common
                    .union(*classes.entry([left.class(), right.class()]).or_insert(added), added)?;
            }
            if blocked.len() == count {
                return Ok(common);
            }
            waiting = blocked;
        }
    }

    /// Adds the op of another e-graph's node. It does not count among the terms that goals are about.
    fn add_copy(
        &mut self,
        node: &ENode<'_>,
        operands: impl Iterator<Item = Id>,
    ) -> Result<Id, Error> {
        let class: ClassId = self.add_without_rebuilding(&node.with_operands(operands))?;
        self.rebuild().map(|()| Id(class))
    }
}
