//! `-equivalence-select-constants`.

use super::Pass;
use crate::extract::select_constants;

pub(super) fn pass() -> Pass {
    let summary = "Choose the constant of each class that has one and no choice yet";
    Pass::new("equivalence-select-constants", summary, |module, _, _| {
        select_constants(module);
        Ok(())
    })
}
