//! The e-graph as an analysis reads it.

use std::any;

use smallvec::SmallVec;

use super::members::{Members, enode, operands};
use crate::egraph::{ClassId, Graph, HeadId, NodeId, TypeId, Usage};
use crate::engine::{Heads, OpHead};
use crate::hash::HashMap;
use crate::ir::{AnyKey, Attribute, Type};
use crate::rules::{
    ClassView, Description, ENode, FactSource, Facts, Id, Meaning, SourceView, Vocabulary,
};

/// A class may have very many members, so a search for its constant stops after these.
const MEMBERS_ASKED: usize = 4;

/// The graph, as one analysis reads it.
pub(super) struct GraphView<'a> {
    pub(super) graph: &'a Graph,
    pub(super) heads: &'a Heads,
    pub(super) members: &'a Members,
    pub(super) vocabulary: &'a Vocabulary,
    /// The tables before and after the one that is being changed.
    pub(super) tables: [&'a [Box<dyn Facts>]; 2],
    /// The number of the analysis, and the keys of all.
    pub(super) keys: (usize, &'a HashMap<(usize, TypeId, AnyKey), ClassId>),
}

impl ClassView for GraphView<'_> {
    fn find(&self, id: Id) -> Id {
        Id(self.graph.find(id.0))
    }

    fn type_of(&self, id: Id) -> &Type {
        self.heads
            .ty(self.members.type_of(self.graph.find(id.0)).expect("the id is of this e-graph"))
    }

    fn nodes(&self, id: Id) -> Vec<ENode<'_>> {
        let Self { graph, heads, .. } = *self;
        let shown = |node: NodeId| {
            let op = heads.op(graph.node(node)?.head)?;
            Some(enode(graph, heads, node, self.vocabulary.named(&op.name)))
        };
        self.members.shown(graph, graph.find(id.0)).into_iter().filter_map(shown).collect()
    }

    fn holds_constant(&self, id: Id, value: &Attribute) -> bool {
        let Self { graph, heads, .. } = *self;
        let is_it = |op: &OpHead| {
            op.name == "arith.constant"
                && op.attributes.is_empty()
                && op.properties.get("value") == Some(value)
        };
        let mut members = self.members.unordered(graph, graph.find(id.0)).take(MEMBERS_ASKED);
        // In a graph with scopes, adding it again still gives it more places.
        graph.places().is_none()
            && members
                .any(|node| graph.node(node).and_then(|it| heads.op(it.head)).is_some_and(is_it))
    }

    fn find_key(&self, like: Id, key: AnyKey) -> Option<Id> {
        let ty = self.members.type_of(self.graph.find(like.0))?;
        self.keys.1.get(&(self.keys.0, ty, key)).map(|&class| Id(self.graph.find(class)))
    }

    fn usages(&self) -> &[Usage] {
        &self.graph.usages
    }

    fn facts(&self, analysis: any::TypeId) -> Option<&dyn Facts> {
        self.tables.into_iter().flatten().map(|table| &**table).find(|table| table.id() == analysis)
    }
}

impl SourceView for GraphView<'_> {
    fn meaning(&self, head: HeadId) -> Meaning<'_> {
        let ty = self.heads.ty(self.heads.type_of(head));
        self.heads.op(head).map_or(Meaning::Unknown(ty), |op| {
            let OpHead { name, properties, attributes, operands, .. } = op;
            Meaning::Op(Description { name, properties, attributes, ty }, *operands)
        })
    }

    fn operands(&self, source: &FactSource, count: usize) -> SmallVec<[Id; 4]> {
        operands(self.graph, source.children.map(|it| it.0), count)
    }
}
