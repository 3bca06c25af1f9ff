//! Warnings about choices that did not go as the costs alone would have it.

use super::candidates::Candidates;
use super::placement::Placement;
use crate::explain::Origin;
use crate::extract::NodeId;
use crate::ir::Name;

/// What a warning is about. A run warns once of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Refusal(Refusal),
    GuessedCost(Name),
}

/// Why a cheaper form was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Refusal {
    Poison,
    Trap,
    Validity,
}

pub(crate) type Warning = (Topic, String);

/// The name and the place of the op at a position.
fn op_at(candidates: &Candidates<'_>, position: u32) -> String {
    let op = &candidates.module[candidates.unit.outline.sites[position as usize].op];
    let place = Origin::of(candidates.module.source(), op.span).map(|it| format!(" at {it}"));
    format!("'{}'{}", op.name, place.unwrap_or_default())
}

/// Says that a value did not get the term with a node in it.
pub(super) fn refusal(
    candidates: &Candidates<'_>,
    why: Refusal,
    original: usize,
    node: NodeId,
) -> Warning {
    let op = op_at(candidates, candidates.input.originals[original].position);
    let form =
        candidates.head(node).as_op().map_or(String::new(), |it| format!(" with '{}'", it.name));
    let reason = match why {
        Refusal::Poison => "could be poison where the input is not",
        Refusal::Trap => "could trap where the input does not",
        Refusal::Validity => "would not be a valid operand there",
    };
    (Topic::Refusal(why), format!("{op} did not get its cheaper form{form}, since that {reason}"))
}

/// The ops that nothing prices, and that came into the program or lost to another.
pub(super) fn guessed_costs(candidates: &Candidates<'_>, placement: &Placement) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for instance in
        placement.instances.chunk_by(|one, other| one.node == other.node).map(|it| &it[0])
    {
        let homes = candidates.homes(candidates.graph.class(instance.node)).iter();
        let rivals = homes.map(|&it| candidates.node_of(it)).filter(|&it| it != instance.node);
        for node in rivals.flat_map(|rival| [rival, instance.node]).chain(
            candidates.nodes[instance.node.index()].original.is_none().then_some(instance.node),
        ) {
            if let Some(op) =
                candidates.head(node).as_op().filter(|_| candidates.facts(node).is_cost_guessed)
            {
                let (name, cost, at) = (
                    &op.name,
                    candidates.nodes[node.index()].cost,
                    op_at(candidates, instance.position),
                );
                let text = format!(
                    "nothing prices '{name}', and the guess of {cost} decided the form of {at}; give it a cost in a cost file"
                );
                warnings.push((Topic::GuessedCost(name.clone()), text));
                break;
            }
        }
    }
    warnings
}
