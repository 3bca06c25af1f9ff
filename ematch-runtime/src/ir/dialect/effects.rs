//! What running an op can do.

use num_bigint::BigInt;

use super::{Dialects, OpDescription, SlotKind, Trait};
use crate::ir::{
    AttributeKind, Body, Container, Dictionary, Dimension, Module, OpId, Type, TypeKind, ValueId,
};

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
    /// They are the most that [`Type::effects_of_use`] gives for its operands and results.
    PureOnTensors,
    /// It reads where in its parent's iteration space it runs. So two that look equal may differ, yet
    /// it gives its parent no effects.
    Positional,
}

#[doc(hidden)]
impl Type {
    /// What a value of this type lets an op do that is pure on tensors: trap if its size is not
    /// known, since that may not fit, and touch memory if it is no number, vector or tensor.
    pub fn effects_of_use(&self) -> Effects {
        match self.kind() {
            TypeKind::Shaped(shaped) => match (&shaped.container, &shaped.shape) {
                (Container::MemRef { .. }, _) => Effects::Ordered,
                (_, Some(shape)) if !shape.contains(&Dimension::Dynamic) => Effects::Pure,
                _ => Effects::MayTrap,
            },
            TypeKind::Integer(..) | TypeKind::Index | TypeKind::Float(_) | TypeKind::Complex(_) => {
                Effects::Pure
            }
            _ => Effects::Ordered,
        }
    }
}

#[doc(hidden)]
impl Dialects {
    /// The most that an op can do as a node, on any operands and with any body.
    pub fn effects(&self, name: &str) -> Effects {
        self.effects_of_described(name, self.op(name))
    }

    /// The same, for a caller that has looked the op up.
    pub fn effects_of_described(&self, name: &str, description: Option<&OpDescription>) -> Effects {
        let depends = description.is_some_and(|op| op.has_control() || op.is_pure_on_tensors());
        let least = if depends { Effects::MayTrap } else { Effects::Pure };
        self.effects_by_name(name, description).max(least)
    }

    /// What the op of a node can do, if no operand has a dynamic size.
    pub fn effects_of_node(
        &self,
        name: &str,
        operands: usize,
        properties: &Dictionary,
        results: &[Type],
    ) -> Effects {
        let description = self.op(name);
        let mut effects = self.effects_by_name(name, description);
        if let Some(op) = description.filter(|op| op.is_pure_on_tensors()) {
            let captures = Body::among(properties).map_or(0, |body| body.captures().len());
            effects = effects.max(op.effects_of_sizes(operands - captures, properties));
            effects = results.iter().map(Type::effects_of_use).fold(effects, Ord::max);
        }
        // A head lacks the types of its operands, but an implied body computes in that of its result.
        let implied = || {
            let result =
                results.first().filter(|_| description.is_some_and(|it| it.implies_body()))?;
            Body::implied(self, name, &vec![result.clone(); operands], properties)
        };
        let body = Body::among(properties).cloned().or_else(implied);
        let may_trap = body.is_some_and(|body| body.may_trap(self))
            && !self.is_assumed_pure(name, description);
        effects.max(if may_trap { Effects::MayTrap } else { Effects::Pure })
    }

    /// What an op can do on operands whose types allow nothing, and with a body that cannot trap.
    fn effects_by_name(&self, name: &str, description: Option<&OpDescription>) -> Effects {
        let is_control = |op: &OpDescription| op.has_control() && !op.may_have_body();
        match description.map(|op| (op, op.effects)) {
            Some((op, _)) if is_control(op) || is_structure(op) => Effects::Ordered,
            Some((_, EffectRule::Positional)) => Effects::Ordered,
            Some((_, EffectRule::Always(Effects::Pure) | EffectRule::PureOnTensors)) => {
                Effects::Pure
            }
            _ if self.is_assumed_pure(name, description) => Effects::Pure,
            Some((_, EffectRule::Always(effects))) => effects,
            Some((_, EffectRule::Divides { .. })) => Effects::MayTrap,
            None => self.declared_effects(name),
        }
    }

    /// Whether an op reads where in its parent's iteration space it runs.
    pub fn is_positional(&self, name: &str) -> bool {
        self.op(name).is_some_and(|op| matches!(op.effects, EffectRule::Positional))
    }

    /// States what an op without regions can do on any operands. A description comes first.
    pub fn declare_effects(&mut self, name: &str, effects: Effects) {
        std::sync::Arc::make_mut(&mut self.0).declared_effects.insert(name.into(), effects);
    }

    fn declared_effects(&self, name: &str) -> Effects {
        self.0.declared_effects.get(name).copied().unwrap_or(Effects::Ordered)
    }

    /// For an integer division, the number of its divisor, and whether it is signed.
    pub fn division(&self, name: &str) -> Option<(usize, bool)> {
        match self.op(name)?.effects {
            EffectRule::Divides { divisor, signed } => Some((divisor, signed)),
            _ => None,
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
        self.effects_apart_from(op, |_| false)
    }

    /// The same, as if some of the ops in its regions were not there.
    pub fn effects_apart_from(&self, op: OpId, is_ignored: impl Fn(OpId) -> bool) -> Effects {
        let description = self.dialects().op(&self[op].name);
        let must_stay =
            |it: &OpDescription| is_structure(it) || matches!(it.effects, EffectRule::Positional);
        if description.map_or_else(|| self.may_end_block(op), must_stay) {
            return Effects::Ordered;
        }
        let mut nested = Vec::new();
        let mut effects = self.own_effects(op, description, &mut nested);
        while effects != Effects::Ordered
            && let Some(op) = nested.pop()
        {
            if is_ignored(op) {
                continue;
            }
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
        let assumed = self.dialects().is_assumed_pure(&op.name, description);
        if assumed || description.is_some_and(|it| it.has_trait(Trait::RecursiveEffects)) {
            nested.extend(self.children(id));
        }
        match description.map(|it| it.effects) {
            Some(EffectRule::PureOnTensors) => {
                let values = op.operands.iter().chain(op.results());
                let sizes =
                    description.map(|it| it.effects_of_sizes(op.operands.len(), &op.properties));
                match values.map(|&it| self.type_of(it).effects_of_use()).chain(sizes).max() {
                    Some(Effects::Ordered) => Effects::Ordered,
                    most => most.filter(|_| !assumed).unwrap_or(Effects::Pure),
                }
            }
            Some(EffectRule::Positional) => Effects::Pure,
            _ if assumed => Effects::Pure,
            None if op.attributes.get(CREATED).is_some() => Effects::MayTrap,
            None if op.regions().is_empty() => self.dialects().declared_effects(&op.name),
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
        // Lowering to `llvm` leaves the value of an `i64` constant an `index`.
        let fits = |ty: &Type| {
            ty == self.type_of(value)
                || (*ty == Type::index() && *self.type_of(value) == Type::integer(64))
        };
        match op.properties.get("value").filter(|_| op.properties.iter().len() == 1)?.kind() {
            AttributeKind::Integer(integer, ty) if fits(ty) => {
                self.dialects().has_trait(&op.name, Trait::Constant).then_some(integer)
            }
            _ => None,
        }
    }
}

#[doc(hidden)]
impl OpDescription {
    /// Whether the op can have effects beside those of the ops in its regions.
    pub fn has_own_effects(&self) -> bool {
        matches!(self.effects, EffectRule::Always(Effects::Ordered) | EffectRule::PureOnTensors)
    }

    /// An op that is given a size or an offset as an operand may trap, since that may not fit.
    fn effects_of_sizes(&self, operands: usize, properties: &Dictionary) -> Effects {
        let is_empty = |&group: &usize| {
            self.ranges(SlotKind::Operand, operands, properties)
                .is_ok_and(|it| it[group].is_empty())
        };
        if self.facts.size_groups.iter().all(is_empty) { Effects::Pure } else { Effects::MayTrap }
    }

    /// Whether its effects depend on the types of its operands and results.
    pub fn is_pure_on_tensors(&self) -> bool {
        matches!(self.effects, EffectRule::PureOnTensors)
    }
}
