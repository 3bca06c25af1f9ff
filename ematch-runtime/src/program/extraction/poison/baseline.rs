//! Where poison can come from in the original, and which values it is sure to reach.

use smallvec::SmallVec;

use super::behaviour::{Behaviour, Behaviours};
use super::identity::Key;
use super::sets::{Set, Sets};
use crate::hash::{HashMap, IndexSet};
use crate::ir::{Dominance, Module, OpId, ValueId};
use crate::program::extraction::unit::{Unit, is_isolated};

/// A reason for poison.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// An argument, or the result of an opaque op, is poison.
    Value(ValueId),
    /// A partial or foreign op gives poison, or a `select` chooses an arm that is.
    Op(Key),
    /// One of the several results of a foreign op is poison.
    Result(Key, usize),
    /// The ruled ops in an e-class give poison.
    Class(ValueId),
}

/// The e-class of an operand, and the sources that reach it.
type Operand = (ValueId, Set);

#[derive(Default)]
pub(super) struct Baseline {
    pub(super) sets: Sets,
    sources: IndexSet<Source>,
    /// For each value, the sources of which any one makes it poison.
    reaching: HashMap<ValueId, Set>,
    /// For each op that may hide poison, the sources that reach its operands in every copy of it.
    hidden: HashMap<Key, HashMap<ValueId, Set>>,
    /// For each `select`, its condition and its arms, seen through others on that condition.
    selects: HashMap<ValueId, (ValueId, [Operand; 2])>,
    /// The first few partial ops of each e-class.
    partial: HashMap<ValueId, SmallVec<[Key; 1]>>,
}

/// More would make the search for an op that answers for another quadratic.
const PARTIAL_PER_CLASS: usize = 8;

impl Baseline {
    pub(super) fn new(
        original: &Module,
        saturated: &Module,
        unit: &Unit,
        known: &mut Behaviours<'_>,
    ) -> Self {
        let mut this = Self::default();
        for op in definitions_first(original, unit.owner) {
            known.identities.trace(original, op, saturated, unit);
            this.add_op(original, op, known);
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

    /// By e-class, the sources that an op of the original with this key may hide.
    pub(super) fn hidden(&self, key: &Key) -> Option<&HashMap<ValueId, Set>> {
        self.hidden.get(key)
    }

    /// Partial ops of the original in an e-class.
    pub(super) fn partial_ops(&self, class: ValueId) -> &[Key] {
        self.partial.get(&class).map_or(&[], |keys| keys)
    }

    fn add_op(&mut self, module: &Module, id: OpId, known: &Behaviours<'_>) {
        let (op, identities) = (&module[id], &known.identities);
        let Some(&result) = op.results().first() else { return };
        let operands: SmallVec<[Operand; 3]> =
            op.operands.iter().map(|&it| (identities.class(it), self.reaching(it))).collect();
        let (own, passed) = match known.of(module, id) {
            Behaviour::Opaque => return,
            Behaviour::Total => (Set::EMPTY, operands.len()),
            Behaviour::Partial(key) => {
                let keys = self.partial.entry(identities.class(result)).or_default();
                keys.extend((keys.len() < PARTIAL_PER_CLASS).then(|| key.clone()));
                (self.add(Source::Op(key)), operands.len())
            }
            Behaviour::Ruled => (self.add(Source::Class(identities.class(result))), operands.len()),
            Behaviour::Foreign(key) if op.results().len() > 1 => {
                for (number, &result) in op.results().iter().enumerate() {
                    let own = self.add(Source::Result(key.clone(), number));
                    self.reaching.insert(result, own);
                }
                self.add_hider(key, &operands);
                return;
            }
            Behaviour::Foreign(key) => (self.add_hider(key, &operands), 0),
            Behaviour::Select { key, is_swapped } => {
                let chosen = match identities.integer(op.operands[0]) {
                    Some(condition) => operands[1 + usize::from(condition.is_zero())].1,
                    None => self.sets.intersection(operands[1].1, operands[2].1),
                };
                let arms = if is_swapped { [2, 1] } else { [1, 2] };
                let own =
                    self.add_select(result, key, arms.map(|it| (op.operands[it], operands[it])));
                (self.sets.union(own, chosen), 1)
            }
        };
        let all = operands[..passed].iter().fold(own, |all, part| self.sets.union(all, part.1));
        self.reaching.extend(op.results().iter().map(|&result| (result, all)));
    }

    /// `select(c, select(c, a, _), b)` is also poison when `select(c, a, b)` is.
    fn add_select(&mut self, result: ValueId, key: Key, arms: [(ValueId, Operand); 2]) -> Set {
        let condition = key.operands[0];
        let flat = [0, 1].map(|arm| match self.selects.get(&arms[arm].0) {
            Some(&(same, inner)) if same == condition => inner[arm],
            _ => arms[arm].1,
        });
        self.selects.insert(result, (condition, flat));
        let mut flat_key = key.clone();
        flat_key.operands[1..].copy_from_slice(&flat.map(|arm| arm.0));
        let own = self.add_hider(key, &arms.map(|arm| arm.1));
        let flattened = self.add_hider(flat_key, &flat);
        let in_both = self.sets.intersection(flat[0].1, flat[1].1);
        [flattened, in_both].into_iter().fold(own, |all, part| self.sets.union(all, part))
    }

    fn add_hider(&mut self, key: Key, operands: &[Operand]) -> Set {
        let limits = self.hidden.entry(key.clone()).or_default();
        for &(class, sources) in operands {
            let limit = limits.entry(class).or_insert(sources);
            *limit = self.sets.intersection(*limit, sources);
        }
        self.add(Source::Op(key))
    }

    fn add(&mut self, source: Source) -> Set {
        self.sets.singleton(self.sources.insert_full(source).0)
    }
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
