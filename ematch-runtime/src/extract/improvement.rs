//! Extraction that knows the program from which the e-graph came, and so can promise to improve it.

use super::Costs;
use super::apply::{Graphs, extract_unit};
use super::flat::{NodeId, Selection};
use super::model::{Meaning, Model, Unpriced};
use super::poison::PoisonGuard;
use super::sharing::{PATIENCE, write_needed};
use super::unit::Unit;
use crate::ir::{Error, Module, OpId};

/// How often only the classes at fault are restricted. After that, all are.
const LOCAL_REPAIRS: usize = 3;

/// What became of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It is cheaper now.
    Improved,
    /// Nothing cheaper was found, so it is as it was.
    NoGain,
    /// No selection was sure to be safe, so it is as it was.
    NoSafeChoice,
}

/// Turns each function of `saturated` into a cheaper one without graphs, or else into the original.
///
/// `saturated` must come from a copy of `original`, which has no graph.
pub(crate) fn extract_improvements(
    original: &Module,
    saturated: &mut Module,
    costs: &Costs,
) -> Result<Vec<Verdict>, Error> {
    let inner_first = Unit::owners(saturated).into_iter().rev();
    inner_first.map(|function| improve(original, saturated, function, costs)).collect()
}

fn improve(
    original: &Module,
    module: &mut Module,
    function: OpId,
    costs: &Costs,
) -> Result<Verdict, Error> {
    let unit = Unit::new(module, function);
    let mut model = Model::new(module, &unit, costs, Unpriced::Banned);
    let mut guard = PoisonGuard::new(original, module, &unit, &mut model);
    let mut verdict = Verdict::NoSafeChoice;
    if let Some(selection) = safe_selection(original, &mut model, &mut guard) {
        write_needed(module, &model, &selection);
        extract_unit(module, &unit, Graphs::Remove)?;
        if costs.total_within(module, function) < costs.total_within(original, function) {
            return Ok(Verdict::Improved);
        }
        verdict = Verdict::NoGain;
    }
    module.restore(function, original);
    Ok(verdict)
}

fn safe_selection(
    original: &Module,
    model: &mut Model,
    guard: &mut PoisonGuard,
) -> Option<Selection> {
    for repairs in 0..LOCAL_REPAIRS + 2 {
        let selection = cheap_selection(original, model)?;
        let violations = guard.violations(model, &selection);
        if violations.is_empty() {
            return Some(selection);
        }
        let all = || model.graph.classes().collect();
        let classes = if repairs < LOCAL_REPAIRS { violations } else { all() };
        guard.restrict(&mut model.graph, classes);
    }
    None
}

/// Searches from the original's ops and from the cheapest trees. On a tie the original's stay.
fn cheap_selection(original: &Module, model: &Model) -> Option<Selection> {
    let Model { graph, roots, .. } = model;
    let trees = model.cheapest_trees()?;
    let is_old = |node: NodeId| match model.meaning(node) {
        Meaning::Op(op) => original.contains(op),
        _ => true,
    };
    let allowed: Vec<_> = graph.allowed_nodes().collect();
    let mut favourites: Vec<_> = graph.classes().map(|class| trees.node(class)).collect();
    for &node in allowed.iter().filter(|&&node| is_old(node)) {
        let favourite = &mut favourites[graph.class(node).index()];
        if !favourite.is_some_and(is_old) {
            *favourite = Some(node);
        }
    }
    let familiar = Selection::without_cycles(graph, &favourites, &allowed);
    let starts = if familiar == trees { vec![trees] } else { vec![familiar, trees] };
    let ends = starts.into_iter().map(|start| start.improved(graph, roots, PATIENCE));
    ends.min_by_key(|selection| selection.dag_cost(graph, roots))
}
