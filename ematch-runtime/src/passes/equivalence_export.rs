//! `-equivalence-export`.

use super::input::warn_without_graph;
use super::{Context, Options, OutputPath, Pass, PassOption, cost_options};
use crate::extract::Snapshot;
use crate::ir::{Error, Module};
use crate::program::Costs;

const DOT: PassOption<Option<OutputPath>> =
    PassOption::new("dot", "", "Write the e-graph to this file for Graphviz");
const JSON: PassOption<Option<OutputPath>> =
    PassOption::new("json", "", "Write the e-graph to this file as egraph-serialize JSON");

pub(super) fn pass() -> Pass {
    let pass = Pass::new("equivalence-export", "Write the e-graph as DOT or JSON", run);
    cost_options::declare(pass.option(&DOT).option(&JSON))
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let (dot, json) = (options.get(&DOT), options.get(&JSON));
    if dot.is_none() && json.is_none() {
        return Err(Error::new("pass 'equivalence-export' needs dot=FILE or json=FILE"));
    }
    warn_without_graph(module, context);
    let costs = cost_options::read(options, Costs::default(), module, context)?;
    let snapshot = Snapshot::of(module, &costs);
    let dot = dot.map(|path| (path, snapshot.to_dot()));
    let json = json.map(|path| (path, snapshot.to_json()));
    dot.into_iter().chain(json).for_each(|(path, text)| context.write_file(path, text));
    Ok(())
}
