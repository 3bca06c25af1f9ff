//! `-ematchify`.

use super::{Context, Options, Pass, lowering};
use crate::ir::{Error, Module};
use crate::pattern::{ematchify_matcher, ematchify_rewriter};

pub(super) fn pass() -> Pass {
    Pass::new("ematchify", "Make matchers and rewriters work on e-classes", run)
}

fn run(module: &mut Module, _: &Options, context: &mut Context) -> Result<(), Error> {
    lowering::warn_of_pdl(module, context);
    lowering::located(module, |module| {
        lowering::transform_in_place(module, ematchify_matcher, ematchify_rewriter)
    })
}
