//! The verifier. It stops at the first fault, and words it as MLIR does.
//!
//! It works in three rounds, each of which relies on those before: every op against its
//! description, then the checks that descriptions name, then the visibility of every operand.

mod checks;
mod single_op;
mod structure;
mod symbols;
mod visibility;

use std::collections::hash_map::Entry;

pub(super) use checks::{Check, checks};
use symbols::Symbols;

use super::dialect::view::{OpView, op_error};
use super::limits::MAX_REGION_DEPTH;
use super::{Diagnostic, Error, Module};
use crate::hash::HashMap;

/// The result of a check.
type Verdict = Result<(), Diagnostic>;

impl Module {
    /// Checks that the module is valid.
    ///
    /// # Errors
    /// At its first fault.
    pub fn verify(&self) -> Result<(), Error> {
        verify(self)
            .map_err(|fault| self.source().error(fault).with_kind(super::ErrorKind::Invalid))
    }
}

fn verify(module: &Module) -> Verdict {
    let order = module.pre_order(module.root());
    let mut to_check = Vec::new();
    // A program repeats few names and sets of properties, so each pair is checked once.
    let mut descriptions = HashMap::default();
    for &id in &order {
        let op = &module[id];
        if let Some(number) = op.operands.iter().position(|&it| !module.contains_value(it)) {
            return Err(op_error(op, format_args!("operand #{number} has been erased")));
        }
        let mut ancestors = std::iter::successors(Some(id), |&op| module.parent(op));
        if !op.regions().is_empty() && ancestors.nth(MAX_REGION_DEPTH).is_some() {
            let message = format_args!("nests regions deeper than the limit of {MAX_REGION_DEPTH}");
            return Err(op_error(op, message));
        }
        structure::control_flow(module, id)?;
        let entry = descriptions.entry((&op.name, &op.properties));
        let is_new = matches!(entry, Entry::Vacant(_));
        match *entry.or_insert_with(|| module.dialects().op(&op.name)) {
            Some(description) => {
                let view = OpView::new(module, id, description)?;
                if is_new {
                    view.check_properties()?;
                }
                structure::described(&view)?;
                to_check.extend((!description.checks.is_empty()).then_some((id, description)));
            }
            None => structure::unregistered(module, op)?,
        }
    }
    let symbols = Symbols::new(module, &order)?;
    for (id, description) in to_check {
        let view = OpView::new(module, id, description)?;
        description.checks.iter().try_for_each(|check| (check.run)(&view, &symbols))?;
    }
    visibility::check(module, &order)
}
