//! The command's work as calls on text: what the bindings for Python and C share. It is not stable.
//!
//! Nothing here prints. Messages come back as values, with their remedies in the caller's terms.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use ematch_runtime::advice::Remedies;
use ematch_runtime::ir::{Diagnostic, Error, Module, PrintOptions, Source, Span};
pub use ematch_runtime::ir::{Effects, Severity};
pub use ematch_runtime::passes::Summary;
use ematch_runtime::program::Costs;
use ematch_runtime::rules::Patterns;

use super::assumed::Unmatched;
use super::output::{self, Output};
use super::pipeline::{self, Step};
use super::{Context, Driver, OutputPath, Pass, Stop};

/// The passes, dialects, rules and costs that pipelines run with. Any number may run at once.
#[derive(Clone, Debug)]
pub struct Engine {
    passes: Vec<Pass>,
    context: Context,
    /// The names that are assumed to be pure.
    assumed: Vec<String>,
}

/// One run of a pipeline.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The text of `--pass-pipeline`, which may leave out the `builtin.module(…)` around it.
    pub pipeline: &'a str,
    /// The module.
    pub input: Source,
    /// How to print the result.
    pub print: PrintOptions,
    /// Whether to fill in [`Response::summaries`].
    pub summarises: bool,
    /// Once this is set, searches stop and the run fails.
    pub interrupt: Arc<AtomicBool>,
}

/// What a call gave.
#[derive(Debug, Default)]
pub struct Response {
    /// The module after all passes. It is empty after a failure.
    pub text: String,
    /// What the passes wrote for standard output.
    pub output: String,
    /// All that was said, in order. The call failed if one of them is an error.
    pub messages: Vec<Error>,
    /// What each saturating pass did.
    pub summaries: Vec<Summary>,
}

/// A message or one of its notes, with its place worked out.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// It is `None` for a note.
    pub severity: Option<Severity>,
    /// What is said, without the place.
    pub message: &'a str,
    /// The file, line and column.
    pub place: Option<(&'a str, usize, usize)>,
}

/// A message, and then each of its notes.
pub fn lines(error: &Error) -> impl Iterator<Item = Line<'_>> {
    let place = |span| {
        let file = error.file()?;
        file.line_and_column(span).map(|(line, column)| (file.name(), line, column))
    };
    let Diagnostic { severity, span, message, notes } = error.diagnostic();
    let first = Line { severity: Some(*severity), message, place: place(*span) };
    let notes = notes.iter();
    [first].into_iter().chain(notes.map(move |(span, message)| Line {
        severity: None,
        message,
        place: place(*span),
    }))
}

impl Response {
    /// The error that made the call fail.
    pub fn error(&self) -> Option<&Error> {
        self.messages.iter().find(|it| it.diagnostic().severity == Severity::Error)
    }
}

impl From<Error> for Response {
    fn from(message: Error) -> Self {
        Self { messages: vec![message], ..Self::default() }
    }
}

impl Engine {
    /// An engine with all that a command has, on one thread.
    pub fn new(Driver { passes, mut context, .. }: Driver, remedies: Remedies) -> Self {
        context.remedies = remedies;
        Self { passes, context, assumed: Vec::new() }
    }

    /// The pass with this name.
    pub fn pass(&self, name: &str) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.name() == name)
    }

    /// Sets the most threads for one run, or with 0 one for each core.
    pub fn set_threads(&mut self, threads: usize) {
        let cores = || std::thread::available_parallelism().ok();
        self.context.threads = NonZeroUsize::new(threads).or_else(cores).map_or(1, usize::from);
    }

    /// Does what `--assume-pure` does.
    pub fn assume_pure(&mut self, names: &str) {
        for name in names.split(',').map(str::trim) {
            self.context.dialects.assume_pure(name);
            self.assumed.push(name.into());
        }
    }

    /// States the effects of an op, for the case that it has no description.
    pub fn declare_effects(&mut self, op: &str, effects: Effects) {
        self.context.dialects.declare_effects(op, effects);
    }

    /// Does what `--dialect` does.
    pub fn load_dialect(&mut self, description: Source) -> Response {
        self.context
            .dialects
            .load(description)
            .map_or_else(Response::from, |()| Response::default())
    }

    /// Adds patterns in MLIR text, which the rewriting passes run as they do compiled rules.
    pub fn load_rules(&mut self, rules: Source) -> Response {
        let module = Module::parse_with(rules.clone(), &self.context.dialects);
        match module.and_then(|module| Patterns::from_module(&module)) {
            Ok(patterns) => {
                let is_empty = patterns.is_empty();
                let patterns = patterns.with_natives(self.context.natives.clone());
                self.context.rules.push(Arc::new(patterns));
                let message = format!("{} holds no pattern", rules.name());
                let warning = is_empty.then(|| Diagnostic::warning(Span::UNKNOWN, message));
                warning.map_or_else(Response::default, |it| rules.error(it).into())
            }
            Err(error) => error.with_remedies(&self.context.remedies).into(),
        }
    }

    /// Adds a cost file, which passes read before the one of their option `cost-file`.
    pub fn load_costs(&mut self, costs: Source) -> Response {
        if let Err(error) = Costs::empty().with_json(costs.name(), costs.text()) {
            return error.into();
        }
        self.context.cost_files.push(costs);
        Response::default()
    }

    /// Reads a module, runs passes on it and prints it. The files that options name are written
    /// only if all succeeds.
    pub fn run(&self, request: Request<'_>) -> Response {
        let mut context = self.context.clone();
        context.interrupt = request.interrupt.clone();
        context.summaries = request.summarises.then(Vec::new);
        let text = self.transform(&request, &mut context).unwrap_or_else(|stop| {
            if let Stop::Failed(error) = stop {
                context.report(error);
            }
            String::new()
        });
        let (output, messages) = (context.take_output(), context.take_messages());
        Response { text, output, messages, summaries: context.summaries.unwrap_or_default() }
    }

    fn transform(&self, request: &Request<'_>, context: &mut Context) -> Result<String, Stop> {
        let steps = pipeline::parse_with_any_anchor(request.pipeline, &self.passes)?;
        let read = pipeline::option_paths::<PathBuf>(&steps);
        output::check_files(&pipeline::option_paths::<OutputPath>(&steps), &read)?;
        let mut module = Module::parse_with(request.input.clone(), &context.dialects)?;
        module.warnings().into_iter().for_each(|warning| context.report(warning));
        let mut unmatched = Unmatched::among(&self.assumed, &context.dialects);
        unmatched.meet(&module);
        for Step { pass, options } in &steps {
            pass.run(&mut module, options, context)?;
            if context.has_failed() {
                return Err(Stop::Reported);
            } else if request.interrupt.load(Ordering::Relaxed) {
                return Err(Error::new("interrupted").into());
            }
            module.verify()?;
        }
        unmatched.meet(&module);
        unmatched.warn(context);
        match Output::Stdout.commit(context.take_files()) {
            Ok(()) | Err(Stop::PipeClosed) => Ok(module.print(&request.print)),
            Err(stop) => Err(stop),
        }
    }
}
