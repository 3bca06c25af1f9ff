//! The mutable IR as a [`Host`]: first searched at one root, then rewritten there.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use slotmap::{Key, KeyData};
use smallvec::SmallVec;

use super::editor::{Editor, is_opaque};
use crate::ir::{Attribute, BODY, Definition, Dialects, Error, Name, NewOp, OpId, Type, ValueId};
use crate::pattern::RewriterId;
use crate::rules::{Creation, Host, Item, Match, Op, Ops, Side, Value};

/// Orders the matches at a root, best first: by benefit, then in the order found.
pub(super) type Rank = (Reverse<u16>, usize);

/// A match that is kept to be applied.
pub(super) struct Choice {
    pub(super) rank: Rank,
    pub(super) part: usize,
    pub(super) rule: RewriterId,
    pub(super) ops: Ops,
    pub(super) inputs: Vec<Item>,
}

/// The state of a search. Only the best match is kept, however many there are.
#[derive(Default)]
pub(super) struct MatchFinder {
    /// The part whose matcher is running.
    pub(super) part: usize,
    /// This match and all better ones have been tried, and gave up.
    pub(super) tried: Option<Rank>,
    pub(super) found: usize,
    /// How many more times the matchers' loops may go round. It is `None` once they tried to go on.
    pub(super) steps_left: Option<usize>,
    pub(super) best: Option<Choice>,
}

/// What a rewriter has done so far.
#[derive(Default)]
pub(super) struct PendingEdits {
    /// The location of new ops.
    pub(super) location: Option<Attribute>,
    pub(super) created: Vec<OpId>,
    /// Whether an op that was there before has changed, so that there is no way back.
    pub(super) committed: bool,
    /// Whether it has united values, which may have had no uses to move.
    pub(super) united: bool,
    /// The name of an ill-formed op that it has asked for, and what is wrong with that.
    pub(super) refused: Option<(Name, String)>,
}

pub(super) struct InsertionSite<'a, 'm> {
    pub(super) editor: &'a mut Editor<'m>,
    pub(super) root: OpId,
    pub(super) interrupt: Option<&'a AtomicBool>,
    pub(super) search: MatchFinder,
    /// Present while a rewriter runs.
    pub(super) changes: Option<PendingEdits>,
}

pub(super) fn op_handle(op: OpId) -> Op {
    Op::from_bits(op.data().as_ffi())
}

pub(super) fn op_id(op: Op) -> OpId {
    KeyData::from_ffi(op.bits()).into()
}

fn value_handle(value: ValueId) -> Value {
    Value::from_bits(value.data().as_ffi())
}

fn value_id(value: Value) -> ValueId {
    KeyData::from_ffi(value.bits()).into()
}

impl InsertionSite<'_, '_> {
    fn list(&self, op: Op, side: Side) -> &[ValueId] {
        let (id, op) = (op_id(op), &self.editor.module[op_id(op)]);
        match side {
            Side::Operands => self.editor.body_view(id).map_or(&op.operands, |it| &it.operands),
            Side::Results => op.results(),
        }
    }

    fn changes(&mut self) -> Result<&mut PendingEdits, Error> {
        match &mut self.changes {
            None => Err(Error::new("only a rewriter may change the program")),
            Some(PendingEdits { refused: Some((op, fault)), .. }) => {
                Err(Error::new(format!("cannot create an invalid '{op}': {fault}")))
            }
            Some(changes) => Ok(changes),
        }
    }

    fn live_op(&self, op: OpId) -> Result<OpId, Error> {
        if self.editor.is_erased(op) {
            let name = &self.editor.module[op].name;
            return Err(Error::new(format!("'{name}' has already been erased or replaced")));
        }
        Ok(op)
    }

    fn live_value(&self, value: Value) -> Result<ValueId, Error> {
        let (module, value) = (&*self.editor.module, value_id(value));
        let owner = match module.definition(value) {
            Definition::Result(op, _) => Some(op),
            Definition::Argument(block, _) => module.owner(module.region_of(block)),
        };
        owner.map(|op| self.live_op(op)).transpose()?;
        Ok(value)
    }

    fn live_values(&self, values: &[Value]) -> Result<SmallVec<[ValueId; 2]>, Error> {
        values.iter().map(|&value| self.live_value(value)).collect()
    }
}

impl Host for InsertionSite<'_, '_> {
    fn dialects(&self) -> &Dialects {
        self.editor.module.dialects()
    }

    fn name(&self, op: Op) -> &Name {
        &self.editor.module[op_id(op)].name
    }

    fn count(&self, op: Op, side: Side) -> usize {
        self.list(op, side).len()
    }

    fn value(&self, op: Op, side: Side, index: usize) -> Option<Value> {
        self.list(op, side).get(index).copied().map(value_handle)
    }

    fn attribute(&self, op: Op, name: &str) -> Option<&Attribute> {
        let body = || Some(&self.editor.body_view(op_id(op)).filter(|_| name == BODY)?.body);
        self.editor.module[op_id(op)].attribute(name).or_else(body)
    }

    fn defining_op(&self, value: Value) -> Option<Op> {
        let module = &*self.editor.module;
        module.defining_op(value_id(value)).filter(|&op| !is_opaque(module, op)).map(op_handle)
    }

    fn users(&self, value: Value, users: &mut Ops) {
        let all = self.editor.uses.of(value_id(value)).map(|it| it.op);
        users.extend(all.filter(|&op| !is_opaque(self.editor.module, op)).map(op_handle));
    }

    fn type_of(&self, value: Value) -> &Type {
        self.editor.module.type_of(value_id(value))
    }

    fn is_argument(&self, value: Value, index: u32) -> bool {
        let definition = self.editor.module.definition(value_id(value));
        matches!(definition, Definition::Argument(_, number) if number == index)
    }

    fn create(&mut self, new: Creation<'_>) -> Result<Op, Error> {
        let location = self.changes()?.location.clone();
        let operands = self.live_values(new.operands)?;
        let module = &*self.editor.module;
        module.parent(self.root).map(|parent| self.live_op(parent)).transpose()?;
        let counts = (operands.len(), new.result_types.map(<[_]>::len));
        let (properties, attributes) =
            module.dialects().complete_attributes(new.name, counts, new.attributes)?;
        let result_types = match new.result_types {
            Some(types) => types.into(),
            None => {
                let types: Vec<_> = operands.iter().map(|&it| module.type_of(it).clone()).collect();
                let inferred = module.dialects().infer_results(new.name, &types, &properties);
                let message = || format!("cannot infer the result types of '{}'", new.name);
                inferred.ok_or_else(|| Error::new(message()))?.into()
            }
        };
        let blank = NewOp::new(new.name.clone(), module[self.root].span);
        let new = NewOp { operands, result_types, properties, attributes, location, ..blank };
        self.changes()?.refused = self.editor.fault_of(&new).map(|it| (new.name.clone(), it));
        self.changes()?;
        let op = self.editor.insert_node_before(self.root, new);
        self.changes()?.created.push(op);
        Ok(op_handle(op))
    }

    fn union(&mut self, left: Value, right: Value) -> Result<(), Error> {
        self.changes()?.united = true;
        let (from, to) = (self.type_of(left), self.type_of(right));
        if from != to {
            return Err(Error::new(format!(
                "cannot unite a value of type {from} with one of {to}"
            )));
        }
        let (left, right) = (self.live_value(left)?, self.live_value(right)?);
        let moved = self.editor.replace_uses(left, right);
        self.changes()?.committed |= moved;
        Ok(())
    }

    fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), Error> {
        self.changes()?.committed = true;
        let (results, given) = (self.count(op, Side::Results), values.len());
        if results != given {
            let name = self.name(op);
            let message = format!(
                "cannot replace '{name}', which has {results} result(s), with {given} value(s)"
            );
            return Err(Error::new(message));
        }
        let (op, values) = (self.live_op(op_id(op))?, self.live_values(values)?);
        self.editor.replace(op, &values)
    }

    fn erase(&mut self, op: Op) -> Result<(), Error> {
        self.changes()?.committed = true;
        let op = self.live_op(op_id(op))?;
        self.editor.erase(op)
    }

    fn record_match(&mut self, found: Match<'_>) -> bool {
        let MatchFinder { part, tried, found: count, best, .. } = &mut self.search;
        let rank = (Reverse(found.benefit), *count);
        *count += 1;
        if Some(rank) > *tried && best.as_ref().is_none_or(|best| rank < best.rank) {
            let (ops, inputs) = (found.ops.into(), found.inputs.into());
            *best = Some(Choice { rank, part: *part, rule: found.rule, ops, inputs });
        }
        false
    }

    fn should_stop(&mut self) -> bool {
        self.search.steps_left = self.search.steps_left.and_then(|left| left.checked_sub(1));
        self.search.steps_left.is_none()
            || self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}
