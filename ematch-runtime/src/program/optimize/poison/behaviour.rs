//! When the result of a node is poison.

use smallvec::SmallVec;

use crate::arith::{Int, NARROW_INDEX, Scalar};
use crate::engine::Head;
use crate::extract::{ClassId, NodeId};
use crate::hash::HashMap;
use crate::ir::{Dictionary, Poison, PropertyKind};
use crate::program::optimize::candidates::Candidates;

/// An op up to equality of its operands. On defined operands, ops with one key behave alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::program::optimize) struct OpKey {
    identity: usize,
    pub(super) operands: SmallVec<[ClassId; 4]>,
}

impl OpKey {
    pub fn of(candidates: &Candidates<'_>, node: NodeId) -> Self {
        Self::with_operands(candidates, node, candidates.graph.children(node).into())
    }

    pub fn with_operands(
        candidates: &Candidates<'_>,
        node: NodeId,
        mut operands: SmallVec<[ClassId; 4]>,
    ) -> Self {
        let facts = candidates.facts(node);
        if facts.is_commutative {
            operands.sort_unstable();
        }
        Self { identity: facts.identity, operands }
    }
}

/// When a node's result is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Behaviour {
    /// For reasons of its own.
    Leaf,
    /// An assumption counts as a source, so that a term which relies on it can stand only for the
    /// values that were computed under it.
    Assumption,
    /// If an operand is.
    Total,
    /// Also for some defined operands.
    Partial,
    /// If an operand is, and at times that only the rules know: they answer for the ops they name.
    VouchedFor,
    /// If the condition or the chosen arm is.
    Select,
    /// Nobody knows: it may hide the poison of an operand, as `vector.extract` does.
    Unknown,
}

impl Behaviour {
    pub(super) fn of(candidates: &Candidates<'_>, node: NodeId) -> Self {
        match Self::without_flags(candidates, node) {
            Self::Total | Self::VouchedFor if candidates.facts(node).has_flags => Self::Partial,
            behaviour => behaviour,
        }
    }

    /// How a node would behave if it had no flags.
    pub(super) fn without_flags(candidates: &Candidates<'_>, node: NodeId) -> Self {
        let (facts, operands) = (candidates.facts(node), candidates.graph.children(node));
        match facts.poison {
            Poison::Operands => Self::Total,
            Poison::Select if operands.len() == 3 => Self::Select,
            Poison::Shift if shift_amount(candidates, node).is_some() => Self::Total,
            Poison::Shift | Poison::Partial => Self::Partial,
            _ if facts.is_assumption => Self::Assumption,
            _ if facts.is_vouched_for => Self::VouchedFor,
            _ => match candidates.head(node) {
                Head::Leaf(_) => Self::Leaf,
                // One result of an unknown op may be poison without the others.
                Head::Projection(..) => match candidates.homes(operands[0]).first() {
                    Some(&op) if Self::of(candidates, candidates.node_of(op)) == Self::Unknown => {
                        Self::Unknown
                    }
                    _ => Self::Total,
                },
                _ => Self::Unknown,
            },
        }
    }
}

/// The amount of a shift, if it is a constant below the width on every target.
fn shift_amount(candidates: &Candidates<'_>, shift: NodeId) -> Option<u32> {
    let bits = candidates.integer(*candidates.graph.children(shift).last()?)?.shift_amount()?;
    (bits < NARROW_INDEX || !candidates.facts(shift).is_index).then_some(bits)
}

/// For a class that holds `xori(c, true)`, that of `c`. No chain of them is a cycle.
pub(super) struct Negations(HashMap<ClassId, ClassId>);

impl Negations {
    pub(super) fn new(candidates: &Candidates<'_>) -> Self {
        let (graph, mut negated) = (&candidates.graph, HashMap::default());
        let is_true =
            |class| candidates.integer(class).is_some_and(|it| it.width() == 1 && it.is_one());
        for node in graph.nodes() {
            let (&[left, right], result) = (graph.children(node), graph.class(node)) else {
                continue;
            };
            for (value, mask) in [(left, right), (right, left)] {
                if is_true(mask)
                    && candidates.facts(node).is_arithmetic("arith.xori")
                    && value != result
                    && !negated.contains_key(&value)
                {
                    negated.entry(result).or_insert(value);
                }
            }
        }
        Self(negated)
    }

    /// `select(!c, a, b)` gets the key of `select(c, b, a)`. The flag says whether that happened.
    pub(super) fn select_key(&self, candidates: &Candidates<'_>, select: NodeId) -> (OpKey, bool) {
        let mut key = OpKey::of(candidates, select);
        let Some(&condition) = self.0.get(&key.operands[0]) else { return (key, false) };
        key.operands[0] = condition;
        key.operands.swap(1, 2);
        (key, true)
    }
}

/// Whether `old`, a node of the same class as `new`, breaks its flags whenever `new` does.
pub(super) fn flags_follow_from(candidates: &Candidates<'_>, old: NodeId, new: NodeId) -> bool {
    let [(Some((old_name, old_flags)), before), (Some((new_name, new_flags)), after)] =
        [old, new].map(|it| (&candidates.facts(it).arithmetic, candidates.graph.children(it)))
    else {
        return false;
    };
    if let Some(flags) = new_flags.get("fastmath") {
        // These flags speak of the operands and the result alone.
        let is_finite = |class| {
            candidates.number(class).and_then(Scalar::as_float).is_some_and(|it| it.is_finite())
        };
        return old_flags.get("fastmath") == Some(flags)
            && after.iter().all(|&operand| before.contains(&operand) || is_finite(operand));
    }
    let ("arith.muli", "arith.shli", &[value, _]) = (old_name.as_str(), new_name.as_str(), after)
    else {
        return false;
    };
    // A shift into the sign bit overflows for other operands than the product does.
    let is_power = |factor: &Int| {
        let width = if candidates.facts(new).is_index { NARROW_INDEX } else { factor.width() };
        let bits = shift_amount(candidates, new).filter(|bits| bits + 1 < width);
        bits.is_some() && factor.exact_log2() == bits
    };
    let is_product = |[left, right]: [usize; 2]| {
        before[left] == value && candidates.integer(before[right]).is_some_and(is_power)
    };
    old_flags == new_flags && [[0, 1], [1, 0]].into_iter().any(is_product)
}

/// The properties of a new node with the fast-math flags that it shares with an old one, less those
/// that can make poison. It is `None` if that leaves no flag.
pub(super) fn shared_fast_math(
    candidates: &Candidates<'_>,
    old: NodeId,
    new: NodeId,
) -> Option<Dictionary> {
    let [(_, old_flags), (name, new_flags)] =
        [candidates.facts(old).arithmetic.as_ref()?, candidates.facts(new).arithmetic.as_ref()?];
    let dialects = candidates.module.dialects();
    let PropertyKind::Enum(flags) = &dialects.op(name)?.property("fastmath")?.kind else {
        return None;
    };
    let [old_bits, new_bits] = [old_flags, new_flags].map(|it| flags.value(it.get("fastmath")?));
    let shared = old_bits? & new_bits? & !flags.value(&flags.attribute("nnan,ninf")?)?;
    let mut properties = new_flags.clone();
    properties.insert("fastmath", flags.attribute_for(Some(shared).filter(|&it| it != 0)?)?);
    dialects.op(&candidates.head(new).as_op()?.name)?.arithmetic()?.from_arith(&properties)
}
