//! `-convert-ematch-to-match`.

use super::{Context, Options, Pass, lowering};
use crate::ir::{Error, Module};
use crate::pattern::{convert_ematch_in_matcher, convert_ematch_in_rewriter};

pub(super) fn pass() -> Pass {
    let summary = "Lower the ematch ops in matchers and rewriters to native calls";
    Pass::new("convert-ematch-to-match", summary, run)
}

fn run(module: &mut Module, _: &Options, context: &mut Context) -> Result<(), Error> {
    lowering::warn_of_pdl(module, context);
    let on_matcher = |matcher: &mut _| {
        convert_ematch_in_matcher(matcher);
        Ok(())
    };
    lowering::located(module, |module| {
        lowering::transform_in_place(module, on_matcher, convert_ematch_in_rewriter)
    })
}
