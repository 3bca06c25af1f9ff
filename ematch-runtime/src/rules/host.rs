//! What a rule sees of the program that it runs on.
//!
//! Bytecode and generated Rust both target [`Host`]. One host is the e-graph, where a value is a
//! class or a member of one. The other is the mutable IR, where each value is a class of its own,
//! which is what the provided e-class methods describe.

use std::any::{Any, TypeId};
use std::ops::Range;

use smallvec::SmallVec;

use super::{Dependence, Id, Item, OpSignature};
use crate::ir::{Attribute, AttributeKind, Dialects, Error, Name, Trait, Type};
use crate::pattern::RewriterId;

/// A value of the program that a rule runs on. It means nothing once the rule has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u64);

/// An op of the program that a rule runs on. It means nothing once the rule has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(u64);

impl Value {
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(crate) const fn bits(self) -> u64 {
        self.0
    }
}

impl Op {
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(crate) const fn bits(self) -> u64 {
        self.0
    }
}

/// A `!pdl.range<value>`.
pub type Values = SmallVec<[Value; 4]>;
/// A `!pdl.range<type>`.
pub type Types = SmallVec<[Type; 4]>;
/// A `!pdl.range<operation>`.
pub type Ops = SmallVec<[Op; 4]>;

/// One of an op's two lists of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The values that it uses.
    Operands,
    /// The values that it defines.
    Results,
}

/// A match that a matcher has found.
#[derive(Clone, Copy, Debug)]
pub struct Match<'a> {
    /// The rule that matched, numbered within its part.
    pub rule: RewriterId,
    /// How much it is preferred.
    pub benefit: u16,
    /// The matched ops, whose locations the created ops take.
    pub ops: &'a [Op],
    /// What the rule's rewriter needs.
    pub inputs: &'a [Item],
}

/// An op to create.
#[derive(Clone, Copy, Debug)]
pub struct Creation<'a> {
    /// Its name.
    pub name: &'a Name,
    /// The values that it uses.
    pub operands: &'a [Value],
    /// Its properties and discardable attributes, in one name space and without defaults.
    pub attributes: &'a [(Name, Attribute)],
    /// Its result types, or `None` to infer them.
    pub result_types: Option<&'a [Type]>,
}

impl<'a> Creation<'a> {
    /// An op of a language, with no payload and the default type.
    pub(crate) fn plain(op: &'static OpSignature, operands: &'a [Value]) -> Self {
        let result_types = Some(std::slice::from_ref(op.term_type()));
        Self { name: op.shared_name(), operands, attributes: &[], result_types }
    }
}

pub(crate) fn no_single_result(op: &str) -> Error {
    Error::new(format!("cannot add '{op}' as a term: it needs one result"))
}

/// Rules in a form that runs: bytecode with its registers, or generated Rust.
pub trait Matcher: Send {
    /// Finds every match at `root` and offers it to [`Host::record_match`]. One that is accepted
    /// is rewritten at once.
    fn search(&mut self, host: &mut dyn Host, root: Op) -> Result<(), Error>;

    /// Runs a rule's rewriter. Gives `false` if a native gave up, which ends the rewriter there.
    fn rewrite(
        &mut self,
        host: &mut dyn Host,
        rule: RewriterId,
        inputs: &[Item],
    ) -> Result<bool, Error>;
}

/// A program that rules can inspect and change.
///
/// Errors carry no place: the caller knows which op of which rule it was running.
pub trait Host {
    /// The descriptions of the program's ops.
    fn dialects(&self) -> &Dialects;

    /// An op's name.
    fn name(&self, op: Op) -> &Name;

    /// How many operands or results an op has.
    fn count(&self, op: Op, side: Side) -> usize;

    /// An operand or result, by its place in the flat list.
    fn value(&self, op: Op, side: Side, index: usize) -> Option<Value>;

    /// An op's property with this name, or else its discardable attribute.
    fn attribute(&self, op: Op, name: &str) -> Option<&Attribute>;

    /// The op that a value is a result of.
    fn defining_op(&self, value: Value) -> Option<Op>;

    /// Appends the op of each use of a value.
    fn users(&self, value: Value, users: &mut Ops);

    /// A value's type.
    fn type_of(&self, value: Value) -> &Type;

    /// Whether a value's class holds the block argument with this number.
    fn is_argument(&self, value: Value, index: u32) -> bool;

    /// Creates an op at the root of the match. An e-graph returns the equal op if it has one.
    fn create(&mut self, new: Creation<'_>) -> Result<Op, Error>;

    /// Whether [`create`](Self::create) returns an equal op that exists.
    fn reuses_equal_ops(&self) -> bool {
        false
    }

    /// Whether an id, which may be any number, names a class.
    fn has_class(&self, _: Id) -> bool {
        false
    }

    /// Creates the op of a term, and gives its only result.
    fn create_value(&mut self, new: Creation<'_>) -> Result<Value, Error> {
        let op = self.create(new)?;
        let result =
            self.value(op, Side::Results, 0).filter(|_| self.count(op, Side::Results) == 1);
        result.map(|it| self.class_result(it)).ok_or_else(|| no_single_result(new.name))
    }

    /// The same for an op of a language, with no payload and the default type.
    fn create_plain(
        &mut self,
        op: &'static OpSignature,
        operands: &[Value],
    ) -> Result<Value, Error> {
        self.create_value(Creation::plain(op, operands))
    }

    /// States that two values are equal. Their types must be.
    fn union(&mut self, left: Value, right: Value) -> Result<(), Error>;

    /// Puts values in the place of an op's results. An e-graph unites them instead.
    fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), Error>;

    /// Erases an op that has no uses. An e-graph keeps it.
    fn erase(&mut self, op: Op) -> Result<(), Error>;

    /// Takes note of a match, and says whether to run its rewriter now. A host that wants to choose
    /// among matches keeps the inputs, says no, and calls [`Matcher::rewrite`] later.
    fn record_match(&mut self, found: Match<'_>) -> bool;

    /// The rewriter that [`record_match`](Self::record_match) asked for has ended without an error.
    fn end_rewrite(&mut self) {}

    /// A native is about to run.
    fn note_call(&mut self, _dependence: Dependence) {}

    /// Whether to abandon the search. Loops ask once per element, so it must be cheap.
    fn should_stop(&mut self) -> bool {
        false
    }

    /// Appends the members of a class; for any other value, that value.
    fn class_values(&self, value: Value, members: &mut Values) {
        members.push(value);
    }

    /// Appends the ops that compute a value and may be constants. A host whose classes have several
    /// members must provide it.
    fn constant_ops(&self, value: Value, ops: &mut Ops) {
        ops.extend(self.defining_op(value));
    }

    /// Visits the members of a class that could be nodes of a language: the ops with one result, and
    /// an id for each operand. It gives each op's name and those ids.
    fn each_op(&self, class: Id, visit: &mut dyn FnMut(Op, &str, &[Id])) {
        let mut members = Values::new();
        self.class_values(class.into(), &mut members);
        let ops = members.into_iter().filter_map(|member| self.defining_op(member));
        for op in ops.filter(|&op| self.count(op, Side::Results) == 1) {
            let operand = |index| Id::of_value(self.value(op, Side::Operands, index)?);
            let operands: Option<Vec<_>> =
                (0..self.count(op, Side::Operands)).map(operand).collect();
            operands.inspect(|operands| visit(op, self.name(op), operands));
        }
    }

    /// The class of a member; for any other value, that value.
    fn class_result(&self, value: Value) -> Value {
        value
    }

    /// The first of [`Host::class_values`].
    fn representative(&self, value: Value) -> Value {
        let mut members = Values::new();
        self.class_values(value, &mut members);
        members.first().copied().unwrap_or(value)
    }

    /// Whether two values are one class.
    fn equivalent(&self, left: Value, right: Value) -> bool {
        left == right
    }

    /// What the analysis of this type knows about a value's class, if that analysis is running.
    fn analysis(&self, _analysis: TypeId, _value: Value) -> Option<&dyn Any> {
        None
    }
}

/// What follows from the methods of [`Host`].
impl dyn Host + '_ {
    /// The operands or results in group `index`, or all of them without an index.
    pub fn group(&self, op: Op, side: Side, index: Option<usize>) -> Option<Values> {
        self.group_places(op, side, index)?.map(|place| self.value(op, side, place)).collect()
    }

    /// The value of a group that has exactly one.
    pub fn single(&self, op: Op, side: Side, index: Option<usize>) -> Option<Value> {
        let places = self.group_places(op, side, index).filter(|places| places.len() == 1)?;
        self.value(op, side, places.start)
    }

    /// All the operands or results of an op.
    pub fn values(&self, op: Op, side: Side) -> Values {
        (0..self.count(op, side)).filter_map(|index| self.value(op, side, index)).collect()
    }

    /// The type of each value.
    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.type_of(value).clone()).collect()
    }

    /// Unites two lists of values, pair by pair.
    pub fn union_all(&mut self, left: &[Value], right: &[Value]) -> Result<(), Error> {
        if left.len() != right.len() {
            let (left, right) = (left.len(), right.len());
            return Err(Error::new(format!("cannot unite {left} value(s) with {right}")));
        }
        left.iter().zip(right).try_for_each(|(&left, &right)| self.union(left, right))
    }

    /// Where a group lies in the flat list: a segment if the op has segments, or else the rest.
    pub fn group_places(&self, op: Op, side: Side, index: Option<usize>) -> Option<Range<usize>> {
        let count = self.count(op, side);
        let Some(index) = index else { return Some(0..count) };
        let (segmented, property) = match side {
            Side::Operands => (Trait::OperandSegments, "operandSegmentSizes"),
            Side::Results => (Trait::ResultSegments, "resultSegmentSizes"),
        };
        if !self.dialects().has_trait(self.name(op), segmented) {
            return (index <= count).then_some(index..count);
        }
        let AttributeKind::DenseArray(_, sizes) = self.attribute(op, property)?.kind() else {
            return None;
        };
        let start = usize::try_from(sizes.get(..index)?.iter().sum::<i128>()).ok()?;
        let end = start.checked_add(usize::try_from(*sizes.get(index)?).ok()?)?;
        (end <= count).then_some(start..end)
    }
}
