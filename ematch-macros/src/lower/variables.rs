//! The variables of one rule: what each stands for, and whether it is bound and used.

use ematch_runtime::hash::IndexMap;
use ematch_runtime::pattern::Var;
use ematch_runtime::suggest::did_you_mean;
use proc_macro2::Ident;

use crate::ast::Kind;
use crate::errors::bail;
use crate::language::Payload;
use crate::vocabulary::hint;

/// A value and its type. A result beyond an op's listed ones has no type that the rule knows.
#[derive(Clone, Copy)]
pub struct Value {
    pub var: Var,
    pub ty: Option<Var>,
}

#[derive(Clone)]
pub struct Op {
    pub var: Var,
    /// The types of the results, up to the first range.
    pub types: Vec<Var>,
    /// Whether a range of results follows those.
    pub open: bool,
}

#[derive(Clone)]
pub struct Attribute {
    pub var: Var,
    pub ty: Var,
    /// The constant op that it was matched on.
    pub holder: Option<Op>,
    pub rust_type: Option<Box<syn::Type>>,
    /// Whether converting to that type is a test. A declared payload always converts.
    pub is_tested: bool,
    /// The payload of a declared op that it was matched as.
    pub payload: Option<Payload>,
}

impl Attribute {
    pub fn new(var: Var, ty: Var) -> Self {
        Self { var, ty, holder: None, rust_type: None, is_tested: false, payload: None }
    }
}

/// What a variable stands for.
#[derive(Clone)]
pub enum Meaning {
    Value(Value),
    Values(Var),
    Type(Var),
    Types(Var),
    Attribute(Attribute),
    Op(Op),
}

impl Meaning {
    pub fn var(&self) -> Var {
        match self {
            Self::Value(Value { var, .. })
            | Self::Attribute(Attribute { var, .. })
            | Self::Op(Op { var, .. })
            | Self::Values(var)
            | Self::Type(var)
            | Self::Types(var) => *var,
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Value(_) => Kind::Value,
            Self::Values(_) => Kind::ValueRange,
            Self::Type(_) => Kind::Type,
            Self::Types(_) => Kind::TypeRange,
            Self::Attribute(_) => Kind::Attribute,
            Self::Op(_) => Kind::Op,
        }
    }

    /// The error for using `name`, which means this, where another kind is wanted.
    pub fn mismatch(&self, name: &Ident, wanted: Kind) -> syn::Error {
        let help = match (self.kind(), wanted) {
            (Kind::Value, Kind::Type) => format!("; its type is `type({name})`"),
            (Kind::ValueRange, Kind::Value) | (Kind::TypeRange, Kind::Type) => {
                format!("; write `..{name}`")
            }
            _ => String::new(),
        };
        let (is, wanted) = (self.kind().noun(), wanted.noun());
        syn::Error::new(name.span(), format!("`{name}` is {is}, not {wanted}{help}"))
    }
}

pub struct Variable {
    pub name: Ident,
    pub meaning: Meaning,
    /// Whether the match gives it a value. One that is only declared so far has none.
    bound: bool,
    pub used: bool,
    /// A suggestion for the error if it is never used, such as a similar case of an enum.
    pub hint: String,
}

#[derive(Default)]
pub struct Variables {
    all: IndexMap<String, Variable>,
    /// How many of them the left side defines, once that is known.
    matched: Option<usize>,
}

impl Variables {
    /// Defines a variable where the match or the rewrite gives it a value.
    pub fn bind(&mut self, name: &Ident, meaning: Meaning) -> syn::Result<&mut Variable> {
        if self.all.contains_key(&name.to_string()) {
            bail!(name.span(), "`{name}` is defined twice; after the first, write just `{name}`");
        }
        let variable =
            Variable { name: name.clone(), meaning, bound: true, used: false, hint: String::new() };
        Ok(self.all.entry(name.to_string()).or_insert(variable))
    }

    /// Defines a variable that an op must bind later.
    pub fn declare(&mut self, name: &Ident, meaning: Meaning) -> syn::Result<()> {
        self.bind(name, meaning).map(|variable| variable.bound = false)
    }

    /// Looks a variable up. The first mention of a declared one binds it, and any other uses it.
    pub fn mention(&mut self, name: &Ident) -> Option<Meaning> {
        let variable = self.all.get_mut(&name.to_string())?;
        variable.used |= variable.bound;
        variable.bound = true;
        Some(variable.meaning.clone())
    }

    /// The meaning of a variable that must have one.
    pub fn require(&mut self, name: &Ident) -> syn::Result<Meaning> {
        self.mention(name).ok_or_else(|| self.unbound(name))
    }

    pub fn unbound(&self, name: &Ident) -> syn::Error {
        // Any one letter is near to any other, which makes no useful guess.
        let text = name.to_string();
        let guess =
            did_you_mean(&text, self.all.keys().map(String::as_str)).filter(|_| text.len() > 1);
        let message = format!("`{name}` is not bound by the left-hand side{}", hint(guess));
        syn::Error::new(name.span(), message)
    }

    pub fn op(&mut self, name: &Ident) -> syn::Result<Op> {
        match self.require(name)? {
            Meaning::Op(op) => Ok(op),
            other => Err(other.mismatch(name, Kind::Op)),
        }
    }

    /// Records that an attribute variable is the value of a matched constant op.
    pub fn set_holder(&mut self, attribute: Var, op: &Op) {
        for variable in self.all.values_mut() {
            if let Meaning::Attribute(known) = &mut variable.meaning
                && known.var == attribute
            {
                known.holder.get_or_insert_with(|| op.clone());
            }
        }
    }

    pub fn close_left_side(&mut self) {
        self.matched = Some(self.all.len());
    }

    /// The variables that the left side defines.
    pub fn matched_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.all.values_mut().take(self.matched.unwrap_or(usize::MAX))
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.all.values_mut()
    }

    pub fn check_bound(&self) -> syn::Result<()> {
        match self.all.values().find(|variable| !variable.bound) {
            Some(Variable { name, .. }) => {
                bail!(name.span(), "`{name}` is declared, but no matched op binds it")
            }
            None => Ok(()),
        }
    }

    pub fn check_used(&self) -> syn::Result<()> {
        let is_unused = |(name, variable): &(&String, &Variable)| {
            !variable.used && !name.starts_with('_') && !matches!(variable.meaning, Meaning::Op(_))
        };
        let Some((name, variable)) = self.all.iter().find(is_unused) else { return Ok(()) };
        let help = match variable.hint.as_str() {
            "" => &format!("; write `_` or `_{name}` if any will do"),
            hint => hint,
        };
        bail!(variable.name.span(), "`{name}` is never used{help}")
    }
}
