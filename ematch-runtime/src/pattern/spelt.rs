//! The constraints that `patterns!` needs for what `pdl` cannot say, such as a number of any width.
//!
//! Each has its parameters in its name, as in `is(0)`, so a printed rule without Rust loads anywhere.

use std::fmt;

use crate::ir::{Body, FloatKind, Type};

use super::{Kind, Signature};

/// A number as a rule writes it, with no type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Literal {
    Integer(i128),
    Float(f64),
    Bool(bool),
}

impl Literal {
    fn parse(text: &str) -> Option<Self> {
        let integer = text.parse().map(Self::Integer).ok();
        integer.or(text.parse().map(Self::Bool).ok()).or(text.parse().map(Self::Float).ok())
    }

    /// The type that MLIR gives such a number if none is written.
    pub fn default_type(self) -> Type {
        match self {
            Self::Integer(_) => Type::integer(64),
            Self::Float(_) => Type::float(FloatKind::F64),
            Self::Bool(_) => Type::integer(1),
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Bool(value) => write!(f, "{value}"),
        }
    }
}

/// A constraint whose name says what it does.
#[derive(Clone, Copy, Debug)]
pub enum Spelt<'a> {
    /// `is(0)`: an attribute is this number, or a splat of it.
    Is(Literal),
    /// `has(arith.addf, fastmath, 2)`: an attribute, this property of this op, has these flags.
    Has(&'a str, &'a str, u64),
    /// `lacks(isExact)`: an op has no such attribute.
    Lacks(&'a str),
    /// `number(0)`: gives this number at a type.
    Number(Literal),
    /// `infer(arith.cmpi, 0)`: gives the type of this result from those of the operands.
    Infer(&'a str, usize),
    /// `same()`: two types are the same.
    Same,
    /// `computes(add(%0, %1))`: a body yields this term.
    Computes(&'a str),
    /// `body(add(%0, %1))`: gives the body that yields this term, from the types of the operands.
    Body(&'a str),
}

impl<'a> Spelt<'a> {
    /// The constraint that a name spells, if any. `Display` gives the name back.
    pub fn parse(name: &'a str) -> Option<Self> {
        let (function, parameters) = name.strip_suffix(')')?.split_once('(')?;
        Some(match (function, &parameters.split(", ").collect::<Vec<_>>()[..]) {
            ("is", [number]) => Self::Is(Literal::parse(number)?),
            ("has", [op, property, flags]) => Self::Has(op, property, flags.parse().ok()?),
            ("lacks", _) => Self::Lacks(parameters),
            ("number", [number]) => Self::Number(Literal::parse(number)?),
            ("infer", [op, index]) => Self::Infer(op, index.parse().ok()?),
            ("same", [""]) => Self::Same,
            ("computes", _) => {
                Self::Computes(Body::check_term(parameters).ok().map(|()| parameters)?)
            }
            ("body", _) => Self::Body(Body::check_term(parameters).ok().map(|()| parameters)?),
            _ => return None,
        })
    }

    /// What is wrong with the term in a name such as `body(…)`, if a call passes so many arguments.
    pub fn fault_in_term(name: &str, arguments: usize) -> Option<String> {
        let (function, term) = name.strip_suffix(')')?.split_once('(')?;
        match (function, Body::arity_of(term)) {
            ("body" | "computes", Err(error)) => Some(error.message().into()),
            ("body", Ok(arity)) if arity > arguments => {
                Some(format!("it reads %{}, but the call passes {arguments} type(s)", arity - 1))
            }
            _ => None,
        }
    }

    /// Whether its answer depends only on attributes and types.
    pub fn is_pure(self) -> bool {
        !matches!(self, Self::Lacks(_))
    }

    /// What it takes and gives. `infer` and `body` have none, since they take any number of types.
    pub fn signature(self) -> Option<Signature> {
        Some(match self {
            Self::Is(_) | Self::Has(..) | Self::Computes(_) => (&[Kind::Attribute], &[]),
            Self::Lacks(_) => (&[Kind::Operation], &[]),
            Self::Number(_) => (&[Kind::Type], &[Kind::Attribute]),
            Self::Same => (&[Kind::Type, Kind::Type], &[]),
            Self::Infer(..) | Self::Body(_) => return None,
        })
    }
}

impl fmt::Display for Spelt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(number) => write!(f, "is({number})"),
            Self::Has(op, property, flags) => write!(f, "has({op}, {property}, {flags})"),
            Self::Lacks(attribute) => write!(f, "lacks({attribute})"),
            Self::Number(number) => write!(f, "number({number})"),
            Self::Infer(op, index) => write!(f, "infer({op}, {index})"),
            Self::Same => f.write_str("same()"),
            Self::Computes(term) => write!(f, "computes({term})"),
            Self::Body(term) => write!(f, "body({term})"),
        }
    }
}
