//! The Rust of a rule set, cut into functions that its patterns call by name.

use ematch_runtime::hash::IndexMap;
use ematch_runtime::ir::Name;
use ematch_runtime::pattern::{Kind, Spelt, Var};
use proc_macro2::Ident;
use quote::format_ident;
use syn::{Block, Expr};

use crate::ast::Number;
use crate::language::Payload;

/// The two name spaces of natives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Constraint,
    Rewrite,
}

/// The natives of a set. Their order is their number in the generated code.
#[derive(Default)]
pub struct Natives(IndexMap<(Role, Name), NativeFn>);

impl Natives {
    /// Adds a native, unless one of that name is there.
    pub fn add(&mut self, role: Role, name: Name, native: NativeFn) {
        self.0.entry((role, name)).or_insert(native);
    }

    pub fn get(&self, role: Role, name: &Name) -> Option<&NativeFn> {
        self.0.get(&(role, name.clone()))
    }

    /// The number of a native.
    pub fn number(&self, role: Role, name: &Name) -> Option<usize> {
        self.0.get_index_of(&(role, name.clone()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Role, &Name, &NativeFn)> {
        self.0.iter().map(|((role, name), native)| (*role, name, native))
    }
}

/// The method of the rule set that implements the native with this number. Its signature is
/// `fn(&self, &mut Context, &[Item], &mut Items) -> Result<bool, Error>`.
pub fn method(number: usize) -> Ident {
    format_ident!("__native_{number}")
}

pub struct NativeFn {
    /// Whether it is a function of attributes and types alone, so that its answers may be kept.
    pub pure: bool,
    pub body: FnBody,
}

pub enum FnBody {
    /// A built-in constraint such as `is(0)`, whose name says what it tests: see [`Spelt`].
    Spelt,
    /// The guard of a rule and all that it computes, or a `rust` block.
    Rule(RuleFn),
    /// A native that an included file calls.
    Bound(Bound),
}

impl NativeFn {
    pub fn spelt(spelt: Spelt<'_>) -> Self {
        Self { pure: spelt.is_pure(), body: FnBody::Spelt }
    }

    /// Whether this is one of the built-in natives, which loaded rules can call too.
    pub fn is_built_in(&self) -> bool {
        matches!(self.body, FnBody::Spelt | FnBody::Bound(Bound { function: None, .. }))
    }
}

pub struct Bound {
    /// The function that the `include` binds, or `None` for the built-in native of that name.
    pub function: Option<Expr>,
    pub arguments: Vec<Kind>,
    pub results: Vec<Kind>,
}

/// One function holds both the guard and the computations of a rule, because the order of separate
/// constraints is the matcher's to choose, and a computation may rely on the guard.
#[derive(Default)]
pub struct RuleFn {
    pub arguments: Vec<Var>,
    pub bindings: Vec<FnBinding>,
    /// The guard, cut at each `&&`.
    pub conditions: Vec<Expr>,
    pub steps: Vec<FnStep>,
}

/// A variable of the rule as its Rust sees it.
pub struct FnBinding {
    pub name: Ident,
    /// Its place among the arguments.
    pub argument: usize,
    pub kind: Kind,
    /// The Rust type that it was bound with.
    pub rust_type: Option<syn::Type>,
}

/// What a [`RuleFn`] does once its guard holds. A step's types are arguments or earlier results.
pub enum FnStep {
    Type(Var, Block),
    /// The type of result `index` of an op with operands of these types.
    InferType {
        result: Var,
        op: Name,
        operands: Vec<Var>,
        index: usize,
    },
    /// The body that yields a term, for an op with operands of these types.
    Body {
        result: Var,
        term: String,
        operands: Vec<Var>,
    },
    /// No match unless two types are the same.
    SameType(Var, Var),
    /// An attribute, whose numbers take the type `ty`. That of a constant op must have that type.
    Attribute {
        result: Var,
        value: Computation,
        ty: Option<Var>,
        of_constant: bool,
        payload: Option<Payload>,
    },
    /// A `rust` block, and the place among the arguments of the op that its value replaces.
    Run(Block, Option<usize>),
}

pub enum Computation {
    Literal(Number),
    Rust(Block),
}

impl FnStep {
    /// The variable that the step gives to the pattern.
    pub fn result(&self) -> Option<Var> {
        match self {
            Self::Type(result, _)
            | Self::InferType { result, .. }
            | Self::Body { result, .. }
            | Self::Attribute { result, .. } => Some(*result),
            Self::SameType(..) | Self::Run(..) => None,
        }
    }

    /// The types that the step reads.
    pub fn types_mut(&mut self) -> Vec<&mut Var> {
        match self {
            Self::InferType { operands, .. } | Self::Body { operands, .. } => {
                operands.iter_mut().collect()
            }
            Self::SameType(left, right) => vec![left, right],
            Self::Attribute { ty, .. } => ty.iter_mut().collect(),
            Self::Type(..) | Self::Run(..) => Vec::new(),
        }
    }

    /// The step as a built-in constraint and its arguments, if it needs none of the user's Rust.
    pub fn spelt(&self) -> Option<(Spelt<'_>, Vec<Var>)> {
        match self {
            Self::InferType { op, operands, index, .. } if !operands.is_empty() => {
                Some((Spelt::Infer(op, *index), operands.clone()))
            }
            Self::Body { term, operands, .. } if !operands.is_empty() => {
                Some((Spelt::Body(term), operands.clone()))
            }
            Self::SameType(left, right) => Some((Spelt::Same, vec![*left, *right])),
            Self::Attribute { value: Computation::Literal(number), ty: Some(ty), .. } => {
                Some((Spelt::Number(*number), vec![*ty]))
            }
            _ => None,
        }
    }

    /// The Rust that the user wrote for the step.
    pub fn block(&self) -> Option<&Block> {
        match self {
            Self::Type(_, block)
            | Self::Run(block, _)
            | Self::Attribute { value: Computation::Rust(block), .. } => Some(block),
            _ => None,
        }
    }
}

/// Whether a native's answer for items of this kind is the same in any program.
pub fn is_constant(kind: Kind) -> bool {
    matches!(kind.element(), Kind::Attribute | Kind::Type)
}
