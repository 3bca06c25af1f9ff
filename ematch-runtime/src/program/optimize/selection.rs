//! Choosing a cheap term for each use, such that the program does all that the input did.
//!
//! Selection first ignores safety. If a use then gets a term that cannot serve it, the classes below
//! lose their unsafe members and are selected again. Where that does not help, two values of one
//! class need different terms, and the op of one of them must be *pinned*: kept out of the e-graph.

use super::anchors::Mobility;
use super::candidates::Candidates;
use super::poison::OpKey;
use super::prices::PRICE_OF_COST;
use super::remarks::{self, Refusal, Warning};
use super::terms::{Safety, Terms};
use crate::extract::{ClassId, Role, Selection};
use crate::hash::{HashMap, HashSet};
use crate::ir::{OpId, Requirement, Trait};

/// How often the classes at fault are restricted before ops are pinned.
const REPAIRS: usize = 3;

/// The pinned ops.
pub(super) type Pins = HashSet<OpId>;

/// A use of the unit, as selection sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub original: usize,
    /// The point at which the value must be there.
    pub position: u32,
    pub requirement: Option<Requirement>,
    /// Whether the value is a leaf that stays, since the term of its class cannot serve.
    pub keeps_leaf: bool,
}

/// The needs of a unit's uses, in their order.
pub(super) fn needs(candidates: &Candidates<'_>) -> Vec<Need> {
    let (module, unit) = (candidates.module, candidates.unit);
    let (mut holder, mut inner) = (None, HashMap::default());
    let mut needs = Vec::with_capacity(unit.uses.len());
    for (it, &original) in unit.uses.iter().zip(&candidates.input.used) {
        let site = &unit.outline.sites[it.position as usize];
        let requirement = match it.operand {
            Some(number) => candidates.requirement(site.op, number as usize),
            None => {
                if holder.replace(site.op) != Some(site.op) {
                    inner.clear();
                    for &op in &module.pre_order(site.op)[1..] {
                        let operands = module[op].operands.iter().enumerate();
                        inner.extend(operands.filter_map(|(number, &it)| {
                            Some((it, candidates.requirement(op, number)?))
                        }));
                    }
                }
                inner.get(&it.value).copied()
            }
        };
        // Code that never runs may use any value, so that is computed where it was.
        let never_runs = site.scope.is_none();
        let position = match never_runs {
            true => candidates.position_of(original),
            false => point_before(candidates, it.position),
        };
        let keeps_leaf = never_runs && candidates.leaf(original).is_some();
        needs.push(Need { original, position, requirement, keeps_leaf });
    }
    needs
}

/// The last point at which an operand of an op can be computed. That is in the dominator if the op
/// must begin its block, as one without a description may.
fn point_before(candidates: &Candidates<'_>, position: u32) -> u32 {
    let (module, outline) = (candidates.module, &candidates.unit.outline);
    let must_begin = || {
        let description = module.dialects().op(&module[outline.sites[position as usize].op].name);
        description.is_none_or(|it| it.has_trait(Trait::BeginsBlock))
    };
    let scope = outline.scope_at(position).filter(|it| it.start == position && !it.is_entry);
    scope.filter(|_| must_begin()).and_then(|it| it.entered_from).unwrap_or(position)
}

/// Gives terms that serve all needs, or else the ops to pin: only the lowest of those that have no
/// safe term, unless `pins_all` is set.
pub(super) fn select(
    candidates: &mut Candidates<'_>,
    safety: &mut Safety,
    needs: &mut [Need],
    pins_all: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Terms, Pins> {
    let roots: Vec<_> = needs.iter().map(|need| candidates.class_of(need.original)).collect();
    let program: Vec<_> =
        candidates.definitions_first.iter().map(|&it| candidates.node_of(it)).collect();
    // The price of the first selection if it was refused, and why.
    let (mut repairs, mut refused) = (0, None);
    loop {
        let selection = Selection::improving(&candidates.graph, &roots, &program);
        let terms = Terms::new(candidates, safety, selection, &roots);
        let mut unserved = Vec::new();
        for (number, need) in needs.iter().enumerate() {
            if !terms.serves(
                candidates,
                &mut safety.poison,
                need.original,
                need.position,
                need.requirement,
            ) {
                unserved.push(number);
            }
        }
        let (leaves, unserved): (Vec<_>, Vec<_>) =
            unserved.into_iter().partition(|&it| candidates.leaf(needs[it].original).is_some());
        if unserved.is_empty() {
            leaves.into_iter().for_each(|number| needs[number].keeps_leaf = true);
            let price = || terms.selection.dag_cost(&candidates.graph, &roots);
            let cheaper =
                refused.filter(|&(first, _)| first + u128::from(PRICE_OF_COST / 2) < price());
            warnings.extend(cheaper.and_then(|(_, warning)| warning));
            let pins = merged_tags(candidates, &terms);
            return if pins.is_empty() { Ok(terms) } else { Err(pins) };
        }
        let (_, warning) = refused.get_or_insert_with(|| {
            (
                terms.selection.dag_cost(&candidates.graph, &roots),
                refusal(candidates, safety, &terms, needs[unserved[0]]),
            )
        });
        if ban_unsafe_nodes(candidates, safety, &terms) {
            continue;
        }
        if repairs == REPAIRS {
            warnings.extend(warning.take());
            let unserved = unserved.into_iter().map(|number| needs[number]).collect();
            return Err(blame(candidates, safety, terms.selection, unserved, pins_all));
        }
        repairs += 1;
        let classes = unserved.iter().map(|&number| roots[number]).chain(terms.overstepping);
        safety.poison.restrict(&mut candidates.graph, classes.collect());
    }
}

/// Why the terms cannot serve a need, unless only because a value comes too late.
fn refusal(
    candidates: &Candidates<'_>,
    safety: &mut Safety,
    terms: &Terms,
    need: Need,
) -> Option<Warning> {
    let class = candidates.class_of(need.original);
    let nodes = terms.selection.needed(&candidates.graph, &[class]);
    let cannot_run =
        |&node: &_| matches!(safety.anchors.mobility(candidates, node), Mobility::Like([]));
    let unsafe_node = nodes.iter().copied().find(cannot_run).map(|node| (Refusal::Trap, node));
    let unsafe_node = unsafe_node
        .or_else(|| Some((Refusal::Poison, *nodes.iter().find(|&&it| safety.poison.forbids(it))?)));
    if let Some((why, node)) = unsafe_node {
        return Some(remarks::refusal(
            candidates,
            why,
            candidates.root_of(node).unwrap_or(need.original),
            node,
        ));
    }
    if terms.serves(candidates, &mut safety.poison, need.original, need.position, None) {
        return Some(remarks::refusal(
            candidates,
            Refusal::Validity,
            need.original,
            *nodes.last()?,
        ));
    }
    let is_spoiled = |original: &usize| {
        let is_available = terms
            .availability(candidates.class_of(*original))
            .contains(candidates.position_of(*original));
        is_available && !terms.refines(candidates, &mut safety.poison, *original)
    };
    let original = candidates
        .input
        .computed
        .iter()
        .copied()
        .find(is_spoiled)
        .filter(|_| !candidates.input.has_facts_of_branches)?;
    Some(remarks::refusal(
        candidates,
        Refusal::Poison,
        original,
        terms.selection.node(candidates.class_of(original))?,
    ))
}

/// Bans the nodes that no selection may have. Returns whether the terms had one.
fn ban_unsafe_nodes(candidates: &mut Candidates<'_>, safety: &Safety, terms: &Terms) -> bool {
    let is_unsafe = |&node: &_| {
        safety.poison.forbids(node)
            || matches!(safety.anchors.mobility(candidates, node), Mobility::Like([]))
    };
    let had_one = terms.nodes.iter().any(is_unsafe);
    for node in candidates.graph.allowed_nodes().filter(is_unsafe).collect::<Vec<_>>() {
        candidates.graph.set_role(node, Role::Banned);
    }
    had_one
}

/// The ops to pin so that some needs can be served.
fn blame(
    candidates: &Candidates<'_>,
    safety: &mut Safety,
    selection: Selection,
    unserved: Vec<Need>,
    pins_all: bool,
) -> Pins {
    let classes: Vec<ClassId> = candidates.graph.classes().collect();
    let terms = Terms::new(candidates, safety, selection, &classes);
    let mut is_at_fault = |original: usize| {
        let position = candidates.position_of(original);
        candidates.leaf(original).is_none()
            && !terms.serves(candidates, &mut safety.poison, original, position, None)
    };
    let mut stack: Vec<_> = unserved.iter().map(|need| need.original).collect();
    let (mut pins, mut is_seen) = (Pins::default(), vec![false; candidates.input.originals.len()]);
    while let Some(original) = stack.pop() {
        if std::mem::replace(&mut is_seen[original], true) {
            continue;
        }
        let before = stack.len();
        let operands = candidates.operands_of(original).iter();
        stack.extend(operands.filter(|&&it| is_at_fault(it)));
        if stack.len() == before || pins_all {
            pins.insert(candidates.op_of(original));
        }
    }
    pins
}

/// The ops with discardable attributes that the terms would merge with an op that has others.
fn merged_tags(candidates: &Candidates<'_>, terms: &Terms) -> Pins {
    let mut pins = Pins::default();
    for &chosen in &terms.nodes {
        let new = &candidates.facts(chosen).tags;
        for &original in candidates.homes(candidates.graph.class(chosen)) {
            let node = candidates.node_of(original);
            let old = &candidates.facts(node).tags;
            let are_both_tagged = !old.is_empty() && !new.is_empty();
            if old != new
                && (are_both_tagged || OpKey::of(candidates, node) == OpKey::of(candidates, chosen))
            {
                let tagged = if old.is_empty() {
                    candidates.nodes[chosen.index()].original
                } else {
                    Some(original)
                };
                pins.extend(tagged.map(|it| candidates.op_of(it)));
            }
        }
    }
    pins
}
