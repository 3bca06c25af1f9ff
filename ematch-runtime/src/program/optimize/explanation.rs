//! Why the operands that an edit changes are what they were.

use smallvec::SmallVec;

use super::candidates::Candidates;
use super::placement::Placement;
use super::poison::PoisonGuard;
use super::terms::Terms;
use crate::egraph::Graph;
use crate::engine::{Head, OpHead};
use crate::explain::{Explanation, Origin, Proofs, TermId, Trace};
use crate::rules::RuleInfo;

/// It is `None` if only the places of ops have changed.
pub(super) fn explain_changes(
    candidates: &Candidates<'_>,
    (poison, terms, placement): (&PoisonGuard, &Terms, &Placement),
    (trace, egraph): (&Trace, &Graph),
    rules: &[RuleInfo],
) -> Option<Explanation> {
    let (module, unit, graph) = (candidates.module, candidates.unit, &candidates.graph);
    // An op that loses its flags may have a head that the graph never held.
    let heads = &mut candidates.heads.clone();
    let mut proofs = Proofs::replay(trace, heads);
    let mut chosen = vec![TermId::NONE; graph.class_count()];
    for &node in &terms.nodes {
        let candidate = candidates.nodes[node.index()];
        let operands: SmallVec<[_; 4]> =
            graph.children(node).iter().map(|it| chosen[it.index()]).collect();
        let imported = egraph.node(candidate.node).map_or(candidate.head, |it| it.head);
        chosen[graph.class(node).index()] = match candidates.head(node) {
            Head::Leaf(_) => proofs.node(candidate.node),
            Head::Op(_) if candidates.facts(node).is_assumption => proofs.node(candidate.node),
            Head::Op(op) if poison.changes_flags(node) => {
                let properties = poison.properties(candidates, node);
                let plain = heads.intern(Head::Op(OpHead { properties, ..op.clone() }));
                let terms = [imported, plain].map(|head| proofs.op(head, &operands, heads));
                proofs.drop_flags(terms);
                terms[1]
            }
            _ => proofs.op(imported, &operands, heads),
        };
    }
    let mut claims = Vec::new();
    for ((it, &original), slot) in
        unit.uses.iter().zip(&candidates.input.used).zip(&placement.slots)
    {
        let terms = [proofs.class(it.class), chosen[candidates.class_of(original).index()]];
        if slot.is_some() && terms[0] != terms[1] {
            let op = &module[unit.outline.sites[it.position as usize].op];
            let what =
                it.operand.map_or("a captured value".into(), |number| format!("operand {number}"));
            let place = Origin::of(module.source(), op.span).map(|it| format!(" at {it}"));
            claims.push((format!("{what} of {}{}", op.name, place.unwrap_or_default()), terms));
        }
    }
    (!claims.is_empty()).then(|| proofs.explain(claims, rules, heads))
}
