//! The e-graph as a [`Host`], for natives, rewriters and the general matcher.
//!
//! A value is a class, a member of a class with several, or a result of an op that the running
//! rewriter has created. The only member of a class is the class itself, as in the stored form,
//! where such a value needs no class op. Nodes that the root's scope cannot see do not appear.

mod arguments;
mod creating;
mod general;
mod handle;
mod reads;

use std::any::{Any, TypeId};
use std::cell::Cell;

pub(super) use creating::Created;
pub use general::MatchCounter;
use handle::{Handle, class_value, node_op};
pub(super) use reads::Reads;
use smallvec::SmallVec;

use super::Search;
use crate::egraph::{self, Aspect, ClassId, Entry, HeadId, Index};
use crate::engine::{Head, Heads};
use crate::ir::{Attribute, Dialects, Error, Name, Type};
use crate::rules::{
    Creation, Dependence, Host, Id, Match, Op, OpSignature, Ops, Side, Value, Values,
    no_single_result,
};

/// A search as a [`Host`].
pub(super) struct GraphHost<'s, 'a> {
    search: &'s mut Search<'a>,
    index: &'a Index,
    task: Task<'s>,
    /// Whether a native may change the graph.
    pub(super) is_rewriting: bool,
    /// Whether the running rewriter has asked for an ill-formed op. It then runs to its end, since
    /// an error would also end the search for other rules, but changes nothing more.
    is_refused: bool,
    /// The latest `ready` of the nodes that have been handed out at this root.
    ready: Cell<u32>,
}

/// What runs on a host.
enum Task<'s> {
    /// One native or rewriter, for a match of a plan.
    Planned,
    /// A general matcher, at the root with this position.
    General(usize),
    /// A general matcher whose matches are only counted.
    Counting(&'s mut MatchCounter),
}

impl Search<'_> {
    #[inline]
    fn is_hidden(&self, entry: &Entry) -> bool {
        self.applier().is_some_and(|applier| applier.graph().is_hidden_by_analysis(entry.node))
    }
}

impl<'s, 'a> GraphHost<'s, 'a> {
    #[inline]
    fn new(search: &'s mut Search<'a>, task: Task<'s>) -> Self {
        search.created.clear();
        search.reads.clear();
        let (is_rewriting, is_refused, ready) = Default::default();
        Self { index: search.index, search, task, is_rewriting, is_refused, ready }
    }

    /// A host for the Rust of a planned rule.
    #[inline]
    pub(super) fn for_plan(search: &'s mut Search<'a>, dependence: Dependence) -> Self {
        let mut host = Self::new(search, Task::Planned);
        host.note_call(dependence);
        host
    }

    fn heads(&self) -> &Heads {
        self.search.heads()
    }

    #[inline(always)]
    fn class(&self, value: Value) -> ClassId {
        match Handle::of(value.bits()) {
            // Rust may have kept the id of a class that has since merged into another.
            Handle::Class(class) if self.search.groups.kinds(class) == 0 => {
                self.search.graph().find(class)
            }
            Handle::Class(class) => class,
            Handle::Node(position) => self.index.at(position).class,
            Handle::Created(number) => self.search.created.nodes[number].class,
        }
    }

    #[inline(always)]
    fn interned_type(&self, value: Value) -> egraph::TypeId {
        match Handle::of(value.bits()) {
            Handle::Created(number) => self.heads().type_of(self.search.created.nodes[number].head),
            _ => self.search.groups.type_of(self.class(value)),
        }
    }

    #[inline(always)]
    fn head(&self, op: Op) -> HeadId {
        match Handle::of(op.bits()) {
            Handle::Created(number) => self.search.created.nodes[number].head,
            Handle::Node(position) => self.index.at(position).head,
            Handle::Class(_) => unreachable!("a class is no op"),
        }
    }

    #[inline]
    fn sees(&self, entry: &Entry) -> bool {
        let ready = self.search.ready_of(entry).filter(|_| !self.search.is_hidden(entry));
        self.ready.set(self.ready.get().max(ready.unwrap_or(0)));
        ready.is_some()
    }

    fn member(&self, position: usize) -> Value {
        let class = self.index.at(position).class;
        let is_alone = self.index.positions(class).len() == 1;
        if is_alone { class_value(class) } else { Value::from_bits(Handle::Node(position).bits()) }
    }

    fn result(&self, position: usize, index: usize) -> Option<Value> {
        let entry = self.index.at(position);
        if !entry.head.is_hidden() {
            return (index == 0).then(|| self.member(position));
        }
        let is_wanted = |&user: &usize| self.search.is_result(self.index.at(user), index);
        let user = self.index.users(entry.class, self.heads().table()).find(is_wanted)?;
        self.note_read(self.index.at(user).class, Aspect::Facts);
        Some(self.member(user))
    }
}

impl Host for GraphHost<'_, '_> {
    fn dialects(&self) -> &Dialects {
        self.heads().dialects()
    }

    fn name(&self, op: Op) -> &Name {
        self.heads().op_name(self.head(op)).expect("only the node of an op is handed out as one")
    }

    fn count(&self, op: Op, side: Side) -> usize {
        match side {
            Side::Operands => self.heads().table()[self.head(op)].operands,
            Side::Results if !self.head(op).is_hidden() => 1,
            Side::Results => self.heads().result_types(self.head(op)).len(),
        }
    }

    fn value(&self, op: Op, side: Side, index: usize) -> Option<Value> {
        let count = Some(self.count(op, side)).filter(|&count| index < count)?;
        match (Handle::of(op.bits()), side) {
            (Handle::Node(position), Side::Operands) => {
                let class = self.index.operand(self.index.at(position), index, count);
                Some(class_value(self.note_read(class, Aspect::Facts)))
            }
            (Handle::Node(position), Side::Results) => self.result(position, index),
            (Handle::Created(number), Side::Operands) => {
                Some(self.search.created.operands_of(number)[index])
            }
            (Handle::Created(number), Side::Results) => {
                let first = number + usize::from(self.head(op).is_hidden());
                Some(Value::from_bits(Handle::Created(first + index).bits()))
            }
            (Handle::Class(_), _) => None,
        }
    }

    fn attribute(&self, op: Op, name: &str) -> Option<&Attribute> {
        self.search.reads.has_fixed.set(true);
        self.heads().op_attribute(self.head(op), name)
    }

    /// For a class, that of its oldest member.
    fn defining_op(&self, value: Value) -> Option<Op> {
        let position = match Handle::of(value.bits()) {
            Handle::Created(number) => {
                let op = match self.heads().get(self.search.created.nodes[number].head) {
                    Head::Projection(..) => self.search.created.operands_of(number)[0],
                    _ => value,
                };
                return Some(Op::from_bits(op.bits()));
            }
            Handle::Node(position) => position,
            Handle::Class(class) => (self.index.positions(self.note_read(class, Aspect::Members)))
                .filter(|&position| self.sees(self.index.at(position)))
                .min_by_key(|&position| self.index.at(position).node)?,
        };
        let entry = self.index.at(position);
        match self.heads().get(entry.head) {
            Head::Op(_) => Some(node_op(position)),
            Head::Projection(..) => Some(node_op(self.index.positions(entry.left()).start)),
            Head::Pair | Head::Leaf(_) => None,
        }
    }

    fn users(&self, value: Value, users: &mut Ops) {
        self.search.reads.has_unwatched.set(true);
        if matches!(Handle::of(value.bits()), Handle::Created(_)) {
            return;
        }
        let positions = self.index.users(self.class(value), self.heads().table());
        users.extend(positions.filter(|&it| self.sees(self.index.at(it))).map(node_op));
    }

    fn type_of(&self, value: Value) -> &Type {
        self.search.reads.has_fixed.set(true);
        self.heads().ty(self.interned_type(value))
    }

    fn is_argument(&self, value: Value, index: u32) -> bool {
        let leaf = self.search.inputs.arguments.get(index as usize).copied().flatten();
        let graph = self.search.applier().map(|applier| applier.graph());
        leaf.zip(graph).is_some_and(|(leaf, graph)| graph.class_of(leaf) == self.class(value))
    }

    fn create(&mut self, new: Creation<'_>) -> Result<Op, Error> {
        self.require_rewriting()?;
        let head = self.head_to_create(new)?;
        let op = self.add_node(head, new.operands);
        if head.is_hidden() {
            self.add_projections(head, op);
        }
        Ok(Op::from_bits(op.bits()))
    }

    fn reuses_equal_ops(&self) -> bool {
        true
    }

    fn has_class(&self, Id(class): Id) -> bool {
        // The snapshot has no nodes for a class that has merged into another, nor for a pair node.
        let (graph, groups) = (self.search.graph(), self.search.groups);
        groups.has_nodes(class)
            || (class.index() < graph.class_bound() && groups.has_nodes(graph.find(class)))
    }

    fn create_value(&mut self, new: Creation<'_>) -> Result<Value, Error> {
        self.require_rewriting()?;
        match self.head_to_create(new)? {
            head if head.is_hidden() => Err(no_single_result(new.name)),
            head => Ok(self.add_node(head, new.operands)),
        }
    }

    fn create_plain(
        &mut self,
        op: &'static OpSignature,
        operands: &[Value],
    ) -> Result<Value, Error> {
        self.require_rewriting()?;
        let head = self.plain_head(op, operands)?;
        Ok(self.add_node(head, operands))
    }

    fn union(&mut self, left: Value, right: Value) -> Result<(), Error> {
        self.unite(left, right)
    }

    fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), Error> {
        if let (Handle::Node(position), &[value]) = (Handle::of(op.bits()), values)
            && !self.index.at(position).head.is_hidden()
        {
            return self.unite(Value::from_bits(op.bits()), value);
        }
        let host: &mut dyn Host = self;
        host.union_all(&host.values(op, Side::Results), values)
    }

    fn erase(&mut self, _: Op) -> Result<(), Error> {
        self.require_rewriting()
    }

    fn record_match(&mut self, found: Match<'_>) -> bool {
        self.accept_general(found)
    }

    #[inline]
    fn note_call(&mut self, dependence: Dependence) {
        *self.search.reads.has_unwatched.get_mut() |= dependence == Dependence::Anything;
        if !matches!(self.task, Task::Planned) {
            self.search.check_clock_soon();
        }
    }

    fn end_rewrite(&mut self) {
        self.is_rewriting = false;
    }

    fn should_stop(&mut self) -> bool {
        self.search.burn(1);
        self.search.has_stopped
    }

    fn class_values(&self, value: Value, members: &mut Values) {
        let Handle::Class(class) = Handle::of(value.bits()) else { return members.push(value) };
        let visible = self
            .index
            .positions(self.note_read(class, Aspect::Members))
            .filter(|&it| self.sees(self.index.at(it)));
        members.extend(visible.map(|position| self.member(position)));
    }

    fn constant_ops(&self, value: Value, ops: &mut Ops) {
        if matches!(Handle::of(value.bits()), Handle::Created(_)) {
            return ops.extend(self.defining_op(value));
        }
        let (class, table) =
            (self.note_read(self.class(value), Aspect::Members), self.heads().table());
        for (entry, position) in self.index.members(class).iter().zip(self.index.positions(class)) {
            if table[entry.head].is_constant && self.sees(entry) {
                ops.push(node_op(position));
            }
        }
    }

    fn each_op(&self, class: Id, visit: &mut dyn FnMut(Op, &str, &[Id])) {
        let (class, heads) = (self.class(class.into()), self.heads());
        self.note_read(class, Aspect::Members);
        let sees_all = !self.search.has_scopes && !self.search.graph().has_hidden_nodes();
        for (entry, position) in self.index.members(class).iter().zip(self.index.positions(class)) {
            let Some(name) = heads.op_name(entry.head).filter(|_| sees_all || self.sees(entry))
            else {
                continue;
            };
            let count = heads.table()[entry.head].operands;
            // If an operand gets another id this member changes, which the watch on the class sees.
            if let Some(operands) = entry.children.map(Id).get(..count) {
                visit(node_op(position), name, operands);
            } else {
                let operand = |index| Id(self.index.operand(entry, index, count));
                let operands: SmallVec<[Id; 4]> = (0..count).map(operand).collect();
                visit(node_op(position), name, &operands);
            }
        }
    }

    fn class_result(&self, value: Value) -> Value {
        match Handle::of(value.bits()) {
            Handle::Created(_) => value,
            _ => class_value(self.class(value)),
        }
    }

    fn representative(&self, value: Value) -> Value {
        let Handle::Class(class) = Handle::of(value.bits()) else { return value };
        let is_visible =
            |entry| self.search.ready_of(entry).is_some() && !self.search.is_hidden(entry);
        let mut members = self.index.positions(self.note_read(class, Aspect::Members));
        members.find(|&it| is_visible(self.index.at(it))).map_or(value, |it| self.member(it))
    }

    fn equivalent(&self, left: Value, right: Value) -> bool {
        let is_created = |value: Value| matches!(Handle::of(value.bits()), Handle::Created(_));
        if left == right || !(is_created(left) || is_created(right)) {
            return left == right;
        }
        // Any later union may change the answer.
        self.search.reads.has_unwatched.set(true);
        self.will_be_equal(left, right)
    }

    #[inline]
    fn analysis(&self, analysis: TypeId, value: Value) -> Option<&dyn Any> {
        let facts = self.search.inputs.facts.iter().find(|facts| facts.id() == analysis)?;
        let class = self.class(value);
        match Handle::of(value.bits()) {
            Handle::Created(_) => self.search.reads.has_unwatched.set(true),
            _ => _ = self.note_read(class, Aspect::Facts),
        }
        facts.get(class.index())
    }
}
