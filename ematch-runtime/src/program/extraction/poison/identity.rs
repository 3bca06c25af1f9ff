//! What makes an op of the original and one of the e-graph the same, and which values are known.

use smallvec::SmallVec;

use crate::arith::{Int, Scalar};
use crate::hash::HashMap;
use crate::ir::{Dictionary, Module, Name, OpId, Trait, Type, ValueId};
use crate::program::extraction::e_classes::EClasses;
use crate::program::extraction::unit::{Unit, is_constant};

/// An op up to equality of its operands. On defined operands, ops with one key behave alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) name: Name,
    pub(super) properties: Dictionary,
    attributes: Dictionary,
    result_types: SmallVec<[Type; 1]>,
    /// The value that stands for the e-class of each.
    pub(super) operands: SmallVec<[ValueId; 3]>,
}

/// What the e-graph knows of values. It speaks of the original's too, as ids outlive saturation.
#[derive(Default)]
pub(super) struct Identities {
    classes: EClasses,
    /// The e-classes of the original's values that saturation merged away.
    merged: HashMap<ValueId, ValueId>,
    /// For an e-class that holds a constant, the number.
    numbers: HashMap<ValueId, Scalar>,
    /// Whether some e-class holds two different constants.
    pub(super) has_clash: bool,
    /// For an e-class that holds `xori(c, true)`, that of `c`. No chain of them is a cycle.
    negated: HashMap<ValueId, ValueId>,
    /// Filled when the first op turns out to have been merged away.
    ops: Option<HashMap<Key, OpId>>,
}

impl Identities {
    pub(super) fn new(module: &Module, unit: &Unit) -> Self {
        let mut this = Self { classes: EClasses::new(module, unit), ..Self::default() };
        for op in unit.ops().filter(|&op| is_constant(module, op)) {
            let number = module[op].attribute("value").and_then(Scalar::from_attribute);
            if let (Some(number), &[result]) = (number, module[op].results()) {
                let first = this.numbers.entry(this.class(result)).or_insert(number.clone());
                this.has_clash |= differ(first, &number);
            }
        }
        for op in unit.ops().filter(|&op| module[op].name == "arith.xori") {
            this.note_negation(module, op);
        }
        this
    }

    /// Finds what became of an op of the original. Its operands must have been traced.
    pub(super) fn trace(&mut self, original: &Module, op: OpId, saturated: &Module, unit: &Unit) {
        if saturated.contains(op) {
            return;
        }
        let ops = self.ops.take().unwrap_or_else(|| {
            let mergeable = unit.sites.iter().filter(|site| site.is_removable && site.is_code);
            mergeable.map(|site| (self.key(saturated, site.op), site.op)).collect()
        });
        if let Some(&survivor) = ops.get(&self.key(original, op)) {
            for (&old, &new) in original[op].results().iter().zip(saturated[survivor].results()) {
                self.merged.insert(old, self.classes.find(new));
            }
        }
        self.ops = Some(ops);
    }

    /// The value that stands for a value's e-class.
    pub(super) fn class(&self, value: ValueId) -> ValueId {
        self.merged.get(&value).copied().unwrap_or_else(|| self.classes.find(value))
    }

    /// What a value is in every lane, unless it is poison.
    pub(super) fn number(&self, value: ValueId) -> Option<&Scalar> {
        self.numbers.get(&self.class(value))
    }

    /// The same, for an integer.
    pub(super) fn integer(&self, value: ValueId) -> Option<&Int> {
        self.number(value)?.as_int()
    }

    /// The e-class of which an e-class of conditions is the opposite.
    pub(super) fn opposite(&self, class: ValueId) -> Option<ValueId> {
        self.negated.get(&class).copied()
    }

    pub(super) fn key(&self, module: &Module, op: OpId) -> Key {
        let op = &module[op];
        let mut operands: SmallVec<_> = op.operands.iter().map(|&it| self.class(it)).collect();
        let is_commutative = module.dialects().has_trait(&op.name, Trait::Commutative);
        if is_commutative {
            operands.sort_unstable();
        }
        // What an op without a description computes may depend on any of its attributes.
        let is_described = is_commutative || module.dialects().op(&op.name).is_some();
        Key {
            name: op.name.clone(),
            properties: op.properties.clone(),
            attributes: if is_described { Dictionary::default() } else { op.attributes.clone() },
            result_types: op.results().iter().map(|&it| module.type_of(it).clone()).collect(),
            operands,
        }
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
}

/// Dialects differ in how they write a number, as `index` and `i64` do, so only like ones compare.
fn differ(one: &Scalar, other: &Scalar) -> bool {
    one.ty() == other.ty() && one != other
}
