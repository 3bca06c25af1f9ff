//! What two e-graphs know together, and what both know.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::EGraph;
use crate::egraph::{ClassId, NodeId};
use crate::hash::HashMap;
use crate::ir::Error;
use crate::rules::{ENode, Id, Operator};

/// The nodes of an e-graph by their op and number of operands, and then by the place and class of
/// each operand. A node without operands is listed under `None`.
struct NodesByOperand(HashMap<(Operator, usize), Lists>);
type Lists = HashMap<Option<(usize, Id)>, Vec<NodeId>>;

impl NodesByOperand {
    fn new(egraph: &EGraph) -> Self {
        let mut this = Self(HashMap::default());
        for node in egraph.node_ids().map(|id| egraph.node(id)) {
            let lists = this.0.entry((node.operator(), node.operands().len())).or_default();
            let operands = node.operands().iter().copied().enumerate().map(Some);
            for key in operands.chain(node.operands().is_empty().then_some(None)) {
                lists.entry(key).or_default().push(node.id);
            }
        }
        this
    }

    /// Some nodes with the op of another e-graph's node, among which are all that have the `new`
    /// operand and whose others are `paired` with its own. They are found by the operand that leaves fewest.
    fn candidates(
        &self,
        node: &ENode<'_>,
        new: Option<(usize, Id)>,
        paired: &HashMap<Id, Vec<Id>>,
    ) -> Vec<NodeId> {
        let lists = self.0.get(&(node.operator(), node.operands().len()));
        let list = |key| lists.and_then(|it| it.get(&key)).map_or(&[][..], Vec::as_slice);
        let mut fewest = vec![list(new)];
        let count = |lists: &[&[NodeId]]| lists.iter().map(|it| it.len()).sum::<usize>();
        for (place, operand) in node.operands().iter().enumerate() {
            let classes = paired.get(operand).map_or(&[][..], Vec::as_slice);
            // Looking up more classes than there are nodes would save nothing.
            if classes.len() < count(&fewest) {
                let found = classes.iter().map(|&class| list(Some((place, class)))).collect();
                fewest = std::cmp::min_by_key(fewest, found, |it| count(it));
            }
        }
        fewest.concat()
    }
}

impl EGraph {
    /// Adds every term and every equality of another e-graph. What that has pruned is shown here,
    /// unless an analysis prunes it again.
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
        let (others, mut users) = (NodesByOperand::new(other), HashMap::<Id, Vec<_>>::default());
        // Nodes of this e-graph, each with the place of an operand and a new partner of that.
        let mut worklist = VecDeque::new();
        for node in self.node_ids().map(|id| self.node(id)) {
            worklist.extend(node.operands().is_empty().then_some((node.id, None)));
            for (place, &operand) in node.operands().iter().enumerate() {
                users.entry(operand).or_default().push((node.id, place));
            }
        }
        // A class of the result is a pair of classes, and a node is a pair of nodes with one op.
        let (mut common, mut classes) = (self.emptied(), HashMap::<[Id; 2], Id>::default());
        let mut paired = HashMap::<Id, Vec<Id>>::default();
        while let Some((left, new)) = worklist.pop_front() {
            let left = self.node(left);
            for right in others.candidates(&left, new, &paired).into_iter().map(|id| other.node(id))
            {
                let operands = left.operands().iter().zip(right.operands());
                let operands = operands.map(|(&left, &right)| classes.get(&[left, right]).copied());
                let Some(operands) = operands.collect::<Option<SmallVec<[Id; 4]>>>() else {
                    continue;
                };
                let added = common.add_copy(&left, operands.into_iter())?;
                let class = classes.entry([left.class(), right.class()]).or_insert_with(|| {
                    paired.entry(left.class()).or_default().push(right.class());
                    let users = users.get(&left.class()).into_iter().flatten();
                    worklist.extend(users.map(|&(user, at)| (user, Some((at, right.class())))));
                    added
                });
                common.union(*class, added)?;
            }
        }
        Ok(common)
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
