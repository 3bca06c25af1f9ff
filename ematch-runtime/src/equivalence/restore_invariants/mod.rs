//! Bringing classes into normal form: no member is repeated, no member is a class, and a member's
//! only user is its class.
//!
//! The form holds as far as dominance allows: no value is ever used where it is not available.

mod dead_ops;
mod merge;
mod redirect;

use crate::ir::{BlockId, Module, Trait};

/// Establishes the normal form, then erases the ops that have no effect and no use.
pub fn restore_invariants(module: &mut Module) {
    merge::merge_classes(module);
    redirect::redirect_uses(module);
    dead_ops::erase_dead_ops(module);
}

/// Whether a use may precede its definition in a block.
fn is_unordered(module: &Module, block: BlockId) -> bool {
    let owner = module.owner(module.region_of(block));
    owner.is_some_and(|op| module.dialects().has_trait(&module[op].name, Trait::GraphRegions))
}
