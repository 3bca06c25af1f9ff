//! An op as Rust asks for it. The head for each request is remembered, and found without a copy.

use std::hash::{Hash, Hasher};

use indexmap::Equivalent;

use crate::egraph::TypeId;
use crate::ir::{Attribute, Name, Type};

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Request<'a> {
    pub(super) name: &'a Name,
    /// Its properties and discardable attributes.
    pub(super) attributes: &'a [(Name, Attribute)],
    pub(super) operands: &'a [TypeId],
    /// The types of its results, unless they are inferred.
    pub(super) results: Option<&'a [Type]>,
}

/// A copy of a [`Request`], which hashes like it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct StoredRequest {
    name: Name,
    attributes: Box<[(Name, Attribute)]>,
    operands: Box<[TypeId]>,
    results: Option<Box<[Type]>>,
}

impl StoredRequest {
    pub(super) fn new(Request { name, attributes, operands, results }: Request<'_>) -> Self {
        let (attributes, operands) = (attributes.into(), operands.into());
        Self { name: name.clone(), attributes, operands, results: results.map(Into::into) }
    }

    fn get(&self) -> Request<'_> {
        let Self { name, attributes, operands, results } = self;
        Request { name, attributes, operands, results: results.as_deref() }
    }
}

impl Hash for StoredRequest {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl Equivalent<StoredRequest> for Request<'_> {
    fn equivalent(&self, stored: &StoredRequest) -> bool {
        *self == stored.get()
    }
}
