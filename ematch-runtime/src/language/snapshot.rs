//! An [`EGraph`] for other tools.

use egraph_serialize::{Cost, Node};

use super::EGraph;
use crate::egraph::NodeId;
use crate::extract::Snapshot;
use crate::rules::Id;

impl EGraph {
    /// The e-graph with its declared costs: to draw, to write as JSON, or to extract from with
    /// shared terms paid for once.
    pub fn snapshot(&self, roots: &[Id]) -> Snapshot {
        let class = |id: Id| self.find(id).to_string().into();
        let name = |node: NodeId| egraph_serialize::NodeId::from(node.index().to_string());
        let mut oldest = vec![NodeId::default(); self.graph.class_bound()];
        self.node_ids().rev().for_each(|id| oldest[self.graph.class_of(id).index()] = id);
        let mut snapshot = egraph_serialize::EGraph::default();
        for id in self.node_ids() {
            let node = self.node(id);
            let text = node.operator().text(0);
            let op = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(&text);
            let node = Node {
                op: op.to_owned(),
                children: node.operands().iter().map(|it| name(oldest[it.0.index()])).collect(),
                eclass: class(node.class()),
                cost: Cost::new(node.cost() as f64).expect("a whole number is no NaN"),
                subsumed: self.is_pruned(id),
            };
            snapshot.add_node(name(id), node);
        }
        snapshot.root_eclasses = roots.iter().copied().map(class).collect();
        Snapshot(snapshot)
    }
}
