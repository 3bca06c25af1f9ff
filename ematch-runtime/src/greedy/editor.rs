//! Changing a module while keeping its use lists, and queuing the ops that each change affects.
//!
//! An erased op loses its operands' uses at once, but stays in the module until [`Editor::sweep`].
//! So whatever a rewriter still holds can be read, and new ops have a root to go in front of.

use std::cell::OnceCell;

use slotmap::{SecondaryMap, SparseSecondaryMap};

use super::uses::{Use, UseLists};
use super::worklist::Worklist;
use crate::hash::HashMap;
use crate::ir::{
    Attribute, BODY, Body, Dictionary, Dominance, Effects, Error, Module, Name, NewOp, OpId,
    Position, Trait, Type, ValueId,
};

/// How many uses of a value are looked at for each erased one. With no bound, an op that uses one
/// value many times would make erasing quadratic. Queuing a producer needlessly does no harm.
const MAX_USES_SEEN: usize = 64;

pub(super) struct Editor<'a> {
    pub(super) module: &'a mut Module,
    pub(super) uses: UseLists,
    pub(super) worklist: Worklist,
    /// The op whose contents are rewritten.
    scope: OpId,
    is_erased: SecondaryMap<OpId, ()>,
    unswept: Vec<OpId>,
    /// The answers of `fault_of`.
    faults: HashMap<TypedOp, Option<String>>,
    /// For each op with regions, how rules see it. It is worked out when one asks.
    bodies: SparseSecondaryMap<OpId, OnceCell<Option<BodyView>>>,
}

/// An op whose body is written out, as rules see it.
pub(super) struct BodyView {
    pub(super) body: Attribute,
    /// Its own operands, and then the values that its body captures.
    pub(super) operands: Vec<ValueId>,
}

/// An op's name, the types of its operands and of its results, and its properties.
type TypedOp = (Name, [Vec<Type>; 2], Dictionary);

/// Whether an op has a property that its description lacks. It may then mean anything, so no rule
/// sees it, and it is neither folded nor merged.
pub(super) fn is_opaque(module: &Module, op: OpId) -> bool {
    let op = &module[op];
    let description = (!op.properties.is_empty()).then(|| module.dialects().op(&op.name));
    description.flatten().is_some_and(|it| it.undescribed_property(&op.properties).is_some())
}

impl<'a> Editor<'a> {
    pub(super) fn new(module: &'a mut Module, scope: OpId) -> Self {
        let mut uses = UseLists::default();
        // The order in which MLIR's parser creates ops, and so their uses.
        for op in module.post_order(scope) {
            uses.add_op(op, &module[op].operands);
        }
        let (worklist, is_erased, unswept, faults, bodies) = Default::default();
        Self { module, uses, worklist, scope, is_erased, unswept, faults, bodies }
    }

    /// What rules see of an op, if it has a body that is written out.
    #[inline]
    pub(super) fn body_view(&self, op: OpId) -> Option<&BodyView> {
        let module = &*self.module;
        let view = || {
            let (properties, captures) = module.has_body(op).then(|| module.body_of(op))??;
            let operands = [&module[op].operands[..], &captures].concat();
            Some(BodyView { body: properties.get(BODY)?.clone(), operands })
        };
        module[op].regions().first()?;
        self.bodies.get(op)?.get_or_init(view).as_ref()
    }

    /// Forgets the views of an op and of those around it.
    fn note_change(&mut self, op: OpId) {
        for op in std::iter::successors(Some(op), |&op| self.module.parent(op)) {
            if !self.module[op].regions().is_empty() {
                self.bodies.insert(op, OnceCell::new());
            }
        }
    }

    /// The ops to rewrite, each after those that it holds.
    pub(super) fn ops(&self) -> Vec<OpId> {
        let mut ops = self.module.post_order(self.scope);
        ops.pop();
        ops
    }

    /// Queues an op and those around it.
    pub(super) fn queue(&mut self, op: OpId) {
        self.note_change(op);
        let outwards = std::iter::successors(Some(op), |&op| self.module.parent(op));
        outwards.take_while(|&op| op != self.scope).for_each(|op| self.worklist.push(op));
    }

    pub(super) fn is_erased(&self, op: OpId) -> bool {
        self.is_erased.contains_key(op)
    }

    /// What is wrong with an op that a rule is about to create, worked out once for each such op.
    /// One whose validity depends on its place is left to the verifier.
    pub(super) fn fault_of(&mut self, new: &NewOp) -> Option<String> {
        let (module, dialects) = (&*self.module, self.module.dialects());
        let stands_alone = dialects.op(&new.name).is_some_and(|op| {
            (op.may_have_body() || !op.has_control())
                && !op.needs_parent()
                && !op.has_trait(Trait::Terminator)
        });
        if !stands_alone && Body::among(&new.properties).is_none() {
            return None;
        }
        let operands = new.operands.iter().map(|&it| module.type_of(it).clone()).collect();
        let op = (new.name.clone(), [operands, new.result_types.to_vec()], new.properties.clone());
        let fault = self.faults.entry(op).or_insert_with_key(|(name, types, properties)| {
            dialects.check_op(name, &types[0], &types[1], properties).err()
        });
        fault.clone()
    }

    /// Whether nothing depends on an op.
    pub(super) fn is_dead(&self, op: OpId) -> bool {
        let has = |wanted| self.module.dialects().has_trait(&self.module[op].name, wanted);
        !self.module[op].results().iter().any(|&result| self.uses.is_used(result))
            && ![Trait::Terminator, Trait::Isolated, Trait::GraphRegions].into_iter().any(has)
            && self.module.effects(op) != Effects::Ordered
    }

    pub(super) fn insert_before(&mut self, next: OpId, new: NewOp) -> OpId {
        let op = self.module.insert(Position::Before(next), new);
        self.add(op);
        op
    }

    /// Inserts an op that a rule has created, with the regions of its body.
    pub(super) fn insert_node_before(&mut self, next: OpId, new: NewOp) -> OpId {
        let op = self.module.insert(Position::Before(next), new);
        self.module.build_regions(op);
        self.module.post_order(op).into_iter().for_each(|op| self.add(op));
        op
    }

    fn add(&mut self, op: OpId) {
        self.uses.add_op(op, &self.module[op].operands);
        self.queue(op);
    }

    /// Takes back the insertion of an op that nothing uses, and queues nothing.
    pub(super) fn withdraw(&mut self, op: OpId) {
        for op in self.module.pre_order(op) {
            self.uses.remove_op(op, &self.module[op].operands);
        }
        self.module.erase(op);
    }

    pub(super) fn set_operand(&mut self, operand: Use, value: ValueId) {
        let old = std::mem::replace(&mut self.module[operand.op].operands[operand.index], value);
        self.uses.change(operand, old, value);
        self.queue(operand.op);
    }

    /// Makes the users of one value use another. Says whether there were any.
    pub(super) fn replace_uses(&mut self, from: ValueId, to: ValueId) -> bool {
        let moves = from != to && self.uses.is_used(from);
        if moves {
            let operands: Vec<Use> = self.uses.of(from).collect();
            operands.into_iter().for_each(|operand| self.set_operand(operand, to));
        }
        moves
    }

    /// Puts as many values in the place of an op's results, and erases it.
    pub(super) fn replace(&mut self, op: OpId, values: &[ValueId]) -> Result<(), Error> {
        for (index, &value) in values.iter().enumerate() {
            self.replace_uses(self.module[op].results()[index], value);
        }
        self.erase(op)
    }

    /// Erases an op and all that it holds. It is an error if anything else still uses them.
    pub(super) fn erase(&mut self, op: OpId) -> Result<(), Error> {
        if self.module[op].regions().is_empty() {
            return self.erase_all(&[op]);
        }
        let mut ops = self.module.pre_order(op);
        ops.retain(|&op| !self.is_erased(op));
        ops.reverse();
        self.erase_all(&ops)
    }

    /// Takes the erased ops out of the module.
    pub(super) fn sweep(&mut self) {
        for op in std::mem::take(&mut self.unswept) {
            if self.module.contains(op) {
                self.note_change(op);
                self.module.erase(op);
            }
        }
    }

    /// Erases the blocks that no path reaches. In them an op may use its own result.
    pub(super) fn erase_unreachable_blocks(&mut self) -> Result<(), Error> {
        let ops = self.module.post_order(self.scope);
        let regions = ops.iter().flat_map(|&op| self.module[op].regions()).copied();
        let branching: Vec<_> = regions.filter(|&it| self.module.blocks(it).len() > 1).collect();
        for region in branching {
            let dominance = Dominance::new(self.module, region);
            let blocks = self.module.blocks(region).iter();
            let (kept, lost): (Vec<_>, Vec<_>) =
                blocks.partition(|&&it| dominance.is_reachable(it));
            let direct = lost.iter().flat_map(|&block| self.module.ops(block));
            let ops: Vec<_> = direct.flat_map(|op| self.module.post_order(op)).collect();
            self.erase_all(&ops)?;
            let mut arguments = lost.iter().flat_map(|&block| self.module.arguments(block));
            if let Some(user) = arguments.find_map(|&argument| self.uses.of(argument).next()) {
                let message = "this op uses an argument of a block that can no longer be reached";
                return Err(self.module.error_at(user.op, message));
            }
            self.sweep();
            self.module.set_blocks(region, kept);
        }
        Ok(())
    }

    fn erase_all(&mut self, ops: &[OpId]) -> Result<(), Error> {
        for &op in ops {
            self.queue_producers(op);
            self.uses.remove_op(op, &self.module[op].operands);
            self.is_erased.insert(op, ());
            self.unswept.push(op);
        }
        ops.iter().try_for_each(|&op| self.check_unused(op))
    }

    fn check_unused(&self, op: OpId) -> Result<(), Error> {
        let module = &*self.module;
        let blocks = module[op].regions().iter().flat_map(|&region| module.blocks(region));
        let arguments = blocks.flat_map(|&block| module.arguments(block));
        let mut values = module[op].results().iter().chain(arguments);
        let Some(user) = values.find_map(|&it| self.uses.of(it).next()) else { return Ok(()) };
        let (name, user) = (&module[op].name, &module[user.op].name);
        Err(Error::new(format!("cannot erase '{name}': '{user}' still uses it")))
    }

    /// Queues the producers that erasing an op may leave with at most one user.
    fn queue_producers(&mut self, op: OpId) {
        for index in 0..self.module[op].operands.len() {
            let value = self.module[op].operands[index];
            if let Some(producer) = self.module.defining_op(value)
                && !self.shows_two_other_users(value, op)
            {
                self.queue(producer);
            }
        }
    }

    fn shows_two_other_users(&self, value: ValueId, op: OpId) -> bool {
        let users = self.uses.of(value).take(MAX_USES_SEEN).map(|it| it.op);
        let mut others = users.filter(|&user| user != op);
        others.next().is_some_and(|first| others.any(|user| user != first))
    }
}
