//! Where poison can come from in the original, and which values it is sure to reach.

use super::identity::{Behaviour, Identities, Key};
use super::sets::{Set, Sets};
use crate::extract::unit::is_isolated;
use crate::hash::{HashMap, IndexSet};
use crate::ir::{Dominance, Module, OpId, ValueId};

/// A reason for poison.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// An argument, or the result of an opaque op, is poison.
    Value(ValueId),
    /// A partial op gives poison, or a `select` chooses an arm that is.
    Op(Key),
    /// The ops of unknown behaviour in an e-class give poison.
    Class(ValueId),
}

pub(super) struct Baseline {
    pub(super) sets: Sets,
    sources: IndexSet<Source>,
    /// For each value, the sources of which any one makes it poison.
    reaching: HashMap<ValueId, Set>,
    /// For each `select`, the sources that reach each arm of every op with that key.
    arms: HashMap<Key, [Set; 2]>,
}

impl Baseline {
    pub(super) fn new(
        original: &Module,
        function: OpId,
        saturated: &Module,
        identities: &mut Identities,
    ) -> Self {
        let (sets, sources, reaching, arms) = Default::default();
        let mut this = Self { sets, sources, reaching, arms };
        for op in definitions_first(original, function) {
            identities.trace(original, op, saturated);
            this.add_op(original, op, identities);
        }
        this
    }

    /// The sources that reach a value of the original.
    pub(super) fn reaching(&mut self, value: ValueId) -> Set {
        self.reaching.get(&value).copied().unwrap_or_else(|| self.add(Source::Value(value)))
    }

    /// The set of one source, if the original has it.
    pub(super) fn source(&mut self, source: &Source) -> Option<Set> {
        Some(self.sets.singleton(self.sources.get_index_of(source)?))
    }

    /// The sources that may reach the arms of a `select`, if the original has one with its key.
    pub(super) fn arms(&self, key: &Key, is_swapped: bool) -> Option<[Set; 2]> {
        self.arms.get(key).map(|&arms| swap_if(is_swapped, arms))
    }

    fn add_op(&mut self, module: &Module, id: OpId, identities: &Identities) {
        let op = &module[id];
        let operands: Vec<Set> = op.operands.iter().map(|&it| self.reaching(it)).collect();
        let parts = match identities.behaviour(module, id) {
            Behaviour::Opaque => return,
            Behaviour::Total => operands,
            Behaviour::Partial(key) => [operands, vec![self.add(Source::Op(key))]].concat(),
            Behaviour::Unknown => {
                let class = op.results().first().map(|&it| Source::Class(identities.class(it)));
                operands.into_iter().chain(class.map(|class| self.add(class))).collect()
            }
            Behaviour::Select { key, is_swapped } => {
                let arms = [operands[1], operands[2]];
                let chosen = match identities.integer(op.operands[0]) {
                    Some(condition) => arms[usize::from(condition.is_zero())],
                    None => self.sets.intersection(arms[0], arms[1]),
                };
                self.limit_arms(key.clone(), swap_if(is_swapped, arms));
                vec![operands[0], chosen, self.add(Source::Op(key))]
            }
        };
        let all = parts.into_iter().fold(Set::EMPTY, |all, part| self.sets.union(all, part));
        self.reaching.extend(op.results().iter().map(|&result| (result, all)));
    }

    fn limit_arms(&mut self, key: Key, arms: [Set; 2]) {
        let limits = self.arms.entry(key).or_insert(arms);
        *limits = [0, 1].map(|arm| self.sets.intersection(limits[arm], arms[arm]));
    }

    fn add(&mut self, source: Source) -> Set {
        self.sets.singleton(self.sources.insert_full(source).0)
    }
}

fn swap_if(is_swapped: bool, [first, second]: [Set; 2]) -> [Set; 2] {
    if is_swapped { [second, first] } else { [first, second] }
}

/// The ops of a function's unit, each after those that dominate it.
fn definitions_first(module: &Module, function: OpId) -> Vec<OpId> {
    let (mut order, mut stack) = (Vec::new(), vec![function]);
    while let Some(op) = stack.pop() {
        order.push(op);
        if op != function && is_isolated(module, op) {
            continue;
        }
        let start = stack.len();
        for &region in module[op].regions() {
            let dominance = Dominance::new(module, region);
            let all = module.blocks(region).iter().copied();
            let blocks = dominance.reachable().chain(all.filter(|&it| !dominance.is_reachable(it)));
            stack.extend(blocks.flat_map(|block| module.ops(block)));
        }
        stack[start..].reverse();
    }
    order
}
