//! Anything that a pdl handle can hold: what natives and rewriters are passed.

use smallvec::SmallVec;

use super::{Op, Ops, Types, Value, Values};
use crate::ir::{Attribute, Type};

/// The contents of a pdl handle.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Item {
    /// What navigation gives when there is nothing.
    Null,
    Value(Value),
    Operation(Op),
    Type(Type),
    Attribute(Attribute),
    Values(Values),
    Operations(Ops),
    Types(Types),
    Attributes(SmallVec<[Attribute; 4]>),
}

/// The arguments or results of a call.
pub type Items = SmallVec<[Item; 4]>;
