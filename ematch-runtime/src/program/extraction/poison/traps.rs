//! Which ops that may trap are sure not to where the original did not.

use smallvec::SmallVec;

use super::behaviour::is_index;
use super::identity::Identities;
use crate::arith::{Int, NARROW_INDEX};
use crate::hash::HashMap;
use crate::ir::{BlockId, Module, OpId, ValueId};
use crate::program::extraction::unit::{Placement, Unit};

/// Ops that have one of these in common trap on the same runs.
#[derive(PartialEq, Eq, Hash)]
struct Hazard {
    block: BlockId,
    kind: Kind,
    operands: SmallVec<[ValueId; 2]>,
}

#[derive(PartialEq, Eq, Hash)]
enum Kind {
    Division {
        divisor: usize,
        is_signed: bool,
    },
    /// The rules answer for the ops that they put in this e-class.
    Other(Option<ValueId>),
}

/// For each new op that may trap, an op of the original that would have trapped no later.
pub(super) fn forerunners(
    original: &Module,
    module: &Module,
    unit: &Unit,
    identities: &Identities,
) -> HashMap<OpId, OpId> {
    let mut effects_so_far = HashMap::<BlockId, usize>::default();
    let (mut old, mut new) = (HashMap::default(), Vec::new());
    for site in &unit.sites {
        let op = &module[site.op];
        if site.placement == Placement::Chained {
            *effects_so_far.entry(site.block).or_default() += 1;
        } else if site.placement == Placement::Anchored {
            let kind = match module.dialects().division(&op.name) {
                Some((divisor, is_signed)) => Kind::Division { divisor, is_signed },
                None => Kind::Other(op.results().first().map(|&it| identities.class(it))),
            };
            let operands = op.operands.iter().map(|&it| identities.class(it)).collect();
            let hazard = Hazard { block: site.block, kind, operands };
            let moment = effects_so_far.get(&site.block).copied().unwrap_or(0);
            if original.contains(site.op) {
                old.entry(hazard).or_insert((site.op, moment));
            } else {
                new.push((site.op, moment, hazard));
            }
        }
    }
    let with_forerunner = |(op, moment, hazard)| {
        old.get(&hazard).filter(|(_, first)| *first <= moment).map(|&(first, _)| (op, first))
    };
    new.into_iter().filter_map(with_forerunner).collect()
}

/// The divisor of a division that cannot trap unless that divisor is poison.
pub(super) fn safe_divisor(module: &Module, op: OpId, identities: &Identities) -> Option<ValueId> {
    let (divisor, number, is_signed) = constant_divisor(module, op, identities)?;
    (!(number.is_zero() || is_signed && number.is_all_ones())).then_some(divisor)
}

/// Whether a division traps on every run that reaches it.
pub(super) fn always_traps(module: &Module, op: OpId, identities: &Identities) -> bool {
    constant_divisor(module, op, identities).is_some_and(|(_, number, is_signed)| {
        let is_least = |&it: &ValueId| identities.integer(it).is_some_and(Int::is_signed_min);
        number.is_zero()
            || is_signed && number.is_all_ones() && module[op].operands.iter().any(is_least)
    })
}

/// A division's divisor, what that is on the narrowest target, and whether it is signed.
fn constant_divisor(
    module: &Module,
    op: OpId,
    identities: &Identities,
) -> Option<(ValueId, Int, bool)> {
    let (index, is_signed) = module.dialects().division(&module[op].name)?;
    let divisor = *module[op].operands.get(index)?;
    let number = identities.integer(divisor)?;
    let width = if is_index(module, divisor) { NARROW_INDEX } else { number.width() };
    Some((divisor, number.resize_unsigned(width), is_signed))
}
