//! What running an op can do.

use num_bigint::BigInt;

use super::{Dialects, OpDescription, Trait};
use crate::ir::{AttributeKind, Module, OpId, ValueId};

/// The unit attribute on an unregistered op that a rule created. Such an op may be merged and
/// dropped, but runs only where the rule's root did. Extraction takes the attribute off.
pub const CREATED: &str = "equivalence.created";

/// The unit attribute that makes any op count as one with effects, so that no rule looks into it.
pub const PINNED: &str = "equivalence.pinned";

/// What running an op can do. The cases are ordered from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// Nothing: the op may run anywhere, any number of times.
    Pure,
    /// It may trap, so it runs only where the original did. It may be merged and dropped.
    MayTrap,
    /// It is never merged, duplicated, dropped or reordered.
    Ordered,
}

/// How an op's own effects depend on its operands.
#[derive(Clone, Copy, Debug)]
pub(super) enum EffectRule {
    Always(Effects),
    /// It traps if this operand is 0, and if signed may trap if it is -1.
    Divides {
        divisor: usize,
        signed: bool,
    },
}

#[doc(hidden)]
impl Dialects {
    /// What an op can do on any operands, and whatever its regions hold.
    pub fn effects(&self, name: &str) -> Effects {
        match self.op(name) {
            Some(op) if op.has_control() || is_structure(op) => Effects::Ordered,
            _ if self.is_assumed_pure(name) => Effects::Pure,
            Some(OpDescription { effects: EffectRule::Always(effects), .. }) => *effects,
            Some(_) => Effects::MayTrap,
            None => Effects::Ordered,
        }
    }

    /// For an integer division, the number of its divisor, and whether it is signed.
    pub fn division(&self, name: &str) -> Option<(usize, bool)> {
        match self.op(name)?.effects {
            EffectRule::Divides { divisor, signed } => Some((divisor, signed)),
            EffectRule::Always(_) => None,
        }
    }
}

/// Whether an op is a terminator, a function or a symbol table, which must stay even if unused.
fn is_structure(op: &OpDescription) -> bool {
    [Trait::Terminator, Trait::Function, Trait::SymbolTable].iter().any(|&it| op.has_trait(it))
}

#[doc(hidden)]
impl Module {
    /// What an op can do on its operands, with all that its regions hold.
    ///
    /// Terminators and symbols count as [`Effects::Ordered`], since they must stay where they are.
    pub fn effects(&self, op: OpId) -> Effects {
        let description = self.dialects().op(&self[op].name);
        if description.map_or_else(|| self.may_end_block(op), is_structure) {
            return Effects::Ordered;
        }
        let mut nested = Vec::new();
        let mut effects = self.own_effects(op, description, &mut nested);
        while effects != Effects::Ordered
            && let Some(op) = nested.pop()
        {
            let description = self.dialects().op(&self[op].name);
            effects = effects.max(self.own_effects(op, description, &mut nested));
        }
        effects
    }

    /// What an op itself can do. It adds to `nested` the ops whose effects count as its own.
    fn own_effects(
        &self,
        id: OpId,
        description: Option<&OpDescription>,
        nested: &mut Vec<OpId>,
    ) -> Effects {
        let op = &self[id];
        // A branch may be part of a loop that never ends.
        if !op.successors().is_empty() || op.attribute("sym_name").is_some() {
            return Effects::Ordered;
        }
        let is_unlike_its_description =
            |it: &OpDescription| it.undescribed_property(&op.properties).is_some();
        if op.attributes.get(PINNED).is_some() || description.is_some_and(is_unlike_its_description)
        {
            return Effects::Ordered;
        }
        let assumed = self.dialects().is_assumed_pure(&op.name);
        if assumed || description.is_some_and(|it| it.has_trait(Trait::RecursiveEffects)) {
            nested.extend(self.children(id));
        }
        match description.map(|it| it.effects) {
            _ if assumed => Effects::Pure,
            None if op.attributes.get(CREATED).is_some() => Effects::MayTrap,
            None => Effects::Ordered,
            Some(EffectRule::Always(effects)) => effects,
            Some(EffectRule::Divides { divisor, signed }) => {
                let divisor = op.operands.get(divisor).and_then(|&it| self.integer_constant(it));
                match divisor.map(i8::try_from) {
                    None | Some(Ok(0)) => Effects::MayTrap,
                    Some(Ok(-1)) if signed => Effects::MayTrap,
                    Some(_) => Effects::Pure,
                }
            }
        }
    }

    /// Whether an unregistered op stands where a terminator does.
    fn may_end_block(&self, op: OpId) -> bool {
        let needs_terminator =
            |parent: OpId| !self.dialects().has_trait(&self[parent].name, Trait::NoTerminator);
        self[op].next().is_none() && self.parent(op).is_some_and(needs_terminator)
    }

    /// The number that a value is, if a constant op defines it.
    pub fn integer_constant(&self, value: ValueId) -> Option<&BigInt> {
        let op = &self[self.defining_op(value)?];
        match op.properties.get("value")?.kind() {
            AttributeKind::Integer(integer, ty) if ty == self.type_of(value) => {
                self.dialects().has_trait(&op.name, Trait::Constant).then_some(integer)
            }
            _ => None,
        }
    }
}

#[doc(hidden)]
impl OpDescription {
    /// Whether the op has effects beside those of the ops in its regions.
    pub fn has_own_effects(&self) -> bool {
        matches!(self.effects, EffectRule::Always(Effects::Ordered))
    }
}
