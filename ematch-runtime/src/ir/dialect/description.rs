//! The facts about one op.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::body::BodyTerm;
use super::constraint::TypeConstraint;
use super::effects::EffectRule;
use super::facts::Facts;
use super::format::Format;
use super::inference::{Relation, TypeRule};
use super::result_rules::ResultRule;
use super::{PropertyKind, Trait};
use crate::ir::assembly::Namer;
use crate::ir::verify::Check;
use crate::ir::{Attribute, AttributeKind, Dictionary, Name, Type};

/// How many things a group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one. An optional region is always there, but may be empty.
    Optional,
    /// Any number.
    Variadic,
}

/// A named group of operands, results, regions or successors.
#[derive(Clone, Debug)]
pub struct ValueGroup {
    /// The name.
    pub name: Name,
    /// How many it holds.
    pub arity: Arity,
    pub(in crate::ir) constraint: TypeConstraint,
}

#[doc(hidden)]
impl ValueGroup {
    /// Whether a type meets the constraint of this group of operands or results.
    pub fn admits(&self, ty: &Type) -> bool {
        self.constraint.admits(ty)
    }
}

/// An inherent attribute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Property {
    /// The name in the generic form.
    pub name: Name,
    /// The attributes that it admits.
    pub kind: PropertyKind,
    /// Whether an op may lack it.
    pub optional: bool,
    /// The value that an op gets when none is given. An optional property only implies it.
    pub default: Option<Attribute>,
}

/// The lists that an op's parts are declared in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ir) enum SlotKind {
    Operand,
    Result,
    Property,
    Region,
    Successor,
}

/// A named part of an op: a property, or a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ir) struct Slot {
    pub kind: SlotKind,
    pub index: usize,
}

/// How the printer names an op's results.
#[derive(Clone, Debug)]
pub(in crate::ir) enum ResultNames {
    /// Numbers, or the names of the groups if there are several.
    Default,
    Numbers,
    /// One name for each group.
    Fixed(Arc<[Name]>),
    Computed(&'static Namer),
}

/// Where each group lies in a flat list.
pub(in crate::ir) type Ranges = SmallVec<[Range<usize>; 3]>;

/// The facts about one op.
#[derive(Clone, Debug)]
pub struct OpDescription {
    /// The name, with its dialect.
    pub name: Name,
    /// The groups of operands.
    pub operands: Vec<ValueGroup>,
    /// The groups of results.
    pub results: Vec<ValueGroup>,
    /// The properties, apart from segment sizes.
    pub properties: Vec<Property>,
    pub(in crate::ir) regions: Vec<ValueGroup>,
    pub(in crate::ir) successors: Vec<ValueGroup>,
    /// The properties that have a default, at that default.
    pub(in crate::ir) defaults: Dictionary,
    pub(in crate::ir) type_rules: Vec<TypeRule>,
    /// How the results of a created op follow, where `type_rules` do not fix them.
    pub(super) result_rule: Option<ResultRule>,
    /// Groups of operands that must have one size.
    pub(in crate::ir) same_size: Vec<usize>,
    pub(in crate::ir) checks: Vec<&'static Check>,
    /// The ops that may hold this one; any, if there are none.
    pub(in crate::ir) parents: Vec<Name>,
    /// The op that ends its blocks, which custom syntax may leave out.
    pub(in crate::ir) implicit_terminator: Option<Name>,
    /// The dialect whose prefix is left out in its regions.
    pub(in crate::ir) default_dialect: Option<Name>,
    pub(in crate::ir) result_names: ResultNames,
    /// The printed names of the region's arguments, one for each group of operands.
    pub(in crate::ir) argument_names: Arc<[Name]>,
    /// What the op's region holds, if the op's name implies that.
    pub(in crate::ir) body: Option<Arc<BodyTerm>>,
    pub(in crate::ir) format: Option<Arc<Format>>,
    pub(super) effects: EffectRule,
    pub(super) facts: Facts,
    /// Whether it is a built-in description that was generated from ODS.
    pub(in crate::ir) is_generated: bool,
    traits: u32,
}

impl OpDescription {
    pub(super) fn new(name: Name) -> Self {
        Self {
            name,
            operands: Vec::new(),
            results: Vec::new(),
            properties: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            defaults: Dictionary::default(),
            type_rules: Vec::new(),
            result_rule: None,
            same_size: Vec::new(),
            checks: Vec::new(),
            parents: Vec::new(),
            implicit_terminator: None,
            default_dialect: None,
            result_names: ResultNames::Default,
            argument_names: Arc::default(),
            body: None,
            format: None,
            effects: EffectRule::Always(super::Effects::Ordered),
            facts: Facts::default(),
            is_generated: false,
            traits: 0,
        }
    }

    /// How many things the description lists, which bounds the work of copying and using it.
    pub(super) fn part_count(&self) -> usize {
        let groups =
            self.operands.len() + self.results.len() + self.regions.len() + self.successors.len();
        let rules = self.type_rules.len()
            + self.checks.len()
            + self.same_size.len()
            + self.parents.len()
            + self.facts.part_count();
        groups + self.properties.len() + rules
    }

    /// Whether the op has a trait.
    pub fn has_trait(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u32 != 0
    }

    pub(super) fn add_trait(&mut self, added: Trait) {
        self.traits |= 1 << added as u32;
    }

    /// The least number of operands, and the greatest if there is one.
    pub fn operand_count(&self) -> (usize, Option<usize>) {
        bounds(&self.operands)
    }

    /// The least number of results, and the greatest if there is one.
    pub fn result_count(&self) -> (usize, Option<usize>) {
        bounds(&self.results)
    }

    /// The property with this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// Checks that each declared property is there if it must be, and is of its kind. The error
    /// completes a sentence about the op.
    pub(in crate::ir) fn check_properties(&self, properties: &Dictionary) -> Result<(), String> {
        for Property { name, kind, optional, default } in &self.properties {
            match properties.get(name) {
                None if !optional => return Err(format!("requires attribute '{name}'")),
                Some(value) if default.as_ref() != Some(value) && !kind.admits(value) => {
                    return Err(format!("attribute '{name}' failed to satisfy constraint: {kind}"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the op has regions or successors.
    pub fn has_control(&self) -> bool {
        !self.regions.is_empty() || !self.successors.is_empty()
    }

    /// Whether the op's name says what its region holds.
    #[doc(hidden)]
    pub fn implies_body(&self) -> bool {
        self.body.is_some()
    }

    /// Whether a property decides the types of the results that the op infers.
    #[doc(hidden)]
    pub fn infers_from_properties(&self) -> bool {
        let is_property = |slot: &Slot| slot.kind == SlotKind::Property;
        match &self.result_rule {
            Some(rule) => rule.arguments.iter().any(is_property),
            None => self.type_rules.iter().any(|rule| match &rule.relation {
                Relation::Same(slots) => slots.iter().any(is_property),
                Relation::Derived { source, second, .. } => {
                    is_property(source) || second.iter().any(is_property)
                }
            }),
        }
    }

    /// Whether an attribute of this name is kept among the op's properties.
    pub fn is_inherent(&self, name: &str) -> bool {
        self.property(name).is_some() || self.is_segment_sizes(name)
    }

    pub(in crate::ir) fn is_segment_sizes(&self, name: &str) -> bool {
        [SlotKind::Operand, SlotKind::Result].iter().any(|&it| self.sizes_name(it) == Some(name))
    }

    /// The property that holds the sizes of the groups of a kind, if one does.
    pub(in crate::ir) fn sizes_name(&self, kind: SlotKind) -> Option<&'static str> {
        match kind {
            SlotKind::Operand if self.has_trait(Trait::OperandSegments) => {
                Some("operandSegmentSizes")
            }
            SlotKind::Result if self.has_trait(Trait::ResultSegments) => Some("resultSegmentSizes"),
            _ => None,
        }
    }

    pub(in crate::ir) fn groups(&self, kind: SlotKind) -> &[ValueGroup] {
        match kind {
            SlotKind::Operand => &self.operands,
            SlotKind::Result => &self.results,
            SlotKind::Region => &self.regions,
            SlotKind::Successor => &self.successors,
            SlotKind::Property => &[],
        }
    }

    pub(in crate::ir) fn group(&self, slot: Slot) -> &ValueGroup {
        &self.groups(slot.kind)[slot.index]
    }

    pub(in crate::ir) fn slots(&self, kind: SlotKind) -> impl Iterator<Item = Slot> + use<> {
        let count = match kind {
            SlotKind::Property => self.properties.len(),
            _ => self.groups(kind).len(),
        };
        (0..count).map(move |index| Slot { kind, index })
    }

    /// The groups of operands, and then those of results.
    pub(in crate::ir) fn value_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        self.slots(SlotKind::Operand).chain(self.slots(SlotKind::Result))
    }

    pub(in crate::ir) fn slot(&self, name: &str) -> Option<Slot> {
        use SlotKind::{Operand, Property, Region, Result, Successor};
        [Operand, Result, Property, Region, Successor].iter().find_map(|&kind| {
            let index = match kind {
                Property => self.properties.iter().position(|it| it.name == name),
                _ => self.groups(kind).iter().position(|it| it.name == name),
            };
            Some(Slot { kind, index: index? })
        })
    }

    /// The group of operands or results with this name.
    pub(in crate::ir) fn value_slot(&self, name: &str) -> Option<Slot> {
        self.value_slots().find(|&slot| self.name_of(slot) == name)
    }

    pub(in crate::ir) fn name_of(&self, slot: Slot) -> &Name {
        match slot.kind {
            SlotKind::Property => &self.properties[slot.index].name,
            _ => &self.group(slot).name,
        }
    }

    /// Divides `total` operands, results, regions or successors among their groups. The error
    /// completes a sentence about the op.
    pub(in crate::ir) fn ranges(
        &self,
        kind: SlotKind,
        total: usize,
        properties: &Dictionary,
    ) -> Result<Ranges, String> {
        let groups = self.groups(kind);
        if let Some(name) = self.sizes_name(kind) {
            return match properties.get(name).map(Attribute::kind) {
                Some(AttributeKind::DenseArray(ty, sizes)) if ty.integer_width() == Some(32) => {
                    self.ranges_of_sizes(kind, total, (name, sizes))
                }
                _ => Err(format!("attribute '{name}' is required, as an `array<i32: …>`")),
            };
        }
        let arities = groups.iter().map(|group| match (kind, group.arity) {
            (SlotKind::Region, Arity::Optional) => Arity::One,
            (_, arity) => arity,
        });
        divide(arities.clone(), total).ok_or_else(|| {
            let noun = format!("{kind:?}s").to_lowercase();
            let least = arities.clone().filter(|&arity| arity == Arity::One).count();
            match arities.clone().find(|&arity| arity != Arity::One) {
                None => format!("expected {least} {noun}, but found {total}"),
                Some(Arity::Optional) => {
                    format!("expected {least} or {} {noun}, but found {total}", least + 1)
                }
                Some(_) => format!("expected {least} or more {noun}, but found {total}"),
            }
        })
    }

    /// Like [`ranges`](Self::ranges), given the name and the elements of the attribute with the sizes.
    pub(super) fn ranges_of_sizes(
        &self,
        kind: SlotKind,
        total: usize,
        (name, sizes): (&str, &[i128]),
    ) -> Result<Ranges, String> {
        let groups = self.groups(kind);
        let ranges = stated_ranges(groups, total, sizes)
            .map_err(|fault| format!("attribute '{name}' {fault}"))?;
        let differs = |pair: &&[usize]| ranges[pair[0]].len() != ranges[pair[1]].len();
        match self.same_size.windows(2).filter(|_| kind == SlotKind::Operand).find(differs) {
            Some(&[a, b]) => {
                Err(format!("expects as many '{}' as '{}'", groups[a].name, groups[b].name))
            }
            _ => Ok(ranges),
        }
    }
}

fn bounds(groups: &[ValueGroup]) -> (usize, Option<usize>) {
    let count = |arity| groups.iter().filter(|group| group.arity == arity).count();
    (count(Arity::One), (count(Arity::Variadic) == 0).then_some(groups.len()))
}

/// Divides a list among groups. The groups whose size may vary share what is spare equally.
pub(in crate::ir) fn divide(
    arities: impl Iterator<Item = Arity> + Clone,
    total: usize,
) -> Option<Ranges> {
    let (mut spare, mut varying) = (total, 0);
    for arity in arities.clone() {
        match arity {
            Arity::One => spare = spare.checked_sub(1)?,
            Arity::Optional | Arity::Variadic => varying += 1,
        }
    }
    let share = spare.checked_div(varying).unwrap_or(0);
    let (mut ranges, mut start) = (Ranges::new(), 0);
    for arity in arities {
        let size = match arity {
            Arity::One => 1,
            Arity::Optional if share > 1 => return None,
            Arity::Optional | Arity::Variadic => share,
        };
        ranges.push(start..start + size);
        start += size;
    }
    (start == total).then_some(ranges)
}

fn stated_ranges(groups: &[ValueGroup], total: usize, sizes: &[i128]) -> Result<Ranges, String> {
    if sizes.len() != groups.len() {
        return Err(format!("must have {} elements, but got {}", groups.len(), sizes.len()));
    }
    let (mut ranges, mut start) = (Ranges::new(), 0);
    for (group, &size) in groups.iter().zip(sizes) {
        let allowed = match group.arity {
            Arity::One => 1..=1,
            Arity::Optional => 0..=1,
            Arity::Variadic => 0..=total as i128,
        };
        if !allowed.contains(&size) {
            return Err(format!("cannot give '{}' the size {size}", group.name));
        }
        ranges.push(start..start + size as usize);
        start += size as usize;
    }
    if start != total {
        return Err(format!("adds up to {start}, but the count is {total}"));
    }
    Ok(ranges)
}
