//! The nodes that an exact search has to consider. Some cheapest selection uses no others.

use super::{ClassId, Graph, Lists, NodeId, Selection};
use crate::hash::IndexMap;

/// Each member is compared with this many cheaper ones, so that a large class takes linear time.
const RIVALS: usize = 64;

pub(super) struct Candidates {
    /// The classes that the roots may need.
    classes: Vec<ClassId>,
    members: Lists<NodeId>,
}

impl Candidates {
    /// `known` is any selection. Its nodes stay, so that a solver can start from it.
    pub(super) fn new(graph: &Graph, roots: &[ClassId], known: &Selection) -> Self {
        let all_members = graph.members();
        let bound = known.dag_cost(graph, roots);
        let mut seen = vec![false; graph.class_count()];
        let (mut classes, mut kept) = (Vec::new(), Vec::new());
        let mut stack = roots.to_vec();
        while let Some(class) = stack.pop() {
            if std::mem::replace(&mut seen[class.index()], true) {
                continue;
            }
            classes.push(class);
            let is_usable = |&node: &NodeId| {
                let has_term = |&child: &ClassId| child != class && known.node(child).is_some();
                u128::from(graph.cost(node)) <= bound && graph.children(node).iter().all(has_term)
            };
            let usable = all_members.get(class.index()).iter().copied().filter(is_usable);
            for node in undominated(graph, usable.collect(), known.node(class)) {
                kept.push((class.index(), node));
                stack.extend(graph.children(node));
            }
        }
        Self { classes, members: Lists::group(graph.class_count(), kept.into_iter()) }
    }

    pub(super) fn classes(&self) -> &[ClassId] {
        &self.classes
    }

    pub(super) fn of(&self, class: ClassId) -> &[NodeId] {
        self.members.get(class.index())
    }

    pub(super) fn has_choice(&self) -> bool {
        self.classes.iter().any(|&class| self.of(class).len() > 1)
    }

    /// Each class that a candidate of `class` uses, and those candidates.
    pub(super) fn users_by_child(
        &self,
        graph: &Graph,
        class: ClassId,
    ) -> IndexMap<ClassId, Vec<NodeId>> {
        let mut users = IndexMap::<_, Vec<_>>::default();
        for &node in self.of(class) {
            for child in distinct_children(graph, node) {
                users.entry(child).or_default().push(node);
            }
        }
        users
    }
}

/// Drops each member for which another costs no more and uses no other classes.
fn undominated(graph: &Graph, members: Vec<NodeId>, chosen: Option<NodeId>) -> Vec<NodeId> {
    let mut members: Vec<_> =
        members.into_iter().map(|node| (node, distinct_children(graph, node))).collect();
    members.sort_by_key(|(node, uses)| (graph.cost(*node), uses.len(), Some(*node) != chosen));
    let mut kept: Vec<(NodeId, Vec<ClassId>)> = Vec::new();
    for (node, uses) in members {
        let dominates =
            |(_, fewer): &(_, Vec<_>)| fewer.iter().all(|class| uses.binary_search(class).is_ok());
        if Some(node) == chosen || !kept.iter().take(RIVALS).any(dominates) {
            kept.push((node, uses));
        }
    }
    kept.into_iter().map(|(node, _)| node).collect()
}

fn distinct_children(graph: &Graph, node: NodeId) -> Vec<ClassId> {
    let mut children = graph.children(node).to_vec();
    children.sort_unstable();
    children.dedup();
    children
}
