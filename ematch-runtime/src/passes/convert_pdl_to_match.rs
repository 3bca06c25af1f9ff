//! `-convert-pdl-to-match`.

use super::{Context, Options, Pass, lowering};
use crate::ir::{Error, Module};
use crate::pattern::{Symbols, convert_pdl_to_match, read, write};

pub(super) fn pass() -> Pass {
    Pass::new("convert-pdl-to-match", "Lower each pdl pattern to a matcher and a rewriter", run)
}

fn run(module: &mut Module, _: &Options, context: &mut Context) -> Result<(), Error> {
    let (root, ops) = (module.root(), lowering::top_level_ops(module, "pdl.pattern", context));
    lowering::located(module, |module| {
        let patterns = ops.iter().map(|&op| read::pattern(module, op));
        let patterns: Vec<_> = patterns.collect::<Result<_, _>>()?;
        let program = convert_pdl_to_match(&patterns, module.dialects())?;
        let symbols = Symbols::in_rewriters_module(program.rewriters.iter().map(|it| &it.name));
        for (old, matcher) in ops.into_iter().zip(&program.matchers) {
            let new = write::matcher(module, matcher, &symbols);
            lowering::replace(module, old, new);
        }
        let rewriters = program.rewriters.iter().map(|it| write::rewriter(module, it)).collect();
        let rewriters = write::rewriters_module(module, rewriters, module[root].span);
        lowering::prepend(module, root, &[rewriters])
    })
}
