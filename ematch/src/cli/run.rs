//! One run of the command: read, run the passes, print.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::thread;

use ematch_runtime::ir::{Error, Module, Severity, Source};

use super::arguments::Arguments;
use super::assumed::Unmatched;
use super::expectations::Expectations;
use super::output::{self, Output};
use super::pipeline::{Step, option_paths};
use super::timing::{Row, Timing};
use super::{Context, OutputPath, Stop, input, interrupt, progress, roundtrip, to_stderr};

pub(super) fn run(arguments: &Arguments, mut context: Context) -> Result<(), Stop> {
    let timing = Timing::start();
    configure(&mut context, arguments)?;
    let mut output = Output::new(arguments.output.as_deref())?;
    let side_files = option_paths::<OutputPath>(&arguments.steps);
    let input = arguments.input.clone().unwrap_or_else(|| "/dev/stdin".into());
    let in_place = arguments.output.as_deref().filter(|it| output::replaces(it, &input));
    let mut taken = option_paths::<PathBuf>(&arguments.steps);
    taken.extend_from_slice(&arguments.dialect_files);
    if in_place.is_none() {
        output::check_files(arguments.output.as_slice(), &taken)?;
    }
    taken.extend([input, arguments.output.clone().unwrap_or_else(|| "/dev/stdout".into())]);
    output::check_files(&side_files, &taken)?;
    let source = input::read(arguments.input.as_deref())?;
    let parts = input::parts(source.text(), arguments.split_marker.as_deref());
    if parts.len() > 1 {
        output::check_shared_by_parts(&side_files)?;
    }
    // Until now there was nothing to keep, so Ctrl-C just ended the process.
    if !arguments.steps.is_empty() {
        interrupt::set_on_ctrl_c(context.interrupt());
    }

    let unmatched = Unmatched::among(&arguments.assume_pure, &context.dialects);
    let mut run = Run { arguments, context, timing, messages: Vec::new(), unmatched };
    let (mut all_passed, mut all_printed) = (true, true);
    for (index, part) in parts.into_iter().enumerate() {
        if index > 0 {
            output.write(format!("{}\n", arguments.output_split_marker))?;
        }
        let is_printed = run.part(&source, part.clone(), &mut output)?;
        all_printed &= is_printed;
        all_passed &= run.has_expected_messages(&source, part)?.unwrap_or(is_printed);
    }
    if let Some(path) = in_place.filter(|_| all_passed && !all_printed) {
        return Err(output::refusal(path, "it is the input, and what had an error would be lost"));
    }
    if all_passed {
        run.unmatched.warn(&mut run.context);
        run.context.take_messages().into_iter().for_each(to_stderr);
        run.timing.time(Row::Output, || output.commit(run.context.take_files()))?;
    }
    if arguments.timing {
        to_stderr(run.timing);
    }
    if all_passed { Ok(()) } else { Err(Stop::Reported) }
}

fn configure(context: &mut Context, arguments: &Arguments) -> Result<(), Error> {
    for path in &arguments.dialect_files {
        context.dialects.load(Source::read(path)?)?;
    }
    for name in &arguments.assume_pure {
        context.dialects.assume_pure(name.trim());
    }
    if arguments.strict {
        context.dialects.set_strict(true);
    }
    let threads = arguments.threads.or_else(|| thread::available_parallelism().ok());
    context.threads = threads.map_or(1, NonZeroUsize::get);
    Ok(())
}

/// Reads a part of the input, with the checks that the flags ask for.
fn read(
    source: &Source,
    part: Range<usize>,
    arguments: &Arguments,
    context: &Context,
) -> Result<Module, Error> {
    let module = Module::parse_range(source.clone(), part, &context.dialects)?;
    if arguments.print.no_implicit_module {
        module.top_level_op()?;
    }
    if arguments.verify_roundtrip {
        roundtrip::verify(&module)?;
    }
    Ok(module)
}

struct Run<'a> {
    arguments: &'a Arguments,
    context: Context,
    timing: Timing,
    /// What the current part has said so far.
    messages: Vec<Error>,
    unmatched: Unmatched<'a>,
}

impl Run<'_> {
    /// Treats one part of the input as a file, and says whether that left a module to print.
    fn part(
        &mut self,
        source: &Source,
        part: Range<usize>,
        output: &mut Output,
    ) -> Result<bool, Stop> {
        let module = self.transform(source, part.clone())?;
        if let Some(module) = &module {
            let print = || output.write(module.print(&self.arguments.print) + "\n");
            self.timing.time(Row::Output, print)?;
        }
        let is_printed = module.is_some();
        if part.end == source.text().len() {
            // The process is about to end, which frees a large module much faster.
            std::mem::forget(module);
        }
        Ok(is_printed)
    }

    /// Whether a part has said what its comments expect, if messages are verified.
    fn has_expected_messages(
        &mut self,
        source: &Source,
        part: Range<usize>,
    ) -> Result<Option<bool>, Stop> {
        let Some(strictness) = self.arguments.verify_diagnostics else { return Ok(None) };
        let messages = std::mem::take(&mut self.messages);
        let faults = Expectations::read(source, part)?.check(&messages, strictness);
        faults.iter().for_each(to_stderr);
        Ok(Some(faults.is_empty()))
    }

    /// The module after all passes, unless there was an error.
    fn transform(&mut self, source: &Source, part: Range<usize>) -> Result<Option<Module>, Stop> {
        let parse = || read(source, part, self.arguments, &self.context);
        let mut module = match self.timing.time(Row::Parser, parse) {
            Ok(module) => module,
            Err(error) => {
                self.say(error.with_remedies(&self.context.remedies));
                return Ok(None);
            }
        };
        module.warnings().into_iter().for_each(|warning| self.say(warning));
        self.unmatched.meet(&module);
        for (position, step) in self.arguments.steps.iter().enumerate() {
            if !self.step(position, step, &mut module)? {
                return Ok(None);
            }
        }
        self.unmatched.meet(&module);
        Ok(Some(module))
    }

    /// Runs a pass, shows what it said, and says whether it succeeded.
    fn step(&mut self, position: usize, step: &Step, module: &mut Module) -> Result<bool, Stop> {
        let name = step.pass.name();
        if self.arguments.print_before_each {
            self.dump("Before", name, module);
        }
        let mut result = self.timing.time(Row::Pass(position, name), || {
            progress::with_bar(name, &mut self.context, |context| {
                step.pass.run(module, &step.options, context)
            })
        });
        if result.is_ok() && self.arguments.verify_each {
            result = self.timing.time(Row::Verifier, || module.verify());
        }
        let mut succeeded = true;
        for message in self.context.take_messages().into_iter().chain(result.err()) {
            succeeded &= message.diagnostic().severity != Severity::Error;
            self.say(message);
        }
        output::to_stdout(&self.context.take_output())?;
        if succeeded && self.arguments.print_after_each {
            self.dump("After", name, module);
        }
        Ok(succeeded)
    }

    fn say(&mut self, message: Error) {
        match self.arguments.verify_diagnostics {
            Some(_) => self.messages.push(message),
            None => to_stderr(message),
        }
    }

    fn dump(&self, when: &str, pass: &str, module: &Module) {
        let text = module.print(&self.arguments.print);
        to_stderr(format_args!("// -----// IR Dump {when} {pass} //----- //\n{text}"));
    }
}
