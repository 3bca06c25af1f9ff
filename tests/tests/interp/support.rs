//! Running rules and tools on text.

use ematch::{Dialects, Error, Greedy, Module, Patterns, Rules};
use ematch_runtime::ir::Source;
use ematch_runtime::passes::{self, Context};
pub use ematch_tests::outside::{mlir_tool, run_mlir};

/// The program after greedy rewriting, or the error.
pub fn rewritten(rules: &dyn Rules, program: &str) -> String {
    let mut module = Module::parse(program).unwrap();
    match Greedy::new(rules).max_rewrites(1000).run(&mut module) {
        Ok(_) => module.to_string(),
        Err(error) => headline(&error),
    }
}

/// The program after greedy rewriting with patterns in text, or the error.
pub fn apply(patterns: &str, program: &str) -> String {
    Patterns::parse(patterns).map_or_else(|error| headline(&error), |it| rewritten(&it, program))
}

/// An error's place and message, without the source line.
pub fn headline(error: &Error) -> String {
    let place = error.line_and_column().map(|(line, column)| format!("{line}:{column}: "));
    format!("{}error: {}", place.unwrap_or_default(), error.message())
}

/// Runs passes, each written `name` or `name=options`. Gives what they print, then the module.
pub fn run_passes(pipeline: &[&str], text: &str) -> Result<String, Error> {
    run_passes_with(&Dialects::default(), Context::default(), pipeline, text)
}

/// The same, where the ops of the dialect `t` have no effects.
pub fn run_pure(pipeline: &[&str], text: &str) -> Result<String, Error> {
    run_passes_with(&pure_dialects(), Context::default(), pipeline, text)
}

pub fn pure_dialects() -> Dialects {
    let mut dialects = Dialects::default();
    dialects.assume_pure("t");
    dialects
}

pub fn run_passes_with(
    dialects: &Dialects,
    mut context: Context,
    pipeline: &[&str],
    text: &str,
) -> Result<String, Error> {
    let mut module = Module::parse_with(Source::new("<input>", text), dialects)?;
    let passes = passes::built_in();
    for step in pipeline {
        let (name, options) = step.split_once('=').unwrap_or((step, ""));
        let pass = passes.iter().find(|pass| pass.name() == name).expect(name);
        pass.run(&mut module, &pass.parse_options(options)?, &mut context)?;
        module.verify()?;
    }
    Ok(context.take_output() + &module.to_string())
}

/// A matcher that runs `tests` on each `t.root`, and a rewriter that runs `body` on `%root`.
///
/// The tests end by branching to `^match` or `^end`.
pub fn interp(tests: &str, body: &str) -> String {
    format!(
        r#"pdl_interp.func @matcher(%root: !pdl.operation) {{
  pdl_interp.check_operation_name of %root is "t.root" -> ^tests, ^end
^tests:
  {tests}
^match:
  pdl_interp.record_match @rewriters::@rule(%root : !pdl.operation) : benefit(1), loc([%root]) -> ^end
^end:
  pdl_interp.finalize
}}
module @rewriters {{
  pdl_interp.func @rule(%root: !pdl.operation) {{
    {body}
    pdl_interp.finalize
  }}
}}
"#
    )
}

/// The tests for [`interp`] that every root passes.
pub const ALWAYS: &str = "pdl_interp.branch ^match";

/// The path of a file under `../shared/conformance`.
pub fn conformance_file(name: &str) -> String {
    ematch_tests::outside::shared("conformance").join(name).display().to_string()
}

/// What `mlir-opt` prints for each input, from one process.
pub fn mlir_opt_each(pass: &str, inputs: &[String]) -> Vec<String> {
    let arguments = [pass, "--split-input-file", "--allow-unregistered-dialect"];
    let output = run_mlir("mlir-opt", &arguments, &inputs.join("// -----\n"));
    let outputs: Vec<_> = output.split("// -----\n").map(String::from).collect();
    assert_eq!(outputs.len(), inputs.len());
    outputs
}
