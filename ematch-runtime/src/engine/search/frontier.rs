//! The roots at which a plan can have a new match, when few nodes have changed.
//!
//! A new match holds a changed node. So the search climbs from each changed node to its users, but
//! only along the edges that some rule has, and only as far as that rule is deep.

use crate::egraph::{ClassId, Entry, Graph, Index, NodeId};
use crate::engine::Heads;
use crate::pattern::plan::Tables;

/// The edges of all planned rules. Kinds that share a bit are not told apart.
#[derive(Debug, Default)]
pub struct Frontier {
    /// For each level under the root and the bit of each kind: the kinds above it, on either side.
    parents: Vec<[[u64; 2]; 64]>,
    /// The bits of the kinds of all their nodes, or all bits if some rules are planned on demand.
    pub kinds: u64,
}

impl Frontier {
    /// Adds the edges of a plan that lie under the first root of a rule.
    pub fn add(&mut self, tables: &Tables) {
        for rule in tables.rules.iter() {
            self.kinds |= rule.nodes.iter().fold(rule.root.bit(), |all, it| all | it.kind.bit());
            let (levels, mut kinds) = (rule.levels(), vec![rule.root]);
            for (node, level) in rule.nodes.iter().zip(levels) {
                kinds.push(node.kind);
                let Some((level, (parent, side))) = level.zip(node.parent) else { continue };
                self.parents.resize(self.parents.len().max(level + 1), [[0; 2]; 64]);
                self.parents[level][node.kind.bit_number()][side as usize] |= kinds[parent].bit();
            }
        }
    }

    /// The roots to search, oldest first.
    pub fn roots(&self, graph: &mut Graph, heads: &Heads, changed: &[NodeId]) -> Vec<Entry> {
        graph.link_uses();
        let (mut level, mut wanted) = (Vec::new(), Vec::<(ClassId, [u64; 2])>::new());
        for parents in self.parents.iter().rev() {
            wanted.clear();
            wanted.extend(changed.iter().chain(&level).filter_map(|&id| {
                let sides = parents[heads.kind(graph.node(id)?.head).bit_number()];
                (sides != [0; 2]).then(|| (graph.class_of(id), sides))
            }));
            wanted.dedup();
            wanted.sort_unstable_by_key(|&(class, _)| class);
            level.clear();
            for group in wanted.chunk_by(|a, b| a.0 == b.0) {
                let sides =
                    group.iter().fold([0; 2], |all, it| [all[0] | it.1[0], all[1] | it.1[1]]);
                graph.drop_dead_users(group[0].0);
                let users = graph.users(group[0].0);
                let users = users
                    .filter(|(_, side, it)| sides[*side as usize] & heads.kind(it.head).bit() != 0);
                level.extend(users.map(|(node, ..)| node));
            }
        }
        level.extend(changed);
        // The list is mostly long runs in order, which this sort merges.
        level.sort();
        level.dedup();
        level.into_iter().map(|node| Index::entry(graph, heads.table(), node)).collect()
    }
}
