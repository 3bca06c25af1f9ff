//! Extraction that knows the program from which the e-graph came, and so can promise to improve it.
//!
//! Choosing only reads the module, so the functions are planned side by side and then changed in turn.

use super::Costs;
use super::apply::{Graphs, extract_unit};
use super::model::{Meaning, Model, Unpriced};
use super::poison::{Doubt, InRules, PoisonGuard, drop_flags};
use super::sharing::{PATIENCE, needed_choices};
use super::unit::{Unit, is_isolated};
use crate::extract::{NodeId, Selection};
use crate::ir::{Error, Module, OpId};
use crate::program::stored::select;

/// How often only the classes at fault are restricted. After that, all are.
const LOCAL_REPAIRS: usize = 3;

/// What became of a function. With any verdict but the first, it is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It is cheaper now.
    Improved,
    /// Nothing cheaper was found.
    NoGain,
    /// No selection was sure to be safe.
    NoSafeChoice,
    /// What the rules proved may be false.
    Doubtful(Doubt),
}

/// Turns the functions of a saturated copy of `original`, which has no graph, into cheaper ones.
pub(crate) struct Improver<'a> {
    pub(crate) original: &'a Module,
    pub(crate) costs: &'a Costs,
    pub(crate) in_rules: InRules<'a>,
}

/// How to extract a function.
pub(crate) struct Plan {
    unit: Unit,
    choices: Vec<(OpId, Option<usize>)>,
    /// The chosen ops that must lose their flags.
    flagged: Vec<OpId>,
}

impl Improver<'_> {
    /// The function in which an op's contents are extracted: the nearest isolated op.
    pub(crate) fn function_around(module: &Module, op: OpId) -> OpId {
        let mut outward = std::iter::successors(Some(op), |&op| module.parent(op));
        outward.find(|&op| is_isolated(module, op)).unwrap_or(module.root())
    }

    /// Chooses a cheap program that does all that the original does.
    pub(crate) fn plan(&self, saturated: &Module, function: OpId) -> Result<Plan, Verdict> {
        let unit = Unit::new(saturated, function);
        let mut model = Model::new(saturated, &unit, self.costs, Unpriced::Banned);
        let guard = PoisonGuard::new(self.original, saturated, &unit, &mut model, self.in_rules);
        let mut guard = guard.map_err(Verdict::Doubtful)?;
        let selection = safe_selection(self.original, &mut model, &mut guard);
        let selection = selection.ok_or(Verdict::NoSafeChoice)?;
        let needed = selection.needed(&model.graph, &model.roots).into_iter();
        let flagged = needed.filter_map(|node| match model.meaning(node) {
            Meaning::Op(op) if guard.drops_flags(node) => Some(op),
            _ => None,
        });
        Ok(Plan { unit, choices: needed_choices(&model, &selection), flagged: flagged.collect() })
    }

    /// Leaves a function without graphs: cheaper than the original, or else the original. The
    /// functions inside it must have had their turn.
    pub(crate) fn apply(
        &self,
        module: &mut Module,
        function: OpId,
        plan: Result<Plan, Verdict>,
    ) -> Result<Verdict, Error> {
        let verdict = match plan {
            Ok(Plan { unit, choices, flagged }) => {
                choices.into_iter().for_each(|(class, index)| select(module, class, index));
                flagged.into_iter().for_each(|op| drop_flags(module, op));
                extract_unit(module, &unit, Graphs::Remove)?;
                let cost = |module| self.costs.total_within(module, function);
                if cost(module) < cost(self.original) { Verdict::Improved } else { Verdict::NoGain }
            }
            Err(verdict) => verdict,
        };
        if verdict != Verdict::Improved {
            module.restore(function, self.original);
        }
        Ok(verdict)
    }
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
    let best = ends.min_by_key(|selection| selection.dag_cost(graph, roots))?;
    Some(best.preferring(graph, roots, is_old))
}
