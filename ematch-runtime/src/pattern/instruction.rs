//! The vocabulary that the `match` and `pdl_interp` trees share: queries, tests and instructions.
//!
//! The ops of the `ematch` dialect are variants here like any other. A variable may hold null; a
//! [`Test::NotNull`] defines no new variable, unlike the `match.is_not_null` that spells it.

use crate::ir::{Attribute, Diagnostic, Dictionary, Name, Span, Type};

use super::Var;

/// Something, and where it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spanned<T> {
    /// The thing itself.
    pub node: T,
    /// Where it was written.
    pub span: Span,
}

impl<T> Spanned<T> {
    /// A thing at a place.
    pub fn new(node: T, span: Span) -> Self {
        Self { node, span }
    }
}

/// A computation of one variable that has no effect and never fails, but may give null.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// This attribute.
    ConstantAttribute(Attribute),
    /// This type.
    ConstantType(Type),
    /// These types.
    ConstantTypes(Vec<Type>),
    /// An op's operand, by its place in the flat list.
    Operand(Var, u32),
    /// An op's result, by its place in the flat list.
    Result(Var, u32),
    /// One group of an op's operands, or all. Into a single value, the group must have one element.
    Operands(Var, Option<u32>),
    /// One group of an op's results, or all. Into a single value, the group must have one element.
    Results(Var, Option<u32>),
    /// An op's attribute, inherent or discardable.
    Attribute(Var, Name),
    /// The op that defines a value, or the first value of a range.
    DefiningOp(Var),
    /// The type of a value, or the types of a range.
    ValueType(Var),
    /// The type of an attribute.
    AttributeType(Var),
    /// The op of each use of a value, or of each value of a range.
    Users(Var),
    /// An element of a range.
    Extract(Var, u32),
    /// `ematch.get_class_vals`: the members of a value's class.
    ClassValues(Var),
    /// `ematch.get_class_representative`: the first member of a value's class.
    ClassRepresentative(Var),
    /// `ematch.get_class_result`: the class of a member.
    ClassResult(Var),
    /// `ematch.get_class_results`: the class of each member in a range.
    ClassResults(Var),
}

/// A condition on variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// The variable is not null. An empty range is not null.
    NotNull(Var),
    /// An op has this name.
    Name(Var, Name),
    /// A type is this one.
    Type(Var, Type),
    /// A range of types is this one.
    Types(Var, Vec<Type>),
    /// An attribute is this one.
    Attribute(Var, Attribute),
    /// An op has this many operands.
    OperandCount(Var, Count),
    /// An op has this many results.
    ResultCount(Var, Count),
    /// Two variables of one kind are identical.
    Equal(Var, Var),
    /// `ematch.equivalent` and `ematch.are_equivalent`: two values are of one class.
    Equivalent(Var, Var),
    /// `ematch.is_arg`: a value's class holds the function's argument of this number.
    IsArgument(Var, u32),
    /// A native constraint.
    Constraint {
        /// The call. Its results are defined where the function succeeded.
        call: Call,
        /// Whether the test passes when the function fails instead.
        negated: bool,
    },
}

/// How many operands or results an op must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    /// This many.
    Exactly(u32),
    /// This many or more.
    AtLeast(u32),
}

impl Count {
    /// Whether a list of this length fits.
    pub fn admits(self, length: usize) -> bool {
        match self {
            Self::Exactly(count) => length == count as usize,
            Self::AtLeast(count) => length >= count as usize,
        }
    }
}

/// A call of a native function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The name that the function is registered under.
    pub name: Name,
    /// What it is given.
    pub arguments: Vec<Var>,
    /// The variables that it defines.
    pub results: Vec<Var>,
}

/// What runs without branching, in a matcher or a rewriter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// Defines a variable by a query.
    Let(Var, Query),
    /// Calls a native rewrite. In a matcher it must be total and have no effect.
    Rewrite(Call),
    /// Creates an op, and defines a variable as it.
    CreateOperation(Var, Box<NewOperation>),
    /// Defines a range as the concatenation of elements and ranges.
    CreateRange(Var, Vec<Var>),
    /// Replaces an op's results by values and ranges of values, and erases it.
    Replace(Var, Vec<Var>),
    /// Erases an op.
    Erase(Var),
    /// Makes the users of the first use the second, and erases nothing. It takes the forms of
    /// [`Self::Union`], which `ematchify` turns it into. Only `patterns!` can write it.
    ReplaceUses(Var, Var),
    /// `ematch.dedup`: defines `result` as the op that equals the new op `op`, or else as `op`.
    Dedup {
        /// The variable defined.
        result: Var,
        /// The new op.
        op: Var,
    },
    /// `ematch.union` of two values, of an op's results and a range, or of two ranges.
    Union(Var, Var),
    /// An op of another dialect. It passes through the `match` stages, but cannot be run: no
    /// program that is read for running, and no `pdl_interp` function, holds one.
    Foreign(Box<Foreign>),
}

impl Instruction {
    /// Fails if this is an op of another dialect, written at `span`.
    pub(super) fn check_not_foreign(&self, span: Span) -> Result<(), Diagnostic> {
        let Self::Foreign(op) = self else { return Ok(()) };
        let message = format!("'{}' op has no counterpart in pdl_interp", op.call.name);
        Err(Diagnostic::error(span, message))
    }
}

/// The parts of an op to create.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewOperation {
    /// The op's name.
    pub name: Name,
    /// Values and ranges of values.
    pub operands: Vec<Var>,
    /// Attributes by name. A null one is left out.
    pub attributes: Vec<(Name, Var)>,
    /// Types and ranges of types, or `None` to infer them.
    pub types: Option<Vec<Var>>,
}

/// An op of another dialect, without regions or successors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Foreign {
    /// The op's name, operands and results.
    pub call: Call,
    /// The types of its results, which need not be those of `pdl`.
    pub result_types: Vec<Type>,
    /// Its inherent attributes.
    pub properties: Dictionary,
    /// Its discardable attributes.
    pub attributes: Dictionary,
}

/// A choice among targets by one fact about a variable. The first equal case is taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switch<Target> {
    /// What is asked about.
    pub subject: Var,
    /// What is asked. Every case is of the variant with the same name.
    pub question: Question,
    /// Each answer, and where it leads.
    pub cases: Vec<(Case, Target)>,
}

/// What a [`Switch`] asks. The `match` dialect has only the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// An op's name.
    Name,
    /// Which type a type is.
    Type,
    /// Which types a range holds.
    Types,
    /// Which attribute an attribute is.
    Attribute,
    /// How many operands an op has.
    OperandCount,
    /// How many results an op has.
    ResultCount,
}

/// An answer to the [`Question`] of the same name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Case {
    Name(Name),
    Type(Type),
    Types(Vec<Type>),
    Attribute(Attribute),
    OperandCount(u32),
    ResultCount(u32),
}

impl Case {
    /// The test that passes when a switch on `subject` would take this case.
    pub fn test(&self, subject: Var) -> Test {
        match self.clone() {
            Self::Name(name) => Test::Name(subject, name),
            Self::Type(ty) => Test::Type(subject, ty),
            Self::Types(types) => Test::Types(subject, types),
            Self::Attribute(attribute) => Test::Attribute(subject, attribute),
            Self::OperandCount(count) => Test::OperandCount(subject, Count::Exactly(count)),
            Self::ResultCount(count) => Test::ResultCount(subject, Count::Exactly(count)),
        }
    }
}

/// A rewriter's place in the `rewriters` of its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RewriterId(pub u32);

impl RewriterId {
    /// The place, as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A match to record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Success {
    /// The rewriter to run.
    pub rewriter: RewriterId,
    /// Matches of higher benefit come first.
    pub benefit: u16,
    /// The rewriter's arguments.
    pub inputs: Vec<Var>,
}
