//! The nodes of an [`EGraph`](super::EGraph) by op, and the declaration of each head's op.

use std::mem::replace;
use std::sync::OnceLock;

use crate::egraph::{Array, Graph, HeadId, NodeId};
use crate::engine::{Heads, OpHead};
use crate::hash::IndexMap;
use crate::ir::Name;
use crate::rules::{OpSignature, Vocabulary};

/// The most operands of an op whose head [`OpIndex::plain_head`] knows.
const PLAIN_OPERANDS: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct OpIndex {
    /// Each op, with its declaration.
    ops: IndexMap<Name, Option<&'static OpSignature>>,
    /// For each head that is an op, its place in `ops`.
    op_of_head: Array<Option<u32>>,
    /// For each op of the vocabulary and each number of operands, the head that has no payload and
    /// the default type.
    plain_heads: Vec<[Option<HeadId>; PLAIN_OPERANDS + 1]>,
    /// How many nodes there were at the last update. A rule that panicked may have added more.
    node_bound: usize,
    /// Planned rules search a snapshot, so these are kept only once a pattern has asked for them.
    nodes: OnceLock<NodesByOp>,
}

#[derive(Clone, Debug, Default)]
struct NodesByOp {
    /// Oldest first. Some may have died since.
    lists: Vec<Array<NodeId>>,
    /// The nodes before this one are listed.
    seen: usize,
}

impl NodesByOp {
    /// Lists the nodes up to the bound of an index.
    fn follow(mut self, index: &OpIndex, graph: &Graph) -> Self {
        self.lists.resize_with(index.ops.len(), Array::default);
        for id in (replace(&mut self.seen, index.node_bound)..index.node_bound).map(NodeId::at) {
            if let Some(op) = graph.node(id).and_then(|node| index.op_of(node.head)) {
                self.lists[op].push(id);
            }
        }
        self
    }
}

impl OpIndex {
    /// Lists the new heads, and the new nodes too once a pattern has asked for nodes.
    #[inline]
    pub(super) fn update(&mut self, graph: &Graph, heads: &Heads, vocabulary: &Vocabulary) {
        for index in self.op_of_head.len()..heads.table().len() {
            let [previous, head] =
                [index.saturating_sub(1), index].map(|it| HeadId::new(it, false));
            let op = match heads.atom(head) {
                Some(atom) if heads.atom(previous) == Some(atom) => self.op_of(previous),
                Some(atom) => Some(self.add_op(atom.shared_name(), vocabulary)),
                None => heads.op(head).map(|op| self.add_head(op, vocabulary)),
            };
            self.op_of_head.push(op.map(|number| number as u32));
        }
        self.node_bound = graph.node_bound();
        if let Some(nodes) = self.nodes.take() {
            self.nodes = nodes.follow(self, graph).into();
        }
    }

    /// The number of the op of a new head.
    fn add_op(&mut self, name: &Name, vocabulary: &Vocabulary) -> usize {
        self.ops
            .get_index_of(name)
            .unwrap_or_else(|| self.ops.insert_full(name.clone(), vocabulary.named(name)).0)
    }

    fn add_head(&mut self, op: &OpHead, vocabulary: &Vocabulary) -> usize {
        let number = self.add_op(&op.name, vocabulary);
        let is_bare = op.properties.is_empty() && op.attributes.is_empty();
        if let Some(signature) = self.ops[number].filter(|_| is_bare)
            && op.operands <= PLAIN_OPERANDS
            && op.results[..] == *std::slice::from_ref(signature.term_type())
            && let Some(position) = vocabulary.position(signature)
        {
            self.plain_heads.resize(self.plain_heads.len().max(position + 1), Default::default());
            self.plain_heads[position][op.operands] =
                Some(HeadId::new(self.op_of_head.len(), false));
        }
        number
    }

    /// The head of the op at a position of the vocabulary, with no payload and the default type.
    #[inline]
    pub(super) fn plain_head(&self, position: usize, operands: usize) -> Option<HeadId> {
        self.plain_heads.get(position)?[operands]
    }

    /// The number of the op with this name, if the e-graph has ever had it.
    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.ops.get_index_of(name)
    }

    /// The number of a head's op.
    #[inline]
    pub(super) fn op_of(&self, head: HeadId) -> Option<usize> {
        Some(self.op_of_head[head.index()]? as usize)
    }

    #[inline]
    pub(super) fn signature(&self, head: HeadId) -> Option<&'static OpSignature> {
        self.ops[self.op_of(head)?]
    }

    /// The nodes of an op, and some that have died.
    pub(super) fn nodes(&self, graph: &Graph, op: usize) -> &[NodeId] {
        &self.nodes.get_or_init(|| NodesByOp::default().follow(self, graph)).lists[op]
    }
}
