//! `-equivalence-export`.

use std::path::PathBuf;

use super::{Context, Options, Pass, PassOption, cost_options};
use crate::equivalence::graphs;
use crate::extract::{Costs, Snapshot};
use crate::ir::{Error, Module};

const DOT: PassOption<Option<PathBuf>> =
    PassOption::new("dot", "", "Write the e-graph to this file for Graphviz");
const JSON: PassOption<Option<PathBuf>> =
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
    if graphs(module).is_empty() {
        context.warn("the program has no graph to export; run equivalence-insert-graph first");
    }
    let snapshot = Snapshot::of(module, &cost_options::read(options, Costs::default())?);
    let dot = dot.map(|path| (path, snapshot.to_dot()));
    let json = json.map(|path| (path, snapshot.to_json()));
    dot.into_iter().chain(json).try_for_each(|(path, text)| {
        std::fs::write(&path, text)
            .map_err(|error| Error::new(format!("cannot write '{}': {error}", path.display())))
    })
}
