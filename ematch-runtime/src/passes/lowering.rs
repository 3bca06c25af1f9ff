//! What the passes that lower patterns share: finding their ops, and putting new ones in place.

use super::Context;
use super::input::submodule;
use crate::hash::HashSet;
use crate::ir::{Diagnostic, Error, Module, OpId, Position};
use crate::pattern::matcher::{Matcher, Rewriter};
use crate::pattern::{Symbols, read, symbol_name, write};

type Outcome = Result<(), Diagnostic>;

/// Runs a lowering, and ties its error to the module's text.
pub(super) fn located(
    module: &mut Module,
    lower: impl FnOnce(&mut Module) -> Outcome,
) -> Result<(), Error> {
    lower(module).map_err(|fault| module.source().error(fault))
}

/// Warns that a pass on matchers comes too early, if the input has only `pdl` patterns.
pub(super) fn warn_of_pdl(module: &Module, context: &mut Context) {
    let named = |name| read::descendants_named(module, module.root(), name);
    if !named("pdl.pattern").is_empty() && named("match.matcher").is_empty() {
        context.warn("the input has patterns but no matcher; run --convert-pdl-to-match first");
    }
}

/// The ops of this name directly in the outermost module. Warns of those in `@patterns`.
pub(super) fn top_level_ops(module: &Module, name: &str, context: &mut Context) -> Vec<OpId> {
    let nested = submodule(module, "patterns").map(|it| read::children_named(module, it, name));
    if let Some(&op) = nested.unwrap_or_default().first() {
        let message = "this pass lowers only the outermost module, so @patterns is left as it is";
        context.report(module.source().error(Diagnostic::warning(module[op].span, message)));
    }
    read::children_named(module, module.root(), name)
}

/// Puts new ops first in `holder`, in order. Fails if one of their symbols is taken.
pub(super) fn prepend(module: &mut Module, holder: OpId, ops: &[OpId]) -> Outcome {
    let names: HashSet<_> = ops.iter().filter_map(|&op| symbol_name(module, op)).collect();
    for op in module.children(holder) {
        if let Some(name) = symbol_name(module, op).filter(|name| names.contains(name)) {
            let message = format!("cannot define the symbol @{name}: the module already has it");
            return Err(Diagnostic::error(module[op].span, message));
        }
    }
    let region = module[holder].regions()[0];
    let body = module.body(holder).unwrap_or_else(|| module.append_block(region));
    ops.iter().rev().for_each(|&op| module.move_op(op, Position::Start(body)));
    Ok(())
}

/// Gives a new op the visibility, attributes and location of the one that it is made from.
pub(super) fn inherit(module: &mut Module, old: OpId, new: OpId) {
    if let Some(visibility) = module[old].properties.get("sym_visibility").cloned() {
        module[new].properties.insert("sym_visibility", visibility);
    }
    module[new].attributes = module[old].attributes.clone();
    module[new].location = module[old].location.clone();
}

/// Puts a new op where an old one stands, and erases that.
pub(super) fn replace(module: &mut Module, old: OpId, new: OpId) {
    module.move_op(new, Position::Before(old));
    module.erase(old);
}

/// Runs a stage on every matcher and rewriter, at any depth.
pub(super) fn transform_in_place(
    module: &mut Module,
    on_matcher: fn(&mut Matcher) -> Outcome,
    on_rewriter: fn(&mut Rewriter),
) -> Outcome {
    for old in read::descendants_named(module, module.root(), "match.matcher") {
        let mut symbols = Symbols::default();
        let mut matcher = read::matcher(module, old, &mut symbols)?;
        on_matcher(&mut matcher)?;
        let new = write::matcher(module, &matcher, &symbols);
        inherit(module, old, new);
        replace(module, old, new);
    }
    for old in read::descendants_named(module, module.root(), "match.rewriter") {
        let mut rewriter = read::rewriter(module, old)?;
        on_rewriter(&mut rewriter);
        let new = write::rewriter(module, &rewriter);
        inherit(module, old, new);
        replace(module, old, new);
    }
    Ok(())
}
