//! Choosing the order in which a query's nodes are visited, and the probe that finds each.
//!
//! A search goes down from the root, so a node can be visited once its parent has been. One without
//! a parent can be once one of its operands is bound. Of those that can, the next is the one that is
//! likely to leave the fewest partial matches.
//!
//! Where either of two loops would narrow the other, only the graph can tell which is better: that
//! is a [`Tie`]. Taking the shorter of two probes for each partial match is what makes a search for
//! triangles optimal in the worst case. A join of three or four scans also ties by age: if few of their
//! nodes are new, each scan goes first in turn, and finds the matches whose newest node is its own.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::equalities::leaders;
use super::query::{Binding, JoinQuery};
use crate::egraph::{JoinKey, Kind, Side, path_to_operand};
use crate::hash::{HashMap, HashSet, IndexMap};
use crate::pattern::plan::Class;

/// Each tie multiplies a rule's code, so an order has at most these.
const ALLOWED_TIES: [TieKind; 4] =
    [TieKind::Scans, TieKind::ByAge, TieKind::Probes, TieKind::Probes];
pub(super) const MAX_TIES: usize = ALLOWED_TIES.len();
/// A join of so many scans may start from any of them.
const MULTIWAY: RangeInclusive<usize> = 3..=4;

/// For each tie of an order, the number of its way to go on, unless the graph is not asked.
pub(super) type Choices = [Option<usize>; MAX_TIES];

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
    pub(super) is_single: bool,
    /// Whether two of its operands must be one class, which few nodes satisfy.
    repeats_operand: bool,
    pub(super) kind: Kind,
    /// The class that it is in.
    pub(super) class: Class,
    pub(super) probe: Option<(JoinKey, Vec<Class>)>,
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

/// A loop that might as well change places with a later one.
#[derive(Clone)]
pub(super) struct Tie {
    /// The number of its node.
    pub(super) node: usize,
    /// The loops, the one that is otherwise preferred first.
    pub(super) loops: Vec<OrderedNode>,
    pub(super) kind: TieKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TieKind {
    /// Some scans, or two probes. The way is the number of the one that goes first.
    Scans,
    Probes,
    /// Way 0 is the whole join, and way `n` starts from the new nodes of the `n`th loop.
    ByAge,
}

impl Tie {
    pub(super) fn ways(&self) -> usize {
        self.loops.len() + usize::from(self.kind == TieKind::ByAge)
    }
}

impl PartialEq for Tie {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&OrderedNode, &OrderedNode)| {
            (a.class, a.kind, &a.probe) == (b.class, b.kind, &b.probe)
        };
        (self.node, self.loops.len()) == (other.node, other.loops.len())
            && self.loops.iter().zip(&other.loops).all(is_same)
    }
}

/// A node that can be visited next, and its number as written.
type Candidate = (usize, OrderedNode);

/// The class that each variable has been bound to.
type Bound = HashMap<Class, Class>;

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
        for node in 0..pattern.nodes.len() {
            let operands = pattern.variable_operands(node);
            let distinct = HashSet::from_iter(operands.iter().map(|(_, variable)| variable));
            pattern.nodes[node].repeats_operand = distinct.len() < operands.len();
        }
        pattern
    }

    fn add(&mut self, role: NodeRole, kind: Kind, class: Class, is_single: bool) -> usize {
        let (probe, repeats, repeats_operand, older_than) = Default::default();
        self.nodes.push(OrderedNode {
            role,
            is_single,
            repeats_operand,
            kind,
            class,
            probe,
            repeats,
            older_than,
        });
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

    /// The nodes in a child of a node, each with its number.
    fn below(&self, node: usize, side: Side) -> impl Iterator<Item = (usize, &OrderedNode)> {
        self.nodes.iter().enumerate().filter(move |(_, it)| it.class == Class::Child(node, side))
    }

    /// Those operands of an op that are variables, nearest first, each with the children that lead to it.
    fn variable_operands(&self, op: usize) -> Vec<(Vec<Side>, Class)> {
        let (mut found, mut queue) = (Vec::new(), VecDeque::from([(op, Vec::new())]));
        while let Some((node, above)) = queue.pop_front() {
            for side in Side::BOTH {
                let sides = || [&above[..], &[side]].concat();
                found
                    .extend(self.variables.get(&Class::Child(node, side)).map(|&it| (sides(), it)));
                let pairs = self.below(node, side).filter(|(_, it)| it.role == NodeRole::Pair);
                queue.extend(pairs.map(|(pair, _)| (pair, sides())));
            }
        }
        found
    }

    /// A key of all bound operands of a node. If it has none, of the op below it that has most. A node
    /// without a parent gets no such key, since that table of the whole graph may be of any size.
    fn probe(&self, node: usize, bound: &Bound) -> Option<(JoinKey, Vec<Class>)> {
        let OrderedNode { kind, class, role, .. } = self.nodes[node];
        if bound.is_empty() || role == NodeRole::Pair {
            return None;
        }
        let has_parent = class != Class::Of(node);
        let (mut best, mut most) = (None, 0);
        let mut queue = VecDeque::from([(node, Vec::new())]);
        while let Some((node, path)) = queue.pop_front() {
            let is_op = self.nodes[node].role != NodeRole::Pair;
            let variables = if is_op { self.variable_operands(node) } else { Vec::new() };
            let with_class = |(sides, it): (Vec<_>, _)| Some((Cow::from(sides), *bound.get(&it)?));
            let (operands, wanted): (Vec<_>, Vec<_>) =
                variables.into_iter().filter_map(with_class).unzip();
            if wanted.len() > most {
                let child =
                    Some(operands[0][0]).filter(|_| path.is_empty() && operands[0].len() == 1);
                most = wanted.len();
                best = Some((
                    JoinKey { kind, path: path.into(), operands: operands.into(), child },
                    wanted,
                ));
            } else if wanted.is_empty() && has_parent {
                for side in Side::BOTH {
                    let extended = |kind| [&path[..], &[(side, kind)]].concat();
                    queue.extend(
                        self.below(node, side).map(|(it, below)| (it, extended(below.kind))),
                    );
                }
            }
        }
        best
    }

    /// Whether two ops have an operand in common that is not bound yet.
    fn are_joined(&self, ops: [usize; 2], bound: &Bound) -> bool {
        let [left, right] = ops.map(|op| self.variable_operands(op));
        left.iter()
            .any(|(_, it)| !bound.contains_key(it) && right.iter().any(|other| other.1 == *it))
    }

    /// Whether the candidates are three or four scans, each of which is joined to another.
    fn is_multiway_join(&self, candidates: &[Candidate], bound: &Bound) -> bool {
        let is_joined_scan = |&(one, ref node): &Candidate| {
            let mut others = candidates.iter().filter(|it| it.0 != one);
            node.probe.is_none()
                && !node.is_single
                && others.any(|it| self.are_joined([one, it.0], bound))
        };
        MULTIWAY.contains(&candidates.len()) && candidates.iter().all(is_joined_scan)
    }

    /// The position of a candidate that ties with the first by size.
    fn rival(&self, candidates: &[Candidate], bound: &Bound) -> Option<usize> {
        let is_direct = |it: &OrderedNode| it.probe.as_ref().is_some_and(|it| it.0.path.is_empty());
        let (first, preferred) = candidates.first().filter(|it| it.0 > 0 && !it.1.is_single)?;
        let ties = |(other, node): &Candidate| match preferred.probe {
            None => self.narrows(*other, *first),
            Some(_) => {
                is_direct(preferred) && is_direct(node) && self.are_joined([*first, *other], bound)
            }
        };
        Some(1 + candidates[1..].iter().position(ties)?)
    }
}

impl OrderedNode {
    /// Of the loops that can run, the one with the least rank is likely to find fewest nodes.
    fn rank(&self) -> impl Ord + use<> {
        let (bound, distance) = self
            .probe
            .as_ref()
            .map_or((0, 0), |(key, wanted)| (wanted.len(), key.path.len() + key.operands[0].len()));
        (!self.is_single, Reverse(bound), distance, !self.repeats_operand)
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

    pub(super) fn new(query: &JoinQuery, choices: &Choices) -> Self {
        let mut pattern = WrittenPattern::new(query);
        let mut numbers: Vec<Option<usize>> = vec![None; pattern.nodes.len()];
        let renumber = |numbers: &[Option<usize>], class| match class {
            Class::Of(node) => Some(Class::Of(numbers[node]?)),
            Class::Child(node, side) => Some(Class::Child(numbers[node]?, side)),
        };
        let mut bound = Bound::default();
        let (mut nodes, mut ties, mut allowed) = (Vec::new(), Vec::new(), Vec::from(ALLOWED_TIES));
        while nodes.len() < pattern.nodes.len() {
            let candidates = pattern.nodes.iter().enumerate().filter_map(|(index, node)| {
                let is_top = node.class == Class::Of(index);
                let class = is_top.then_some(Class::Of(nodes.len()));
                let class = class.or(renumber(&numbers, node.class));
                let class = class.filter(|_| numbers[index].is_none())?;
                let probe = pattern.probe(index, &bound);
                let can_run = index == 0 || !is_top || probe.is_some();
                can_run.then(|| (index, OrderedNode { class, probe, ..node.clone() }))
            });
            let mut candidates: Vec<_> = candidates.collect();
            candidates.sort_by_key(|(_, node)| node.rank());
            let left = pattern.nodes.iter().zip(&numbers).filter(|it| it.1.is_none());
            let ops_left = left.filter(|it| it.0.role != NodeRole::Pair).count();
            // Records a tie among some candidates if it is allowed, and gives the way that it goes on.
            let mut tie = |kind, tied: &[usize]| {
                allowed.swap_remove(allowed.iter().position(|&it| it == kind)?);
                let loops = tied.iter().map(|&it| candidates[it].1.clone()).collect();
                ties.push(Tie { node: nodes.len(), loops, kind });
                choices[ties.len() - 1]
            };
            let all = Vec::from_iter(0..candidates.len());
            let (is_multiway, mut chosen) = (pattern.is_multiway_join(&candidates, &bound), 0);
            if is_multiway
                && candidates.len() == ops_left
                && let Some(way @ 1..) = tie(TieKind::ByAge, &all)
            {
                chosen = way - 1;
                for (position, &(other, _)) in candidates.iter().enumerate() {
                    // Of several newest nodes, the first counts.
                    pattern.nodes[other].older_than = Some((nodes.len(), position > chosen));
                }
            } else if is_multiway {
                chosen = tie(TieKind::Scans, &all).unwrap_or(0);
            } else if let Some(rival) = pattern.rival(&candidates, &bound) {
                let kind =
                    if candidates[0].1.probe.is_some() { TieKind::Probes } else { TieKind::Scans };
                chosen = if tie(kind, &[0, rival]) == Some(1) { rival } else { 0 };
            }
            let (index, mut node) = candidates.swap_remove(chosen);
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
        Self { nodes, classes: classes.collect(), ties }
    }
}
