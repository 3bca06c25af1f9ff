//! The facts about one op.

use std::sync::Arc;

use super::Enum;
use crate::ir::{Attribute, Name, Type};

/// How many values a [`ValueGroup`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// A named group of operands or results.
#[derive(Clone, Debug)]
pub struct ValueGroup {
    /// The name.
    pub name: Name,
    /// How many values it holds.
    pub arity: Arity,
}

/// The attributes that a [`Property`] admits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PropertyKind {
    /// Any attribute.
    Any,
    /// An attribute that has a type.
    Typed,
    /// `unit`.
    Unit,
    /// `true` or `false`.
    Bool,
    /// An integer of this type.
    Integer(Type),
    /// A string.
    String,
    /// A case of an enum, or a set of flags.
    Enum(Arc<Enum>),
}

/// An inherent attribute.
#[derive(Clone, Debug)]
pub struct Property {
    /// The name in the generic form.
    pub name: Name,
    /// The attributes that it admits.
    pub kind: PropertyKind,
    /// Whether an op may lack it.
    pub optional: bool,
    /// The value that an op gets when none is given.
    pub default: Option<Attribute>,
}

/// The facts about one op.
#[derive(Clone, Debug)]
pub struct OpDescription {
    /// The name, with its dialect.
    pub name: Name,
    /// The groups of operands.
    pub operands: Vec<ValueGroup>,
    /// The groups of results.
    pub results: Vec<ValueGroup>,
    /// The properties, apart from segment sizes.
    pub properties: Vec<Property>,
    pub(super) traits: Vec<super::Trait>,
}

impl OpDescription {
    /// The least number of operands, and the greatest if there is one.
    pub fn operand_count(&self) -> (usize, Option<usize>) {
        todo!()
    }

    /// The least number of results, and the greatest if there is one.
    pub fn result_count(&self) -> (usize, Option<usize>) {
        todo!()
    }

    /// The property with this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// Whether the op must have a region or a successor, which no pattern can give it.
    pub fn has_control(&self) -> bool {
        todo!()
    }
}
