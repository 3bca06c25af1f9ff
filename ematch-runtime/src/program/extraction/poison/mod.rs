//! Keeping a selection from spreading poison or running an op that traps.
//!
//! Members of a class are equal only while no operand is poison: `(a + b) - (a + c)` is `b - c`,
//! but a poison `a` spoils the one and not the other. So each value gets the set of *sources* of
//! poison that it depends on. Where poison can do harm, in an operand of a terminator or of an op
//! with effects, regions or traps, that set must lie within the one that the operand had in the
//! original. Where it does not, the classes below are cut down to their leanest members.

mod baseline;
mod behaviour;
mod flags;
mod flow;
mod identity;
mod sets;
mod traps;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use baseline::Baseline;
use behaviour::Behaviours;
pub(crate) use behaviour::InRules;
pub(super) use flags::drop_flags;
use flow::{Flow, FlowReader, Limit};
use identity::Identities;
use sets::{Set, Sets};

use super::model::Model;
use super::unit::{Placement, Unit};
use crate::extract::{ClassId, Graph, NodeId, Role, Selection};
use crate::ir::Module;

/// A reason not to believe an e-graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// A division always traps, and anything follows from its result.
    AlwaysTraps,
    /// Two different constants are in one e-class.
    Constants,
}

pub(super) struct PoisonGuard {
    sets: Sets,
    /// One for each node.
    flows: Vec<Flow>,
    /// Those on the operands of ops outside the graphs.
    limits: Vec<Limit>,
    /// For each class, the sources of its leanest term. Found when first needed.
    leanest: Option<Vec<Set>>,
}

impl PoisonGuard {
    /// Bans the nodes that bring a source or a trap that the original lacks.
    /// It fails if the rules may have proved something false.
    ///
    /// `saturated` must come from a copy of `original`, so that an id means the same in both.
    pub(super) fn new(
        original: &Module,
        saturated: &Module,
        unit: &Unit,
        model: &mut Model,
        in_rules: InRules<'_>,
    ) -> Result<Self, Doubt> {
        let identities = Identities::new(saturated, unit);
        if identities.has_clash {
            return Err(Doubt::Constants);
        }
        let mut anchored = unit.sites.iter().filter(|site| site.placement == Placement::Anchored);
        if anchored.any(|site| traps::always_traps(saturated, site.op, &identities)) {
            return Err(Doubt::AlwaysTraps);
        }
        let mut known = Behaviours { identities, in_rules };
        let baseline = Baseline::new(original, saturated, unit, &mut known);
        let forerunners = traps::forerunners(original, saturated, unit, &known.identities);
        let mut reader = FlowReader { original, saturated, model, known, baseline, forerunners };
        let flows: Vec<_> = model.graph.nodes().map(|node| reader.flow(node)).collect();
        let outside = unit.sites.iter().filter(|site| site.placement == Placement::Outside);
        let limits = outside.flat_map(|site| reader.limits_like(site.op, site.op)).collect();
        let sets = reader.baseline.sets;
        for (node, _) in model.graph.nodes().zip(&flows).filter(|(_, flow)| flow.is_none()) {
            model.graph.set_role(node, Role::Banned);
        }
        let flows = flows.into_iter().map(Option::unwrap_or_default).collect();
        Ok(Self { sets, flows, limits, leanest: None })
    }

    /// Whether a node may be chosen only without the flags of its op.
    pub(super) fn drops_flags(&self, node: NodeId) -> bool {
        self.flows[node.index()].drops_flags
    }

    /// The classes that depend on more than they may, with this selection.
    pub(super) fn violations(&mut self, model: &Model, selection: &Selection) -> Vec<ClassId> {
        let graph = &model.graph;
        let mut sources = vec![Set::EMPTY; graph.class_count()];
        let mut limits = self.limits.clone();
        for node in selection.needed(graph, &model.roots) {
            let flow = &self.flows[node.index()];
            sources[graph.class(node).index()] =
                flow.sources(graph.children(node), &sources, &mut self.sets);
            limits.extend(&flow.limits);
        }
        limits.retain(|&(class, limit)| !self.sets.is_subset(sources[class.index()], limit));
        limits.into_iter().map(|(class, _)| class).collect()
    }

    /// Bans members until each of these classes, whatever is chosen, depends on no more than its
    /// leanest term does. That term stays.
    pub(super) fn restrict(&mut self, graph: &mut Graph, mut classes: Vec<ClassId>) {
        let Self { sets, flows, leanest, .. } = self;
        let leanest = leanest.get_or_insert_with(|| leanest_terms(graph, flows, sets));
        let members = graph.members();
        let mut seen = vec![false; graph.class_count()];
        while let Some(class) = classes.pop() {
            if std::mem::replace(&mut seen[class.index()], true) {
                continue;
            }
            for &node in members.get(class.index()) {
                let flow = &flows[node.index()];
                let sources = flow.sources(graph.children(node), leanest, sets);
                if sets.is_subset(sources, leanest[class.index()]) {
                    classes.extend(&graph.children(node)[..flow.passed]);
                } else {
                    graph.set_role(node, Role::Banned);
                }
            }
        }
    }
}

/// For each class, the sources of a term that has few, found from the leaves up, fewest first.
fn leanest_terms(graph: &Graph, flows: &[Flow], sets: &mut Sets) -> Vec<Set> {
    let users = graph.users(graph.allowed_nodes());
    let mut waiting = graph.child_counts();
    let mut leanest = vec![Set::EMPTY; graph.class_count()];
    let mut is_settled = vec![false; graph.class_count()];
    let mut ready: Vec<_> = graph.allowed_nodes().filter(|it| waiting[it.index()] == 0).collect();
    let mut queue = BinaryHeap::new();
    loop {
        for node in ready.drain(..) {
            let sources = flows[node.index()].sources(graph.children(node), &leanest, sets);
            queue.push(Reverse((sets.len(sources), node, sources)));
        }
        let Some(Reverse((_, node, sources))) = queue.pop() else { return leanest };
        let class = graph.class(node).index();
        if !std::mem::replace(&mut is_settled[class], true) {
            leanest[class] = sources;
            for &user in users.get(class) {
                waiting[user.index()] -= 1;
                ready.extend((waiting[user.index()] == 0).then_some(user));
            }
        }
    }
}
