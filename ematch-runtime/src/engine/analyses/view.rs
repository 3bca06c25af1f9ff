//! The e-graph as an analysis reads it.

use std::any;

use smallvec::SmallVec;

use super::members::{Members, enode, operands};
use crate::egraph::{ClassId, Graph, HeadId, TypeId, Usage};
use crate::engine::{Heads, OpHead};
use crate::hash::HashMap;
use crate::ir::{AnyKey, Attribute, Type};
use crate::rules::{ClassView, ENode, FactSource, Facts, Id, Meaning, SourceView, Vocabulary};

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

    fn each_node<'v>(&'v self, id: Id, visit: &mut dyn FnMut(ENode<'v>)) {
        let Self { graph, heads, .. } = *self;
        for &node in &self.members.shown(graph, graph.find(id.0)) {
            if let Some(name) = graph.node(node).and_then(|it| heads.op_name(it.head)) {
                visit(enode(graph, heads, node, self.vocabulary.named(name)));
            }
        }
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
        match self.heads.description(head) {
            Some(op) => Meaning::Op(op, self.heads.table()[head].operands),
            None => Meaning::Unknown(self.heads.ty(self.heads.type_of(head))),
        }
    }

    fn operands(&self, source: &FactSource, count: usize) -> SmallVec<[Id; 4]> {
        operands(self.graph, source.children.map(|it| it.0), count)
    }
}
