//! Terms and a language's enum in the Rust of a rule.

use std::collections::hash_map::Entry;

use super::{Id, Label, Language, OpSignature, Operator, Term};
use crate::hash::HashMap;
use crate::ir::Error;
use crate::rules::{Context, Creation, Value, Values, no_single_result};

/// Few classes have more members than this.
const USUAL_MEMBERS: usize = 16;

impl Context<'_> {
    /// Creates the ops of a term, whose leaves may be values of the match, and gives its value.
    ///
    /// # Errors
    /// As for [`create`](Self::create), and if an op of the term has other than one result, or the
    /// term holds an id that names no class.
    pub fn add(&mut self, term: impl Into<Term>) -> Result<Value, Error> {
        // A clone of a small term is a copy, so a module would get its op once for each use.
        let mut plain_ops = (!self.host().reuses_equal_ops()).then(HashMap::default);
        term.into().try_fold(
            #[inline(always)]
            |term, operands: &[Value]| match term.plain_op() {
                Some(op) => match &mut plain_ops {
                    None => self.host().create_plain(op, operands),
                    Some(created) => self.create_once(op, operands, created),
                },
                None => match term.label() {
                    Label::Op(operator) => self.add_op(operator, operands),
                    Label::Class(id) if self.host().has_class(id) => Ok(id.into()),
                    Label::Class(_) => Err(term.not_a_class()),
                    Label::Value(value) => Ok(value),
                },
            },
        )
    }

    fn create_once(
        &mut self,
        op: &'static OpSignature,
        operands: &[Value],
        created: &mut HashMap<(&'static str, Values), Value>,
    ) -> Result<Value, Error> {
        Ok(match created.entry((op.name, operands.into())) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(self.host().create_plain(op, operands)?),
        })
    }

    fn add_op(&mut self, operator: &Operator, operands: &[Value]) -> Result<Value, Error> {
        let name = match operator {
            Operator::Declared { op, .. } => op.shared_name(),
            Operator::Named { name, types, .. } if types.len() <= 1 => name,
            _ => return Err(no_single_result(operator.name())),
        };
        let (host, result_types) = (self.host(), operator.ty().map(std::slice::from_ref));
        let attributes = &operator.attributes();
        host.create_value(Creation { name, operands, attributes, result_types })
    }

    /// The id that an `EGraph` has for a value's class, unless this match has created the value.
    pub fn id(&self, value: Value) -> Option<Id> {
        Id::of_value(value)
    }

    /// The members of a value's e-class that are of the language `L`, as variants of its enum.
    ///
    /// A value that this match has created has none yet.
    pub fn nodes<L: Language>(&self, value: impl Into<Value>) -> Vec<L> {
        let Some(class) = Id::of_value(value.into()) else { return Vec::new() };
        let mut nodes = Vec::with_capacity(USUAL_MEMBERS);
        self.shared_host().each_op(class, &mut |op, name, operands| {
            if let Some(node) = L::decode(name, &|name| self.attribute(op, name), operands) {
                nodes.push(node);
            }
        });
        nodes
    }
}
