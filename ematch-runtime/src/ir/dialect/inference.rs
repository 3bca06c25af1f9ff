//! How the types of an op's parts follow from one another.
//!
//! One set of rules has three uses: the parser fills in the types that custom syntax leaves
//! out, a rewrite infers the results of an op that it creates, and the verifier checks them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::constraint::TypeConstraint;
use super::description::Ranges;
use super::type_functions::{Mapping, TypeFunction};
use super::view::OpView;
use super::{Arity, OpDescription, Slot, SlotKind, Trait};
use crate::ir::{Attribute, AttributeKind, Dictionary, Name, Type};

pub(in crate::ir) type TypeList = SmallVec<[Type; 1]>;

#[derive(Clone, Debug)]
pub(in crate::ir) struct TypeRule {
    pub relation: Relation,
    /// The verifier's message for an op that breaks the rule.
    pub message: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub(in crate::ir) enum Relation {
    /// Every value of these parts has one type.
    Same(Vec<Slot>),
    Derived {
        target: Slot,
        function: &'static TypeFunction,
        source: Slot,
        second: Option<Slot>,
    },
}

/// What is known of the types of a group.
#[derive(Clone, Default)]
pub(in crate::ir) struct Known {
    /// How many values it has.
    pub count: Option<usize>,
    pub types: Option<TypeList>,
}

impl Known {
    /// Gives every value one type, unless the types are known. Tells whether it did.
    fn fill(&mut self, ty: &Type) -> bool {
        let (Some(count), None) = (self.count, &self.types) else { return false };
        self.types = Some(std::iter::repeat_n(ty, count).cloned().collect());
        true
    }
}

/// What is known of the types of an op's operands and results.
pub(in crate::ir) struct OpTyping<'a> {
    description: &'a OpDescription,
    groups: SmallVec<[Known; 4]>,
}

impl<'a> OpTyping<'a> {
    pub fn new(description: &'a OpDescription) -> Self {
        let mut groups = SmallVec::new();
        for group in description.operands.iter().chain(&description.results) {
            groups.push(Known { count: (group.arity == Arity::One).then_some(1), types: None });
        }
        Self { description, groups }
    }

    fn position(&self, slot: Slot) -> usize {
        slot.index + if slot.kind == SlotKind::Result { self.description.operands.len() } else { 0 }
    }

    /// The entry for a group of operands or results.
    pub fn group(&mut self, slot: Slot) -> &mut Known {
        let position = self.position(slot);
        &mut self.groups[position]
    }

    /// The types of a group of operands or results, as far as they are known.
    pub fn types(&self, slot: Slot) -> &[Type] {
        self.groups[self.position(slot)].types.as_deref().unwrap_or_default()
    }

    fn source<'s>(&'s self, slot: Slot, properties: &'s Dictionary) -> Option<&'s [Type]> {
        match slot.kind {
            SlotKind::Property => {
                property_type(self.description, slot, properties).map(std::slice::from_ref)
            }
            _ => self.groups[self.position(slot)].types.as_deref(),
        }
    }

    /// A property, or the first type of a group.
    fn argument(&self, slot: Slot, properties: &Dictionary) -> Option<Attribute> {
        match slot.kind {
            SlotKind::Property => properties.get(self.description.name_of(slot)).cloned(),
            _ => Some(self.types(slot).first()?.clone().into()),
        }
    }

    /// Fills in all that follows from the constraints and the rules.
    pub fn infer(&mut self, properties: &Dictionary) {
        let description = self.description;
        let groups = description.operands.iter().chain(&description.results);
        for (known, group) in self.groups.iter_mut().zip(groups) {
            if let TypeConstraint::Exactly(ty) = &group.constraint {
                known.fill(ty);
            } else if known.count == Some(0) {
                known.types.get_or_insert_default();
            }
        }
        let mut progress = true;
        while progress && self.groups.iter().any(|known| known.types.is_none()) {
            progress = false;
            for rule in &description.type_rules {
                progress |= self.apply(&rule.relation, properties).unwrap_or(false);
            }
        }
    }

    /// After [`Self::infer`], a rule that should have given a list of types and could not.
    pub fn failed_list_rule(&self) -> Option<&'a TypeRule> {
        self.description.type_rules.iter().find(|rule| match rule.relation {
            Relation::Derived { target, function, source, .. } => {
                matches!(function.mapping, Mapping::List(_))
                    && self.groups[self.position(target)].types.is_none()
                    && source.kind != SlotKind::Property
                    && !self.types(source).is_empty()
            }
            Relation::Same(_) => false,
        })
    }

    /// Whether a rule added anything; `None` if what it starts from is unknown.
    fn apply(&mut self, relation: &Relation, properties: &Dictionary) -> Option<bool> {
        match *relation {
            Relation::Same(ref slots) => {
                let ty = slots.iter().find_map(|&it| self.source(it, properties)?.first())?.clone();
                let groups = slots.iter().filter(|slot| slot.kind != SlotKind::Property);
                Some(groups.fold(false, |filled, &slot| self.group(slot).fill(&ty) | filled))
            }
            Relation::Derived { target, .. } if self.group(target).types.is_some() => Some(false),
            Relation::Derived { target, function, source, second } => {
                let source = self.source(source, properties)?;
                match function.mapping {
                    Mapping::Scalar(map) => {
                        let ty = map(source.first()?)?;
                        Some(self.group(target).fill(&ty))
                    }
                    Mapping::Pair(map) => {
                        let ty = map(source.first()?, &self.argument(second?, properties)?)?;
                        Some(self.group(target).fill(&ty))
                    }
                    Mapping::List(map) => {
                        self.group(target).types = Some(map(source)?);
                        Some(true)
                    }
                }
            }
        }
    }
}

/// The type that a property has, or that it is.
fn property_type<'a>(
    description: &OpDescription,
    slot: Slot,
    properties: &'a Dictionary,
) -> Option<&'a Type> {
    let attribute = properties.get(description.name_of(slot))?;
    match attribute.kind() {
        AttributeKind::Type(ty) => Some(ty),
        _ => attribute.ty(),
    }
}

impl OpDescription {
    /// The sets of operands, results and properties that must have one type, by name.
    pub fn type_ties(&self) -> Vec<Vec<Name>> {
        let names = |slots: &[Slot]| slots.iter().map(|&it| self.name_of(it).clone()).collect();
        let ties = self.type_rules.iter().filter_map(|rule| match &rule.relation {
            Relation::Same(slots) => Some(names(slots)),
            Relation::Derived { .. } => None,
        });
        ties.collect()
    }

    /// The numbers of the operands that have the type of the first result, if no group varies in size.
    pub(crate) fn operands_typed_like_result(&self) -> impl Iterator<Item = usize> {
        let is_fixed = self.operands.iter().chain(&self.results).all(|it| it.arity == Arity::One);
        let result = Slot { kind: SlotKind::Result, index: 0 };
        let tied = self.type_rules.iter().flat_map(move |rule| match &rule.relation {
            Relation::Same(slots) if is_fixed && slots.contains(&result) => &slots[..],
            _ => &[],
        });
        tied.filter(|slot| slot.kind == SlotKind::Operand).map(|slot| slot.index)
    }

    /// Whether the types of its operands play no part in whether the op is valid.
    pub(crate) fn admits_any_operands(&self) -> bool {
        self.type_rules.is_empty()
            && self.checks.is_empty()
            && self.regions.is_empty()
            && self.operands.iter().all(|it| matches!(it.constraint, TypeConstraint::Any))
    }

    /// Whether the op is valid with operands and results of all types, and has no successor.
    pub(in crate::ir) fn admits_any_types(&self) -> bool {
        self.admits_any_operands()
            && self.successors.is_empty()
            && !self.has_trait(Trait::Elementwise)
            && self.results.iter().all(|it| matches!(it.constraint, TypeConstraint::Any))
    }

    pub(super) fn infer_results(
        &self,
        operands: &[Type],
        ranges: Ranges,
        properties: &Dictionary,
    ) -> Option<Vec<Type>> {
        let mut typing = OpTyping::new(self);
        for (slot, range) in self.slots(SlotKind::Operand).zip(ranges) {
            typing.group(slot).types = Some(operands[range].into());
        }
        typing.infer(properties);
        let mut results = Vec::new();
        for slot in self.slots(SlotKind::Result) {
            results.extend(typing.group(slot).types.take()?);
        }
        Some(results)
    }

    pub(super) fn can_infer_results(&self) -> bool {
        let known = self.inferable(self.slots(SlotKind::Operand).collect());
        !self.results.is_empty() && self.slots(SlotKind::Result).all(|slot| known.contains(&slot))
    }

    /// The parts whose types follow from those of the properties and of `known`.
    pub(super) fn inferable(&self, mut known: Vec<Slot>) -> Vec<Slot> {
        let is_counted =
            |slot: Slot| slot.kind != SlotKind::Result || self.group(slot).arity == Arity::One;
        let is_fixed = |slot| matches!(self.group(slot).constraint, TypeConstraint::Exactly(_));
        known.extend(self.slots(SlotKind::Property));
        known.extend(self.value_slots().filter(|&slot| is_fixed(slot) && is_counted(slot)));
        let follows = |rule: &TypeRule, known: &[Slot]| match rule.relation {
            Relation::Same(ref slots) if slots.iter().any(|slot| known.contains(slot)) => {
                slots.iter().copied().find(|&slot| is_counted(slot) && !known.contains(&slot))
            }
            Relation::Derived { target, function, source, second }
                if [source].iter().chain(&second).all(|slot| known.contains(slot)) =>
            {
                let is_list = matches!(function.mapping, Mapping::List(_));
                ((is_list || is_counted(target)) && !known.contains(&target)).then_some(target)
            }
            _ => None,
        };
        while let Some(slot) = self.type_rules.iter().find_map(|rule| follows(rule, &known)) {
            known.push(slot);
        }
        known
    }
}

impl TypeRule {
    pub fn holds(&self, view: &OpView<'_>) -> bool {
        let types = |slot: Slot| {
            let is_property = slot.kind == SlotKind::Property;
            let property =
                is_property.then(|| property_type(view.description, slot, &view.op.properties));
            view.types(slot).chain(property.flatten())
        };
        match self.relation {
            Relation::Same(ref slots) => {
                let mut first = None;
                slots.iter().all(|&slot| types(slot).all(|ty| *first.get_or_insert(ty) == ty))
            }
            Relation::Derived { target, function, source, second } => match function.mapping {
                Mapping::Scalar(map) => types(source).next().is_none_or(|source| {
                    let wanted = map(source);
                    types(target).all(|ty| Some(ty) == wanted.as_ref())
                }),
                Mapping::Pair(map) => types(target).all(|ty| {
                    let second = second.and_then(|slot| match slot.kind {
                        SlotKind::Property => view.property(slot).cloned(),
                        _ => Some(types(slot).next()?.clone().into()),
                    });
                    types(source).next().zip(second).and_then(|it| map(it.0, &it.1)).as_ref()
                        == Some(ty)
                }),
                Mapping::List(map) => map(&types(source).cloned().collect::<TypeList>())
                    .is_some_and(|wanted| types(target).eq(&wanted)),
            },
        }
    }

    /// The verifier's message for an op that breaks the rule.
    pub fn complaint(&self, op: &OpDescription) -> String {
        match (&self.message, &self.relation) {
            (Some(message), _) => format!("failed to verify that {message}"),
            (None, Relation::Same(slots)) if op.value_slots().eq(slots.iter().copied()) => {
                "requires the same type for all operands and results".into()
            }
            (None, Relation::Same(slots)) => {
                let names: Vec<&str> = slots.iter().map(|&it| op.name_of(it).as_str()).collect();
                format!("failed to verify that all of {{{}}} have same type", names.join(", "))
            }
            (None, &Relation::Derived { target, function, source, .. }) => {
                let (target, source) = (op.name_of(target), op.name_of(source));
                format!("failed to verify that the type of {target} is {}({source})", function.name)
            }
        }
    }
}
