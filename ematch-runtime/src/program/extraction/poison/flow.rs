//! How poison passes through each node of a model, and what the original allows it.

use super::baseline::{Baseline, Source};
use super::behaviour::{Behaviour, Behaviours};
use super::identity::Key;
use super::sets::{Set, Sets};
use super::{flags, traps};
use crate::extract::{ClassId, NodeId};
use crate::hash::HashMap;
use crate::ir::{CREATED, Effects, Module, OpId, ValueId};
use crate::program::extraction::model::{Meaning, Model};

/// A class, and the sources on which it may depend.
pub(super) type Limit = (ClassId, Set);

/// How a node's sources follow from those of its children.
#[derive(Clone, Debug, Default)]
pub(super) struct Flow {
    own: Set,
    /// How many children, from the first on, pass on their sources.
    pub(super) passed: usize,
    /// What holds of its children if the node is part of the program.
    pub(super) limits: Vec<Limit>,
    /// Whether all this is true of the op only once its flags are off.
    pub(super) drops_flags: bool,
}

impl Flow {
    pub(super) fn sources(&self, children: &[ClassId], of_class: &[Set], sets: &mut Sets) -> Set {
        let passed = children[..self.passed].iter().map(|child| of_class[child.index()]);
        passed.fold(self.own, |all, part| sets.union(all, part))
    }
}

pub(super) struct FlowReader<'a> {
    pub(super) original: &'a Module,
    pub(super) saturated: &'a Module,
    pub(super) model: &'a Model,
    pub(super) known: Behaviours<'a>,
    pub(super) baseline: Baseline,
    pub(super) forerunners: HashMap<OpId, OpId>,
}

impl FlowReader<'_> {
    /// Gives nothing for a node that must not be chosen.
    pub(super) fn flow(&mut self, node: NodeId) -> Option<Flow> {
        match self.model.meaning(node) {
            Meaning::Step(_) => Some(Flow::default()),
            Meaning::Input(value) => Some(self.opaque(value)),
            Meaning::Result(value) => Some(self.result_flow(value)),
            Meaning::Same => Some(Flow { passed: 1, ..Flow::default() }),
            Meaning::Op(op) => self.op_flow(op),
        }
    }

    /// Limits each operand of an op to the sources that it had in an op of the original.
    pub(super) fn limits_like(&mut self, op: OpId, old: OpId) -> Vec<Limit> {
        if !self.original.contains(old) {
            return Vec::new();
        }
        let pairs = self.saturated[op].operands.iter().zip(&self.original[old].operands);
        pairs.map(|(&new, &old)| (self.model.class(new), self.baseline.reaching(old))).collect()
    }

    fn op_flow(&mut self, id: OpId) -> Option<Flow> {
        let op = &self.saturated[id];
        let passing = Flow { passed: op.operands.len(), ..Flow::default() };
        let mut flow = match self.known.of(self.saturated, id) {
            Behaviour::Opaque => {
                let result = op.results().first().map(|&result| self.opaque(result));
                return Some(Flow {
                    limits: self.limits_like(id, id),
                    ..result.unwrap_or_default()
                });
            }
            Behaviour::Total => passing,
            Behaviour::Partial(key) => match self.baseline.source(&Source::Op(key)) {
                Some(own) => Flow { own, ..passing },
                None => self.new_partial(id, passing)?,
            },
            Behaviour::Ruled => Flow { own: self.class_source(id), ..passing },
            Behaviour::Foreign(key) => self.hider(id, key, 0)?,
            // A `select` that the original lacks is taken to pass on the poison of both arms.
            Behaviour::Select { key, .. } => self
                .hider(id, key, 1)
                .unwrap_or(Flow { drops_flags: flags::has_any(self.saturated, id), ..passing }),
        };
        if self.saturated.effects(id) == Effects::MayTrap {
            flow.limits.extend(self.trap_limits(id)?);
        }
        Some(flow)
    }

    /// The flow of a partial op that the original lacks, if only its flags make it partial.
    fn new_partial(&mut self, op: OpId, passing: Flow) -> Option<Flow> {
        let own = match self.known.without_flags(self.saturated, op) {
            Behaviour::Total => Set::EMPTY,
            Behaviour::Ruled => self.class_source(op),
            _ => return None,
        };
        let class = self.known.identities.class(*self.saturated[op].results().first()?);
        let mut equals = self.baseline.partial_ops(class).iter();
        match equals.find(|old| flags::answers_for(old, op, self.saturated, &self.known)).cloned() {
            Some(old) => Some(Flow { own: self.baseline.source(&Source::Op(old))?, ..passing }),
            None => Some(Flow { own, drops_flags: true, ..passing }),
        }
    }

    /// The flow of an op that may hide the poison of all but its first `passed` operands.
    fn hider(&mut self, op: OpId, key: Key, passed: usize) -> Option<Flow> {
        let allowed = self.baseline.hidden(&key)?;
        let limit = |&value: &ValueId| {
            Some((self.model.class(value), *allowed.get(&self.known.identities.class(value))?))
        };
        let limits =
            self.saturated[op].operands[passed..].iter().map(limit).collect::<Option<_>>()?;
        let own = self.baseline.source(&Source::Op(key))?;
        Some(Flow { own, passed, limits, drops_flags: false })
    }

    fn class_source(&mut self, op: OpId) -> Set {
        let class = self.saturated[op].results().first().map(|&it| self.known.identities.class(it));
        class.and_then(|it| self.baseline.source(&Source::Class(it))).unwrap_or_default()
    }

    /// An op of the original stays anchored where it ran. A new one must be unable to trap, or
    /// follow one that would have. The rules answer for an op without a description.
    fn trap_limits(&mut self, op: OpId) -> Option<Vec<Limit>> {
        if self.original.contains(op) {
            Some(self.limits_like(op, op))
        } else if let Some(divisor) =
            traps::safe_divisor(self.saturated, op, &self.known.identities)
        {
            Some(vec![(self.model.class(divisor), Set::EMPTY)])
        } else if let Some(&forerunner) = self.forerunners.get(&op) {
            Some(self.limits_like(op, forerunner))
        } else {
            self.saturated[op].attributes.get(CREATED).map(|_| Vec::new())
        }
    }

    /// One of several results may be poison without the others, unless the op is a known one.
    fn result_flow(&mut self, result: ValueId) -> Flow {
        let op = self.saturated.defining_op(result).expect("a result has an op");
        match self.known.of(self.saturated, op) {
            Behaviour::Opaque | Behaviour::Foreign(_) => self.opaque(result),
            _ => Flow { passed: 1, ..Flow::default() },
        }
    }

    fn opaque(&mut self, value: ValueId) -> Flow {
        Flow { own: self.baseline.reaching(value), ..Flow::default() }
    }
}
