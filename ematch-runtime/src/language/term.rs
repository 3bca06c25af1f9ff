//! Terms as immutable trees whose branches may be shared.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use super::read::{Sexp, read};
use super::symbols::{Symbol, Symbols};
use crate::egraph::{ClassId, TypeId};
use crate::engine::{Head, Rules};
use crate::hash::{FixedState, HashMap, HashSet};
use crate::ir::{Attribute, Error, Type};
use crate::rules::{FromItem, OpSignature};

/// An e-class of one [`EGraph`](super::EGraph). It stays valid as the e-graph grows.
///
/// Two different ids may name one class: ask [`are_equal`](super::EGraph::are_equal).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id {
    pub(super) class: ClassId,
    pub(super) ty: TypeId,
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.class.index())
    }
}

/// A term of a language that `patterns!` declared. It prints as an s-expression.
///
/// Build one with the function that the rule set has for each op, or [`parse`](Self::parse) it. An
/// [`Id`] converts to a term, so that a new term can stand on classes that exist. Cloning is cheap.
#[derive(Clone)]
pub struct Term(pub(super) Arc<TermNode>);

pub(super) struct TermNode {
    pub(super) label: Label,
    operands: Vec<Term>,
}

#[derive(Clone)]
pub(super) enum Label {
    Op(Head, Option<Symbol>),
    Class(Id),
}

/// Builds a term of the op at `index` in a language. Generated constructors call it.
#[doc(hidden)]
pub fn declared_term(
    language: &'static [OpSignature],
    index: usize,
    payload: impl IntoIterator<Item = Attribute>,
    operands: impl IntoIterator<Item = Term>,
) -> Term {
    let (symbol, operands) = (Symbol { op: &language[index], language }, Vec::from_iter(operands));
    Term::new(Label::Op(symbol.head(payload, operands.len()), Some(symbol)), operands)
}

impl Term {
    pub(super) fn new(label: Label, operands: Vec<Self>) -> Self {
        Self(Arc::new(TermNode { label, operands }))
    }

    /// Reads an s-expression in the language of a rule set.
    ///
    /// # Errors
    /// If the text is not one term of that language.
    pub fn parse(rules: &dyn Rules, text: &str) -> Result<Self, Error> {
        Self::parse_in(&Symbols::of(rules), text)
    }

    pub(super) fn parse_in(symbols: &Symbols, text: &str) -> Result<Self, Error> {
        let mut done: Vec<Self> = Vec::new();
        for parsed in read(symbols, text, false)? {
            let Sexp::Op(symbol, payload, places) = parsed else { unreachable!("no pattern") };
            let head = symbol.head(payload.into_iter().filter_map(Result::ok), places.len());
            let operands = places.into_iter().map(|place| done[place].clone()).collect();
            done.push(Self::new(Label::Op(head, Some(symbol)), operands));
        }
        Ok(done.pop().expect("the text has a term"))
    }

    /// The same term, with this type for its outermost op. An e-class keeps the type that it has.
    ///
    /// Unless told otherwise, all terms of the language `calc` have the type `!calc.term`.
    #[must_use]
    pub fn with_type(&self, ty: Type) -> Self {
        let mut label = self.0.label.clone();
        if let Label::Op(Head::Op(op), _) = &mut label {
            op.results = [ty].into();
        }
        Self::new(label, self.0.operands.clone())
    }

    /// The name of the outermost op, such as `calc.add`. It is empty for an e-class.
    pub fn name(&self) -> &str {
        self.head().map_or("", name_of)
    }

    /// The terms below the outermost op.
    pub fn operands(&self) -> &[Self] {
        &self.0.operands
    }

    /// The outermost op's payload with this name, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, name: &str) -> Option<T> {
        T::from_attribute(self.head()?.as_op()?.attribute(name)?)
    }

    /// The type of the outermost op, unless the term is an e-class.
    pub fn ty(&self) -> Option<&Type> {
        self.head()?.value_type()
    }

    fn head(&self) -> Option<&Head> {
        match &self.0.label {
            Label::Op(head, _) => Some(head),
            Label::Class(_) => None,
        }
    }

    /// Computes a value for the term from those of its operands, without recursion. A branch that
    /// is shared is visited once.
    pub fn fold<T: Clone>(&self, mut visit: impl FnMut(&Self, &[T]) -> T) -> T {
        let mut shared: HashMap<*const TermNode, T> = HashMap::default();
        let (mut pending, mut values) = (vec![(self, false)], Vec::new());
        while let Some((term, has_operands)) = pending.pop() {
            let address = Arc::as_ptr(&term.0);
            if has_operands {
                let first = values.len() - term.operands().len();
                let value = visit(term, &values[first..]);
                if Arc::strong_count(&term.0) > 1 {
                    shared.insert(address, value.clone());
                }
                values.truncate(first);
                values.push(value);
            } else if let Some(value) = shared.get(&address) {
                values.push(value.clone());
            } else {
                pending.push((term, true));
                pending.extend(term.operands().iter().rev().map(|operand| (operand, false)));
            }
        }
        values.pop().expect("the term itself is visited last")
    }
}

/// The op's name, or `result` for the projection of one result of an op with several.
pub(super) fn name_of(head: &Head) -> &str {
    head.as_op().map_or("result", |op| &op.name)
}

impl From<Id> for Term {
    fn from(class: Id) -> Self {
        Self::new(Label::Class(class), Vec::new())
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        let (mut pending, mut seen) = (vec![(self, other)], HashSet::default());
        while let Some((left, right)) = pending.pop() {
            let is_same = match (&left.0.label, &right.0.label) {
                (Label::Op(left, _), Label::Op(right, _)) => left == right,
                (Label::Class(left), Label::Class(right)) => left == right,
                _ => false,
            };
            if !is_same {
                return false;
            }
            let is_shared = [left, right].iter().any(|term| Arc::strong_count(&term.0) > 1);
            if !is_shared || seen.insert([left, right].map(|term| Arc::as_ptr(&term.0))) {
                pending.extend(left.operands().iter().zip(right.operands()));
            }
        }
        true
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fold(|term, operands: &[u64]| match &term.0.label {
            Label::Op(head, _) => FixedState::default().hash_one((head, operands)),
            Label::Class(id) => FixedState::default().hash_one(id),
        }));
    }
}

impl Drop for TermNode {
    fn drop(&mut self) {
        while let Some(Term(operand)) = self.operands.pop() {
            if let Some(mut node) = Arc::into_inner(operand) {
                self.operands.append(&mut node.operands);
            }
        }
    }
}
