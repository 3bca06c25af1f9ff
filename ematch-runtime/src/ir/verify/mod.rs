//! The verifier. It stops at the first fault, and words it as MLIR does.
//!
//! It works in three rounds, each of which relies on those before: every op against its
//! description, then the checks that descriptions name, then the visibility of every operand.

mod checks;
mod single_op;
mod structure;
mod symbols;
mod visibility;

use std::hash::{Hash, Hasher};

pub(super) use checks::{Check, checks};
use symbols::Symbols;

use super::dialect::view::{OpView, op_error};
use super::limits::MAX_REGION_DEPTH;
use super::{Diagnostic, Error, Module, Op, OpDescription, Trait, Type};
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

/// An op's name, properties, attributes and types.
struct Signature<'a> {
    module: &'a Module,
    op: &'a Op,
}

impl<'a> Signature<'a> {
    fn types(&self) -> impl Iterator<Item = &'a Type> {
        self.op.operands.iter().chain(self.op.results()).map(|&it| self.module.type_of(it))
    }
}

impl Hash for Signature<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.op.name, &self.op.properties, &self.op.attributes).hash(state);
        self.types().for_each(|ty| ty.hash(state));
    }
}

impl PartialEq for Signature<'_> {
    fn eq(&self, other: &Self) -> bool {
        let parts = |&Self { op, .. }: &Self| {
            (&op.name, &op.properties, &op.attributes, op.operands.len(), op.results().len())
        };
        parts(self) == parts(other) && self.types().zip(other.types()).all(|(a, b)| a == b)
    }
}

impl Eq for Signature<'_> {}

/// Whether more than its signature decides if an op fits its description.
fn depends_on_surroundings(op: &Op, description: &OpDescription) -> bool {
    description.has_control()
        || !op.regions().is_empty()
        || !op.successors().is_empty()
        || description.has_trait(Trait::Terminator)
        || !description.parents.is_empty()
}

fn verify(module: &Module) -> Verdict {
    let order = module.pre_order(module.root());
    let mut to_check = Vec::new();
    // A program repeats few signatures, so what depends on nothing else is checked once for each.
    #[expect(clippy::mutable_key_type, reason = "only the source of a module can change")]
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
        let mut is_new = false;
        let description = *descriptions.entry(Signature { module, op }).or_insert_with(|| {
            is_new = true;
            module.dialects().op(&op.name)
        });
        match description {
            Some(description) => {
                if is_new || depends_on_surroundings(op, description) {
                    let view = OpView::new(module, id, description)?;
                    if is_new {
                        view.check_properties()?;
                    }
                    structure::described(&view)?;
                }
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
