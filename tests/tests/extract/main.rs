//! Selection and extraction, on flat graphs and on the IR.

mod costs;
mod flat;
mod optimize;
mod order;
mod public_graphs;
mod refinement;
mod safety;
mod selection;
mod sizes;
mod snapshots;

use ematch::{Error, Module};
use ematch_runtime::passes::{Context, built_in};

const GREEDY: &str = "equivalence-select-greedy default-cost=1";
const DAG: &str = "equivalence-select-dag default-cost=1";
const ILP: &str = "equivalence-select-ilp default-cost=1";
const EXTRACT: &str = "equivalence-extract remove-graphs";

/// Runs passes, each given as its name and its options.
fn run(module: &mut Module, passes: &[&str]) -> Result<(), Error> {
    for pass in passes {
        let (name, options) = pass.split_once(' ').unwrap_or((pass, ""));
        let pass = built_in().into_iter().find(|pass| pass.name() == name).expect("a pass's name");
        pass.run(module, &pass.parse_options(options)?, &mut Context::default())?;
        module.verify().unwrap_or_else(|error| panic!("after {name}: {error}\n{module}"));
    }
    Ok(())
}

fn after(passes: &[&str], text: &str) -> Result<String, Error> {
    let mut module = Module::parse(text).unwrap();
    run(&mut module, passes).map(|()| module.to_string())
}

/// The text as it is printed, so that the names of values do not matter.
fn printed(text: &str) -> String {
    Module::parse(text).unwrap().to_string()
}

/// Every selection pass, followed by extraction, must give the same program.
#[track_caller]
fn assert_extracts(graph: &str, expected: &str) {
    for selection in [GREEDY, DAG, ILP] {
        assert_eq!(after(&[selection, EXTRACT], graph).unwrap(), printed(expected), "{selection}");
    }
}

#[track_caller]
fn assert_fails(passes: &[&str], text: &str, line: u32, message: &str) {
    let error = after(passes, text).unwrap_err();
    assert!(error.message().contains(message), "{error}");
    assert_eq!(error.line_and_column().map(|place| place.0 as u32), Some(line), "{error}");
}
