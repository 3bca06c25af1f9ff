//! What two e-graphs know together, and what both know.

use smallvec::SmallVec;

use super::EGraph;
use crate::egraph::{ClassId, NodeId};
use crate::hash::{HashMap, HashSet};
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

    /// Some nodes with the op of another e-graph's node, among which are all whose operands are
    /// `paired` with its own. They are found by the operand that leaves fewest.
    fn candidates(&self, node: &ENode<'_>, paired: &HashMap<Id, Vec<Id>>) -> Vec<NodeId> {
        let Some(lists) = self.0.get(&(node.operator(), node.operands().len())) else {
            return Vec::new();
        };
        let by_operand = |(place, operand)| {
            let classes = paired.get(operand).into_iter().flatten();
            classes.filter_map(move |&class| lists.get(&Some((place, class))))
        };
        let choices = node.operands().iter().enumerate().map(by_operand);
        match choices.min_by_key(|lists| lists.clone().map(Vec::len).sum::<usize>()) {
            Some(lists) => lists.flatten().copied().collect(),
            None => lists[&None].clone(),
        }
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
        let partners = NodesByOperand::new(other);
        // A class of the result is a pair of classes, and a node is a pair of nodes with one op.
        let (mut common, mut classes) = (self.emptied(), HashMap::<[Id; 2], Id>::default());
        let (mut paired, mut done) = (HashMap::<Id, Vec<Id>>::default(), HashSet::default());
        loop {
            let count = classes.len();
            for left in self.node_ids().map(|id| self.node(id)) {
                for right in
                    partners.candidates(&left, &paired).into_iter().map(|id| other.node(id))
                {
                    let operands = left.operands().iter().zip(right.operands());
                    let operands =
                        operands.map(|(&left, &right)| classes.get(&[left, right]).copied());
                    let operands = operands.collect::<Option<SmallVec<[Id; 4]>>>();
                    let Some(operands) = operands.filter(|_| done.insert([left.id, right.id]))
                    else {
                        continue;
                    };
                    let added = common.add_copy(&left, operands.into_iter())?;
                    let class = classes.entry([left.class(), right.class()]).or_insert_with(|| {
                        paired.entry(left.class()).or_default().push(right.class());
                        added
                    });
                    common.union(*class, added)?;
                }
            }
            if classes.len() == count {
                return Ok(common);
            }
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
