//! The `pdl` dialect as a typed tree: what a pattern's author wrote.
//!
//! Each variable is defined by one statement, before its uses. A variable used twice in the match
//! part demands equality.

use crate::ir::{Attribute, Name, Span, Type};

use super::{Call, Spanned, Var, Vars};

/// A `pdl.pattern`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The name, which the matcher and the rewriter take.
    pub name: Option<Name>,
    /// Matches of higher benefit come first. It is at most `i16::MAX`.
    pub benefit: u16,
    /// The kinds of the variables of both parts.
    pub vars: Vars,
    /// What to look for.
    pub matching: Vec<Spanned<Statement>>,
    /// The op at which matching starts. Without one, the cheapest start is chosen.
    pub root: Option<Var>,
    /// What to do with a match. `rewrite %root with "f"(%a)` is one call of `f(%root, %a)`.
    pub rewrite: Vec<Spanned<Statement>>,
    /// Where the pattern was written.
    pub span: Span,
}

impl Pattern {
    /// A pattern of benefit 1 with nothing in it yet.
    pub fn new(name: Option<Name>, span: Span) -> Self {
        let (matching, rewrite) = (Vec::new(), Vec::new());
        Self { name, benefit: 1, vars: Vars::default(), matching, root: None, rewrite, span }
    }
}

/// One op of a pattern. The first [`Var`] of a variant that defines one is the variable defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// `pdl.operand` or `pdl.operands`, and its type or types. Match part only.
    Operand(Var, Option<Var>),
    /// `pdl.type`: any type, or this one.
    Type(Var, Option<Type>),
    /// `pdl.types`: any types, or these.
    Types(Var, Option<Vec<Type>>),
    /// `pdl.attribute` without a value, and its type. Match part only.
    Attribute(Var, Option<Var>),
    /// `pdl.attribute` with a value.
    ConstantAttribute(Var, Attribute),
    /// `pdl.operation`: an op to match or to create.
    Operation(Var, Operation),
    /// `pdl.result`: of which op, and which.
    Result(Var, Var, u32),
    /// `pdl.results`: of which op, and which group, or all.
    Results(Var, Var, Option<u32>),
    /// `pdl.apply_native_constraint`. Match part only.
    Constraint {
        /// The call.
        call: Call,
        /// Whether the function must fail instead.
        negated: bool,
    },
    /// `pdl.range` of elements and ranges. Rewrite part only, like all that follow.
    Range(Var, Vec<Var>),
    /// `pdl.apply_native_rewrite`.
    Rewrite(Call),
    /// `pdl.replace` of an op.
    Replace(Var, Replacement),
    /// `pdl.erase`.
    Erase(Var),
    /// Declares the first equal to the second. Each is a value, a range of values, or an op, which
    /// stands for its results. It becomes an `ematch.union`, or without e-classes a replacement of
    /// the uses of the first. `pdl` has no op for it.
    Union(Var, Var),
}

/// An op to match or to create. In the match part an empty list means none, not any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Operation {
    /// The name. Only an op to match may lack one.
    pub name: Option<Name>,
    /// Values and ranges of values.
    pub operands: Vec<Var>,
    /// Attributes by name.
    pub attributes: Vec<(Name, Var)>,
    /// The result types: types and ranges of types. Those of an op to create may be unknown if it
    /// can infer them or replaces an op.
    pub types: Vec<Var>,
}

/// What replaces an op.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replacement {
    /// The results of an op.
    Operation(Var),
    /// Values and ranges of values.
    Values(Vec<Var>),
}

impl Statement {
    /// The variables that the statement defines.
    pub fn results(&self) -> &[Var] {
        match self {
            Self::Operand(var, _)
            | Self::Type(var, _)
            | Self::Types(var, _)
            | Self::Attribute(var, _)
            | Self::ConstantAttribute(var, _)
            | Self::Operation(var, _)
            | Self::Result(var, ..)
            | Self::Results(var, ..)
            | Self::Range(var, _) => std::slice::from_ref(var),
            Self::Constraint { call, .. } | Self::Rewrite(call) => &call.results,
            Self::Replace(..) | Self::Erase(_) | Self::Union(..) => &[],
        }
    }
}

/// The attribute that a call of a [`Spelt::Lacks`](super::Spelt::Lacks) is about.
pub fn lacked_attribute(call: &Call) -> Option<&str> {
    call.name.strip_prefix("lacks(")?.strip_suffix(')')
}

/// The number that a call of a [`Spelt::Is`](super::Spelt::Is) tests for.
pub fn tested_number(call: &Call) -> Option<&str> {
    call.name.strip_prefix("is(")?.strip_suffix(')')
}
