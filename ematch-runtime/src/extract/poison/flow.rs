//! How poison passes through each node of a model, and what the original allows it.

use super::baseline::{Baseline, Source};
use super::identity::{Behaviour, Identities};
use super::sets::{Set, Sets};
use crate::extract::flat::{ClassId, NodeId};
use crate::extract::model::{Meaning, Model};
use crate::ir::{Effects, Module, OpId, ValueId};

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
    pub(super) identities: Identities,
    pub(super) baseline: Baseline,
}

impl FlowReader<'_> {
    /// Gives nothing for a node that must not be chosen.
    pub(super) fn flow(&mut self, node: NodeId) -> Option<Flow> {
        match self.model.meaning(node) {
            Meaning::Step(_) => Some(Flow::default()),
            Meaning::Input(value) => Some(self.opaque(value)),
            Meaning::Result(value) if self.is_opaque(value) => Some(self.opaque(value)),
            Meaning::Same | Meaning::Result(_) => Some(Flow { passed: 1, ..Flow::default() }),
            Meaning::Op(op) => self.op_flow(op),
        }
    }

    /// Limits each operand of an op of the original to the sources that it had there.
    pub(super) fn original_limits(&mut self, op: OpId) -> Vec<Limit> {
        if !self.original.contains(op) {
            return Vec::new();
        }
        let pairs = self.saturated[op].operands.iter().zip(&self.original[op].operands);
        pairs.map(|(&new, &old)| (self.model.class(new), self.baseline.reaching(old))).collect()
    }

    fn op_flow(&mut self, id: OpId) -> Option<Flow> {
        let op = &self.saturated[id];
        let mut flow = Flow { passed: op.operands.len(), ..Flow::default() };
        match self.identities.behaviour(self.saturated, id) {
            Behaviour::Opaque => {
                let result = op.results().first().map(|&result| self.opaque(result));
                return Some(Flow {
                    limits: self.original_limits(id),
                    ..result.unwrap_or_default()
                });
            }
            Behaviour::Total => {}
            Behaviour::Partial(key) => flow.own = self.baseline.source(&Source::Op(key))?,
            Behaviour::Unknown => {
                let class =
                    op.results().first().map(|&it| Source::Class(self.identities.class(it)));
                flow.own = class.and_then(|it| self.baseline.source(&it)).unwrap_or_default();
            }
            // A `select` that the original lacks is taken to pass on the poison of both arms.
            Behaviour::Select { key, is_swapped } => {
                if let Some(arms) = self.baseline.arms(&key, is_swapped) {
                    let classes = op.operands[1..].iter().map(|&arm| self.model.class(arm));
                    let own = self.baseline.source(&Source::Op(key))?;
                    flow = Flow { own, passed: 1, limits: classes.zip(arms).collect() };
                }
            }
        }
        if self.saturated.effects(id) == Effects::MayTrap {
            flow.limits = self.trap_limits(id)?;
        }
        Some(flow)
    }

    /// An op of the original stays anchored where it ran. A new one must be unable to trap.
    fn trap_limits(&mut self, op: OpId) -> Option<Vec<Limit>> {
        if self.original.contains(op) {
            return Some(self.original_limits(op));
        }
        let is_safe = self.identities.is_safe_division(self.saturated, op);
        is_safe.then(|| vec![(self.model.class(self.saturated[op].operands[1]), Set::EMPTY)])
    }

    fn is_opaque(&self, value: ValueId) -> bool {
        let behaviour = |op| self.identities.behaviour(self.saturated, op);
        self.saturated.defining_op(value).map(behaviour) == Some(Behaviour::Opaque)
    }

    fn opaque(&mut self, value: ValueId) -> Flow {
        Flow { own: self.baseline.reaching(value), ..Flow::default() }
    }
}
