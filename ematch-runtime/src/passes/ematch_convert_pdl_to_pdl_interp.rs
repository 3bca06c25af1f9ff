//! `-ematch-convert-pdl-to-pdl-interp`.

use super::input::submodule;
use super::{Context, Options, Pass, lowering};
use crate::ir::{Error, Module, OpId};
use crate::pattern::pipeline::{self, Target};
use crate::pattern::{
    Symbols, convert_ematch_in_matcher, convert_ematch_in_rewriter, convert_match_to_pdl_interp,
    read, write,
};

pub(super) fn pass() -> Pass {
    let summary = "Lower pdl patterns to pdl_interp that matches over e-classes";
    Pass::new("ematch-convert-pdl-to-pdl-interp", summary, run)
}

fn run(module: &mut Module, _: &Options, _: &mut Context) -> Result<(), Error> {
    lower(module, submodule(module, "patterns").unwrap_or(module.root()))
}

/// Replaces the `pdl.pattern` ops directly in `holder` by `@matcher` and `@rewriters`.
pub(super) fn lower(module: &mut Module, holder: OpId) -> Result<(), Error> {
    let ops = read::children_named(module, holder, "pdl.pattern");
    lowering::located(module, |module| {
        let patterns = ops.iter().map(|&op| read::pattern(module, op));
        let patterns: Vec<_> = patterns.collect::<Result<_, _>>()?;
        let mut program =
            pipeline::combined_to_print(&patterns, Target::EGraph, module.dialects())?;
        program.matchers.iter_mut().for_each(convert_ematch_in_matcher);
        program.rewriters.iter_mut().for_each(convert_ematch_in_rewriter);
        let program = convert_match_to_pdl_interp(program)?;

        ops.into_iter().for_each(|op| module.erase(op));
        let symbols = Symbols::in_rewriters_module(program.rewriters.iter().map(|it| &it.name));
        let mut write = |function| write::function(module, function, &symbols);
        let matcher = write(&program.matcher);
        let rewriters = program.rewriters.iter().map(write).collect();
        let rewriters = write::rewriters_module(module, rewriters, module[holder].span);
        lowering::prepend(module, holder, &[matcher, rewriters])
    })
}
