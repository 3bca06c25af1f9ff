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
/// say when, the rules answer for the ops that they put in one class.
type Trap = (Hazard, Option<ClassId>, SmallVec<[ClassId; 2]>);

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
        for (number, original) in candidates.originals.iter().enumerate() {
            if candidates.facts(original.node).hazard != Hazard::None {
                anchors.entry(trap(candidates, original.node)).or_default().push(number);
            }
        }
        Self(anchors)
    }

    pub fn mobility<'a>(&'a self, candidates: &'a Candidates<'_>, node: NodeId) -> Mobility<'a> {
        let candidate = &candidates.nodes[node.index()];
        match (candidates.facts(node).hazard, constant_divisor(candidates, node)) {
            (Hazard::None, _) => Mobility::Anywhere,
            (_, Some((divisor, number, is_signed)))
                if !(number.is_zero() || is_signed && number.is_all_ones()) =>
            {
                Mobility::UnlessPoison(divisor)
            }
            (Hazard::Undescribed, _) if candidate.original.is_none() => {
                let leaves = candidates.unit.leaves.len();
                let earlier = candidates.originals[leaves..]
                    .partition_point(|it| it.position < candidate.origin);
                let root = candidates.originals.get(leaves + earlier);
                Mobility::Instead(
                    root.map_or(&[], |it| candidates.homes(candidates.graph.class(it.node))),
                )
            }
            _ => Mobility::Like(self.0.get(&trap(candidates, node)).map_or(&[], |anchors| anchors)),
        }
    }
}

fn trap(candidates: &Candidates<'_>, node: NodeId) -> Trap {
    let (graph, hazard) = (&candidates.graph, candidates.facts(node).hazard);
    let class = (!matches!(hazard, Hazard::Division { .. })).then(|| graph.class(node));
    (hazard, class, graph.children(node).into())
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
