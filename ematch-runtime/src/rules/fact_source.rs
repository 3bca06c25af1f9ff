//! The nodes that facts are made from, in an e-graph or outside any.

use smallvec::SmallVec;

use super::{ClassView, Description, Id};
use crate::egraph::{ClassId, HeadId, NodeId};
use crate::ir::Type;

/// A node to make a fact from.
#[derive(Clone, Copy, Debug)]
pub struct FactSource {
    /// The node, if it stands in an e-graph.
    pub node: NodeId,
    /// Its class.
    pub class: Id,
    /// Its head, whose [meaning](SourceView::meaning) the view knows.
    pub head: HeadId,
    /// Its operands, or with more than two the pair nodes that hold them.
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

/// The e-graph of some sources, or what stands in for one.
pub trait SourceView: ClassView {
    /// What the sources with a head stand for.
    fn meaning(&self, head: HeadId) -> Meaning<'_>;

    /// The operands of a source with `count` of them.
    fn operands(&self, source: &FactSource, count: usize) -> SmallVec<[Id; 4]>;
}

/// One value that stands in no e-graph, and the classes of its operands.
pub(super) struct LoneValue<'a>(pub(super) Meaning<'a>, pub(super) &'a [usize]);

impl LoneValue<'_> {
    pub(super) fn source(&self, class: usize) -> FactSource {
        let children = [0, 1].map(|it| self.1.get(it).map_or(Id(ClassId::NONE), |&it| it.into()));
        let (node, head) = (NodeId::default(), HeadId::new(0, false));
        FactSource { node, class: class.into(), head, children }
    }
}

impl ClassView for LoneValue<'_> {}

impl SourceView for LoneValue<'_> {
    fn meaning(&self, _: HeadId) -> Meaning<'_> {
        self.0
    }

    fn operands(&self, _: &FactSource, _: usize) -> SmallVec<[Id; 4]> {
        self.1.iter().map(|&it| it.into()).collect()
    }
}
