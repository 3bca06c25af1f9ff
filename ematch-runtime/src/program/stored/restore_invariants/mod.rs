//! Bringing classes into normal form: no member is repeated, no member is a class, and a member's
//! only user is its class.
//!
//! The form holds as far as dominance allows: no value is ever used where it is not available.

mod dead_ops;
mod merge;
mod redirect;

use crate::hash::IndexMap;
use crate::ir::{BlockId, Module, Trait, ValueId};
use dead_ops::erase_dead_ops;
use merge::merge_classes;
use redirect::redirect_uses;

/// Establishes the normal form, then erases the ops that have no effect and no use.
pub fn restore_invariants(module: &mut Module) {
    // A new leader or an erased op can let more classes merge. Each step is complete in itself, so
    // the second round rarely finds anything.
    while merge_classes(module) | redirect_uses(module) | erase_dead_ops(module) {}
}

/// Erases classes, whose uses go to other values. Says whether there were any.
fn replace_classes(module: &mut Module, replacements: &IndexMap<ValueId, ValueId>) -> bool {
    if replacements.is_empty() {
        return false;
    }
    module.replace_uses(module.root(), |value| replacements.get(&value).copied());
    for &result in replacements.keys() {
        module.erase(module.defining_op(result).expect("a class defines its result"));
    }
    true
}

/// Whether a use may precede its definition in a block.
fn is_unordered(module: &Module, block: BlockId) -> bool {
    let owner = module.owner(module.region_of(block));
    owner.is_some_and(|op| module.dialects().has_trait(&module[op].name, Trait::GraphRegions))
}
