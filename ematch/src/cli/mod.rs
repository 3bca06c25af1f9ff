//! The `ematch-opt` command, and the means to build one of your own.
//!
//! A [`Driver`] is the whole command. Give it more rule sets, natives, dialects and passes, and
//! call it from `main`:
//!
//! ```no_run
//! use ematch::cli::{Driver, Pass, PassOption};
//!
//! const NAME: PassOption<String> = PassOption::new("name", "world", "Whom to greet");
//!
//! fn main() -> std::process::ExitCode {
//!     let greet = Pass::new("greet", "Say hello", |_module, options, context| {
//!         context.print_line(format!("// Hello, {}.", options.get(&NAME)));
//!         Ok(())
//!     });
//!     Driver::new().name("my-opt").pass(greet.option(&NAME)).main()
//! }
//! ```

mod arguments;
mod assumed;
mod command;
#[doc(hidden)]
pub mod embedded;
mod expectations;
mod import;
mod input;
mod interrupt;
mod output;
mod pipeline;
mod progress;
mod response_files;
mod roundtrip;
mod run;
mod timing;

use std::ffi::OsString;
use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use ematch_runtime::engine::Rules;
use ematch_runtime::ir::{Dialects, Error};
use ematch_runtime::passes;
pub use ematch_runtime::passes::{Context, OptionValue, Options, OutputPath, Pass, PassOption};
use ematch_runtime::rules::Natives;

use crate::library::{ReassociatedFloats, Tensors};
use arguments::Request;

/// An `ematch-opt` command. See the [module](self) for an example.
#[derive(Debug)]
pub struct Driver {
    name: &'static str,
    version: &'static str,
    passes: Vec<Pass>,
    context: Context,
}

impl Default for Driver {
    fn default() -> Self {
        Self::new()
    }
}

impl Driver {
    /// The stock command, with the built-in passes and dialects.
    pub fn new() -> Self {
        let mut context = Context::default();
        context.library = Some(Arc::new(crate::library::Library));
        context.refinements = crate::library::refinements();
        context.tensor_library = Some([Arc::new(Tensors), Arc::new(ReassociatedFloats)]);
        Self {
            name: "ematch-opt",
            version: env!("CARGO_PKG_VERSION"),
            passes: passes::built_in(),
            context,
        }
    }

    /// Sets the name in `--help`, `--version` and shell completions.
    #[must_use]
    pub fn name(mut self, name: &'static str) -> Self {
        self.name = name;
        self
    }

    /// Sets what `--version` prints after the name.
    #[must_use]
    pub fn version(mut self, version: &'static str) -> Self {
        self.version = version;
        self
    }

    /// Sets the dialects that `--dialect` and `--assume-pure` add to.
    #[must_use]
    pub fn dialects(mut self, dialects: Dialects) -> Self {
        self.context.dialects = dialects;
        self
    }

    /// Adds a rule set, which the rewriting passes run beside any patterns that they read.
    #[must_use]
    pub fn rules(mut self, rules: impl Rules + Send + 'static) -> Self {
        self.context.rules.push(Arc::new(rules));
        self
    }

    /// Adds functions that patterns read from MLIR text may call.
    #[must_use]
    pub fn natives(mut self, natives: Natives) -> Self {
        self.context.natives = self.context.natives.and(natives);
        self
    }

    /// Adds a pass, in the place of any other of its name.
    #[must_use]
    pub fn pass(mut self, pass: Pass) -> Self {
        self.passes.retain(|other| other.name() != pass.name());
        self.passes.push(pass);
        self
    }

    /// Does what the process's arguments say. The code is 0 on success and 1 on any failure.
    #[must_use = "return it from `main`, or a failure ends with the status 0"]
    pub fn main(self) -> ExitCode {
        self.main_with(std::env::args_os())
    }

    /// Like [`main`](Self::main), with these arguments. The first is the name of the program.
    #[doc(hidden)]
    #[must_use]
    pub fn main_with(mut self, words: impl Iterator<Item = OsString>) -> ExitCode {
        self.passes.sort_by_key(Pass::name);
        let command = |passes: &[&Pass]| command::command(self.name, self.version, passes);
        let outcome = arguments::parse(command, words, &self.passes);
        let outcome = outcome.and_then(|request| match request {
            Request::Print(text) => output::to_stdout(&text),
            Request::Run(arguments) => match &arguments.import_ods {
                Some(dump) => import::run(dump, arguments.output.as_deref()),
                None => run::run(&arguments, self.context),
            },
        });
        match outcome {
            Ok(()) | Err(Stop::PipeClosed) => return ExitCode::SUCCESS,
            Err(Stop::Failed(error)) => to_stderr(error),
            Err(Stop::Reported) => {}
        }
        ExitCode::FAILURE
    }
}

/// Why the command ends early.
enum Stop {
    Failed(Error),
    /// It failed, and has said why.
    Reported,
    /// Nobody reads the output any more, which is no fault.
    PipeClosed,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
fn to_stderr(line: impl fmt::Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
