//! Variables, which stand for what a pattern matches or creates, and their kinds.

use std::fmt;
use std::ops::Index;

use crate::ir::{Type, TypeKind};

/// A variable of one pattern, matcher, rewriter or function. It is defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);

impl Var {
    /// The variable's number, which is below [`Vars::len`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a variable holds: one of the types of the `pdl` dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `!pdl.operation`.
    Operation,
    /// `!pdl.value`.
    Value,
    /// `!pdl.type`.
    Type,
    /// `!pdl.attribute`.
    Attribute,
    /// `!pdl.range<operation>`.
    Operations,
    /// `!pdl.range<value>`.
    Values,
    /// `!pdl.range<type>`.
    Types,
    /// `!pdl.range<attribute>`.
    Attributes,
}

impl Kind {
    /// Every kind, in order of declaration.
    pub const ALL: [Self; 8] = [
        Self::Operation,
        Self::Value,
        Self::Type,
        Self::Attribute,
        Self::Operations,
        Self::Values,
        Self::Types,
        Self::Attributes,
    ];

    /// Whether this is a range.
    pub fn is_range(self) -> bool {
        self != self.element()
    }

    /// The kind of a range's elements. Any other kind is its own element.
    pub fn element(self) -> Self {
        match self {
            Self::Operation | Self::Operations => Self::Operation,
            Self::Value | Self::Values => Self::Value,
            Self::Type | Self::Types => Self::Type,
            Self::Attribute | Self::Attributes => Self::Attribute,
        }
    }

    /// The kind of a range of these. A range is its own range.
    pub fn range(self) -> Self {
        match self {
            Self::Operation | Self::Operations => Self::Operations,
            Self::Value | Self::Values => Self::Values,
            Self::Type | Self::Types => Self::Types,
            Self::Attribute | Self::Attributes => Self::Attributes,
        }
    }

    /// The type's text after the `!`.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Operation => "pdl.operation",
            Self::Value => "pdl.value",
            Self::Type => "pdl.type",
            Self::Attribute => "pdl.attribute",
            Self::Operations => "pdl.range<operation>",
            Self::Values => "pdl.range<value>",
            Self::Types => "pdl.range<type>",
            Self::Attributes => "pdl.range<attribute>",
        }
    }

    /// Kinds as an error shows them: `(!pdl.value, !pdl.type)`.
    pub fn list(kinds: &[Self]) -> String {
        format!("({})", kinds.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
    }

    /// The kind that a type of the `pdl` dialect names.
    pub fn of(ty: &Type) -> Option<Self> {
        let TypeKind::Dialect(text) = ty.kind() else { return None };
        Self::ALL.into_iter().find(|kind| kind.spelling() == &**text)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!{}", self.spelling())
    }
}

/// The kinds of a native's arguments, and those of its results.
pub type Signature = (&'static [Kind], &'static [Kind]);

/// The kind of each variable: `vars[var]`. It may list variables that nothing defines any more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vars(Vec<Kind>);

impl Vars {
    /// A new variable.
    pub fn add(&mut self, kind: Kind) -> Var {
        self.0.push(kind);
        Var(self.0.len() as u32 - 1)
    }

    /// How many variables there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no variable.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The kind of each of these variables.
    pub fn kinds(&self, list: &[Var]) -> Vec<Kind> {
        list.iter().map(|&var| self[var]).collect()
    }

    /// Each variable and its kind, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Var, Kind)> + '_ {
        (0..).map(Var).zip(self.0.iter().copied())
    }
}

impl Index<Var> for Vars {
    type Output = Kind;

    fn index(&self, var: Var) -> &Kind {
        &self.0[var.index()]
    }
}
