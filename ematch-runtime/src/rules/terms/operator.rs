//! The outermost op of a term, without its operands.

use smallvec::SmallVec;

use super::{OpSignature, symbol_of};
use crate::ir::{Attribute, Dictionary, Name, Type};

/// An op with its payload and type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// An op that a `language` declares.
    Declared {
        /// Its declaration.
        op: &'static OpSignature,
        /// Its payload, in the order of the declaration.
        payload: SmallVec<[Attribute; 1]>,
        /// Its type, unless that is the default of its language.
        ty: Option<Type>,
    },
    /// Any other op: one of an MLIR dialect, or a word of the open language.
    Named {
        /// Its name, with its dialect.
        name: Name,
        /// Its properties and discardable attributes.
        attributes: Dictionary,
        /// The types of its results. If there are none, they are to be inferred.
        types: SmallVec<[Type; 1]>,
    },
    /// One result of the op with several that is its operand.
    Result(usize, Type),
}

impl Operator {
    #[inline(always)]
    pub(crate) fn declared(
        op: &'static OpSignature,
        attributes: impl IntoIterator<Item = Attribute>,
    ) -> Self {
        // Unlike `collect`, this leaves no code at all for an empty array.
        let mut payload = SmallVec::new();
        attributes.into_iter().for_each(|attribute| payload.push(attribute));
        Self::Declared { op, payload, ty: None }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Declared { op, .. } => op.name,
            Self::Named { name, .. } => name,
            Self::Result(..) => "result",
        }
    }

    pub(super) fn symbol(&self) -> &str {
        match self {
            Self::Declared { op, .. } => op.symbol,
            _ => symbol_of(self.name()).unwrap_or(self.name()),
        }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Attribute> {
        match self {
            Self::Declared { op, payload, .. } => {
                payload.get(op.payload.iter().position(|&(it, _)| it == name)?)
            }
            Self::Named { attributes, .. } => attributes.get(name),
            Self::Result(..) => None,
        }
    }

    /// Its payload, or its properties and discardable attributes.
    #[inline]
    pub(crate) fn attributes(&self) -> SmallVec<[(Name, Attribute); 1]> {
        match self {
            Self::Declared { op, payload, .. } if !payload.is_empty() => {
                op.payload_names().iter().cloned().zip(payload.iter().cloned()).collect()
            }
            Self::Named { attributes, .. } if !attributes.is_empty() => {
                attributes.iter().map(|(name, value)| (name.clone(), value.clone())).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// The type of its result, unless it has several or the type is yet to be inferred.
    pub(crate) fn ty(&self) -> Option<&Type> {
        match self {
            Self::Declared { op, ty, .. } => Some(ty.as_ref().unwrap_or(op.term_type())),
            Self::Named { types, .. } => types.first().filter(|_| types.len() == 1),
            Self::Result(_, ty) => Some(ty),
        }
    }

    /// Whether the type was stated, and is no default.
    pub(crate) fn has_own_type(&self) -> bool {
        match self {
            Self::Declared { ty, .. } => ty.is_some(),
            Self::Named { types, .. } => !types.is_empty(),
            Self::Result(..) => true,
        }
    }

    pub(crate) fn with_type(mut self, new: Type) -> Self {
        match &mut self {
            Self::Declared { op, ty, .. } => *ty = Some(new).filter(|it| it != op.term_type()),
            Self::Named { types, .. } => *types = [new].into(),
            Self::Result(..) => {}
        }
        self
    }

    pub(super) fn with_attribute(self, name: &str, value: Attribute) -> Self {
        let mut attributes: Dictionary = self.attributes().into_iter().collect();
        attributes.insert(name, value);
        let types = self.ty().filter(|_| self.has_own_type()).cloned().into_iter().collect();
        Self::Named { name: self.name().into(), attributes, types }
    }
}
