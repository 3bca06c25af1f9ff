//! Which ops stay, found by marking from those that must run.
//!
//! What a graph yields is needed only if the graph stays or if that result is needed.

use super::Graphs;
use crate::hash::HashMap;
use crate::ir::{Definition, Module, OpId, ValueId};
use crate::program::stored::extraction::id_map::IdSet;
use crate::program::stored::extraction::unit::{Placement, Unit, is_isolated};
use crate::program::stored::{Class, Graph, YIELD};

#[derive(Debug, Default)]
pub(super) struct Liveness {
    pub(super) live: IdSet<OpId>,
    /// The graphs that still hold a class, or that were not to be removed.
    pub(super) kept_graphs: IdSet<OpId>,
}

impl Liveness {
    /// `used` holds the ops that had a use before extraction. Outside graphs, only they may die.
    pub(super) fn new(module: &Module, unit: &Unit, used: &IdSet<OpId>, graphs: Graphs) -> Self {
        let mut pinned = HashMap::<_, Vec<OpId>>::default();
        for site in &unit.sites {
            let was_dead = site.placement == Placement::Outside && !used.contains(site.op);
            let is_chosen = Class::of(module, site.op).and_then(Class::selected).is_some();
            if (!site.is_removable || was_dead) && !is_chosen {
                pinned.entry(module.parent(site.op)).or_default().push(site.op);
            }
        }
        let ops = pinned.remove(&Some(unit.owner)).unwrap_or_default();
        let (found, values, graph_results) = Default::default();
        let mut marker = Marker { module, found, ops, values, graph_results };
        while let Some(op) = marker.next_op() {
            marker.ops.extend(pinned.remove(&Some(op)).into_iter().flatten());
            marker.visit(op, graphs);
        }
        marker.found
    }
}

struct Marker<'m> {
    module: &'m Module,
    found: Liveness,
    ops: Vec<OpId>,
    values: Vec<ValueId>,
    /// Those that are known to be needed.
    graph_results: IdSet<ValueId>,
}

impl Marker<'_> {
    /// Marks one more op as live.
    fn next_op(&mut self) -> Option<OpId> {
        loop {
            while let Some(value) = self.values.pop() {
                let Definition::Result(op, number) = self.module.definition(value) else {
                    continue;
                };
                self.ops.push(op);
                let yielded = Graph::of(self.module, op).map_or(&[][..], Graph::yielded);
                if let Some(&inner) = yielded.get(number as usize)
                    && self.graph_results.insert(value)
                {
                    self.values.push(inner);
                }
            }
            let op = self.ops.pop()?;
            if self.found.live.insert(op) {
                return Some(op);
            }
        }
    }

    fn visit(&mut self, op: OpId, graphs: Graphs) {
        let module = self.module;
        if module[op].name != YIELD {
            self.values.extend(&module[op].operands);
        }
        if graphs == Graphs::Keep {
            self.keep_if_graph(op);
        } else if Class::of(module, op).is_some() {
            let around = std::iter::successors(module.parent(op), |&op| module.parent(op));
            around.take_while(|&op| !is_isolated(module, op)).for_each(|op| self.keep_if_graph(op));
        }
    }

    fn keep_if_graph(&mut self, op: OpId) {
        if let Some(graph) = Graph::of(self.module, op)
            && self.found.kept_graphs.insert(op)
        {
            self.values.extend(graph.yielded());
        }
    }
}
