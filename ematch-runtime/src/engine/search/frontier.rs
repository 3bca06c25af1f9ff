//! The roots at which a plan can have a new match, when few nodes have changed.
//!
//! A new match holds a changed node. So the search climbs from each changed node to its users, but
//! only along the edges that some rule has, and only as far as that rule is deep.

use crate::egraph::{ClassId, Entry, Graph, Index, NodeId};
use crate::engine::Heads;
use crate::hash::{HashMap, HashSet};
use crate::pattern::plan::Tables;

/// The edges of a plan's rules, by the kind of the node below.
#[derive(Debug)]
pub struct Frontier {
    /// For each level under the root and each kind: the kinds above it, on either side.
    parents: Vec<HashMap<u8, [u64; 2]>>,
    roots: u64,
}

impl Frontier {
    /// Reads the edges of a plan.
    pub fn new(tables: &Tables) -> Self {
        let depth = tables.edges.iter().map(|edge| edge.height + 1).max().unwrap_or(0);
        let mut parents = vec![HashMap::<u8, [u64; 2]>::default(); depth];
        for edge in &tables.edges {
            parents[edge.height].entry(edge.child.0).or_default()[edge.side as usize] |=
                edge.parent.bit();
        }
        Self { parents, roots: tables.rules.iter().fold(0, |bits, rule| bits | rule.root.bit()) }
    }

    /// The roots to search, oldest first. The graph's uses must be linked.
    pub fn roots(&self, graph: &Graph, heads: &Heads, changed: &[NodeId]) -> Vec<Entry> {
        let kind = |node: NodeId| graph.node(node).map(|node| heads.kind(node.head));
        let mut level: Vec<NodeId> = Vec::new();
        for parents in self.parents.iter().rev() {
            let mut wanted: HashMap<ClassId, [u64; 2]> = HashMap::default();
            for &node in changed.iter().chain(&level) {
                if let Some([left, right]) = kind(node).and_then(|kind| parents.get(&kind.0)) {
                    let sides = wanted.entry(graph.class_of(node)).or_default();
                    *sides = [sides[0] | left, sides[1] | right];
                }
            }
            level.clear();
            for (class, sides) in wanted {
                let users = graph.users(class);
                let users = users
                    .filter(|(_, side, it)| sides[*side as usize] & heads.kind(it.head).bit() != 0);
                level.extend(users.map(|(node, ..)| node));
            }
        }
        let roots: HashSet<NodeId> = changed.iter().copied().chain(level).collect();
        let mut roots: Vec<Entry> =
            roots.into_iter().map(|node| Index::entry(graph, heads.table(), node)).collect();
        roots.retain(|root| root.kind().bit() & self.roots != 0);
        roots.sort_unstable_by_key(|root| root.node);
        roots
    }
}
