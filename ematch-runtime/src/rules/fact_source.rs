//! The nodes that facts are made from, in an e-graph or outside any.

use smallvec::SmallVec;

use super::{ClassView, Description, Id};
use crate::egraph::{ClassId, HeadId, NodeId};
use crate::ir::Type;

/// A node to make a fact from.
#[derive(Clone, Copy, Debug)]
pub struct FactSource {
    /// The node. Outside an e-graph nothing reads it.
    pub node: NodeId,
    /// Its class.
    pub class: Id,
    /// Its head, whose [meaning](SourceView::meaning) the view knows.
    pub head: HeadId,
    /// Its operands, if it has at most two. Otherwise [the view](SourceView::operands) gives them.
    pub children: [Id; 2],
}

/// What a node stands for.
#[derive(Clone, Copy, Debug)]
pub enum Meaning<'a> {
    /// The result of an op with so many operands.
    Op(Description<'a>, usize),
    /// A value of this type that is not looked into.
    Unknown(&'a Type),
}

/// Tells an analysis about the nodes that it makes facts from: an e-graph, or a lone value.
pub trait SourceView: ClassView {
    /// What the nodes with a head stand for.
    fn meaning(&self, head: HeadId) -> Meaning<'_>;

    /// The operands of a node with `count` of them.
    fn operands(&self, source: &FactSource, count: usize) -> SmallVec<[Id; 4]>;
}

/// One value that stands in no e-graph.
pub(super) struct LoneValue<'a> {
    pub(super) meaning: Meaning<'a>,
    /// The class of each operand.
    pub(super) operands: &'a [usize],
}

impl LoneValue<'_> {
    pub(super) fn source(&self, class: usize) -> FactSource {
        let children =
            [0, 1].map(|it| self.operands.get(it).map_or(Id(ClassId::NONE), |&it| it.into()));
        let (node, head) = (NodeId::default(), HeadId::new(0, false));
        FactSource { node, class: class.into(), head, children }
    }
}

impl ClassView for LoneValue<'_> {}

impl SourceView for LoneValue<'_> {
    fn meaning(&self, _: HeadId) -> Meaning<'_> {
        self.meaning
    }

    fn operands(&self, _: &FactSource, _: usize) -> SmallVec<[Id; 4]> {
        self.operands.iter().map(|&it| it.into()).collect()
    }
}
