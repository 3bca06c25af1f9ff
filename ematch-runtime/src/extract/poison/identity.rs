//! What makes an op of the original and one of the e-graph the same, and how each treats poison.

use smallvec::SmallVec;

use crate::eval::{Flags, Int, Operation, Scalar};
use crate::extract::e_classes::EClasses;
use crate::extract::unit::Unit;
use crate::hash::HashMap;
use crate::ir::{Dictionary, Effects, Module, Name, OpId, Trait, Type, ValueId};

const SHIFTS: [&str; 3] = ["arith.shli", "arith.shrsi", "arith.shrui"];
/// They give poison for some operands, whatever their flags.
const PARTIAL: [&str; 4] = ["arith.fptosi", "arith.fptoui", "math.clampf", "math.ipowi"];
const DIVISIONS: [&str; 7] = [
    "arith.divsi",
    "arith.divui",
    "arith.remsi",
    "arith.remui",
    "arith.ceildivsi",
    "arith.ceildivui",
    "arith.floordivsi",
];
/// The narrowest that `index` is taken to be.
const INDEX_WIDTH: u32 = 32;

/// An op up to equality of its operands. Ops with one key give poison on the same runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    name: Name,
    properties: Dictionary,
    result_types: SmallVec<[Type; 1]>,
    /// The value that stands for the e-class of each.
    operands: SmallVec<[ValueId; 3]>,
}

/// When an op's results are poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Behaviour {
    /// If an operand is.
    Total,
    /// Also for some defined operands.
    Partial(Key),
    /// Also at times that only the rules know: they answer for the ops that they call equal.
    Unknown,
    /// If the condition or the chosen arm is. The key's arms may be in the other order.
    Select { key: Key, is_swapped: bool },
    /// For reasons of its own: it has effects or regions.
    Opaque,
}

/// What the e-graph knows of values. It speaks of the original's too, as ids outlive saturation.
pub(super) struct Identities {
    classes: EClasses,
    /// The e-classes of the original's values that saturation merged away.
    merged: HashMap<ValueId, ValueId>,
    integers: HashMap<ValueId, Int>,
    /// For an e-class that holds `xori(c, true)`, that of `c`. No chain of them is a cycle.
    negated: HashMap<ValueId, ValueId>,
    ops: HashMap<Key, OpId>,
}

impl Identities {
    pub(super) fn new(module: &Module, unit: &Unit) -> Self {
        let (merged, integers, negated, ops) = Default::default();
        let mut this =
            Self { classes: EClasses::new(module, unit), merged, integers, negated, ops };
        for op in unit.sites.iter().filter(|site| site.is_removable).map(|site| site.op) {
            this.ops.insert(this.key(module, op), op);
            if let Some(integer) = integer_constant(module, op) {
                this.integers.insert(this.class(module[op].results()[0]), integer);
            }
        }
        for op in unit.ops().filter(|&op| module[op].name == "arith.xori") {
            this.note_negation(module, op);
        }
        this
    }

    /// Finds what became of an op of the original. Its operands must have been traced.
    pub(super) fn trace(&mut self, original: &Module, op: OpId, saturated: &Module) {
        if !saturated.contains(op)
            && let Some(&survivor) = self.ops.get(&self.key(original, op))
        {
            for (&old, &new) in original[op].results().iter().zip(saturated[survivor].results()) {
                self.merged.insert(old, self.classes.find(new));
            }
        }
    }

    /// The value that stands for a value's e-class.
    pub(super) fn class(&self, value: ValueId) -> ValueId {
        self.merged.get(&value).copied().unwrap_or_else(|| self.classes.find(value))
    }

    /// What a value is in every lane, unless it is poison.
    pub(super) fn integer(&self, value: ValueId) -> Option<&Int> {
        self.integers.get(&self.class(value))
    }

    /// Whether an op is a division that cannot trap unless its divisor is poison.
    pub(super) fn is_safe_division(&self, module: &Module, op: OpId) -> bool {
        let divisor = module[op].operands.get(1).and_then(|&divisor| self.integer(divisor));
        DIVISIONS.contains(&module[op].name.as_str())
            && divisor.is_some_and(|it| !it.is_zero() && !it.is_all_ones())
    }

    pub(super) fn behaviour(&self, module: &Module, id: OpId) -> Behaviour {
        let op = &module[id];
        if !op.regions().is_empty() || module.effects(id) == Effects::Ordered {
            return Behaviour::Opaque;
        }
        if op.name == "arith.constant" {
            return Behaviour::Total;
        }
        let Some(operation) = Operation::decode(&op.name, &op.properties) else {
            return Behaviour::Unknown;
        };
        let Flags { overflow, exact, fastmath } = operation.flags();
        let is_partial = overflow.nsw || overflow.nuw || exact || PARTIAL.contains(&&*op.name);
        if operation.is_select() && op.operands.len() == 3 {
            self.select(self.key(module, id))
        } else if is_partial || self.may_shift_too_far(module, id) {
            Behaviour::Partial(self.key(module, id))
        } else if fastmath.nnan || fastmath.ninf {
            Behaviour::Unknown
        } else {
            Behaviour::Total
        }
    }

    fn may_shift_too_far(&self, module: &Module, op: OpId) -> bool {
        let is_in_range = |&amount: &ValueId| {
            let is_index = *module.type_of(amount).element_type() == Type::index();
            let amount = self.integer(amount).and_then(Int::shift_amount);
            amount.is_some_and(|amount| !is_index || amount < INDEX_WIDTH)
        };
        SHIFTS.contains(&&*module[op].name) && !module[op].operands.last().is_some_and(is_in_range)
    }

    /// `select(!c, a, b)` gets the key of `select(c, b, a)`.
    fn select(&self, mut key: Key) -> Behaviour {
        let plain = self.negated.get(&key.operands[0]);
        if let Some(&condition) = plain {
            key.operands[0] = condition;
            key.operands.swap(1, 2);
        }
        Behaviour::Select { key, is_swapped: plain.is_some() }
    }

    fn note_negation(&mut self, module: &Module, op: OpId) {
        let (&[left, right], &[result]) = (&module[op].operands[..], module[op].results()) else {
            return;
        };
        for (value, mask) in [(left, right), (right, left)] {
            let (value, result) = (self.class(value), self.class(result));
            let is_true = self.integer(mask).is_some_and(|it| it.width() == 1 && it.is_one());
            if is_true && value != result && !self.negated.contains_key(&value) {
                self.negated.entry(result).or_insert(value);
            }
        }
    }

    fn key(&self, module: &Module, op: OpId) -> Key {
        let op = &module[op];
        let mut operands: SmallVec<_> = op.operands.iter().map(|&it| self.class(it)).collect();
        if module.dialects().has_trait(&op.name, Trait::Commutative) {
            operands.sort_unstable();
        }
        let result_types = op.results().iter().map(|&it| module.type_of(it).clone()).collect();
        Key { name: op.name.clone(), properties: op.properties.clone(), result_types, operands }
    }
}

fn integer_constant(module: &Module, op: OpId) -> Option<Int> {
    let is_constant = module[op].name == "arith.constant";
    let value = module[op].attribute("value").filter(|_| is_constant)?;
    Scalar::from_attribute(value)?.as_int().cloned()
}
