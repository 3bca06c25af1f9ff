//! A query planner: a language with payloads of its own, a catalogue in an analysis, and rules in
//! three modules.
//!
//! `cargo run --example planner -- '(filter (= orders.id 7) (cross orders nations))'`

mod filters;
mod joins;
mod language;
mod scalars;
mod statistics;

use ematch::{EGraph, ENode, Error, Optimizer};

use language::Plan;
use statistics::Catalogue;

const QUERY: &str = "
    (filter (and (= orders.customer customers.id)
                 (and (= nations.id customers.nation) (< nations.id (+ 1 2))))
            (cross (cross orders nations) customers))";

/// The rows that a plan reads and writes. A cheap expression breaks ties.
fn cost(egraph: &EGraph, node: &ENode<'_>, operands: &[f64]) -> f64 {
    let rows = |plan| egraph.fact::<Catalogue>(plan).map_or(0.0, |estimate| estimate.rows);
    let own = match node.decode() {
        Some(Plan::Scan(_) | Plan::Cross(..)) => rows(node.class()),
        Some(Plan::Filter(_, input)) => rows(input),
        // Building the hash table costs more for each row than probing it.
        Some(Plan::HashJoin(_, _, build, probe)) => 2.0 * rows(build) + rows(probe),
        _ => 0.01,
    };
    own + operands.iter().sum::<f64>()
}

fn main() -> Result<(), Error> {
    let query = std::env::args().nth(1).unwrap_or_else(|| QUERY.into());
    let mut egraph = EGraph::new(&Plan);
    egraph.analyze(Catalogue::new([("orders", 1e6), ("customers", 5e4), ("nations", 25.0)]))?;
    let root = egraph.add_str(&query)?;

    let before = *egraph.extractor(|node, operands| cost(&egraph, node, operands)).cost(root);
    egraph.saturate(&Optimizer::new(&scalars::Scalars).then(&(filters::Filters, joins::Joins)))?;
    let best = egraph.extractor(|node, operands| cost(&egraph, node, operands));
    println!("{}\ncost {before:.1e} -> {:.1e}", best.term(root), best.cost(root));
    Ok(())
}
