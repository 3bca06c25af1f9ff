//! `-match-combine-matchers`.

use super::{Context, Options, Pass, PassOption, lowering};
use crate::ir::{Error, Module};
use crate::pattern::{CombineOptions, Symbols, combine_matchers, read, write};

const GROUP_BY_ROOT: PassOption<bool> =
    PassOption::new("group-by-root", "false", "Make one matcher for each name of a root op");
const DEFER_LOOPS: PassOption<bool> = PassOption::new(
    "defer-loops",
    "false",
    "Enter a loop only after the steps that do not need it",
);

pub(super) fn pass() -> Pass {
    Pass::new("match-combine-matchers", "Merge the matchers into one decision tree", run)
        .option(&GROUP_BY_ROOT)
        .option(&DEFER_LOOPS)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    lowering::warn_of_pdl(module, context);
    let options = CombineOptions {
        group_by_root: options.get(&GROUP_BY_ROOT),
        defer_loops: options.get(&DEFER_LOOPS),
    };
    let inputs = lowering::top_level_ops(module, "match.matcher", context);
    lowering::located(module, |module| {
        let mut symbols = Symbols::default();
        let matchers = inputs.iter().map(|&op| read::matcher(module, op, &mut symbols));
        let combined = combine_matchers(&matchers.collect::<Result<Vec<_>, _>>()?, options)?;
        let outputs: Vec<_> =
            combined.iter().map(|it| write::matcher(module, it, &symbols)).collect();
        if let ([old], [new]) = (&inputs[..], &outputs[..]) {
            lowering::inherit(module, *old, *new);
        }
        inputs.into_iter().for_each(|op| module.erase(op));
        lowering::prepend(module, module.root(), &outputs)
    })
}
