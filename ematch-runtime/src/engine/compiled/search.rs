//! The steps that a generated matcher is made of.
//!
//! Every variable of a matcher is an `Option`, whose `None` is pdl's null, and is passed by
//! reference. So the generated code needs no case for a kind or for nullness.

// One convention for all kinds is what keeps the generator small.
#![allow(clippy::ref_option, missing_docs)]

use smallvec::SmallVec;

use super::{Compiled, GeneratedMatcher, NativeEntry, Outcome, Table};
use crate::ir::{Attribute, Error, Name, Type};
use crate::pattern::RewriterId;
use crate::rules::{
    Context, Creation, FromItem, Host, IntoItem, Item, Items, Match, Op, Ops, Side, Types, Value,
    Values, failure_of,
};

/// A variable, as natives and rewriters are passed it.
#[inline(always)]
pub fn item<T: IntoItem + Clone>(variable: &Option<T>) -> Item {
    // `unwrap_or` would build a null each time, and call its drop.
    match variable.clone().and_then(|value| value.into_item(None)) {
        Some(item) => item,
        None => Item::Null,
    }
}

/// One of the results of a native, or of the inputs of a rewriter.
#[inline(always)]
pub fn get<T: FromItem>(items: &[Item], index: usize) -> Option<T> {
    T::from_item(items.get(index)?)
}

/// What a matcher refers to by number.
pub(super) struct MatcherConstants {
    names: Vec<Name>,
    types: Vec<Option<Type>>,
    attributes: Vec<Option<Attribute>>,
}

impl MatcherConstants {
    pub(super) fn new(matcher: &GeneratedMatcher) -> Self {
        Self {
            names: matcher.names.iter().map(|&name| name.into()).collect(),
            types: (matcher.types)().into_iter().map(Some).collect(),
            attributes: (matcher.attributes)().into_iter().map(Some).collect(),
        }
    }
}

/// A rule set at work on a host.
pub struct HostSearch<'a> {
    host: &'a mut dyn Host,
    set: &'a dyn Compiled,
    table: &'static Table,
    constants: &'static MatcherConstants,
    root: Option<Op>,
}

impl<'a> HostSearch<'a> {
    pub(super) fn new(host: &'a mut dyn Host, set: &'a dyn Compiled, root: Option<Op>) -> Self {
        let table = set.table();
        Self { host, set, table, constants: table.constants(), root }
    }

    pub(super) fn rewrite(&mut self, rule: RewriterId, inputs: &[Item]) -> Result<bool, Error> {
        (self.table.matcher.rewrite)(self, rule.0, inputs)
    }
}

/// Queries and tests.
impl HostSearch<'_> {
    pub fn constant_type(&self, number: usize) -> &'static Option<Type> {
        &self.constants.types[number]
    }

    pub fn constant_types(&self, numbers: &[usize]) -> Option<Types> {
        numbers.iter().map(|&number| self.constants.types[number].clone()).collect()
    }

    pub fn constant_attribute(&self, number: usize) -> &'static Option<Attribute> {
        &self.constants.attributes[number]
    }

    pub fn name(&self, op: &Option<Op>) -> Option<&str> {
        Some(self.host.name((*op)?))
    }

    pub fn count(&self, op: &Option<Op>, side: Side) -> Option<usize> {
        Some(self.host.count((*op)?, side))
    }

    pub fn value(&self, op: &Option<Op>, side: Side, index: usize) -> Option<Value> {
        self.host.value((*op)?, side, index)
    }

    pub fn group(&self, op: &Option<Op>, side: Side, index: Option<usize>) -> Option<Values> {
        self.host.group((*op)?, side, index)
    }

    pub fn single(&self, op: &Option<Op>, side: Side, index: Option<usize>) -> Option<Value> {
        self.host.single((*op)?, side, index)
    }

    pub fn attribute(&self, op: &Option<Op>, name: &str) -> Option<Attribute> {
        self.host.attribute((*op)?, name).cloned()
    }

    pub fn defining_op(&self, values: &[Value]) -> Option<Op> {
        self.host.defining_op(*values.first()?)
    }

    pub fn users(&self, values: &[Value]) -> Option<Ops> {
        let mut users = Ops::new();
        values.iter().for_each(|&value| self.host.users(value, &mut users));
        Some(users)
    }

    pub fn type_of(&self, value: &Option<Value>) -> Option<Type> {
        Some(self.host.type_of((*value)?).clone())
    }

    pub fn types_of(&self, values: &Option<Values>) -> Option<Types> {
        Some(self.host.types_of(values.as_ref()?))
    }

    pub fn attribute_type(&self, attribute: &Option<Attribute>) -> Option<Type> {
        attribute.as_ref()?.ty().cloned()
    }

    pub fn class_values(&self, value: &Option<Value>) -> Option<Values> {
        let mut members = Values::new();
        self.host.class_values((*value)?, &mut members);
        Some(members)
    }

    pub fn representative(&self, value: &Option<Value>) -> Option<Value> {
        Some(self.host.representative((*value)?))
    }

    #[inline]
    pub fn class_result(&self, value: &Option<Value>) -> Option<Value> {
        Some(self.host.class_result((*value)?))
    }

    pub fn class_results(&self, values: &Option<Values>) -> Option<Values> {
        Some(values.as_ref()?.iter().map(|&value| self.host.class_result(value)).collect())
    }

    pub fn equivalent(&self, left: &Option<Value>, right: &Option<Value>) -> bool {
        left.zip(*right).map_or(left == right, |(left, right)| self.host.equivalent(left, right))
    }

    pub fn is_argument(&self, value: &Option<Value>, index: u32) -> bool {
        value.is_some_and(|value| self.host.is_argument(value, index))
    }

    pub fn should_stop(&mut self) -> bool {
        self.host.should_stop()
    }
}

/// Calls and changes.
impl HostSearch<'_> {
    /// Whether a native found a match. If not, it leaves no results.
    #[inline]
    pub fn call(&mut self, native: usize, arguments: &[Item], results: &mut Items) -> Outcome {
        let NativeEntry(_, name, dependence, _) = self.table.natives[native];
        self.host.note_call(dependence);
        let outcome = self.set.call(native, &mut Context::new(self.host), arguments, results);
        if !matches!(outcome, Ok(true)) {
            results.clear();
        }
        outcome.map_err(|error| failure_of(name, error))
    }

    /// Offers a match to the host, and rewrites it if the host says so.
    pub fn success(&mut self, rule: u32, benefit: u16, inputs: &[Item]) -> Result<(), Error> {
        let rule = RewriterId(rule);
        if self.host.record_match(Match { rule, benefit, ops: self.root.as_slice(), inputs }) {
            self.rewrite(rule, inputs)?;
            self.host.end_rewrite();
        }
        Ok(())
    }

    pub fn create(
        &mut self,
        name: usize,
        operands: &[Item],
        attributes: &[(usize, &Option<Attribute>)],
        types: Option<&[Item]>,
    ) -> Result<Option<Op>, Error> {
        let names = &self.constants.names;
        let present =
            |&(name, value): &(usize, &Option<_>)| Some((names[name].clone(), value.clone()?));
        let attributes: SmallVec<[_; 2]> = attributes.iter().filter_map(present).collect();
        let types = types.map(|types| self.types(types)).transpose()?;
        let operands = &self.values(operands)?;
        let result_types = types.as_deref();
        let new = Creation { name: &names[name], operands, attributes: &attributes, result_types };
        self.host.create(new).map(Some)
    }

    pub fn union(&mut self, left: Item, right: Item) -> Result<(), Error> {
        let (left, right) = (self.values(&[left])?, self.values(&[right])?);
        self.host.union_all(&left, &right)
    }

    /// Values, ranges and the results of ops, as one list.
    pub fn values(&self, parts: &[Item]) -> Result<Values, Error> {
        let mut values = Values::new();
        for part in parts {
            match part {
                Item::Value(value) => values.push(*value),
                Item::Values(range) => values.extend_from_slice(range),
                Item::Operation(op) => values.extend(self.host.values(*op, Side::Results)),
                _ => return Err(Error::new("a value is null")),
            }
        }
        Ok(values)
    }

    /// Types and ranges of types, as one list.
    pub fn types(&self, parts: &[Item]) -> Result<Types, Error> {
        let mut types = Types::new();
        for part in parts {
            match part {
                Item::Type(ty) => types.push(ty.clone()),
                Item::Types(range) => types.extend(range.iter().cloned()),
                _ => return Err(Error::new("a type is null")),
            }
        }
        Ok(types)
    }
}
