//! Choosing the order in which a query's nodes are visited, and the probe that finds each.
//!
//! A search goes down from the root, so a node can be visited once its parent has been. One without
//! a parent can be once one of its operands is bound. Of those that can, the next is the one that is
//! likely to leave the fewest partial matches, unless some [tie](super::ties).

use std::cmp::Reverse;

use super::query::Binding;
use super::ties::{Candidate, Choices, Next, Numbered, Tie, TieBreaker};
use super::written::{Bound, NodeRole, Probe, WrittenNode, WrittenPattern};
use crate::egraph::Side;
use crate::hash::HashMap;
use crate::pattern::plan::Class;

pub(super) struct OrderedNode {
    pub(super) role: NodeRole,
    /// Whether its class is likely to hold no other node of its kind.
    pub(super) is_single: bool,
    /// The loop that binds it.
    pub(super) found_by: Candidate,
    /// What can narrow that loop further.
    pub(super) second_probe: Option<Probe>,
    /// Which of the classes that it binds must be one that is bound before.
    pub(super) repeats: Vec<[Class; 2]>,
    /// The node that must be newer, or may also be as new if this is `true`.
    pub(super) older_than: Option<(usize, bool)>,
}

/// The nodes of a query in the order of their loops, and the class of each place.
pub(super) struct Order {
    pub(super) nodes: Vec<OrderedNode>,
    pub(super) classes: HashMap<Binding, Class>,
    pub(super) ties: Vec<Tie>,
}

/// The nodes of a pattern that have been put in order so far.
struct Progress<'p> {
    pattern: &'p WrittenPattern,
    /// For each node as written, its new number.
    numbers: Vec<Option<usize>>,
    bound: Bound,
}

impl Progress<'_> {
    fn renumber(&self, class: Class) -> Option<Class> {
        Some(match class {
            Class::Of(node) => Class::Of(self.numbers[node]?),
            Class::Child(node, side) => Class::Child(self.numbers[node]?, side),
        })
    }

    /// The nodes that have no number yet.
    fn left(&self) -> impl Iterator<Item = (usize, &WrittenNode)> {
        self.pattern.nodes.iter().enumerate().filter(|&(index, _)| self.numbers[index].is_none())
    }

    /// The loops that can bind the node with this number. The first is likely to find fewest nodes.
    fn candidates(&self, number: usize) -> Vec<Numbered> {
        let candidate = |(index, &WrittenNode { class, kind, .. })| {
            let has_parent = class != Class::Of(index);
            let class = if has_parent { self.renumber(class)? } else { Class::Of(number) };
            let probe = self.pattern.probe(index, &self.bound);
            (index == 0 || has_parent || probe.is_some())
                .then_some((index, Candidate { class, kind, probe }))
        };
        let rank = |(index, Candidate { class, probe, .. }): &Numbered| {
            let bound = probe.as_ref().map_or(0, |(_, wanted)| wanted.len());
            let distance =
                probe.as_ref().map_or(0, |(key, _)| key.path.len() + key.operands[0].len());
            let is_single = self.pattern.nodes[*index].is_single;
            // An op that binds nothing for the others would multiply the work of closing a cycle.
            let is_dead_end = self.pattern.is_multiway_join
                && probe.is_some()
                && self.pattern.is_lowest_op(*index)
                && !self.pattern.is_joined_to_any(*index, self.left().map(|it| it.0), &self.bound);
            let is_selective = self.pattern.repeats_operand(*index);
            // A scan beside the last one would pair all their nodes, so the search goes on below it.
            let parent = class.parent().filter(|_| probe.is_none());
            (!is_single, Reverse(bound), is_dead_end, distance, !is_selective, Reverse(parent))
        };
        let mut candidates = Vec::from_iter(self.left().filter_map(candidate));
        candidates.sort_by_cached_key(rank);
        candidates
    }

    /// Gives a node its number and binds its variables. Returns those that were bound before.
    fn visit(&mut self, index: usize, number: usize) -> Vec<[Class; 2]> {
        self.numbers[index] = Some(number);
        let ([left, right], mut repeats) =
            (Side::BOTH.map(|it| Class::Child(index, it)), Vec::new());
        for written in [Class::Of(index), left, right] {
            let Some(&variable) = self.pattern.variables.get(&written) else { continue };
            let class = self.renumber(written).expect("the node has its number");
            let first = *self.bound.entry(variable).or_insert(class);
            repeats.extend((first != class).then_some([class, first]));
        }
        repeats
    }
}

impl Order {
    pub(super) fn new(pattern: &WrittenPattern, choices: &Choices) -> Self {
        let (count, mut nodes) = (pattern.nodes.len(), Vec::new());
        let mut progress =
            Progress { pattern, numbers: vec![None; count], bound: Bound::default() };
        let (mut breaker, mut older_than) = (TieBreaker::new(pattern, choices), vec![None; count]);
        for number in 0..count {
            let mut candidates = progress.candidates(number);
            let ops_left = progress.left().filter(|(_, it)| it.role != NodeRole::Pair).count();
            let chosen = match breaker.next(
                number,
                &candidates,
                &progress.bound,
                candidates.len() == ops_left,
            ) {
                Next::Whole(chosen) => chosen,
                Next::Newest(chosen) => {
                    // Of several newest nodes, the first counts.
                    for (position, &(other, _)) in candidates.iter().enumerate() {
                        older_than[other] =
                            (position != chosen).then_some((number, position > chosen));
                    }
                    chosen
                }
            };
            let (index, found_by) = candidates.swap_remove(chosen);
            let WrittenNode { role, is_single, .. } = pattern.nodes[index];
            let second_probe = pattern.second_probe(index, &progress.bound);
            let repeats = progress.visit(index, number);
            nodes.push(OrderedNode {
                role,
                is_single,
                found_by,
                second_probe,
                repeats,
                older_than: older_than[index],
            });
        }
        let classes = pattern.classes.iter();
        let classes = classes.filter_map(|(&place, &it)| Some((place, progress.renumber(it)?)));
        Self { nodes, classes: classes.collect(), ties: breaker.ties }
    }

    /// The number of an atom's node.
    pub(super) fn node_of(&self, atom: usize) -> usize {
        let node = self.nodes.iter().position(|node| node.role == NodeRole::Atom(atom));
        node.expect("an atom that is read is used")
    }

    /// The class of a matched pair node with these children.
    pub(super) fn pair_of(&self, children: [Class; 2]) -> Option<Class> {
        let first_use = |class| {
            let mut repeats = self.nodes.iter().flat_map(|node| &node.repeats);
            repeats.find(|it| it[0] == class).map_or(class, |it| it[1])
        };
        let has_children = |&(number, node): &(usize, &OrderedNode)| {
            let own = Side::BOTH.map(|side| first_use(Class::Child(number, side)));
            node.role == NodeRole::Pair && own == children.map(first_use)
        };
        self.nodes.iter().enumerate().find(has_children).map(|(_, node)| node.found_by.class)
    }
}
