//! Facts about ops, as data: syntax, effects, default properties and result types.

use std::sync::Arc;

use super::{Attribute, Dictionary, Name, Type};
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

/// The facts about one op.
#[derive(Clone, Debug)]
pub struct OpDescription {
    traits: Vec<Trait>,
}

/// The dialects that a module is read with. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Dialects(Arc<HashMap<Name, OpDescription>>);

#[doc(hidden)]
impl Dialects {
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
