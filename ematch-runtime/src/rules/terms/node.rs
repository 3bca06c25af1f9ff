//! A member of an e-class, as users see it.

use std::fmt;

use smallvec::SmallVec;

use super::{Id, OpSignature, Operator, Term, symbol_of};
use crate::egraph::{HeadId, NodeId};
use crate::ir::{Attribute, Type};
use crate::rules::FromItem;

/// An enum that `language!` declared, with a variant for each op. Only the macro implements this.
///
/// A variant holds the op's payloads and then the [`Id`] of each operand.
pub trait Language: Sized + Into<Term> {
    /// The variant of the op with this name, if the language has it.
    #[doc(hidden)]
    fn decode<'a>(
        name: &str,
        attribute: &dyn Fn(&str) -> Option<&'a Attribute>,
        operands: &[Id],
    ) -> Option<Self>;
}

/// The engine's table of heads, which this layer cannot name.
pub trait HeadView: Sync {
    /// The name of the op, or `result` for the projection of one result of an op with several.
    fn name(&self, head: HeadId) -> &str;
    /// The op's property with this name, or else its discardable attribute.
    fn attribute(&self, head: HeadId, name: &str) -> Option<&Attribute>;
    /// The type of the node's value.
    fn value_type(&self, head: HeadId) -> &Type;
    /// The head as the top of a term.
    fn operator(&self, head: HeadId, signature: Option<&'static OpSignature>) -> Operator;
}

/// A member of an e-class: an op whose operands are classes.
#[derive(Clone)]
pub struct ENode<'g> {
    pub(crate) heads: &'g dyn HeadView,
    pub(crate) signature: Option<&'static OpSignature>,
    pub(crate) id: NodeId,
    pub(crate) head: HeadId,
    pub(crate) class: Id,
    pub(crate) operands: SmallVec<[Id; 4]>,
}

impl<'g> ENode<'g> {
    pub(crate) fn operator(&self) -> Operator {
        self.heads.operator(self.head, self.signature)
    }

    /// The node as a variant of a language's enum, unless it is of another language.
    pub fn decode<L: Language>(&self) -> Option<L> {
        L::decode(self.name(), &|name| self.attribute(name), &self.operands)
    }

    /// The name of the op, such as `calc.add`.
    pub fn name(&self) -> &'g str {
        self.heads.name(self.head)
    }

    /// The word by which s-expressions know the op, such as `+`.
    pub fn symbol(&self) -> &'g str {
        self.signature.map(|op| op.symbol).or(symbol_of(self.name())).unwrap_or(self.name())
    }

    /// The class that it is a member of.
    pub fn class(&self) -> Id {
        self.class
    }

    /// The classes of its operands.
    pub fn operands(&self) -> &[Id] {
        &self.operands
    }

    /// The payload, property or attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<&'g Attribute> {
        self.heads.attribute(self.head, name)
    }

    /// That payload, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, name: &str) -> Option<T> {
        T::from_attribute(self.attribute(name)?)
    }

    /// The type of its class.
    pub fn ty(&self) -> &'g Type {
        self.heads.value_type(self.head)
    }

    /// What `#[cost(…)]` says of the op, or else 1.
    pub fn cost(&self) -> u64 {
        self.signature.map_or(1, |op| op.cost.into())
    }

    /// The same op on other operands.
    ///
    /// # Panics
    /// Unless there are as many as the node has.
    pub fn with_operands(&self, operands: impl IntoIterator<Item: Into<Term>>) -> Term {
        let operands: Vec<Term> = operands.into_iter().map(Into::into).collect();
        assert_eq!(operands.len(), self.operands.len(), "wrong number of operands");
        Term::new(self.operator(), operands)
    }
}

impl fmt::Debug for ENode<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_operands(self.operands()).fmt(f)
    }
}
