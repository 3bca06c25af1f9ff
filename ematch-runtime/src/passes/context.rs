//! What a pass may use besides its module, and where it says things.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Summary;
use crate::advice::Remedies;
use crate::engine::Rules;
use crate::ir::{Diagnostic, Dialects, Error, Severity, Source, Span};
use crate::program::refine::Refinement;
use crate::rules::Natives;

/// How far a long pass has come.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The iterations that are complete.
    pub iteration: usize,
    /// The iteration at which the run stops at the latest.
    pub max_iterations: Option<usize>,
    pub classes: usize,
    pub nodes: usize,
}

/// Called from any thread, as often as a pass likes.
type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;

/// The surroundings of a running pass.
#[derive(Clone)]
#[non_exhaustive]
pub struct Context {
    /// The dialects to read further files with.
    #[doc(hidden)]
    pub dialects: Dialects,
    /// Rule sets that run beside any patterns that a pass reads. A vector of sets is a set.
    #[doc(hidden)]
    pub rules: Vec<Arc<dyn Rules + Send>>,
    /// The built-in rules, which are compiled in a crate above this one.
    #[doc(hidden)]
    pub library: Option<Arc<dyn Rules + Send>>,
    /// The one-way rewrites that go with the built-in rules.
    #[doc(hidden)]
    pub refinements: Vec<Arc<dyn Refinement>>,
    /// The built-in rules on tensors: those that are exact, and those that reassociate floats.
    #[doc(hidden)]
    pub tensor_library: Option<[Arc<dyn Rules + Send>; 2]>,
    /// What the patterns that a pass reads may call, besides the built-in natives.
    #[doc(hidden)]
    pub natives: Natives,
    /// How many threads a pass may use: at least one.
    #[doc(hidden)]
    pub threads: usize,
    /// Once this is set, a search stops and keeps what it has found.
    #[doc(hidden)]
    pub interrupt: Arc<AtomicBool>,
    #[doc(hidden)]
    pub progress: Option<ProgressCallback>,
    /// Cost files that are read before the one that a pass's option names.
    #[doc(hidden)]
    pub cost_files: Vec<Source>,
    /// What messages tell the user to do.
    #[doc(hidden)]
    pub remedies: Remedies,
    /// What each saturating pass did, if the caller wants to know.
    #[doc(hidden)]
    pub summaries: Option<Vec<Summary>>,
    output: String,
    messages: Vec<Error>,
    files: Vec<(PathBuf, String)>,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            dialects: Dialects::default(),
            rules: Vec::new(),
            library: None,
            refinements: Vec::new(),
            tensor_library: None,
            natives: Natives::new(),
            threads: 1,
            interrupt: Arc::default(),
            progress: None,
            cost_files: Vec::new(),
            remedies: Remedies::COMMAND_LINE,
            summaries: None,
            output: String::new(),
            messages: Vec::new(),
            files: Vec::new(),
        }
    }
}

impl Context {
    /// The most threads that the pass may use, as `--threads` says.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The flag that Ctrl-C sets, for `Optimizer::interrupt` or for a loop of the pass's own.
    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.interrupt.clone()
    }

    /// Writes a line to standard output, ahead of the module.
    pub fn print_line(&mut self, line: impl AsRef<str>) {
        self.output.push_str(line.as_ref());
        self.output.push('\n');
    }

    /// Writes a file as `-o` does: whole, and only once the whole run has succeeded. The path
    /// `-` is standard output, as for [`print_line`](Self::print_line).
    pub fn write_file(&mut self, path: impl Into<PathBuf>, text: impl Into<String>) {
        match (path.into(), text.into()) {
            (path, text) if path.as_os_str() == "-" => self.output.push_str(&text),
            file => self.files.push(file),
        }
    }

    /// Writes a warning to standard error.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.report(placeless(Diagnostic::warning(Span::UNKNOWN, message)));
    }

    /// Writes a remark to standard error.
    pub fn remark(&mut self, message: impl Into<String>) {
        let warning = Diagnostic::warning(Span::UNKNOWN, message);
        self.report(placeless(Diagnostic { severity: Severity::Remark, ..warning }));
    }

    /// Writes a message of any severity, which may have a place, to standard error.
    #[doc(hidden)]
    pub fn report(&mut self, message: Error) {
        self.messages.push(message.with_remedies(&self.remedies));
    }

    /// Whether an error is among the messages that have not been taken.
    #[doc(hidden)]
    pub fn has_failed(&self) -> bool {
        self.messages.iter().any(|it| it.diagnostic().severity == Severity::Error)
    }

    /// Takes the text for standard output that passes have written so far.
    #[doc(hidden)]
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.output)
    }

    /// Takes the files that passes have written so far.
    #[doc(hidden)]
    pub fn take_files(&mut self) -> Vec<(PathBuf, String)> {
        std::mem::take(&mut self.files)
    }

    /// Takes the messages for standard error that passes have written so far.
    #[doc(hidden)]
    pub fn take_messages(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.messages)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("threads", &self.threads).finish_non_exhaustive()
    }
}

fn placeless(diagnostic: Diagnostic) -> Error {
    Source::new("", "").error(diagnostic)
}
