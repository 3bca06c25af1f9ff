//! Running passes on text, and reading text as typed trees.

use ematch_runtime::ir::{Error, Module};
use ematch_runtime::passes::{Context, built_in};
use ematch_runtime::pattern::pipeline::Patterns;
use ematch_runtime::pattern::{pdl, pdl_interp, read};

/// The passes that lower `pdl` for the greedy driver.
pub const DESTRUCTIVE: &[&str] =
    &["convert-pdl-to-match", "match-combine-matchers", "convert-match-to-pdl-interp"];

/// Runs passes, each written `name` or `name=options`, and prints the module.
fn try_run(passes: &[&str], text: &str) -> Result<String, Error> {
    let mut module = Module::parse(text)?;
    for written in passes {
        let (name, options) = written.split_once('=').unwrap_or((written, ""));
        let pass = built_in().into_iter().find(|pass| pass.name() == name).unwrap();
        pass.run(&mut module, &pass.parse_options(options)?, &mut Context::default())?;
        module.verify()?;
    }
    Ok(module.to_string())
}

pub fn run(passes: &[&str], text: &str) -> String {
    try_run(passes, text).unwrap()
}

/// The line and the message of the error that the passes end in.
pub fn error(passes: &[&str], text: &str) -> String {
    brief(&try_run(passes, text).unwrap_err())
}

pub fn brief(error: &Error) -> String {
    format!("line {}: {}", error.line_and_column().unwrap().0, error.message())
}

pub fn try_read(text: &str) -> Result<Patterns, Error> {
    let module = Module::parse(text)?;
    read::patterns(&module, module.root()).map_err(|fault| module.source().error(fault))
}

pub fn read_pdl(text: &str) -> Vec<pdl::Pattern> {
    let Patterns::Pdl(patterns) = try_read(text).unwrap() else { panic!("not pdl: {text}") };
    patterns
}

pub fn read_pdl_interp(text: &str) -> pdl_interp::Program {
    let Patterns::PdlInterp(program) = try_read(text).unwrap() else { panic!("not lowered") };
    program
}
