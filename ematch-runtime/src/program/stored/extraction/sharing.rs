//! Selection on the IR that counts a shared op once.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::model::{Model, Unpriced};
use super::unit::Unit;
use crate::extract::{Ilp, Selection};
use crate::ir::{Diagnostic, Error, Module, OpId};
use crate::program::Costs;
use crate::program::stored::{Graph, select};

/// How many rounds of search in a row may gain nothing. A module has many functions to get through.
const PATIENCE: u64 = 12;

/// For how many functions [`select_ilp`] proved its choice the cheapest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Proofs {
    /// The functions with a proof.
    pub proved: usize,
    /// The functions with a graph.
    pub total: usize,
}

/// Chooses members so that each function is cheap, by local search from the cheapest trees.
pub fn select_dag(module: &mut Module, costs: &Costs) -> Result<(), Error> {
    select_each(module, costs, "no program can be extracted from this graph", |_, start| start)
}

/// Chooses members so that each function is cheapest. The time limit is for the whole module.
/// Once `interrupt` is set, each function gets the best selection so far.
pub fn select_ilp(
    module: &mut Module,
    costs: &Costs,
    ilp: Ilp,
    time_limit: Duration,
    interrupt: Option<&AtomicBool>,
) -> Result<Proofs, Error> {
    let (started, functions) = (Instant::now(), Unit::owners(module).len());
    let mut proofs = Proofs::default();
    select_each(module, costs, "extraction ILP is infeasible or unbounded", |model, start| {
        // A hard function must leave time for the others, of which most are easy.
        let shares = if proofs.total + 1 < functions { 2 } else { 1 };
        let ilp = ilp.time_limit(time_limit.saturating_sub(started.elapsed()) / shares);
        let outcome = ilp.solve_until(&model.graph, &model.roots, start, interrupt);
        proofs.proved += usize::from(outcome.is_optimal());
        proofs.total += 1;
        outcome.into_selection()
    })?;
    Ok(proofs)
}

fn select_each(
    module: &mut Module,
    costs: &Costs,
    failure: &str,
    mut improve: impl FnMut(&Model, Selection) -> Selection,
) -> Result<(), Error> {
    for owner in Unit::owners(module) {
        let unit = Unit::new(module, owner);
        let model = Model::new(module, &unit, costs, Unpriced::Banned);
        let Some(trees) = model.cheapest_trees() else {
            return Err(infeasible(module, &unit, failure));
        };
        let selection = improve(&model, trees.improved(&model.graph, &model.roots, PATIENCE));
        for (class, index) in needed_choices(&model, &selection) {
            select(module, class, index);
        }
    }
    Ok(())
}

/// Each class op, and its `min_cost_index` if it is needed.
fn needed_choices(model: &Model, selection: &Selection) -> Vec<(OpId, Option<usize>)> {
    let wanted = [&model.roots[..], &model.yielded[..]].concat();
    let mut numbers = vec![None; model.graph.class_count()];
    for node in selection.needed(&model.graph, &wanted) {
        numbers[model.graph.class(node).index()] = Some(model.operand_number(node));
    }
    model.classes.iter().map(|&(op, class)| (op, numbers[class.index()])).collect()
}

fn infeasible(module: &Module, unit: &Unit, failure: &str) -> Error {
    let is_graph = |&op: &OpId| Graph::of(module, op).is_some();
    let span = module[unit.ops().filter(is_graph).last().unwrap_or(unit.owner)].span;
    let note = "a needed class has no member that has a cost (see option 'default-cost'), is not \
                pruned, and is available in time without a cycle";
    module.source().error(Diagnostic::error(span, failure).with_note(span, note))
}
