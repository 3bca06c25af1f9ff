//! What selection needs to know about each head, worked out once from its description.

use std::ops::Index;

use super::NamedOps;
use super::special_heads::READ;
use super::spelling::with_result_type;
use crate::analyses::Ranges;
use crate::arith::{self, Scalar};
use crate::egraph::HeadId;
use crate::engine::{Head, Heads, OpHead};
use crate::hash::IndexSet;
use crate::ir::{CREATED, Dialects, Dictionary, Effects, Name, Poison, Requirement, Trait};
use crate::program::Costs;
use crate::program::costs::is_cost;

/// Why an op cannot run just anywhere that its operands are available.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Hazard {
    #[default]
    None,
    /// It traps if this operand is 0, and if signed may trap if it is -1.
    Division { divisor: usize, is_signed: bool },
    /// It may trap for other reasons, or is valid only with certain operands.
    Described,
    /// It is a load, which is right only where its version of memory is.
    Load,
    /// It has no description, so the rule that created it answers for it.
    Undescribed,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HeadFacts {
    pub cost: Option<u64>,
    /// Whether the cost depends on the operands' types, so that each node has its own.
    pub is_priced_by_node: bool,
    /// Whether nothing but the default table's entry for all ops prices it.
    pub is_cost_guessed: bool,
    /// The same number for heads that compute the same, whatever their discardable attributes.
    pub identity: usize,
    /// The discardable attributes, but for those that ematch reads itself.
    pub tags: Dictionary,
    pub poison: Poison,
    /// Whether nothing describes its poison and a rule names it, so that the rules answer for it.
    pub is_vouched_for: bool,
    pub has_flags: bool,
    pub hazard: Hazard,
    /// The facts for operands that are not all numbers or static tensors, where those differ.
    pub on_dynamic_sizes: Option<Box<HeadFacts>>,
    pub is_assumption: bool,
    pub is_commutative: bool,
    pub is_constant: bool,
    /// The operands with [`Requirement::Constant`].
    pub constant_operands: Vec<usize>,
    /// What a constant is in every lane.
    pub number: Option<Scalar>,
    /// The op of `arith` or `math` that it stands for, with its properties.
    pub arithmetic: Option<(Name, Dictionary)>,
    /// Whether its result is an `index`, whose width depends on the target.
    pub is_index: bool,
    pub is_bool: bool,
}

impl HeadFacts {
    pub fn is_arithmetic(&self, name: &str) -> bool {
        self.arithmetic.as_ref().is_some_and(|(own, _)| own == name)
    }
}

/// The facts of the heads in one table of [`Heads`].
#[derive(Default)]
pub(super) struct HeadFactTable {
    facts: Vec<HeadFacts>,
    identities: IndexSet<Head>,
}

impl HeadFactTable {
    /// Catches up with the heads that are new.
    pub fn extend(&mut self, heads: &Heads, costs: &Costs, named_ops: &NamedOps<'_>) {
        for head in heads.since(self.facts.len()) {
            let (mut identity, free) =
                (head.clone(), HeadFacts { cost: Some(0), ..HeadFacts::default() });
            let facts = match &mut identity {
                Head::Op(op) if op.name == READ => HeadFacts { hazard: Hazard::Load, ..free },
                Head::Op(op) if op.name == Ranges::ASSUME => HeadFacts {
                    is_assumption: true,
                    is_bool: op.results[0].integer_width() == Some(1),
                    ..free
                },
                Head::Op(op) => {
                    let facts = facts_of(op, heads.dialects(), costs, named_ops);
                    // What an op without a description computes may depend on any attribute.
                    let is_described = heads.dialects().op(&op.name).is_some();
                    op.attributes =
                        if is_described { Dictionary::default() } else { facts.tags.clone() };
                    facts
                }
                _ => free,
            };
            let mut facts =
                HeadFacts { identity: self.identities.insert_full(identity).0, ..facts };
            let description = head.as_op().and_then(|op| heads.dialects().op(&op.name));
            if facts.hazard == Hazard::None && description.is_some_and(|it| it.is_pure_on_tensors())
            {
                let hazard = Hazard::Described;
                facts.on_dynamic_sizes = Some(Box::new(HeadFacts { hazard, ..facts.clone() }));
            }
            self.facts.push(facts);
        }
    }
}

impl Index<HeadId> for HeadFactTable {
    type Output = HeadFacts;

    fn index(&self, head: HeadId) -> &HeadFacts {
        &self.facts[head.index()]
    }
}

fn facts_of(
    op: &OpHead,
    dialects: &Dialects,
    costs: &Costs,
    named_ops: &NamedOps<'_>,
) -> HeadFacts {
    let description = dialects.op(&op.name);
    let has = |wanted| description.is_some_and(|it| it.has_trait(wanted));
    let is_constant = op.operands == 0 && has(Trait::Constant);
    let value = op.attribute("value").filter(|value| is_constant && value.ty().is_some());
    let poison = match description {
        _ if value.is_some() => Poison::Operands,
        Some(description) if !is_constant => description.poison(),
        _ => Poison::Unknown,
    };
    let requirement =
        |number| description?.operand_requirement(number, op.operands, &op.properties);
    // Whether an operand is a constant does not depend on where its op stands.
    let (constant_operands, bound_to_place): (Vec<_>, Vec<_>) = (0..op.operands)
        .filter(|&number| requirement(number).is_some())
        .partition(|&number| requirement(number) == Some(Requirement::Constant));
    let effects = dialects.effects_of_node(&op.name, op.operands, &op.properties, &op.results);
    let hazard = match (effects, dialects.division(&op.name)) {
        (Effects::Pure, _) if bound_to_place.is_empty() => Hazard::None,
        (Effects::Ordered, _) if description.is_none() => Hazard::Undescribed,
        (_, Some((divisor, is_signed))) => Hazard::Division { divisor, is_signed },
        _ => Hazard::Described,
    };
    let is_priced_by_node = costs.reads_operands(op, dialects);
    let tags =
        op.attributes.iter().filter(|&(name, value)| name != CREATED && !is_cost(name, value));
    HeadFacts {
        cost: if is_priced_by_node { None } else { costs.of_head(op, &[], dialects) },
        is_priced_by_node,
        identity: 0,
        tags: tags.map(|(name, value)| (name.clone(), value.clone())).collect(),
        poison,
        is_vouched_for: poison == Poison::Unknown && !is_constant && named_ops.contains(&op.name),
        has_flags: description.is_some_and(|it| it.has_poison_flags(&op.properties)),
        hazard,
        on_dynamic_sizes: None,
        is_assumption: false,
        is_bool: op.results.first().is_some_and(|it| it.integer_width() == Some(1)),
        is_cost_guessed: !Dialects::is_built_in(op.name.dialect())
            && description.is_none_or(|it| it.arithmetic().is_none() && !it.states_work())
            && costs.is_guess(op),
        is_commutative: has(Trait::Commutative),
        is_constant,
        constant_operands,
        number: value.and_then(|it| Scalar::from_attribute(&with_result_type(it, op))),
        arithmetic: description
            .and_then(|it| it.arithmetic())
            .and_then(|it| Some((it.name().clone(), it.to_arith(&op.properties)?))),
        is_index: op.results.first().is_some_and(arith::is_index),
    }
}
