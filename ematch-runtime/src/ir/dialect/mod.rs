//! Facts about ops, as data: syntax, effects, default properties and result types.

mod description;
mod enums;

use std::sync::Arc;

pub use description::{Arity, OpDescription, Property, PropertyKind, ValueGroup};
pub use enums::Enum;

use super::{Attribute, Dictionary, Error, Module, Name, OpId, Source, Type};
use crate::hash::HashMap;

/// What running an op can do, apart from what its regions do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// Nothing: the op may run anywhere, any number of times.
    Pure,
    /// It may trap, so it runs only where the original did. It may be merged and dropped.
    MayTrap,
    /// It is never merged, duplicated, dropped or reordered.
    Ordered,
}

/// A yes-or-no fact about an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// Its regions use no value from outside.
    Isolated,
    /// It is a function.
    Function,
    /// It ends a block.
    Terminator,
    /// It is a constant.
    Constant,
    /// Its operands may be swapped.
    Commutative,
    /// In its regions a use may precede its definition.
    GraphRegions,
    /// Its operands form groups, whose sizes are the property `operandSegmentSizes`.
    OperandSegments,
    /// Its results form groups, whose sizes are the property `resultSegmentSizes`.
    ResultSegments,
}

/// The dialects that a module is read with. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Dialects(Arc<HashMap<Name, OpDescription>>);

impl Dialects {
    /// Adds the dialects of a description file.
    pub fn load(&mut self, _source: Source) -> Result<(), Error> {
        todo!()
    }

    /// Declares a dialect, an op or `*` free of effects and traps.
    pub fn assume_pure(&mut self, _name: &str) {
        todo!()
    }
}

#[doc(hidden)]
impl Module {
    /// What an op can do on its operands, with all that its regions hold.
    pub fn effects(&self, _op: OpId) -> Effects {
        todo!()
    }
}

#[doc(hidden)]
impl Dialects {
    /// The names of the dialects that have a description.
    pub fn names(&self) -> Vec<Name> {
        todo!()
    }

    /// The described ops of a dialect, in declared order.
    pub fn ops_of(&self, _dialect: &str) -> &[OpDescription] {
        todo!()
    }

    /// Whether a dialect is described in full, so that any other op of it is an error.
    pub fn is_complete(&self, _dialect: &str) -> bool {
        todo!()
    }

    /// The description of a registered op.
    pub fn op(&self, name: &str) -> Option<&OpDescription> {
        self.0.get(name)
    }

    /// Whether an op is registered and has a trait.
    pub fn has_trait(&self, name: &str, wanted: Trait) -> bool {
        self.op(name).is_some_and(|op| op.traits.contains(&wanted))
    }

    /// What an op can do on any operands.
    pub fn effects(&self, _name: &str) -> Effects {
        todo!()
    }

    /// Splits the attributes of an op to create into properties, with defaults, and the rest.
    pub fn split_attributes(
        &self,
        _name: &str,
        _attributes: &[(Name, Attribute)],
    ) -> (Dictionary, Dictionary) {
        todo!()
    }

    /// Whether an op's result types follow from its operands and properties.
    pub fn can_infer_results(&self, _name: &str) -> bool {
        todo!()
    }

    /// The result types of an op, if they follow from these operand types and properties.
    pub fn infer_results(
        &self,
        _name: &str,
        _operands: &[Type],
        _properties: &Dictionary,
    ) -> Option<Vec<Type>> {
        todo!()
    }
}
