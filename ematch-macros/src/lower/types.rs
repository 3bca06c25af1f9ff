//! Which types of a rule are equal, and where each comes from.
//!
//! Every value, result and attribute has a type variable. Variables that are equal form a class,
//! and a class may have a *source*: a variable that has a value before anything is created. Types
//! that a dialect's description makes equal on the left need no test, since the program is valid.
//! Any other demand that two sources be equal becomes a test, so a rule never builds an ill-typed op.

use ematch_runtime::hash::{HashMap, IndexMap};
use ematch_runtime::ir::{Arity, OpDescription, Type, ValueGroup};
use ematch_runtime::partition::Partition;
use ematch_runtime::pattern::{Kind, Var};
use proc_macro2::Span;

use super::variables::Meaning;
use super::{Lowering, RuleSide};
use crate::ast::{self, TypeShape, TypeTerm};
use crate::errors::bail;
use crate::natives::FnStep;

/// How a source gets its value.
#[derive(Clone)]
pub enum TypeOrigin {
    Matched,
    Fixed(Type),
    /// From the rule's native.
    Computed,
}

#[derive(Default)]
pub struct Types {
    classes: Partition<Var>,
    /// The source of each class, by its leader.
    sources: HashMap<Var, Var>,
    /// Sources that the pattern tests for equality by using one variable for them.
    shared: Partition<Var>,
    origins: IndexMap<Var, TypeOrigin>,
}

/// Joins the sets of two variables, and gives their leader: the earliest variable in them.
fn unite(sets: &mut Partition<Var>, left: Var, right: Var) -> Var {
    let (left, right) = (sets.find(left), sets.find(right));
    sets.unite(left.min(right), left.max(right));
    left.min(right)
}

impl Types {
    fn add_source(&mut self, var: Var, origin: TypeOrigin) {
        self.origins.insert(var, origin);
        self.sources.insert(var, var);
    }

    /// The variable that holds a type's value, if that is known yet.
    pub fn source(&self, var: Var) -> Option<Var> {
        self.sources.get(&self.classes.find(var)).map(|&source| self.shared.find(source))
    }

    /// The variable that stands for `var` in the finished pattern.
    pub fn resolve(&self, var: Var) -> Var {
        if self.origins.contains_key(&var) {
            self.shared.find(var)
        } else {
            self.source(var).unwrap_or(var)
        }
    }

    pub fn origin(&self, var: Var) -> Option<&TypeOrigin> {
        self.origins.get(&var)
    }

    /// Joins two classes without a test. The earlier source stays, which favours the root's type.
    pub fn assume_equal(&mut self, left: Var, right: Var) {
        let sources = [left, right].map(|var| self.sources.remove(&self.classes.find(var)));
        let is_computed = |var: &Var| matches!(self.origins[var], TypeOrigin::Computed);
        let source = sources.into_iter().flatten().min_by_key(|var| (is_computed(var), *var));
        let root = unite(&mut self.classes, left, right);
        self.sources.extend(source.map(|source| (root, source)));
    }
}

impl Lowering<'_, '_> {
    /// A type that is not known yet.
    pub(super) fn open_type(&mut self) -> Var {
        self.var(Kind::Type)
    }

    pub(super) fn sourced_type(&mut self, origin: TypeOrigin) -> Var {
        let var = self.var(Kind::Type);
        self.types.add_source(var, origin);
        var
    }

    /// Makes two types equal, by a test if both are known.
    pub(super) fn require_equal(&mut self, left: Var, right: Var, span: Span) -> syn::Result<()> {
        if let (Some(left), Some(right)) = (self.types.source(left), self.types.source(right))
            && left != right
        {
            let origin = match (&self.types.origins[&left], &self.types.origins[&right]) {
                (TypeOrigin::Computed, _) | (_, TypeOrigin::Computed) => None,
                (TypeOrigin::Fixed(left), TypeOrigin::Fixed(right)) if left != right => {
                    bail!(span, "this would need a type to be both `{left}` and `{right}`")
                }
                (fixed @ TypeOrigin::Fixed(_), _) | (_, fixed) => Some(fixed.clone()),
            };
            match origin {
                Some(origin) => {
                    let root = unite(&mut self.types.shared, left, right);
                    self.types.origins.insert(root, origin);
                }
                None => self.steps.push(FnStep::SameType(left, right)),
            }
        }
        self.types.assume_equal(left, right);
        Ok(())
    }

    /// Equates the types of an op's operands and results as its description says.
    pub(super) fn tie_types(
        &mut self,
        description: &OpDescription,
        operands: &[Option<Var>],
        results: &[Var],
        span: Span,
    ) -> syn::Result<()> {
        let results: Vec<_> = results.iter().copied().map(Some).collect();
        let mut typed = by_group(&description.operands, operands);
        typed.extend(by_group(&description.results, &results));
        for tie in description.type_ties() {
            let tied = typed.iter().filter(|(group, _)| tie.contains(&group.name));
            let tied: Vec<Var> = tied.map(|&(_, ty)| ty).collect();
            for pair in tied.windows(2) {
                self.tie(pair[0], pair[1], span)?;
            }
        }
        Ok(())
    }

    /// Equates two types that every valid op of some kind has equal.
    pub(super) fn tie(&mut self, left: Var, right: Var, span: Span) -> syn::Result<()> {
        match self.side {
            RuleSide::Left => self.types.assume_equal(left, right),
            RuleSide::Right => self.require_equal(left, right, span)?,
        }
        Ok(())
    }

    /// Demands that `ty` be what a term says.
    pub(super) fn constrain_type(&mut self, ty: Var, term: &TypeTerm) -> syn::Result<()> {
        match self.type_term(term)? {
            Some(written) => self.require_equal(ty, written, term.span),
            None => Ok(()),
        }
    }

    /// The type that a term stands for, or `None` for `_`.
    pub(super) fn type_term(&mut self, term: &TypeTerm) -> syn::Result<Option<Var>> {
        Ok(Some(match &term.shape {
            TypeShape::Wildcard => return Ok(None),
            TypeShape::Word(word) => self.type_word(word)?,
            TypeShape::Text(text) => match text.parse() {
                Ok(ty) => self.sourced_type(TypeOrigin::Fixed(ty)),
                Err(error) => bail!(term.span, "this is no MLIR type: {}", error.message()),
            },
            TypeShape::Of(name) => self.type_of(name)?,
            TypeShape::Rest(_) => bail!(term.span, "expected one type, not a range"),
            TypeShape::Computed(_) if self.side == RuleSide::Left => {
                bail!(term.span, "a computed type cannot be matched; bind it, and use a guard")
            }
            TypeShape::Computed(block) => {
                let ty = self.sourced_type(TypeOrigin::Computed);
                self.steps.push(FnStep::Type(ty, block.clone()));
                ty
            }
        }))
    }

    fn type_word(&mut self, word: &syn::Ident) -> syn::Result<Var> {
        match self.variables.mention(word) {
            Some(Meaning::Type(ty)) => return Ok(ty),
            Some(other) => return Err(other.mismatch(word, ast::Kind::Type)),
            None => {}
        }
        if let Ok(ty) = word.to_string().parse() {
            return Ok(self.sourced_type(TypeOrigin::Fixed(ty)));
        }
        if self.side == RuleSide::Right {
            return Err(self.variables.unbound(word));
        }
        let ty = self.open_type();
        self.variables.bind(word, Meaning::Type(ty))?;
        Ok(ty)
    }

    fn type_of(&mut self, name: &syn::Ident) -> syn::Result<Var> {
        let ty = match self.variables.require(name)? {
            Meaning::Value(value) => value.ty,
            Meaning::Attribute(attribute) => {
                Some(attribute.holder.map_or(attribute.ty, |op| op.types[0]))
            }
            Meaning::Op(op) => (op.types.len() == 1 && !op.open).then(|| op.types[0]),
            other => return Err(other.mismatch(name, ast::Kind::Value)),
        };
        ty.ok_or_else(|| syn::Error::new(name.span(), format!("`{name}` has no single type")))
    }
}

/// Pairs types with their groups, as far as each group is known to hold one value.
fn by_group<'a>(groups: &'a [ValueGroup], types: &[Option<Var>]) -> Vec<(&'a ValueGroup, Var)> {
    let single = groups.iter().take_while(|group| group.arity == Arity::One);
    single.zip(types).filter_map(|(group, ty)| Some((group, (*ty)?))).collect()
}
