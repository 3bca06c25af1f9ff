//! Simplifying the skeleton of a function: its branches, its loops and the values that they pass.
//!
//! This works on the module, between rounds of saturation. Rules turn a condition into a constant,
//! and the branch is folded here. That joins blocks and values, which the next round then sees.

mod blocks;
mod channels;
mod liveness;
mod structured;

pub(super) use structured::trip_count;

use super::stored::{Boundary, defines_before_use, holds_patterns, is_function};
use super::{Costs, Requirements, Transaction};
use crate::arith::NARROW_INDEX;
use crate::hash::{HashMap, HashSet};
use crate::ir::{Module, Name, NewOp, OpId, Position, RegionId, Selector, ValueId};

/// Each sweep costs time in step with the function, and most functions need two.
const MAX_SWEEPS: usize = 16;

/// Simplifies the control flow within an op. Returns whether anything changed.
///
/// With `makes_selects`, a branch that only chooses between values becomes `select` ops.
pub(crate) fn simplify(
    module: &mut Module,
    owner: OpId,
    costs: &Costs,
    makes_selects: bool,
    transaction: &mut Transaction,
) -> bool {
    let before = transaction.len();
    for _ in 0..MAX_SWEEPS {
        let start = transaction.len();
        let mut skeleton = Skeleton::new(module, owner, start);
        if skeleton.is_straight() {
            break;
        }
        let protected = Requirements::within(module, owner).fixed_values(module);
        let mut editor = Editor {
            module,
            transaction,
            costs,
            makes_selects,
            protected,
            replacements: HashMap::default(),
        };
        // Inner ops come first, so that an op is looked at when its regions are as simple as they get.
        skeleton.holders.iter().rev().for_each(|&op| editor.simplify_structured(op));
        editor.replace_uses(owner);
        skeleton.update(&editor, owner);
        skeleton.regions.iter().for_each(|&region| editor.simplify_blocks(region));
        editor.replace_uses(owner);
        skeleton.update(&editor, owner);
        editor.simplify_channels(owner, &skeleton);
        if transaction.len() == start {
            break;
        }
    }
    transaction.len() > before
}

/// The parts of an op that have control flow and may be changed, each before those in it.
struct Skeleton {
    /// The ops with regions, but for the owner.
    holders: Vec<OpId>,
    /// The regions with several blocks.
    regions: Vec<RegionId>,
    /// The length of the transaction when these were listed.
    changes: usize,
}

impl Skeleton {
    fn new(module: &Module, owner: OpId, changes: usize) -> Self {
        let (mut this, mut stack) =
            (Self { holders: Vec::new(), regions: Vec::new(), changes }, vec![owner]);
        while let Some(op) = stack.pop() {
            if holds_patterns(module, op) || Boundary::of(module, op) == Boundary::Sealed {
                continue;
            }
            this.holders.extend((op != owner).then_some(op));
            // An op that is not known may need a block that nothing reaches, as SPIR-V's merge block.
            let is_known =
                || module.dialects().op(&module[op].name).is_some() || is_function(module, op);
            let is_ordered = |&region: &RegionId| {
                module.blocks(region).len() > 1
                    && is_known()
                    && defines_before_use(module, op, module.blocks(region))
            };
            this.regions.extend(module[op].regions().iter().copied().filter(is_ordered));
            let holders = module.children(op).filter(|&it| !module[it].regions().is_empty());
            holders.for_each(|it| stack.push(it));
        }
        this
    }

    fn update(&mut self, editor: &Editor<'_>, owner: OpId) {
        if self.changes != editor.transaction.len() {
            *self = Self::new(editor.module, owner, editor.transaction.len());
        }
    }

    fn is_straight(&self) -> bool {
        self.holders.is_empty() && self.regions.is_empty()
    }
}

/// One sweep over a function.
struct Editor<'a> {
    module: &'a mut Module,
    transaction: &'a mut Transaction,
    costs: &'a Costs,
    makes_selects: bool,
    /// The values that must not be replaced.
    protected: HashSet<ValueId>,
    /// The values that are gone, each with one that stands for it and may be gone too.
    replacements: HashMap<ValueId, ValueId>,
}

impl Editor<'_> {
    fn resolve(&self, value: ValueId) -> ValueId {
        std::iter::successors(Some(value), |it| self.replacements.get(it).copied())
            .last()
            .unwrap_or(value)
    }

    fn operands(&self, op: OpId) -> Vec<ValueId> {
        self.module[op].operands.iter().map(|&it| self.resolve(it)).collect()
    }

    fn may_replace(&self, values: &[ValueId]) -> bool {
        !values.iter().any(|value| self.protected.contains(value))
    }

    fn replace(&mut self, old: &[ValueId], new: &[ValueId]) {
        for (&old, &new) in old.iter().zip(new) {
            let new = self.resolve(new);
            self.replacements.extend((old != new).then_some((old, new)));
        }
    }

    fn replace_uses(&mut self, owner: OpId) {
        if !self.replacements.is_empty() {
            let resolved: HashMap<_, _> =
                self.replacements.keys().map(|&it| (it, self.resolve(it))).collect();
            self.transaction
                .replace_uses(self.module, owner, |value| resolved.get(&value).copied());
            self.replacements.clear();
        }
    }

    /// An op to create for another, with the location of that one.
    fn draft(&self, source: OpId, name: &Name, fill: impl FnOnce(&mut NewOp)) -> NewOp {
        let mut new = NewOp {
            properties: self.module.dialects().split_attributes(name, &[]).0,
            location: self.module[source].location.clone(),
            ..NewOp::new(name.clone(), self.module[source].span)
        };
        fill(&mut new);
        new
    }

    /// Whether an op that computes a value is valid, and has a known cost.
    fn may_create(&self, new: &NewOp) -> bool {
        let dialects = self.module.dialects();
        let types = Vec::from_iter(new.operands.iter().map(|&it| self.module.type_of(it).clone()));
        dialects.check_op(&new.name, &types, &new.result_types, &new.properties).is_ok()
            && self.costs.of_new(new, &types, dialects).is_some()
    }

    /// Creates an op just before another, and gives its results.
    fn insert(&mut self, before: OpId, new: NewOp) -> &[ValueId] {
        let op = self.transaction.create(self.module, new);
        self.transaction.move_op(self.module, op, Position::Before(before));
        self.module[op].results()
    }

    /// The number of the successor or region that an op is known to choose.
    fn known_arm(&self, op: OpId, selector: &Selector<'_>) -> Option<usize> {
        let (module, operands) = (&*self.module, self.operands(op));
        match selector {
            Selector::Always => None,
            Selector::Condition => {
                module.integer_constant(operands[0]).map(|it| usize::from(it.bits() == 0))
            }
            Selector::Set(set) => {
                set.contains(&module.small_constants(&operands)?).map(|it| usize::from(!it))
            }
            Selector::Cases(cases) if cases.is_empty() => Some(0),
            Selector::Cases(cases) => {
                let value = i128::try_from(module.integer_constant(operands[0])?).ok()?;
                let arm_at = |width: u32| {
                    let is_equal = |case: &i128| (case ^ value).trailing_zeros() >= width.min(128);
                    cases.iter().position(is_equal).map_or(0, |case| case + 1)
                };
                match module
                    .type_of(operands[0])
                    .bit_width()
                    .filter(|_| !crate::arith::is_index(module.type_of(operands[0])))
                {
                    Some(width) => Some(arm_at(width)),
                    None => Some(arm_at(64)).filter(|&arm| arm == arm_at(NARROW_INDEX)),
                }
            }
        }
    }

    /// The values that a branch gives, whose arms give these. Where they differ that takes `select`
    /// ops on its first operand, which go before it.
    fn choose(
        &mut self,
        branch: OpId,
        select: Option<Name>,
        arms: &[Vec<ValueId>],
    ) -> Option<Vec<ValueId>> {
        if arms.iter().all(|arm| *arm == arms[0]) {
            return arms.first().cloned();
        }
        let ([first, second], select) = (arms, select.filter(|_| self.makes_selects)?) else {
            return None;
        };
        let condition = self.operands(branch)[0];
        let between = |(&one, &other): (&ValueId, &ValueId)| {
            let fill = |new: &mut NewOp| {
                new.operands.extend([condition, one, other]);
                new.result_types.push(self.module.type_of(one).clone());
            };
            (one != other).then(|| self.draft(branch, &select, fill))
        };
        let selects = Vec::from_iter(first.iter().zip(second).map(between));
        if !selects.iter().flatten().all(|new| self.may_create(new)) {
            return None;
        }
        let chosen = (first.iter().zip(selects))
            .map(|(&common, select)| select.map_or(common, |new| self.insert(branch, new)[0]));
        Some(chosen.collect())
    }
}
