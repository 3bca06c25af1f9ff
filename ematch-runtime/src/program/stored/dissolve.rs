//! Turning stored graphs that hold no choice into the plain program that they stand for.

use super::{CLASS, Class, GRAPH, Graph};
use crate::hash::HashMap;
use crate::ir::{Error, Module, OpId, Position, ValueId};
use crate::program::Transaction;

/// Replaces each graph within `program` by its ops, and each class by its only member. A class of
/// several is an error: nobody knows which of its members are safe.
pub(crate) fn dissolve_graphs(
    module: &mut Module,
    program: OpId,
    transaction: &mut Transaction,
) -> Result<(), Error> {
    if !module.all_ops().any(|op| op.name == GRAPH || op.name == CLASS) {
        return Ok(());
    }
    let mut ops = module.pre_order(program);
    ops.retain(|&op| Graph::of(module, op).is_some() || Class::of(module, op).is_some());
    let mut stands_for = HashMap::<ValueId, ValueId>::default();
    for &op in &ops {
        let values = Graph::of(module, op).map_or(&module[op].operands[..], Graph::yielded);
        if values.len() != module[op].results().len() {
            let message = match Graph::of(module, op) {
                Some(_) => "cannot optimise a graph that does not yield its results",
                None => {
                    "cannot optimise an e-graph that holds choices; give the plain program, \
                         or use equivalence-select-dag and equivalence-extract"
                }
            };
            return Err(module.error_at(op, message));
        }
        stands_for.extend(module[op].results().iter().copied().zip(values.iter().copied()));
    }
    for &op in &ops {
        for &result in module[op].results() {
            let chain = std::iter::successors(Some(result), |it| stands_for.get(it).copied());
            let chain: Vec<_> = chain.take(stands_for.len() + 1).collect();
            let (&end, links) = chain.split_last().expect("a chain has its first value");
            if stands_for.contains_key(&end) {
                return Err(module.error_at(op, "this class holds only classes that hold no value"));
            }
            stands_for.extend(links.iter().map(|&link| (link, end)));
        }
    }
    for &op in &ops {
        if let Some(graph) = Graph::of(module, op) {
            let inner = module.ops(graph.body()).filter(|&it| Some(it) != graph.terminator());
            for inner in inner.collect::<Vec<_>>() {
                transaction.move_op(module, inner, Position::Before(op));
            }
        }
        transaction.remove(module, op);
    }
    if !ops.is_empty() {
        transaction.replace_uses(module, program, |value| stands_for.get(&value).copied());
    }
    Ok(())
}
