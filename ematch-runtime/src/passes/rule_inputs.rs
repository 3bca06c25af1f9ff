//! Where the passes that run rules find them, and the program to run them on.

use std::path::PathBuf;
use std::sync::Arc;

use super::input::submodule;
use super::{Context, Options, PassOption};
use crate::engine::Rules;
use crate::ir::{Error, Module, OpId};
use crate::rules::Patterns;

pub(super) const PATTERNS_FILE: PassOption<Option<PathBuf>> =
    PassOption::new("patterns-file", "", "A file of patterns; the whole input is then the program");

/// What a pass is to run, and on what.
pub(super) struct RuleInputs {
    /// The patterns that were read, then the rule sets that the command was built with.
    pub(super) rules: Vec<Arc<dyn Rules + Send>>,
    /// The `builtin.module` op that holds the program.
    pub(super) program: OpId,
    /// The submodule `@patterns`, if the patterns came from it.
    pub(super) holder: Option<OpId>,
}

impl RuleInputs {
    /// Reads [`PATTERNS_FILE`], or else the submodule `@patterns` beside `@ir`. A command with rule
    /// sets of its own needs neither.
    pub(super) fn find(
        module: &Module,
        options: &Options,
        context: &mut Context,
    ) -> Result<Self, Error> {
        let (patterns, program, holder) = if let Some(path) = options.get(&PATTERNS_FILE) {
            let patterns = Patterns::load_with(&path, module.dialects())?;
            if patterns.is_empty() {
                context.warn(format!("the patterns file {} holds no pattern", path.display()));
            }
            (Some(patterns), module.root(), None)
        } else {
            match (submodule(module, "patterns"), submodule(module, "ir")) {
                (Some(holder), Some(program)) => {
                    (Some(Patterns::from_submodule(module, holder)?), program, Some(holder))
                }
                (None, program) if !context.rules.is_empty() => {
                    (None, program.unwrap_or(module.root()), None)
                }
                (Some(_), None) => return Err(missing(module, "there is no @ir")),
                (None, Some(_)) => return Err(missing(module, "there is no @patterns")),
                (None, None) => return Err(missing(module, "there is neither")),
            }
        };
        let loaded = patterns.map(|it| Arc::new(it.with_natives(context.natives.clone())) as _);
        let rules = loaded.into_iter().chain(context.rules.iter().cloned()).collect();
        Ok(Self { rules, program, holder })
    }

    /// Takes `@patterns` out of the module.
    pub(super) fn remove_patterns(&mut self, module: &mut Module) {
        if let Some(holder) = self.holder.take() {
            module.erase(holder);
        }
    }
}

fn missing(module: &Module, what: &str) -> Error {
    let message = format!("expected @patterns and @ir submodules, or a patterns-file: {what}");
    module.error_at(module.root(), message)
}
