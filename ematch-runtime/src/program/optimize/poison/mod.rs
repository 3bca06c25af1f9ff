//! Keeping a selection from spreading poison.
//!
//! Members of a class are equal only while no operand is poison: `(a + b) - (a + c)` is `b - c`,
//! but a poison `a` spoils the one and not the other. So each term gets the set of *sources* of
//! poison that it depends on, and may stand for a value of the input only if all of them were sure
//! to reach that value.

mod baseline;
mod behaviour;
mod sets;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use baseline::{Baseline, Limit, Source};
pub(super) use behaviour::OpKey;
use behaviour::{Behaviour, Negations, flags_follow_from, shared_fast_math};
pub(super) use sets::Set;
use sets::Sets;

use super::candidates::Candidates;
use crate::extract::{ClassId, Graph, Lists, NodeId, Role};
use crate::ir::Dictionary;

/// So many of a class's originals are asked what they say about another member's poison. More would
/// make the search quadratic.
const ORIGINALS_ASKED: usize = 8;

/// How a node's sources follow from those of its children.
#[derive(Clone, Copy, Debug, Default)]
struct Flow {
    own: Set,
    /// How many children, from the first on, pass on their sources.
    passed: u32,
    flags: Flags,
}

/// What must become of an op's flags for its flow to be true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Flags {
    #[default]
    Kept,
    Dropped,
    /// Only the fast-math flags stay that this node has too, and that cannot make poison.
    SharedWith(NodeId),
}

pub(super) struct PoisonGuard {
    baseline: Baseline,
    /// For each node its flow, or `None` if it can be poison for a reason that the input lacks.
    flows: Vec<Option<Flow>>,
    /// For each node, what the children whose poison it may hide can depend on.
    limits: Lists<Limit>,
    /// For each class, the sources of its leanest term. Found when first needed.
    leanest: Option<Vec<Set>>,
}

impl PoisonGuard {
    pub fn new(candidates: &Candidates<'_>) -> Self {
        let negations = Negations::new(candidates);
        let baseline = Baseline::new(candidates, &negations);
        let mut limits = Lists::with_capacity(candidates.graph.node_count(), 0);
        let flows = candidates.graph.nodes().map(|node| {
            let found = flow(candidates, &baseline, &negations, node);
            limits.push(found.iter().flat_map(|(_, limits)| limits.iter().copied()));
            found.map(|(flow, _)| flow)
        });
        Self { flows: flows.collect(), baseline, limits, leanest: None }
    }

    /// Whether a node can be poison for a reason that the input lacks.
    pub fn forbids(&self, node: NodeId) -> bool {
        self.flows[node.index()].is_none()
    }

    /// Whether a node may be chosen only with fewer flags than its op has.
    pub fn changes_flags(&self, node: NodeId) -> bool {
        self.flows[node.index()].is_some_and(|flow| flow.flags != Flags::Kept)
    }

    /// The properties with which a node's op is to be created.
    pub fn properties(&self, candidates: &Candidates<'_>, node: NodeId) -> Dictionary {
        let op = candidates.head(node).as_op().expect("only an op has properties");
        if let Some(Flow { flags: Flags::SharedWith(root), .. }) = self.flows[node.index()]
            && let Some(properties) = shared_fast_math(candidates, root, node)
        {
            return properties;
        }
        let description =
            candidates.module.dialects().op(&op.name).filter(|_| self.changes_flags(node));
        description
            .map_or_else(|| op.properties.clone(), |it| it.without_poison_flags(&op.properties))
    }

    /// The sources of a node, given those of each class.
    pub fn sources(&mut self, graph: &Graph, node: NodeId, of_class: &[Set]) -> Set {
        sources(self.flows[node.index()], graph.children(node), of_class, &mut self.baseline.sets)
    }

    /// A child of a node that has sources which the input did not hide in that place.
    pub fn overstepping_child(&mut self, node: NodeId, of_class: &[Set]) -> Option<ClassId> {
        let (sets, mut limits) = (&mut self.baseline.sets, self.limits.get(node.index()).iter());
        limits
            .find(|&&(class, limit)| !sets.is_subset(of_class[class.index()], limit))
            .map(|it| it.0)
    }

    /// Whether a term with these sources is poison only when a value of the input is.
    pub fn refines(&mut self, sources: Set, original: usize) -> bool {
        self.baseline.sets.is_subset(sources, self.baseline.reaching[original])
    }

    /// Bans members until each of these classes, whatever is chosen, depends on no more than its
    /// leanest term does. That term stays.
    pub fn restrict(&mut self, graph: &mut Graph, mut classes: Vec<ClassId>) {
        let Self { baseline: Baseline { sets, .. }, flows, leanest, .. } = self;
        let leanest = leanest.get_or_insert_with(|| leanest_terms(graph, flows, sets));
        let members = graph.members();
        let mut seen = vec![false; graph.class_count()];
        while let Some(class) = classes.pop() {
            if std::mem::replace(&mut seen[class.index()], true) {
                continue;
            }
            for &node in members.get(class.index()) {
                let sources = sources(flows[node.index()], graph.children(node), leanest, sets);
                if sets.is_subset(sources, leanest[class.index()]) {
                    classes.extend(graph.children(node));
                } else {
                    graph.set_role(node, Role::Banned);
                }
            }
        }
    }
}

fn sources(flow: Option<Flow>, children: &[ClassId], of_class: &[Set], sets: &mut Sets) -> Set {
    let Flow { own, passed, .. } = flow.unwrap_or_default();
    children[..passed as usize]
        .iter()
        .fold(own, |all, child| sets.union(all, of_class[child.index()]))
}

fn flow<'b>(
    candidates: &Candidates<'_>,
    baseline: &'b Baseline,
    negations: &Negations,
    node: NodeId,
) -> Option<(Flow, &'b [Limit])> {
    let class = candidates.graph.class(node);
    let passing = Flow { passed: candidates.graph.children(node).len() as u32, ..Flow::default() };
    let like = |node| baseline.source(&Source::Op(OpKey::of(candidates, node)));
    let vouched_for = || baseline.source(&Source::Class(class)).map_or(Set::EMPTY, |it| it.0);
    let flow = match Behaviour::of(candidates, node) {
        Behaviour::Total => passing,
        Behaviour::Leaf => {
            Flow { own: baseline.reaching[candidates.nodes[node.index()].original?], ..passing }
        }
        Behaviour::Assumption => {
            Flow { own: baseline.source(&Source::Assumption(node))?.0, ..passing }
        }
        Behaviour::VouchedFor => Flow { own: vouched_for(), ..passing },
        Behaviour::Unknown => {
            return like(node).map(|(own, limits)| (Flow { own, ..Flow::default() }, limits));
        }
        Behaviour::Select => {
            match baseline.source(&Source::Op(negations.select_key(candidates, node).0)) {
                Some((own, limits)) => return Some((Flow { own, passed: 1, ..passing }, limits)),
                // A `select` that the input lacks is taken to pass on the poison of both arms.
                None if candidates.facts(node).has_flags => {
                    Flow { flags: Flags::Dropped, ..passing }
                }
                None => passing,
            }
        }
        Behaviour::Partial => match like(node) {
            Some((own, _)) => Flow { own, ..passing },
            None => {
                let own = match Behaviour::without_flags(candidates, node) {
                    Behaviour::Total => Set::EMPTY,
                    Behaviour::VouchedFor => vouched_for(),
                    _ => return None,
                };
                let originals = candidates.homes(class).iter().take(ORIGINALS_ASKED);
                let equals = originals.map(|&it| candidates.node_of(it));
                match equals.filter(|&old| flags_follow_from(candidates, old, node)).find_map(like)
                {
                    Some((own, _)) => Flow { own, ..passing },
                    None => {
                        let root = candidates.root_of(node).map(|it| candidates.node_of(it));
                        match root
                            .filter(|&it| shared_fast_math(candidates, it, node).is_some())
                            .and_then(|it| Some((it, like(it)?)))
                        {
                            Some((root, (own, _))) => {
                                Flow { own, flags: Flags::SharedWith(root), ..passing }
                            }
                            None => Flow { own, flags: Flags::Dropped, ..passing },
                        }
                    }
                }
            }
        },
    };
    Some((flow, &[]))
}

/// For each class, the sources of a term that has few, found from the leaves up, fewest first.
fn leanest_terms(graph: &Graph, flows: &[Option<Flow>], sets: &mut Sets) -> Vec<Set> {
    let mut leanest = vec![Set::EMPTY; graph.class_count()];
    let users = graph.users(graph.allowed_nodes());
    let mut waiting = graph.child_counts();
    let mut is_settled = vec![false; graph.class_count()];
    let mut ready: Vec<_> = graph.allowed_nodes().filter(|it| waiting[it.index()] == 0).collect();
    let mut queue = BinaryHeap::new();
    loop {
        for node in ready.drain(..) {
            let sources = sources(flows[node.index()], graph.children(node), &leanest, sets);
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
