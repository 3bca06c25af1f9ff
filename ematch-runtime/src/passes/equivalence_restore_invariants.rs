//! `-equivalence-restore-invariants`.

use super::Pass;
use crate::program::stored::restore_invariants;

pub(super) fn pass() -> Pass {
    let summary = "Bring classes into normal form, and erase unused pure ops";
    Pass::new("equivalence-restore-invariants", summary, |module, _, _| {
        restore_invariants(module);
        Ok(())
    })
}
