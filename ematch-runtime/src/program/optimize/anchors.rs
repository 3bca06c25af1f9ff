//! Where the nodes that may trap can run.
//!
//! Such a node runs in the place of an op of the input that would have trapped whenever it does.
//! Those ops are its *anchors*.

use smallvec::SmallVec;

use super::candidates::Candidates;
use super::head_facts::Hazard;
use crate::arith::{Int, NARROW_INDEX};
use crate::extract::{ClassId, NodeId};
use crate::hash::HashMap;

/// Nodes that have one of these in common trap on the same runs. Where the hazard alone does not
/// say when, the number is that of a class, since the rules answer for the ops that they put in one.
/// For a load it is that of the node.
type Trap = (Hazard, usize, SmallVec<[ClassId; 2]>);

/// The originals that may trap, in order of position.
pub(super) struct Anchors(HashMap<Trap, SmallVec<[usize; 1]>>);

/// Where a node can run, if its operands are available.
pub(super) enum Mobility<'a> {
    Anywhere,
    /// Anywhere, provided that this class, a constant divisor, is not poison.
    UnlessPoison(ClassId),
    /// In the place of one of these originals, on operands that refine theirs.
    Like(&'a [usize]),
    /// In the place of one of these originals, which the root of its rule stands for.
    Instead(&'a [usize]),
}

impl Anchors {
    pub fn new(candidates: &Candidates<'_>) -> Self {
        let mut anchors = HashMap::<_, SmallVec<_>>::default();
        for &original in &candidates.input.computed {
            let node = candidates.node_of(original);
            if candidates.facts(node).hazard != Hazard::None {
                anchors.entry(trap(candidates, node)).or_default().push(original);
            }
        }
        Self(anchors)
    }

    pub fn mobility<'a>(&'a self, candidates: &'a Candidates<'_>, node: NodeId) -> Mobility<'a> {
        match (candidates.facts(node).hazard, safe_divisor(candidates, node)) {
            (Hazard::None, _) => Mobility::Anywhere,
            (_, Some(divisor)) => Mobility::UnlessPoison(divisor),
            (Hazard::Undescribed, _) if candidates.nodes[node.index()].original.is_none() => {
                let root = candidates.root_of(node);
                Mobility::Instead(root.map_or(&[], |it| candidates.homes(candidates.class_of(it))))
            }
            _ => Mobility::Like(self.0.get(&trap(candidates, node)).map_or(&[], |anchors| anchors)),
        }
    }
}

fn trap(candidates: &Candidates<'_>, node: NodeId) -> Trap {
    let (graph, facts) = (&candidates.graph, candidates.facts(node));
    let number = match facts.hazard {
        Hazard::Division { .. } => 0,
        Hazard::Load => node.index(),
        _ => graph.class(node).index(),
    };
    (facts.hazard, number, graph.children(node).into())
}

/// The divisor of a division that cannot trap unless that divisor is poison.
pub(super) fn safe_divisor(candidates: &Candidates<'_>, node: NodeId) -> Option<ClassId> {
    let (divisor, number, is_signed) = constant_divisor(candidates, node)?;
    (!(number.is_zero() || is_signed && number.is_all_ones())).then_some(divisor)
}

/// Whether a node is a division that traps on every run that reaches it.
pub(super) fn always_traps(candidates: &Candidates<'_>, node: NodeId) -> bool {
    constant_divisor(candidates, node).is_some_and(|(_, number, is_signed)| {
        let is_least = |&it: &ClassId| candidates.integer(it).is_some_and(Int::is_signed_min);
        number.is_zero()
            || is_signed
                && number.is_all_ones()
                && candidates.graph.children(node).iter().any(is_least)
    })
}

/// A division's divisor, what that is on the narrowest target, and whether it is signed.
fn constant_divisor(candidates: &Candidates<'_>, node: NodeId) -> Option<(ClassId, Int, bool)> {
    let facts = candidates.facts(node);
    let Hazard::Division { divisor, is_signed } = facts.hazard else { return None };
    let divisor = *candidates.graph.children(node).get(divisor)?;
    let number = candidates.integer(divisor)?;
    let width = if facts.is_index { NARROW_INDEX } else { number.width() };
    Some((divisor, number.resize_unsigned(width), is_signed))
}
