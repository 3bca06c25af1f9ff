//! The members of each class, kept up to date as the graph changes.
//!
//! The graph itself keeps no such lists, since searches read a snapshot. Analyses and the user's
//! `EGraph` ask between any two changes, so here a new node and a union each take constant time.

use std::hint::select_unpredictable;
use std::mem::replace;

use smallvec::SmallVec;

use crate::egraph::{Array, ClassId, Graph, Node, NodeId, TypeId};
use crate::engine::Heads;
use crate::rules::{ENode, Id, OpSignature};

/// For each class a circular list of its nodes, but for pair nodes. Dead ones stay in it for a while.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    /// The node after each node.
    next: Array<NodeId>,
    lists: Array<MemberList>,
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

impl MemberList {
    const EMPTY: Self = Self { last: NodeId(u32::MAX), ty: TypeId(0), origin: 0 };

    #[inline]
    fn is_empty(&self) -> bool {
        self.last == Self::EMPTY.last
    }
}

impl Members {
    /// Follows a rebuilt graph, in which these classes have lost a union since the last call.
    #[inline]
    pub(super) fn update(&mut self, graph: &Graph, heads: &Heads, losers: &[ClassId]) {
        (self.lists.len()..graph.class_bound()).for_each(|_| self.lists.push(MemberList::EMPTY));
        for &loser in losers {
            let list = replace(&mut self.lists[loser.index()], MemberList::EMPTY);
            if !list.is_empty() {
                self.splice(graph.find_often_stale(loser), list);
            }
        }
        let first = self.next.len();
        (first..graph.node_bound()).for_each(|id| self.next.push(NodeId(id as u32)));
        graph.each_node_since(first, |id, node| {
            let (ty, origin) = (heads.type_of(node.head), graph.origin(id));
            self.splice(graph.class_of(id), MemberList { last: id, ty, origin });
            self.listed += usize::from(!node.head.is_hidden());
        });
        if self.listed > 2 * graph.node_count() + 64 {
            self.unlink_dead(graph);
        }
    }

    #[inline]
    fn splice(&mut self, class: ClassId, added: MemberList) {
        let list = &mut self.lists[class.index()];
        let old = MemberList {
            last: select_unpredictable(list.is_empty(), added.last, list.last),
            ty: select_unpredictable(list.is_empty(), added.ty, list.ty),
            origin: select_unpredictable(list.is_empty(), added.origin, list.origin),
        };
        self.next.swap(old.last.index(), added.last.index());
        *list = MemberList { last: added.last, ..old };
    }

    /// A class always has a live node, so no list becomes empty.
    #[cold]
    fn unlink_dead(&mut self, graph: &Graph) {
        self.listed = graph.node_count();
        for class in (0..self.lists.len()).map(ClassId::at) {
            let live = self.of(graph, class);
            let Some(&last) = live.last() else { continue };
            self.lists[class.index()].last = last;
            live.iter().fold(last, |previous, &node| {
                self.next[previous.index()] = node;
                node
            });
        }
    }

    /// The live nodes of a canonical class, in no fixed order.
    pub(crate) fn unordered(&self, graph: &Graph, class: ClassId) -> impl Iterator<Item = NodeId> {
        let last = Some(self.lists[class.index()]).filter(|it| !it.is_empty()).map(|it| it.last);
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
        self.lists.get(class.index()).filter(|it| !it.is_empty()).map(|it| it.ty)
    }

    /// The position in the program at which to put what is added to a canonical class.
    pub(super) fn origin(&self, class: ClassId) -> u32 {
        self.lists[class.index()].origin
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
    let operands = operands(graph, node, heads.op(node.head).map_or(1, |op| op.operands));
    ENode { heads, signature, id, head: node.head, class: Id(graph.class_of(id)), operands }
}

/// The operands of a live node with `count` of them.
#[inline(always)]
pub(super) fn operands(graph: &Graph, node: &Node, count: usize) -> SmallVec<[Id; 4]> {
    let [left, right] = node.children.map(Id);
    let mut few = [left, right, left, right];
    if count > few.len() {
        return graph.operands(node.children, count).map(Id).collect();
    } else if count > 2 {
        few.iter_mut().zip(graph.operands(node.children, count)).for_each(|(to, it)| *to = Id(it));
    }
    SmallVec::from_buf_and_len(few, count)
}
