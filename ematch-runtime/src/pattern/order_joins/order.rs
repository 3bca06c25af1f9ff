//! Choosing the order in which a query's nodes are visited, and the probe that finds each.
//!
//! A search goes down from the root, so a node can be visited once its parent has been. One without
//! a parent can be once one of its operands is bound. Of those that can, the next is the one that is
//! likely to leave the fewest partial matches. Where two loops are alike and either would turn the
//! other into a probe, only the graph can tell which is better.

use super::equalities::leaders;
use super::query::{Binding, JoinQuery};
use crate::egraph::{JoinKey, Kind, Side, path_to_operand};
use crate::hash::{HashMap, IndexMap};
use crate::pattern::plan::Class;

/// What a node of the pattern stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NodeRole {
    Atom(usize),
    /// Some operands of an op with more than two.
    Pair,
    /// The result with this number of the op below it, which has several.
    Result(usize),
}

#[derive(Clone, Debug)]
pub(super) struct OrderedNode {
    pub(super) role: NodeRole,
    /// Whether its class is likely to hold no other node of its kind.
    is_single: bool,
    pub(super) kind: Kind,
    /// The class that it is in.
    pub(super) class: Class,
    pub(super) probe: Option<(JoinKey, Vec<Class>)>,
    /// Which of the classes that it binds must be one that is bound before.
    pub(super) repeats: Vec<[Class; 2]>,
}

/// The nodes of a query in the order of their loops, and the class of each place.
pub(super) struct Order {
    pub(super) nodes: Vec<OrderedNode>,
    pub(super) classes: HashMap<Binding, Class>,
    pub(super) tie: Option<Tie>,
}

/// The first loop that might as well change places with a later one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tie {
    /// The number of its node.
    pub(super) node: usize,
    /// The class and the kind of each of the two loops, in the order in which they are written.
    pub(super) groups: [(Class, Kind); 2],
}

/// The nodes as they are written, and which of their classes are one variable.
#[derive(Default)]
struct WrittenPattern {
    nodes: Vec<OrderedNode>,
    classes: HashMap<Binding, Class>,
    variables: IndexMap<Class, Class>,
}

impl WrittenPattern {
    fn new(query: &JoinQuery) -> Self {
        let mut pattern = Self::default();
        let mut pairs = HashMap::default();
        for (index, atom) in query.used_atoms() {
            let (name, count) =
                atom.name.as_ref().zip(atom.operands).expect("the query is complete");
            let mut class =
                *pattern.classes.entry(atom.place).or_insert(Class::Of(pattern.nodes.len()));
            if let Some(result) = atom.own_result() {
                pattern.classes.insert(Binding::Result(index, result), class);
                if atom.results != Some(1) {
                    let node = pattern.add(NodeRole::Result(result), Kind::RESULT, class, false);
                    class = Class::Child(node, Side::Left);
                }
            }
            pattern.classes.insert(Binding::Op(index), class);
            // A hidden class has one node, and a class seldom has two ops without operands.
            let is_single = atom.user_of.is_none() && (count == 0 || atom.results != Some(1));
            let node = pattern.add(NodeRole::Atom(index), Kind::of(name, count), class, is_single);
            for operand in 0..count {
                let mut path = path_to_operand(operand, count);
                let mut class = Class::Child(node, path.next().expect("the op has this operand"));
                for side in path {
                    let pair = *pairs
                        .entry(class)
                        .or_insert_with(|| pattern.add(NodeRole::Pair, Kind::PAIR, class, true));
                    class = Class::Child(pair, side);
                }
                pattern.classes.insert(Binding::Operand(index, operand), class);
            }
        }
        let pairs = query.same_class.iter().map(|places| places.map(|it| pattern.classes[&it]));
        pattern.variables = leaders(pairs.filter(|[a, b]| a != b), |_| ());
        pattern
    }

    fn add(&mut self, role: NodeRole, kind: Kind, class: Class, is_single: bool) -> usize {
        let (probe, repeats) = Default::default();
        self.nodes.push(OrderedNode { role, is_single, kind, class, probe, repeats });
        self.nodes.len() - 1
    }

    /// Whether the variables at and under one node give another node a probe.
    fn narrows(&self, first: usize, second: usize) -> bool {
        let lies_under_first = |class: &Class| {
            let parent = |class: &Class| match *class {
                Class::Child(node, _) => Some(self.nodes[node].class),
                Class::Of(_) => None,
            };
            std::iter::successors(Some(*class), parent)
                .any(|it| matches!(it, Class::Child(node, _) if node == first))
        };
        let bound = self.variables.iter().filter(|(class, _)| lies_under_first(class));
        self.probe(second, &bound.map(|(&class, &variable)| (variable, class)).collect()).is_some()
    }

    /// The shortest way from a node down to variables that are bound. For a node without a parent it
    /// ends at an operand, since a table of the whole graph by a deeper way may be of any size.
    fn probe(&self, node: usize, bound: &HashMap<Class, Class>) -> Option<(JoinKey, Vec<Class>)> {
        if bound.is_empty() {
            return None;
        }
        let (kind, has_parent) = (self.nodes[node].kind, self.nodes[node].class != Class::Of(node));
        let bound = |node, side| bound.get(self.variables.get(&Class::Child(node, side))?).copied();
        if let [Some(left), Some(right)] = Side::BOTH.map(|side| bound(node, side)) {
            return Some((
                JoinKey { kind, path: Vec::new().into(), side: None },
                vec![left, right],
            ));
        }
        let mut queue = std::collections::VecDeque::from([(node, Vec::new())]);
        while let Some((node, path)) = queue.pop_front() {
            for side in Side::BOTH {
                if let Some(class) = bound(node, side) {
                    return Some((
                        JoinKey { kind, path: path.into(), side: Some(side) },
                        vec![class],
                    ));
                }
                let below = self.nodes.iter().enumerate();
                let below = below.filter(|(_, it)| has_parent || it.role == NodeRole::Pair);
                for (child, it) in below.filter(|(_, it)| it.class == Class::Child(node, side)) {
                    queue.push_back((child, [&path[..], &[(side, it.kind)]].concat()));
                }
            }
        }
        None
    }
}

impl Order {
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
        self.nodes.iter().enumerate().find(has_children).map(|(_, node)| node.class)
    }

    /// If `swaps_tie`, the second loop of the tie goes first.
    pub(super) fn new(query: &JoinQuery, swaps_tie: bool) -> Self {
        let pattern = WrittenPattern::new(query);
        let mut numbers: Vec<Option<usize>> = vec![None; pattern.nodes.len()];
        let renumber = |numbers: &[Option<usize>], class| match class {
            Class::Of(node) => Some(Class::Of(numbers[node]?)),
            Class::Child(node, side) => Some(Class::Child(numbers[node]?, side)),
        };
        let mut bound: HashMap<Class, Class> = HashMap::default();
        let (mut nodes, mut tie) = (Vec::new(), None);
        while nodes.len() < pattern.nodes.len() {
            let candidates = pattern.nodes.iter().enumerate().filter_map(|(index, node)| {
                let is_top = node.class == Class::Of(index);
                let class = is_top.then_some(Class::Of(nodes.len()));
                let class = class.or(renumber(&numbers, node.class));
                let class = class.filter(|_| numbers[index].is_none())?;
                let probe = pattern.probe(index, &bound).filter(|_| node.role != NodeRole::Pair);
                (index == 0 || !is_top || probe.is_some()).then_some(())?;
                let distance = probe.as_ref().map_or(usize::MAX, |(key, _)| {
                    key.path.len() + usize::from(key.side.is_some())
                });
                Some((
                    (index > 0, !node.is_single, distance, index),
                    OrderedNode { class, probe, ..node.clone() },
                ))
            });
            let mut candidates: Vec<_> = candidates.collect();
            candidates.sort_by_key(|(rank, _)| *rank);
            let mut chosen = 0;
            if let [((true, true, usize::MAX, first), scanned), others @ ..] = &candidates[..]
                && tie.is_none()
                && let Some(other) = others.iter().position(|it| pattern.narrows(it.0.3, *first))
            {
                let groups = [scanned, &others[other].1].map(|it| (it.class, it.kind));
                tie = Some(Tie { node: nodes.len(), groups });
                chosen = if swaps_tie { other + 1 } else { 0 };
            }
            let ((.., index), mut node) = candidates.swap_remove(chosen);
            numbers[index] = Some(nodes.len());
            let [left, right] = Side::BOTH.map(|side| Class::Child(index, side));
            for written in [Class::Of(index), left, right] {
                let Some(&variable) = pattern.variables.get(&written) else { continue };
                let class = renumber(&numbers, written).expect("the node has its number");
                let first = *bound.entry(variable).or_insert(class);
                node.repeats.extend((first != class).then_some([class, first]));
            }
            nodes.push(node);
        }
        let classes = pattern
            .classes
            .iter()
            .filter_map(|(&place, &it)| Some((place, renumber(&numbers, it)?)));
        Self { nodes, classes: classes.collect(), tie }
    }
}
