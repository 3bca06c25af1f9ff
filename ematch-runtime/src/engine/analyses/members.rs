//! The members of each class, kept up to date as the graph changes.
//!
//! The graph itself keeps no such lists, since searches read a snapshot. Analyses and the user's
//! `EGraph` ask between any two changes, so here a new node and a union each take constant time.

use smallvec::SmallVec;

use crate::egraph::{Array, ClassId, Graph, HeadId, NodeId, TypeId};
use crate::engine::{Head, Heads};
use crate::rules::{ENode, Id, OpSignature};

/// For each class a circular list of its nodes, but for pair nodes. Dead ones stay in it for a while.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    /// The node after each node.
    next: Array<NodeId>,
    lists: Array<Option<MemberList>>,
    /// How many e-nodes the lists hold, dead ones included.
    listed: usize,
}

#[derive(Clone, Copy, Debug)]
struct MemberList {
    last: NodeId,
    ty: TypeId,
    /// The position in the program of the class's first node.
    origin: u32,
}

impl Members {
    /// Follows a rebuilt graph, in which these classes have lost a union since the last call.
    #[inline]
    pub(super) fn update(&mut self, graph: &Graph, heads: &Heads, losers: &[ClassId]) {
        self.lists.resize(graph.class_bound(), None);
        for &loser in losers {
            if let Some(list) = self.lists[loser.index()].take() {
                self.splice(graph.find(loser), list);
            }
        }
        for id in (self.next.len()..graph.node_bound()).map(NodeId::at) {
            self.next.push(id);
            if let Some(node) = graph.node(id).filter(|node| node.head != HeadId::PAIR) {
                let (ty, origin) = (heads.type_of(node.head), graph.origin(id));
                self.splice(graph.class_of(id), MemberList { last: id, ty, origin });
                self.listed += usize::from(!node.head.is_hidden());
            }
        }
        if self.listed > 2 * graph.node_count() + 64 {
            self.unlink_dead(graph);
        }
    }

    #[inline]
    fn splice(&mut self, class: ClassId, added: MemberList) {
        let list = self.lists[class.index()].get_or_insert(added);
        self.next.swap(list.last.index(), added.last.index());
        list.last = added.last;
    }

    /// A class always has a live node, so no list becomes empty.
    #[cold]
    fn unlink_dead(&mut self, graph: &Graph) {
        self.listed = graph.node_count();
        for class in (0..self.lists.len()).map(ClassId::at) {
            let live = self.of(graph, class);
            let (Some(list), Some(&last)) = (&mut self.lists[class.index()], live.last()) else {
                continue;
            };
            list.last = last;
            live.iter().fold(last, |previous, &node| {
                self.next[previous.index()] = node;
                node
            });
        }
    }

    /// The live nodes of a canonical class, in no fixed order.
    pub(crate) fn unordered(&self, graph: &Graph, class: ClassId) -> impl Iterator<Item = NodeId> {
        let last = self.lists[class.index()].map(|list| list.last);
        let after = move |node: &NodeId| (Some(*node) != last).then(|| self.next[node.index()]);
        let all = std::iter::successors(last.map(|last| self.next[last.index()]), after);
        all.filter(move |&node| graph.node(node).is_some())
    }

    /// The live nodes of a canonical class, oldest first.
    pub(crate) fn of(&self, graph: &Graph, class: ClassId) -> SmallVec<[NodeId; 8]> {
        let mut nodes: SmallVec<[NodeId; 8]> = self.unordered(graph, class).collect();
        nodes.sort_unstable();
        nodes
    }

    /// The type of a canonical class, if it has a member.
    #[inline]
    pub(crate) fn type_of(&self, class: ClassId) -> Option<TypeId> {
        Some((*self.lists.get(class.index())?)?.ty)
    }

    /// The position in the program at which to put what is added to a canonical class.
    pub(super) fn origin(&self, class: ClassId) -> u32 {
        self.lists[class.index()].map_or(0, |list| list.origin)
    }
}

/// A live node as users see it.
pub(crate) fn enode<'g>(
    graph: &Graph,
    heads: &'g Heads,
    id: NodeId,
    signature: Option<&'static OpSignature>,
) -> ENode<'g> {
    let node = graph.node(id).expect("only live nodes are listed");
    let operands = match heads.get(node.head) {
        Head::Op(op) if op.operands > 2 => {
            graph.operands(node.children, op.operands).map(Id).collect()
        }
        head => {
            let [left, right] = node.children.map(Id);
            SmallVec::from_buf_and_len(
                [left, right, left, right],
                head.as_op().map_or(1, |op| op.operands),
            )
        }
    };
    ENode { heads, signature, id, head: node.head, class: Id(graph.class_of(id)), operands }
}
