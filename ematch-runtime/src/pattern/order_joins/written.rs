//! A query's nodes as they are written, and the probes that bound variables give them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::equalities::leaders;
use super::query::{Binding, JoinQuery};
use crate::egraph::{JoinKey, Kind, Side, path_to_operand};
use crate::hash::{HashMap, IndexMap};
use crate::pattern::plan::Class;

/// A join of so many ops may start from any of them.
const JOINED_OPS: RangeInclusive<usize> = 2..=8;

/// What a node of the pattern stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NodeRole {
    Atom(usize),
    /// Some operands of an op with more than two.
    Pair,
    /// The result with this number of the op below it, which has several.
    Result(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct WrittenNode {
    pub(super) role: NodeRole,
    /// Whether its class is likely to hold no other node of its kind.
    pub(super) is_single: bool,
    pub(super) kind: Kind,
    /// The class that it is in.
    pub(super) class: Class,
}

/// A join key, and the classes that it must lead to.
pub(super) type Probe = (JoinKey, Vec<Class>);

/// The class that each variable has been bound to.
pub(super) type Bound = HashMap<Class, Class>;

/// The nodes as they are written, and which of their classes are one variable.
#[derive(Default)]
pub(super) struct WrittenPattern {
    pub(super) nodes: Vec<WrittenNode>,
    pub(super) classes: HashMap<Binding, Class>,
    pub(super) variables: IndexMap<Class, Class>,
    /// Whether its lowest ops are a join of three or more, one of which links two variables. Ops that only
    /// share one, such as three of `cos(x)`, are common and need no such care.
    pub(super) is_multiway_join: bool,
}

impl WrittenPattern {
    pub(super) fn new(query: &JoinQuery) -> Self {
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
        let lowest =
            Vec::from_iter((0..pattern.nodes.len()).filter(|&it| pattern.is_lowest_op(it)));
        pattern.is_multiway_join = lowest.len() > 2
            && lowest.iter().any(|&it| pattern.links_variables(it))
            && pattern.form_a_join(&lowest, &Bound::default());
        pattern
    }

    fn add(&mut self, role: NodeRole, kind: Kind, class: Class, is_single: bool) -> usize {
        self.nodes.push(WrittenNode { role, is_single, kind, class });
        self.nodes.len() - 1
    }

    /// Whether a node is an op with operands, and no other such op lies under it.
    pub(super) fn is_lowest_op(&self, node: usize) -> bool {
        let is_op = |it: &WrittenNode| !it.is_single;
        let lies_under = |it: &WrittenNode| self.above(it.class).any(|above| above == node);
        is_op(&self.nodes[node]) && !self.nodes.iter().any(|it| is_op(it) && lies_under(it))
    }

    /// The nodes above a class, the nearest first.
    fn above(&self, class: Class) -> impl Iterator<Item = usize> {
        std::iter::successors(class.parent(), |&node| self.nodes[node].class.parent())
    }

    /// Whether an op has two different variables as operands, each of which is used more than once.
    fn links_variables(&self, op: usize) -> bool {
        self.variable_operands(op).windows(2).any(|it| it[0].1 != it[1].1)
    }

    /// Whether two operands of an op must be one class, which few nodes satisfy.
    pub(super) fn repeats_operand(&self, op: usize) -> bool {
        let operands = self.variable_operands(op);
        (1..operands.len())
            .any(|it| operands[..it].iter().any(|earlier| earlier.1 == operands[it].1))
    }

    /// Whether the variables at and under one node give another node a probe.
    pub(super) fn narrows(&self, first: usize, second: usize) -> bool {
        let bound =
            self.variables.iter().filter(|(class, _)| self.above(**class).any(|it| it == first));
        self.probe(second, &bound.map(|(&class, &variable)| (variable, class)).collect()).is_some()
    }

    /// The nodes in a child of a node, each with its number.
    fn below(&self, node: usize, side: Side) -> impl Iterator<Item = (usize, &WrittenNode)> {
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
    pub(super) fn probe(&self, node: usize, bound: &Bound) -> Option<Probe> {
        let WrittenNode { class, role, .. } = self.nodes[node];
        if bound.is_empty() || role == NodeRole::Pair {
            return None;
        }
        let below = || self.probe_below(node, bound).filter(|_| class != Class::Of(node));
        self.probe_at(node, (node, &[]), bound).or_else(below)
    }

    /// The key by an op below a node, if the node has a probe by its own operands too.
    pub(super) fn second_probe(&self, node: usize, bound: &Bound) -> Option<Probe> {
        self.probe_at(node, (node, &[]), bound)?;
        self.probe_below(node, bound)
    }

    /// The key for a node of the bound operands of an op that some path leads to, if it has any.
    fn probe_at(
        &self,
        node: usize,
        (op, path): (usize, &[(Side, Kind)]),
        bound: &Bound,
    ) -> Option<Probe> {
        if self.nodes[op].role == NodeRole::Pair {
            return None;
        }
        let with_class = |(sides, it): (Vec<_>, _)| Some((Cow::from(sides), *bound.get(&it)?));
        let (operands, wanted): (Vec<Cow<'_, _>>, Vec<_>) =
            self.variable_operands(op).into_iter().filter_map(with_class).unzip();
        let nearest = operands.first()?;
        let child = Some(nearest[0]).filter(|_| path.is_empty() && nearest.len() == 1);
        let (kind, path) = (self.nodes[node].kind, path.to_vec().into());
        Some((JoinKey { kind, path, operands: operands.into(), child }, wanted))
    }

    /// Of the highest ops below a node that have bound operands, the key by the first that has most.
    fn probe_below(&self, node: usize, bound: &Bound) -> Option<Probe> {
        let (mut found, mut queue) = (Vec::new(), VecDeque::from([(node, Vec::new())]));
        while let Some((above, path)) = queue.pop_front() {
            for side in Side::BOTH {
                for (op, below) in self.below(above, side) {
                    let path = [&path[..], &[(side, below.kind)]].concat();
                    match self.probe_at(node, (op, &path), bound) {
                        Some(probe) => found.push(probe),
                        None => queue.push_back((op, path)),
                    }
                }
            }
        }
        found.into_iter().min_by_key(|(_, wanted)| Reverse(wanted.len()))
    }

    /// Whether these are two to eight ops, each of which is joined to another.
    pub(super) fn form_a_join(&self, ops: &[usize], bound: &Bound) -> bool {
        JOINED_OPS.contains(&ops.len())
            && ops.iter().all(|&op| self.is_joined_to_any(op, ops.iter().copied(), bound))
    }

    /// Whether an op is joined to another among some nodes.
    pub(super) fn is_joined_to_any(
        &self,
        op: usize,
        mut nodes: impl Iterator<Item = usize>,
        bound: &Bound,
    ) -> bool {
        nodes.any(|it| {
            it != op && self.nodes[it].role != NodeRole::Pair && self.are_joined([op, it], bound)
        })
    }

    /// Whether two ops have an operand in common that is not bound yet.
    pub(super) fn are_joined(&self, ops: [usize; 2], bound: &Bound) -> bool {
        let [left, right] = ops.map(|op| self.variable_operands(op));
        left.iter()
            .any(|(_, it)| !bound.contains_key(it) && right.iter().any(|other| other.1 == *it))
    }
}
