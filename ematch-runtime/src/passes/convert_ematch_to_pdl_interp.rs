//! `-convert-ematch-to-pdl-interp`.
//!
//! An op and its call have the same operands, results and successors, so the op is only renamed.
//! That keeps whatever else the author of a matcher put on it.

use super::input::submodule;
use super::{Context, Options, Pass};
use crate::ir::{Attribute, Error, Module, OpId};
use crate::pattern::natives::{ARE_EQUIVALENT, REWRITES};

pub(super) fn pass() -> Pass {
    let summary = "Lower the ematch ops in @patterns to pdl_interp's native calls";
    Pass::new("convert-ematch-to-pdl-interp", summary, run)
}

fn run(module: &mut Module, _: &Options, context: &mut Context) -> Result<(), Error> {
    match submodule(module, "patterns") {
        Some(patterns) => lower(module, patterns),
        None => {
            context.warn("convert-ematch-to-pdl-interp did nothing: there is no @patterns module")
        }
    }
    Ok(())
}

/// Lowers the `ematch` ops at any depth in `holder`.
pub(super) fn lower(module: &mut Module, holder: OpId) {
    for op in module.pre_order(holder) {
        let op = &mut module[op];
        let Some(name) = op.name.strip_prefix("ematch.") else { continue };
        let function = Attribute::string(name);
        if name == ARE_EQUIVALENT {
            op.name = "pdl_interp.apply_constraint".into();
            op.properties.insert("isNegated", Attribute::bool(false));
        } else if REWRITES.contains(&name) {
            op.name = "pdl_interp.apply_rewrite".into();
        } else {
            continue;
        }
        op.properties.insert("name", function);
    }
}
