//! Choosing the order in which a query's nodes are visited, and the probe that finds each.
//!
//! A search goes down from the root, so a node can be visited once its parent has been. Of those
//! that can, the next is the one that is likely to leave the fewest partial matches.

use super::Class;
use super::query::{Place, Query};
use crate::egraph::{JoinKey, Kind, Side, path_to_operand};
use crate::hash::HashMap;

/// A node of the pattern: an atom, or a pair node under one.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) atom: Option<usize>,
    pub(super) kind: Kind,
    /// The class that it is in.
    pub(super) class: Class,
    pub(super) probe: Option<(JoinKey, Vec<Class>)>,
    /// Which of its children must be a class that is bound before them.
    pub(super) repeats: Vec<[Class; 2]>,
}

/// The nodes of a query in the order of their loops, and the class of each place.
pub(super) struct Order {
    pub(super) nodes: Vec<Node>,
    pub(super) classes: HashMap<Place, Class>,
}

/// The nodes as they are written, and which of their classes are one variable.
struct Pattern {
    nodes: Vec<Node>,
    classes: HashMap<Place, Class>,
    variables: HashMap<Class, usize>,
}

impl Pattern {
    fn new(query: &Query) -> Self {
        let classes = [(Place::Root, Class::Root)].into_iter().collect();
        let mut pattern = Self { nodes: Vec::new(), classes, variables: HashMap::default() };
        let mut pairs = HashMap::default();
        for (index, atom) in query.used_atoms() {
            let (name, count) =
                atom.name.as_ref().zip(atom.operands).expect("the query is complete");
            let node =
                pattern.add(Some(index), Kind::of(name, count), pattern.classes[&atom.place]);
            for operand in 0..count {
                let mut path = path_to_operand(operand, count);
                let mut class = Class::Child(node, path.next().expect("the op has this operand"));
                for side in path {
                    let pair =
                        *pairs.entry(class).or_insert_with(|| pattern.add(None, Kind::PAIR, class));
                    class = Class::Child(pair, side);
                }
                pattern.classes.insert(Place::Operand(index, operand), class);
            }
        }
        for (number, places) in query.same_class.iter().enumerate().filter(|(_, [a, b])| a != b) {
            let classes = places.map(|place| pattern.classes[&place]);
            let old = classes.map(|class| pattern.variables.insert(class, number));
            for variable in pattern.variables.values_mut().filter(|it| old.contains(&Some(**it))) {
                *variable = number;
            }
        }
        pattern
    }

    fn add(&mut self, atom: Option<usize>, kind: Kind, class: Class) -> usize {
        self.nodes.push(Node { atom, kind, class, probe: None, repeats: Vec::new() });
        self.nodes.len() - 1
    }

    /// The shortest way from a node down to variables that are bound.
    fn probe(&self, node: usize, bound: &HashMap<usize, Class>) -> Option<(JoinKey, Vec<Class>)> {
        let kind = self.nodes[node].kind;
        let bound = |node, side| bound.get(self.variables.get(&Class::Child(node, side))?).copied();
        if let [Some(left), Some(right)] = Side::BOTH.map(|side| bound(node, side)) {
            return Some((JoinKey { kind, path: Vec::new(), side: None }, vec![left, right]));
        }
        let mut queue = std::collections::VecDeque::from([(node, Vec::new())]);
        while let Some((node, path)) = queue.pop_front() {
            for side in Side::BOTH {
                if let Some(class) = bound(node, side) {
                    return Some((JoinKey { kind, path, side: Some(side) }, vec![class]));
                }
                let below = self.nodes.iter().enumerate();
                for (child, it) in below.filter(|(_, it)| it.class == Class::Child(node, side)) {
                    queue.push_back((child, [&path[..], &[(side, it.kind)]].concat()));
                }
            }
        }
        None
    }
}

impl Order {
    pub(super) fn new(query: &Query) -> Self {
        let pattern = Pattern::new(query);
        let mut numbers: Vec<Option<usize>> = vec![None; pattern.nodes.len()];
        let renumber = |numbers: &[Option<usize>], class| match class {
            Class::Root => Some(Class::Root),
            Class::Child(node, side) => Some(Class::Child(numbers[node]?, side)),
        };
        let mut bound: HashMap<usize, Class> = HashMap::default();
        bound.extend(pattern.variables.get(&Class::Root).map(|&it| (it, Class::Root)));
        let mut nodes = Vec::new();
        while nodes.len() < pattern.nodes.len() {
            let candidates = pattern.nodes.iter().enumerate().filter_map(|(index, node)| {
                let class = renumber(&numbers, node.class).filter(|_| numbers[index].is_none())?;
                let probe =
                    pattern.probe(index, &bound).filter(|_| index > 0 && node.atom.is_some());
                // A pair's class has one node, and a class seldom has two ops without operands.
                let is_single = node.atom.is_none_or(|it| query.atoms[it].operands == Some(0));
                let distance = probe.as_ref().map_or(usize::MAX, |(key, _)| {
                    key.path.len() + usize::from(key.side.is_some())
                });
                Some((
                    (index > 0, !is_single, distance, index),
                    Node { class, probe, ..node.clone() },
                ))
            });
            let ((.., index), mut node) =
                candidates.min_by_key(|(rank, _)| *rank).expect("every node lies under the root");
            numbers[index] = Some(nodes.len());
            for side in Side::BOTH {
                let Some(&variable) = pattern.variables.get(&Class::Child(index, side)) else {
                    continue;
                };
                let class = Class::Child(nodes.len(), side);
                let first = *bound.entry(variable).or_insert(class);
                node.repeats.extend((first != class).then_some([class, first]));
            }
            nodes.push(node);
        }
        let classes = pattern
            .classes
            .iter()
            .filter_map(|(&place, &it)| Some((place, renumber(&numbers, it)?)));
        Self { nodes, classes: classes.collect() }
    }
}
