//! The members of each class, kept up to date as the graph changes.
//!
//! The graph itself keeps no such lists, since searches read a snapshot. Analyses and the user's
//! `EGraph` ask between any two changes, so here a new node and a union each take constant time.

use smallvec::SmallVec;

use crate::egraph::{Array, ClassId, ClassLists, Graph, Kind, NodeId, TypeId};
use crate::engine::Heads;
use crate::rules::{ENode, Id, OpSignature};

/// The type of a class that has no member.
const NO_TYPE: TypeId = TypeId(u32::MAX);

/// For each class a list of its nodes, but for pair nodes. Dead ones stay in it for a while.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    lists: ClassLists,
    types: Array<TypeId>,
    /// How many e-nodes the lists hold, dead ones included.
    listed: usize,
}

impl Members {
    /// Follows a rebuilt graph, in which these classes have lost a union since the last call.
    #[inline]
    pub(super) fn update(&mut self, graph: &Graph, heads: &Heads, losers: &[ClassId]) {
        let known = self.types.len();
        self.types.resize(graph.class_bound(), NO_TYPE);
        for &loser in losers.iter().filter(|loser| loser.index() < known) {
            let winner = graph.find_often_stale(loser);
            self.lists.merge(winner, loser);
            self.types[winner.index()] = self.types[winner.index()].min(self.types[loser.index()]);
        }
        self.list_new_nodes(graph, heads);
        // Dead nodes go once they are the majority.
        if self.listed > 2 * graph.node_count() + 64 {
            self.lists.clear();
            self.listed = 0;
            self.list_new_nodes(graph, heads);
        }
    }

    fn list_new_nodes(&mut self, graph: &Graph, heads: &Heads) {
        let (first, types, mut listed) = (self.lists.bound(), &mut self.types[..], self.listed);
        let mut lists = self.lists.grow(graph.class_bound(), graph.node_bound());
        graph.each_node_since(first, |id, node| {
            let class = graph.class_of_node(node);
            lists.push(class, id.0);
            types[class.index()] = heads.type_of(node.head);
            listed += usize::from(!node.head.is_hidden());
        });
        self.listed = listed;
    }

    /// The live nodes of a canonical class, in no fixed order.
    pub(crate) fn unordered(&self, graph: &Graph, class: ClassId) -> impl Iterator<Item = NodeId> {
        self.lists.of(class).map(NodeId).filter(move |&node| graph.node(node).is_some())
    }

    /// The nodes of a canonical class that no analysis has hidden, oldest first.
    pub(crate) fn shown(&self, graph: &Graph, class: ClassId) -> SmallVec<[NodeId; 8]> {
        let mut nodes = SmallVec::new();
        let shown = self.unordered(graph, class).filter(|&it| !graph.is_hidden_by_analysis(it));
        shown.for_each(|node| nodes.push(node));
        nodes.sort_unstable();
        nodes
    }

    /// The type of a canonical class, if it has a member.
    #[inline]
    pub(crate) fn type_of(&self, class: ClassId) -> Option<TypeId> {
        self.types.get(class.index()).copied().filter(|&ty| ty != NO_TYPE)
    }

    /// The position in the program at which to put what is added to a canonical class.
    pub(super) fn origin(&self, graph: &Graph, class: ClassId) -> u32 {
        self.lists.of(class).next().map_or(0, |first| graph.origin(NodeId(first)))
    }
}

/// A live node as users see it.
#[inline]
pub(crate) fn enode<'g>(
    graph: &Graph,
    heads: &'g Heads,
    id: NodeId,
    signature: Option<&'static OpSignature>,
) -> ENode<'g> {
    let node = graph.node(id).expect("only live nodes are listed");
    let summary = &heads.table()[node.head];
    let count = if summary.kind == Kind::RESULT { 1 } else { summary.operands };
    let operands = operands(graph, node.children, count);
    ENode { heads, signature, id, head: node.head, class: Id(graph.class_of(id)), operands }
}

/// The `count` operands under the children of a live node. Those children are canonical, since unions
/// wait for a rebuild.
#[inline(always)]
pub(super) fn operands(graph: &Graph, children: [ClassId; 2], count: usize) -> SmallVec<[Id; 4]> {
    let [left, right] = children.map(Id);
    let nth = |index| Id(graph.operand(children, index, 3));
    let few = match count {
        // Elements past `count` are ignored, so the usual counts share one well-predicted branch.
        ..=2 => [left, right, left, right],
        3 => [nth(0), nth(1), right, right],
        _ => return graph.operands(children, count).map(Id).collect(),
    };
    SmallVec::from_buf_and_len(few, count)
}
