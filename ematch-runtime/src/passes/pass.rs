//! A pass: its name, its options and its work.

use std::fmt;
use std::sync::Arc;

use super::options::Declaration;
use super::{Context, OptionValue, Options, PassOption};
use crate::ir::{Error, Module};

type Work = dyn Fn(&mut Module, &Options, &mut Context) -> Result<(), Error> + Send + Sync;

/// A named step of an `ematch-opt` pipeline.
#[derive(Clone)]
#[must_use]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    options: Vec<Declaration>,
    work: Arc<Work>,
}

impl Pass {
    /// A pass that `--name` runs. The summary is its line in `--help`.
    pub fn new(
        name: &'static str,
        summary: &'static str,
        work: impl Fn(&mut Module, &Options, &mut Context) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        Self { name, summary, options: Vec::new(), work: Arc::new(work) }
    }

    /// Lets the pass take an option.
    ///
    /// # Panics
    /// If the option's default is no value of its type.
    pub fn option<T: OptionValue>(mut self, option: &PassOption<T>) -> Self {
        self.options.push(option.declaration());
        self
    }

    /// The name on the command line, without dashes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the pass does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    #[doc(hidden)]
    pub fn declared_options(&self) -> &[Declaration] {
        &self.options
    }

    /// Reads options as the command line has them: `max-iters=3 eager-rewrite`.
    ///
    /// # Errors
    /// If the pass has no such option, or a value is not of its type.
    pub fn parse_options(&self, text: &str) -> Result<Options, Error> {
        Options::parse(text, &self.options)
            .map_err(|fault| Error::new(format!("pass '{}': {fault}", self.name)))
    }

    /// Runs the pass.
    ///
    /// # Errors
    /// If the pass fails. The module may then be partly changed.
    pub fn run(
        &self,
        module: &mut Module,
        options: &Options,
        context: &mut Context,
    ) -> Result<(), Error> {
        for repeat in options.repeats(&self.options) {
            context.warn(format!("pass '{}': {repeat}", self.name));
        }
        (self.work)(module, options, context).map_err(|it| it.with_remedies(&context.remedies))
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pass").field("name", &self.name).finish_non_exhaustive()
    }
}
