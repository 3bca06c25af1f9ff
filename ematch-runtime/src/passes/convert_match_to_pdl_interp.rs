//! `-convert-match-to-pdl-interp`.

use super::{Context, Options, Pass, lowering};
use crate::ir::{Error, Module};
use crate::pattern::{Symbols, convert_match_to_pdl_interp, matcher, read, write};

pub(super) fn pass() -> Pass {
    Pass::new("convert-match-to-pdl-interp", "Lower matchers and rewriters to pdl_interp", run)
}

fn run(module: &mut Module, _: &Options, context: &mut Context) -> Result<(), Error> {
    lowering::warn_of_pdl(module, context);
    let root = module.root();
    let matcher_ops = lowering::top_level_ops(module, "match.matcher", context);
    let rewriter_ops = read::descendants_named(module, root, "match.rewriter");
    lowering::located(module, |module| {
        let mut symbols = Symbols::of_ops(module, root, &rewriter_ops);
        let matchers = matcher_ops.iter().map(|&op| read::matcher(module, op, &mut symbols));
        let rewriters = rewriter_ops.iter().map(|&op| read::rewriter(module, op));
        let program = convert_match_to_pdl_interp(matcher::Program {
            matchers: matchers.collect::<Result<_, _>>()?,
            rewriters: rewriters.collect::<Result<_, _>>()?,
        })?;
        for (old, rewriter) in rewriter_ops.into_iter().zip(&program.rewriters) {
            let new = write::function(module, rewriter, &symbols);
            lowering::replace(module, old, new);
        }
        matcher_ops.into_iter().for_each(|op| module.erase(op));
        let matcher = write::function(module, &program.matcher, &symbols);
        lowering::prepend(module, root, &[matcher])
    })
}
