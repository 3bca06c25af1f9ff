//! One round of saturation and extraction.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Optimizer;
use super::named_ops::NamedOps;
use crate::engine::{Backoff, Limits, Report, Threads};
use crate::explain::Explanation;
use crate::hash::IndexMap;
use crate::ir::{Error, Module, OpId};
use crate::program::extraction::{Costs, Doubt, Improver, Verdict};
use crate::program::{OldProperties, Recording, Saturated};

/// They grow with the function, or a rule that matches each op once would be banned in a large one.
fn default_limits() -> Limits {
    let backoff = Some(Backoff::default());
    Limits { iterations: 30, nodes: 10_000, nodes_per_input: 8, backoff, matches_per_input: 1 }
}

/// Functions are written out as ops and extracted in batches of about this many e-nodes, which
/// bounds the memory for a large module.
const BATCH_NODES: usize = 1 << 14;
/// A smaller batch is not worth starting threads for.
const SOLO_NODES: usize = 1 << 9;

/// What the attempts of one run share.
#[derive(Clone, Copy)]
pub(super) struct Run<'a, 'r> {
    pub(super) optimizer: &'a Optimizer<'r>,
    pub(super) costs: &'a Costs,
    pub(super) threads: &'a Threads,
}

pub(super) struct Attempt {
    pub(super) output: Module,
    pub(super) report: Report,
    /// What became of each function. A later entry overrides an earlier one.
    pub(super) verdicts: Vec<(OpId, Verdict)>,
    /// If they were asked for: why each function that changed is what it was.
    pub(super) explanations: Vec<(OpId, Explanation)>,
}

/// An isolated op, and the numbers of the e-graphs in it.
struct Function {
    op: OpId,
    graphs: Vec<usize>,
    nodes: usize,
}

impl Attempt {
    /// Optimises what the ops in `programs` hold, in a copy of `input`. The last attempt fails if
    /// the rules prove two different constants equal.
    pub(super) fn new(
        Run { optimizer, costs, threads }: Run<'_, '_>,
        input: &Module,
        programs: &[OpId],
        is_last: bool,
    ) -> Result<Self, Error> {
        let (rulebook, settings) = optimizer.parts()?;
        let recording = if is_last || settings.explains { Recording::On } else { Recording::Off };
        let mut saturated =
            optimizer.saturate_blocks(input, programs, default_limits(), recording, threads)?;
        let named = NamedOps::new(rulebook);
        let improver = Improver { original: input, costs, in_rules: &|name| named.contains(name) };
        let (mut output, mut verdicts, mut explanations) = (input.clone(), Vec::new(), Vec::new());
        for batch in batches(input, &saturated) {
            for &graph in batch.iter().flat_map(|function| &function.graphs) {
                saturated.export_graph(graph, &mut output);
            }
            let plan = |function: &Function| improver.plan(&output, function.op);
            let is_large =
                batch.len() > 1 && batch.iter().map(|it| it.nodes).sum::<usize>() > SOLO_NODES;
            let plans: Vec<_> = match is_large.then(|| threads.pool()).flatten() {
                Some(pool) => pool.install(|| batch.par_iter().map(plan).collect()),
                None => batch.iter().map(plan).collect(),
            };
            for (function, plan) in batch.iter().zip(plans) {
                let old = settings.explains.then(|| properties(&output, function.op));
                let verdict = improver.apply(&mut output, function.op, plan)?;
                let graphs = function.graphs.iter().copied();
                match (&verdict, old) {
                    // Rules need not tell NaNs apart, so those are no clash: the function only
                    // stays as it was.
                    (Verdict::Doubtful(Doubt::Constants), _) if is_last => {
                        let mut clashes = graphs.filter_map(|it| saturated.clash(it, input));
                        clashes.next().map_or(Ok(()), Err)?;
                    }
                    (Verdict::Improved, Some(old)) => {
                        let new =
                            graphs.filter_map(|it| saturated.explain_changes(it, (&output, &old)));
                        explanations.extend(new.map(|it| (function.op, it)));
                    }
                    _ => {}
                }
                verdicts.push((function.op, verdict));
            }
        }
        // Restoring a function also undoes those within it, and gives them new ids.
        verdicts.retain(|&(function, _)| output.contains(function));
        explanations.retain(|&(function, _)| output.contains(function));
        Ok(Self { output, report: saturated.into_report(), verdicts, explanations })
    }
}

fn properties(module: &Module, function: OpId) -> OldProperties {
    module.pre_order(function).into_iter().map(|op| (op, module[op].properties.clone())).collect()
}

/// The functions that have e-graphs, each after those inside it.
fn batches(module: &Module, saturated: &Saturated) -> Vec<Vec<Function>> {
    let mut functions = IndexMap::<OpId, Function>::default();
    for (graph, (owner, report)) in saturated.owners().zip(saturated.report().graphs()).enumerate()
    {
        let op = Improver::function_around(module, owner);
        let function = functions.entry(op).or_insert(Function { op, graphs: Vec::new(), nodes: 0 });
        function.graphs.push(graph);
        function.nodes += report.size().nodes();
    }
    let depth = |op: OpId| std::iter::successors(Some(op), |&op| module.parent(op)).count();
    functions.sort_by_cached_key(|&op, _| Reverse(depth(op)));
    let (mut batches, mut nodes) = (Vec::<Vec<_>>::new(), 0);
    for function in functions.into_values() {
        let size = function.nodes;
        match batches.last_mut() {
            // A lone function leaves all threads but one idle.
            Some(batch) if nodes < BATCH_NODES || batch.len() < 2 => batch.push(function),
            _ => {
                batches.push(vec![function]);
                nodes = 0;
            }
        }
        nodes += size;
    }
    batches
}
