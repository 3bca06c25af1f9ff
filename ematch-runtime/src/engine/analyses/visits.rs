//! Visiting nodes to make their facts: each new one, and then those whose operands have changed.

use super::{Analyses, GraphView};
use crate::egraph::{ClassId, Graph, HeadId, Node, NodeId, flags};
use crate::engine::Heads;
use crate::rules::{FactSource, Id};

impl Analyses {
    /// Makes facts until none changes, or the `visits` that are left have fallen to `least`.
    #[inline(never)]
    pub(super) fn make_facts(
        &mut self,
        visits: &mut usize,
        least: usize,
        graph: &Graph,
        heads: &Heads,
    ) {
        let (size, mut batch) = (self.batch_size(), std::mem::take(&mut self.batch));
        *visits = visits.saturating_sub(graph.node_bound() - self.seen);
        // A new pair node needs no visit, since its users are newer still.
        graph.each_node_since(self.seen, |id, node| {
            let class = graph.class_of_node(node);
            if self.has_pruned(class) {
                self.changed.push(class.0);
            }
            self.gather((id, node, class), &mut batch, graph, heads);
            if batch.len() == size {
                self.seen = id.index() + 1;
                self.visit(&mut batch, graph, heads);
            }
        });
        self.seen = graph.node_bound();
        loop {
            while batch.len() < size
                && *visits > least
                && let Some(id) = self.queue.pop().map(NodeId)
            {
                let Some(node) = graph.node(id) else { continue };
                *visits -= 1;
                let class = graph.class_of_node(node);
                if node.head == HeadId::PAIR {
                    // What changed under a pair node concerns the op above it.
                    self.enqueue_users(class, graph);
                } else {
                    self.gather((id, node, class), &mut batch, graph, heads);
                }
            }
            if batch.is_empty() {
                break;
            }
            self.visit(&mut batch, graph, heads);
        }
        self.batch = batch;
    }

    /// Adds a node to a batch, unless it can teach nothing.
    #[inline(always)]
    fn gather(
        &self,
        (id, node, class): (NodeId, &Node, ClassId),
        batch: &mut Vec<FactSource>,
        graph: &Graph,
        heads: &Heads,
    ) {
        // Half the nodes of a commutative op are older ones with their operands swapped.
        let is_mirror = || {
            let swapped = graph.lookup(node.head, [node.children[1], node.children[0]]);
            swapped.is_some_and(|it| it < id && graph.class_of(it) == class)
        };
        let is_symmetric = || !self.minds_order && heads.table()[node.head].is_commutative;
        if !(node.head.is_hidden() || (is_symmetric() && is_mirror())) {
            let (head, children) = (node.head, node.children.map(Id));
            batch.push(FactSource { node: id, class: Id(class), head, children });
        }
    }

    /// Shows a batch to each table, and empties it.
    #[inline(never)]
    fn visit(&mut self, batch: &mut Vec<FactSource>, graph: &Graph, heads: &Heads) {
        let (mut changed, mut revised) = (0, 0);
        for number in 0..self.tables.len() {
            let (before, rest) = self.tables.split_at_mut(number);
            let (table, after) = rest.split_first_mut().expect("the number is that of a table");
            let (members, vocabulary) = (&self.members, &self.vocabulary);
            let (tables, keys) = ([&*before, &*after], (number, &self.keys));
            let view = GraphView { graph, heads, members, vocabulary, tables, keys };
            let learnt = table.learn_from(&view, batch);
            (changed, revised) = (changed | learnt.changed, revised | learnt.revised);
            self.has_lacked_operand |= learnt.has_lacked_operand;
        }
        let class_at = |position: usize| batch[position].class.0;
        for position in flags::positions(changed) {
            if let Some(record) = &mut self.record {
                record.sources.insert(class_at(position), batch[position].node);
            }
            self.changed.push(class_at(position).0);
        }
        let news = if self.has_lacked_operand { changed } else { revised };
        flags::positions(news).for_each(|position| self.enqueue_users(class_at(position), graph));
        batch.clear();
    }
}
