//! What an op does to control flow or to memory, as the clause `acts_as` of its description says.

use std::ops::Range;

use smallvec::SmallVec;

use super::{OpDescription, Slot, SlotKind};
use crate::ir::{
    Attribute, AttributeKind, Dictionary, IntegerSet, Module, Name, OpId, PINNED, Requirement,
    Type, ValueId,
};

/// The sorts of [`Action`] that a description can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ActionKind {
    Jump,
    Branch,
    Switch,
    If,
    Cases,
    For,
    While,
    Label,
    Load,
    Store,
    Write,
    Allocation,
    View,
}

/// What fills a role of an action.
#[derive(Clone, Debug)]
pub(super) enum Filler {
    Part(Slot),
    Op(Name),
}

/// An `acts_as` clause.
#[derive(Clone, Debug)]
pub(super) struct ActionRule {
    pub kind: ActionKind,
    pub roles: Vec<(&'static str, Filler)>,
}

/// What an op of a module does. Operands are given by their numbers.
#[derive(Clone, Debug)]
pub enum Action<'m> {
    /// It ends a block, and passes control to one successor.
    Branch(Branch<'m>),
    /// It runs one of its regions, whose terminator gives the results.
    Choice {
        /// Which region runs.
        selector: Selector<'m>,
        /// The op that chooses between two values as this one does.
        select: Option<&'m Name>,
    },
    /// It runs its region for each step of a variable.
    For(ForLoop<'m>),
    /// It runs two regions in turn, until the first ends with a false first operand.
    While,
    /// It gives its block an address, so the block may be reached without an edge to it.
    Label,
    /// It reads or writes memory, and is neither volatile nor atomic.
    Access(Access<'m>),
    /// Its result is memory that nothing else refers to.
    Allocation,
    /// Its result refers to the same memory as this operand.
    View(usize),
}

/// Which successor or region of an op runs.
#[derive(Clone, Debug)]
pub enum Selector<'m> {
    /// The only one.
    Always,
    /// The first if the first operand is true, or else the second.
    Condition,
    /// The one after the first for each of these values of the first operand, or else the first.
    Cases(Vec<i128>),
    /// The first if the operands are in this set, or else the second.
    Set(&'m IntegerSet),
}

/// See [`Action::Branch`].
#[derive(Clone, Debug)]
pub struct Branch<'m> {
    /// Which successor runs.
    pub selector: Selector<'m>,
    /// For each successor, the operands that become its arguments.
    pub edges: SmallVec<[Range<usize>; 2]>,
    /// The op that passes control to its only successor.
    pub jump: Option<&'m Name>,
    /// The op that chooses between two values as this one does.
    pub select: Option<&'m Name>,
}

/// See [`Action::For`]. The variable is the region's first argument, and the others are carried
/// from step to step.
#[derive(Clone, Debug)]
pub struct ForLoop<'m> {
    /// The first value of the variable.
    pub lower: Bound,
    /// What the variable stays below.
    pub upper: Bound,
    /// What is added to it.
    pub step: Bound,
    /// Whether it is compared as an unsigned number.
    pub is_unsigned: bool,
    /// The operands that the carried values start as.
    pub initial: Range<usize>,
    /// The op that makes a value of a constant bound.
    pub constant: Option<&'m Name>,
}

/// A bound or the step of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// A value of the program.
    Value(ValueId),
    /// A number that no value holds.
    Constant(i64),
    /// Something else, such as the least of several values.
    Unknown,
}

/// See [`Action::Access`]. The address is made of all operands but the value.
#[derive(Clone, Debug)]
pub struct Access<'m> {
    /// The pointer or the buffer.
    pub base: usize,
    /// What a store writes. A load has none.
    pub value: Option<usize>,
    /// The property that turns the other operands into an address.
    pub map: Option<&'m Attribute>,
    /// The op that reads this memory: a load itself, or the load that undoes a store.
    pub load: Option<&'m Name>,
}

impl ActionRule {
    fn slot(&self, role: &str) -> Option<Slot> {
        self.roles.iter().find_map(|(name, filler)| match filler {
            Filler::Part(slot) if *name == role => Some(*slot),
            _ => None,
        })
    }

    fn op(&self, role: &str) -> Option<&Name> {
        self.roles.iter().find_map(|(name, filler)| match filler {
            Filler::Op(op) if *name == role => Some(op),
            _ => None,
        })
    }
}

impl OpDescription {
    /// Whether the op is there for what it writes: no claim of purity can be meant for it.
    pub(super) fn writes_memory(&self) -> bool {
        let kind = self.facts.action.as_ref().map(|rule| rule.kind);
        matches!(kind, Some(ActionKind::Store | ActionKind::Write))
            || (self.has_own_effects() && self.results.is_empty() && !self.has_control())
    }
}

/// The numbers in a property that is an array of integers.
fn integers(attribute: Option<&Attribute>) -> Option<Vec<i128>> {
    let Some(attribute) = attribute else { return Some(Vec::new()) };
    match attribute.kind() {
        AttributeKind::DenseArray(_, items) => Some(items.clone()),
        _ => attribute.elements()?.map(|it| it.as_i64().map(i128::from)).collect(),
    }
}

#[doc(hidden)]
impl Module {
    /// What an op does, if its description says so and accounts for all its properties.
    pub fn action(&self, id: OpId) -> Option<Action<'_>> {
        let op = &self[id];
        let description = self.dialects().op(&op.name)?;
        let rule = description.facts.action.as_ref()?;
        if description.undescribed_property(&op.properties).is_some()
            || op.attributes.get(PINNED).is_some()
        {
            return None;
        }
        let groups =
            description.ranges(SlotKind::Operand, op.operands.len(), &op.properties).ok()?;
        let operands = |role| {
            Some(groups[rule.slot(role).filter(|it| it.kind == SlotKind::Operand)?.index].clone())
        };
        let one = |role| operands(role).filter(|range| range.len() == 1).map(|range| range.start);
        let property = |role| {
            let slot = rule.slot(role).filter(|it| it.kind == SlotKind::Property)?;
            Some((
                &description.properties[slot.index],
                op.properties.get(description.name_of(slot))?,
            ))
        };
        let value = |role| property(role).map(|(_, value)| value);
        let is_set =
            |role| property(role).is_some_and(|(property, value)| property.is_set_by(value));
        let branch = |selector, edges: SmallVec<[Range<usize>; 2]>| {
            let fits =
                |(edge, &block): (&Range<usize>, _)| edge.len() == self.arguments(block).len();
            let are_right =
                edges.len() == op.successors().len() && edges.iter().zip(op.successors()).all(fits);
            let (jump, select) = (rule.op("jump"), rule.op("select"));
            are_right.then_some(Action::Branch(Branch { selector, edges, jump, select }))
        };
        let bound = |role, map_role, choose: fn(i64, i64) -> i64| {
            let values = operands(role).map_or(&[][..], |range| &op.operands[range]);
            match (value(map_role).map(Attribute::kind), values) {
                (Some(AttributeKind::AffineMap(map)), &[value]) if map.is_its_operand() => {
                    Bound::Value(value)
                }
                (Some(AttributeKind::AffineMap(map)), _) => {
                    let results = self.small_constants(values).and_then(|it| map.evaluate(&it));
                    results
                        .and_then(|it| it.into_iter().reduce(choose))
                        .map_or(Bound::Unknown, Bound::Constant)
                }
                (None, &[value]) => Bound::Value(value),
                _ => {
                    value(role).and_then(Attribute::as_i64).map_or(Bound::Unknown, Bound::Constant)
                }
            }
        };
        match rule.kind {
            ActionKind::Jump => branch(Selector::Always, groups.into_iter().collect()),
            ActionKind::Branch => branch(Selector::Condition, groups.get(1..)?.into()),
            ActionKind::Switch => {
                let mut edges = SmallVec::from_iter([groups.get(1)?.clone()]);
                for size in integers(value("sizes"))? {
                    let start = edges.last().map_or(0, |it: &Range<usize>| it.end);
                    edges.push(start..start.checked_add(usize::try_from(size).ok()?)?);
                }
                let cases = integers(value("values")).filter(|it| it.len() + 1 == edges.len())?;
                let is_whole = edges.last()?.end == op.operands.len();
                branch(Selector::Cases(cases), edges).filter(|_| is_whole)
            }
            ActionKind::If => {
                let selector = match value("set").map(Attribute::kind) {
                    Some(AttributeKind::IntegerSet(set)) => Selector::Set(set),
                    _ => (op.operands.len() == 1).then_some(Selector::Condition)?,
                };
                (op.regions().len() == 2)
                    .then(|| Action::Choice { selector, select: rule.op("select") })
            }
            ActionKind::Cases => {
                let cases =
                    integers(value("values")).filter(|it| it.len() + 1 == op.regions().len())?;
                (op.operands.len() == 1)
                    .then_some(Action::Choice { selector: Selector::Cases(cases), select: None })
            }
            ActionKind::For => {
                let (initial, body) = (operands("initial").unwrap_or(0..0), self.body(id)?);
                let carried = [
                    self.arguments(body).len().checked_sub(1)?,
                    op.results().len(),
                    self[self.last_op(body)?].operands.len(),
                ];
                (carried == [initial.len(); 3]).then(|| {
                    Action::For(ForLoop {
                        lower: bound("lower", "lower_map", i64::max),
                        upper: bound("upper", "upper_map", i64::min),
                        step: bound("step", "", i64::max),
                        is_unsigned: is_set("unsigned"),
                        initial,
                        constant: rule.op("constant"),
                    })
                })
            }
            ActionKind::While => (op.regions().len() == 2).then_some(Action::While),
            ActionKind::Label => Some(Action::Label),
            ActionKind::Load | ActionKind::Store if is_set("volatile") || is_set("atomic") => None,
            ActionKind::Load if op.results().len() == 1 => Some(Action::Access(Access {
                base: one("base")?,
                value: None,
                map: value("map"),
                load: Some(&op.name),
            })),
            ActionKind::Store if op.results().is_empty() => Some(Action::Access(Access {
                base: one("base")?,
                value: Some(one("value")?),
                load: rule.op("load"),
                map: value("map"),
            })),
            ActionKind::Load | ActionKind::Store | ActionKind::Write => None,
            ActionKind::Allocation => Some(Action::Allocation),
            ActionKind::View => one("base").map(Action::View),
        }
    }

    /// The numbers that some values are, if all are constants that mean the same on every target.
    pub fn small_constants(&self, values: &[ValueId]) -> Option<Vec<i64>> {
        values
            .iter()
            .map(|&it| i32::try_from(self.integer_constant(it)?).ok().map(i64::from))
            .collect()
    }

    /// The indices that an access makes of these operands, each where it is a constant.
    pub fn known_indices(&self, operands: &[ValueId], map: Option<&Attribute>) -> Vec<Option<i64>> {
        match map.map(Attribute::kind) {
            None => operands.iter().map(|&it| Some(self.small_constants(&[it])?[0])).collect(),
            Some(AttributeKind::AffineMap(map)) => {
                let indices = self.small_constants(operands).and_then(|it| map.evaluate(&it));
                indices.into_iter().flatten().map(Some).collect()
            }
            Some(_) => Vec::new(),
        }
    }

    /// The properties of a load or a store that may bear on what it reads or writes.
    pub fn access_properties(&self, id: OpId) -> Dictionary {
        let op = &self[id];
        let Some(description) = self.dialects().op(&op.name) else { return op.properties.clone() };
        let facts = &description.facts;
        let barriers = ["volatile", "atomic"].map(|role| facts.action.as_ref()?.slot(role));
        let ignored = barriers.iter().flatten().map(|slot| &slot.index).chain(&facts.hints);
        let is_ignored =
            |name: &Name| ignored.clone().any(|&it| description.properties[it].name == *name);
        let kept = op.properties.iter().filter(|it| !is_ignored(it.0));
        kept.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// For a view of its first operand at constant indices: that operand, the type that the first
    /// index counts, and the indices.
    pub fn constant_offset(&self, id: OpId) -> Option<(ValueId, &Type, SmallVec<[i64; 4]>)> {
        let op = &self[id];
        let description = self.dialects().op(&op.name)?;
        let rule = description.facts.action.as_ref()?;
        let property =
            |role| Some(op.properties.get(description.name_of(rule.slot(role)?))?.kind());
        let (AttributeKind::Type(element), AttributeKind::DenseArray(_, path)) =
            (property("element")?, property("path")?)
        else {
            return None;
        };
        description.undescribed_property(&op.properties).is_none().then_some(())?;
        let (&base, dynamic) = op.operands.split_first()?;
        let mut dynamic = dynamic.iter().filter(|&&it| self.type_of(it).integer_width() != Some(1));
        let index = |&raw: &i128| match i32::try_from(raw).ok()? {
            i32::MIN => i32::try_from(self.integer_constant(*dynamic.next()?)?).ok(),
            index => Some(index),
        };
        Some((
            base,
            element,
            path.iter().map(index).map(|it| it.map(i64::from)).collect::<Option<_>>()?,
        ))
    }

    /// The values that the ops within an op use as operands with a requirement.
    pub fn values_required(&self, owner: OpId) -> Vec<(ValueId, Requirement)> {
        let has_some = |&op: &OpId| {
            !self[op].operands.is_empty()
                && self.dialects().op(&self[op].name).is_some_and(|it| it.has_requirements())
        };
        let mut values = Vec::new();
        for op in self.pre_order(owner).into_iter().filter(has_some) {
            let operands = self[op].operands.iter().enumerate();
            values.extend(operands.filter_map(|(at, &it)| Some((it, self.requirement(op, at)?))));
        }
        values
    }

    /// What an operand of an op must remain.
    pub fn requirement(&self, op: OpId, operand: usize) -> Option<Requirement> {
        let op = &self[op];
        self.dialects().op(&op.name)?.operand_requirement(
            operand,
            op.operands.len(),
            &op.properties,
        )
    }

    /// The properties of an op once the operands for which `is_kept` is false are gone.
    pub fn properties_without(&self, id: OpId, is_kept: impl Fn(usize) -> bool) -> Dictionary {
        let (op, mut properties) = (&self[id], self[id].properties.clone());
        let Some(description) = self.dialects().op(&op.name) else { return properties };
        let sizes = |ranges: &[Range<usize>]| {
            Attribute::i32_array(
                ranges.iter().map(|it| it.clone().filter(|&it| is_kept(it)).count() as i32),
            )
        };
        if let Some(name) = description.sizes_name(SlotKind::Operand)
            && let Ok(groups) =
                description.ranges(SlotKind::Operand, op.operands.len(), &op.properties)
        {
            properties.insert(name, sizes(&groups));
        }
        if let Some(slot) = description.facts.action.as_ref().and_then(|rule| rule.slot("sizes"))
            && let Some(Action::Branch(branch)) = self.action(id)
        {
            properties.insert(description.name_of(slot).clone(), sizes(&branch.edges[1..]));
        }
        properties
    }
}
