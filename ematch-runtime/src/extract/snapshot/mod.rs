//! E-graphs in the JSON of `egraph-serialize`, which visualisers and extraction benchmarks read.

mod dot;

use egraph_serialize::EGraph;

use super::json_error::{error_at_key, json_error};
use super::{ClassId, Graph, NodeId, Role, Selection};
use crate::error::{Error, Source};
use crate::hash::IndexSet;

/// Costs are made whole by moving the decimal point by at most this many places.
const MAX_DECIMALS: i32 = 9;
/// A float below this holds every whole number exactly.
const MAX_COST: f64 = (1u64 << 53) as f64;

/// An e-graph with a label and a cost for each node, to draw or to exchange with other tools.
///
/// ```
/// # use ematch_runtime::extract::{Selection, Snapshot};
/// let json = r#"{"root_eclasses": ["r"], "nodes": {
///     "x":     {"op": "x",  "eclass": "x", "cost": 1},
///     "twice": {"op": "*2", "eclass": "r", "cost": 2.5, "children": ["x"]},
///     "sum":   {"op": "+",  "eclass": "r", "cost": 2,   "children": ["x", "x"]}}}"#;
/// let snapshot = Snapshot::from_json("double.json", json)?;
/// let problem = snapshot.to_problem();
/// let selection = Selection::sharing(problem.graph(), problem.roots());
/// assert_eq!(problem.dag_cost(&selection), Some(3.0));
///
/// let root = selection.node(problem.roots()[0]).expect("the root holds a term");
/// assert_eq!((snapshot.node_name(root), snapshot.label(root)), (Some("sum"), Some("+")));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot(pub(crate) EGraph);

/// A [`Snapshot`] in the form that the extractors read. Nodes are numbered in the snapshot's order.
#[derive(Clone, Debug)]
pub struct Problem {
    graph: Graph,
    roots: Vec<ClassId>,
    /// The factor that made the costs whole.
    scale: f64,
}

impl Snapshot {
    /// Reads JSON.
    ///
    /// # Errors
    /// If the text is no such e-graph, names a node or a class that it lacks, or has a cost below 0
    /// or from 2^53 up. The error shows `file_name`.
    pub fn from_json(file_name: &str, text: &str) -> Result<Self, Error> {
        let source = Source::new(file_name, text.strip_prefix('\u{feff}').unwrap_or(text));
        let egraph = serde_json::from_str(source.text()).map_err(|it| json_error(&source, &it))?;
        check(&egraph).map_err(|(key, message)| error_at_key(&source, &key, message))?;
        Ok(Self(egraph))
    }

    /// The snapshot as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("every key is a string") + "\n"
    }

    /// The snapshot in Graphviz's DOT language, with a box around each class.
    pub fn to_dot(&self) -> String {
        dot::Dot(&self.0).to_string()
    }

    /// The key that a node of [`to_problem`](Self::to_problem) has in the JSON.
    pub fn node_name(&self, node: NodeId) -> Option<&str> {
        Some(self.0.nodes.get_index(node.index())?.0.as_ref())
    }

    /// The label of a node of [`to_problem`](Self::to_problem): its op, without operands.
    pub fn label(&self, node: NodeId) -> Option<&str> {
        Some(&self.0.nodes.get_index(node.index())?.1.op)
    }

    /// What the extractors need. A subsumed node is never chosen.
    pub fn to_problem(&self) -> Problem {
        let EGraph { nodes, root_eclasses, .. } = &self.0;
        let classes: IndexSet<_> = nodes.values().map(|node| &node.eclass).collect();
        let id = |class| ClassId::new(classes.get_index_of(class).expect("every class has a node"));
        let scale = scale(nodes.values().map(|node| node.cost.into_inner()));
        let mut graph = Graph::with_classes(classes.len());
        for node in nodes.values() {
            let cost = (node.cost.into_inner() * scale).round() as u64;
            let children = node.children.iter().map(|child| id(&nodes[child].eclass));
            let added = graph.add_node(id(&node.eclass), cost, children);
            if node.subsumed {
                graph.set_role(added, Role::Banned);
            }
        }
        Problem { graph, roots: root_eclasses.iter().map(id).collect(), scale }
    }
}

impl Problem {
    /// The graph, with its costs scaled to whole numbers.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The classes to extract.
    pub fn roots(&self) -> &[ClassId] {
        &self.roots
    }

    /// What the roots cost in the snapshot's units, unless one of them holds no finite term.
    pub fn dag_cost(&self, selection: &Selection) -> Option<f64> {
        let is_complete = self.roots.iter().all(|&root| selection.node(root).is_some());
        is_complete.then(|| selection.dag_cost(&self.graph, &self.roots) as f64 / self.scale)
    }
}

/// A fault is the key under which it stands in the JSON, and a message.
fn check(egraph: &EGraph) -> Result<(), (String, String)> {
    for (id, node) in &egraph.nodes {
        if let Some(child) = node.children.iter().find(|&it| !egraph.nodes.contains_key(it)) {
            let message = format!("node '{id}' has the child '{child}', which is no node");
            return Err((id.to_string(), message));
        }
        if !(0.0..MAX_COST).contains(&node.cost.into_inner()) {
            let message = format!("the cost of node '{id}' must be at least 0 and under 2^53");
            return Err((id.to_string(), message));
        }
    }
    match egraph.root_eclasses.iter().find(|&root| !egraph.classes().contains_key(root)) {
        Some(root) => {
            Err(("root_eclasses".into(), format!("the root '{root}' is the class of no node")))
        }
        None => Ok(()),
    }
}

/// The least power of ten that makes every cost whole, or else the greatest that is safe.
fn scale(costs: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = costs.clone().fold(0.0, f64::max);
    let is_whole = |cost: f64| (cost - cost.round()).abs() <= cost * 1e-12;
    let is_enough = |&scale: &f64| {
        largest * scale * 10.0 >= MAX_COST || costs.clone().all(|cost| is_whole(cost * scale))
    };
    let mut scales = (0..MAX_DECIMALS).map(|decimals| 10f64.powi(decimals));
    scales.find(is_enough).unwrap_or(10f64.powi(MAX_DECIMALS))
}
