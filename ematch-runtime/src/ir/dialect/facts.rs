//! What an optimiser must know of an op beyond its effects: what it computes, when its result is
//! poison, how its regions run, and what its operands must remain.
//!
//! Every fact defaults to the reading that is safe when nothing is known.

use super::action::ActionRule;
use super::work::WorkRule;
use super::{Arithmetic, OpDescription, Property, SlotKind, Trait};
use crate::ir::{Attribute, Dictionary, Name};

/// When an op's results are poison, if none of its poison flags is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Poison {
    /// Nothing is known: the op may create poison, and may hide that of an operand.
    #[default]
    Unknown,
    /// Exactly when an operand is.
    Operands,
    /// When an operand is, and also for some defined operands, as with `arith.fptosi`.
    Partial,
    /// When an operand is, and when the last operand is not below the width of the result.
    Shift,
    /// When the first operand is, or the one of the other two that it chooses.
    Select,
}

/// How an op runs one of its regions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegionRole {
    /// Nothing is known.
    #[default]
    Unknown,
    /// The op gives the region's contents a meaning of its own, as `vector.mask` does. Nothing in
    /// it may be changed, and nothing may enter or leave.
    Sealed,
    /// It runs exactly once whenever the op does.
    Once,
    /// It runs at most once whenever the op does.
    Branch,
    /// It runs any number of times, one after the other.
    Loop,
    /// It runs any number of times, perhaps concurrently.
    Parallel,
    /// It runs on another device.
    Device,
}

/// What an operand must remain for its op to stay valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// A valid affine symbol if it is one, and otherwise a valid affine dimension.
    Affine,
    /// Anything but a constant that is zero or negative.
    Positive,
    /// The result of a constant op if it is one, and otherwise anything else.
    Constant,
    /// A tensor in the same buffer, once the program is bufferized.
    Buffer,
}

/// Properties with these names, which MLIR's own dialects use, are poison flags in any description.
const USUAL_POISON_FLAGS: [&str; 6] =
    ["overflowFlags", "isExact", "fastmath", "fastmathFlags", "isDisjoint", "nonNeg"];

/// The facts of one op. Its parts are named by their numbers among the declared groups.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    pub arithmetic: Option<Arithmetic>,
    pub action: Option<ActionRule>,
    pub work: Option<WorkRule>,
    pub poison: Poison,
    pub poison_flags: Vec<usize>,
    /// For an op that is pure on tensors, the groups of operands that are dynamic sizes or offsets.
    pub size_groups: Vec<usize>,
    /// The properties that MLIR stores as C++ values, and never takes from the attributes.
    pub native: Vec<usize>,
    /// The properties that do not change what an access reads or writes.
    pub hints: Vec<usize>,
    pub region_roles: Vec<(usize, RegionRole)>,
    pub requirements: Vec<(usize, Requirement)>,
}

impl Facts {
    pub fn part_count(&self) -> usize {
        self.native.len() + self.region_roles.len() + self.requirements.len()
    }
}

impl Property {
    /// Whether a value of this property says more than leaving the property out does.
    #[doc(hidden)]
    pub fn is_set_by(&self, value: &Attribute) -> bool {
        self.default.as_ref() != Some(value)
    }
}

#[doc(hidden)]
impl OpDescription {
    /// The op of `arith` or `math` that computes the same, on the types that both admit.
    pub fn arithmetic(&self) -> Option<&Arithmetic> {
        self.facts.arithmetic.as_ref()
    }

    /// When the results are poison, if no poison flag is set.
    pub fn poison(&self) -> Poison {
        self.facts.poison
    }

    /// The properties that make the op poison more often, or let it give another value. Taking
    /// them off is always correct.
    pub fn poison_flags(&self) -> impl Iterator<Item = &Property> {
        self.facts.poison_flags.iter().map(|&number| &self.properties[number])
    }

    /// Whether these properties set any poison flag.
    pub fn has_poison_flags(&self, properties: &Dictionary) -> bool {
        self.poison_flags()
            .any(|flag| properties.get(&flag.name).is_some_and(|value| flag.is_set_by(value)))
    }

    /// These properties, with every poison flag as it is on an op that does not mention it.
    pub fn without_poison_flags(&self, properties: &Dictionary) -> Dictionary {
        let entries = properties.iter().filter_map(|(name, value)| {
            let is_flag = self.poison_flags().any(|flag| flag.name == *name);
            let value = if is_flag { self.defaults.get(name)? } else { value };
            Some((name.clone(), value.clone()))
        });
        entries.collect()
    }

    /// How the op runs region `number` of its `count` regions.
    pub fn region_role(&self, number: usize, count: usize) -> RegionRole {
        let roles = &self.facts.region_roles;
        self.fact_of(roles, SlotKind::Region, number, count, &Dictionary::default())
            .unwrap_or_default()
    }

    /// Whether some operand must remain something.
    pub(crate) fn has_requirements(&self) -> bool {
        !self.facts.requirements.is_empty()
    }

    /// What operand `number` must remain, on an op with `count` operands and these properties.
    pub fn operand_requirement(
        &self,
        number: usize,
        count: usize,
        properties: &Dictionary,
    ) -> Option<Requirement> {
        self.fact_of(&self.facts.requirements, SlotKind::Operand, number, count, properties)
    }

    /// Whether the op's regions only compute its results, so that rules see them as its body. Those
    /// of loops and branches are control flow instead.
    pub fn may_have_body(&self) -> bool {
        let computes = |&(_, role): &(usize, RegionRole)| match role {
            RegionRole::Unknown | RegionRole::Parallel => true,
            RegionRole::Sealed => self.implies_body(),
            _ => false,
        };
        !self.regions.is_empty()
            && self.successors.is_empty()
            && self.facts.action.is_none()
            && !self.has_requirements()
            && self.facts.region_roles.iter().all(computes)
            && !self.needs_parent()
            && !self.has_trait(Trait::GraphRegions)
            && self.property("sym_name").is_none_or(|it| it.optional)
    }

    /// Whether a discardable attribute may have the name of this property, and is then unrelated.
    pub(in crate::ir) fn is_native(&self, name: &str) -> bool {
        self.facts.native.iter().any(|&number| self.properties[number].name == name)
    }

    /// Whether the op may stand only in certain others.
    pub fn needs_parent(&self) -> bool {
        !self.parents.is_empty()
    }

    /// A property that the description lacks. An op that has one may mean anything.
    pub fn undescribed_property<'p>(&self, properties: &'p Dictionary) -> Option<&'p Name> {
        properties.iter().map(|(name, _)| name).find(|name| !self.is_inherent(name))
    }

    /// The last of `facts` whose group holds operand or region `number`.
    fn fact_of<T: Copy>(
        &self,
        facts: &[(usize, T)],
        kind: SlotKind,
        number: usize,
        count: usize,
        properties: &Dictionary,
    ) -> Option<T> {
        if facts.is_empty() {
            return None;
        }
        let ranges = self.ranges(kind, count, properties).ok()?;
        facts.iter().rfind(|(group, _)| ranges[*group].contains(&number)).map(|&(_, fact)| fact)
    }

    pub(super) fn add_poison_flag(&mut self, property: usize) {
        if !self.facts.poison_flags.contains(&property) {
            self.facts.poison_flags.push(property);
        }
    }

    /// Adds or replaces a property, which is a poison flag if it has one of the usual names.
    pub(super) fn add_property(&mut self, property: Property) {
        if let Some(old) = self.properties.iter_mut().find(|old| old.name == property.name) {
            return *old = property;
        }
        if USUAL_POISON_FLAGS.contains(&property.name.as_str()) {
            self.add_poison_flag(self.properties.len());
        }
        self.properties.push(property);
    }
}
