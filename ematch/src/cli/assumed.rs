//! The names in `--assume-pure` that match nothing, and so are likely to be misspelt.

use ematch_runtime::ir::{Dialects, Module};

use super::Context;

/// The names that no description has, nor any op so far.
pub(super) struct Unmatched<'a>(Vec<&'a str>);

impl<'a> Unmatched<'a> {
    pub(super) fn among(names: &'a [String], dialects: &Dialects) -> Self {
        let names = names.iter().map(|name| name.trim());
        Self(names.filter(|&it| it != "*" && !dialects.describes(it)).collect())
    }

    /// Forgets the names that an op of a module, or its dialect, has.
    pub(super) fn meet(&mut self, module: &Module) {
        self.0.retain(|&name| {
            let mut names = module.pre_order(module.root()).into_iter().map(|op| &module[op].name);
            !names.any(|op| *op == name || op.dialect() == name)
        });
    }

    pub(super) fn warn(&self, context: &mut Context) {
        for name in &self.0 {
            context.warn(format!("'{name}' in --assume-pure matches no op and no dialect"));
        }
    }
}
