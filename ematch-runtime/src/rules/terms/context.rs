//! Terms and a language's enum in the Rust of a rule.

use super::{Id, Label, Language, Operator, Term};
use crate::ir::Error;
use crate::rules::{Context, Creation, Side, Value};

impl Context<'_> {
    /// Creates the ops of a term, whose leaves may be values of the match, and gives its value.
    ///
    /// # Errors
    /// As for [`create`](Self::create), and if an op of the term has other than one result.
    pub fn add(&mut self, term: impl Into<Term>) -> Result<Value, Error> {
        term.into().try_fold(
            #[inline(always)]
            |term, operands: &[Value]| match term.label() {
                Label::Op(operator) => self.add_op(operator, operands),
                Label::Class(id) => Ok(id.into()),
                Label::Value(value) => Ok(value),
            },
        )
    }

    fn add_op(&mut self, operator: &Operator, operands: &[Value]) -> Result<Value, Error> {
        let name = match operator {
            Operator::Declared { op, .. } => op.shared_name(),
            Operator::Named { name, types, .. } if types.len() <= 1 => name,
            _ => return Err(no_single_result(operator)),
        };
        let (host, result_types) = (self.host(), operator.ty().map(std::slice::from_ref));
        let attributes = &operator.attributes();
        let op = host.create(Creation { name, operands, attributes, result_types })?;
        let result = host.single(op, Side::Results, None).map(|it| host.class_result(it));
        result.ok_or_else(|| no_single_result(operator))
    }

    /// The id that an `EGraph` has for a value's class, unless this match has created the value.
    pub fn id(&self, value: Value) -> Option<Id> {
        Id::of_value(value)
    }

    /// The members of a value's e-class that are of the language `L`, as variants of its enum.
    ///
    /// A value that this match has created has none yet.
    pub fn nodes<L: Language>(&self, value: impl Into<Value>) -> Vec<L> {
        let decode = |op| {
            let operands = self.operands(op).into_iter().map(Id::of_value);
            let operands: smallvec::SmallVec<[Id; 4]> = operands.collect::<Option<_>>()?;
            L::decode(self.name(op), &|name| self.attribute(op, name), &operands)
        };
        let ops = Id::of_value(value.into()).map(|class| self.defining_ops(class.into()));
        ops.into_iter().flatten().filter_map(decode).collect()
    }
}

fn no_single_result(operator: &Operator) -> Error {
    Error::new(format!("cannot add '{}' as a term: it needs one result", operator.name()))
}
