//! A head as the table holds it, and the forms by which it is looked up. All hash alike.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use indexmap::Equivalent;

use super::{Head, OpHead};
use crate::hash::FixedState;
use crate::ir::{Attribute, Dictionary, Module, Name, Op, Type};
use crate::rules::OpSignature;

/// A graph may have as many atoms as nodes, so an atom is kept as its op and its payload. It is
/// written out as a [`Head`], which takes four times the memory, only if something reads it.
#[derive(Clone, Debug)]
pub(super) struct StoredHead {
    /// It spares a lookup the cache misses of comparing with other heads.
    hash: u64,
    atom: Option<(&'static OpSignature, Attribute)>,
    whole: OnceLock<Box<Head>>,
}

impl StoredHead {
    pub(super) fn whole(head: Head) -> Self {
        Self { hash: hash_of(&head), atom: None, whole: Box::new(head).into() }
    }

    pub(super) fn atom(op: &'static OpSignature, payload: Attribute) -> Self {
        let parts = (Properties::One(&payload), &Dictionary::default());
        let hash = hash_of_op((op.shared_name(), 0), parts, [op.term_type()].into_iter());
        Self { hash, atom: Some((op, payload)), whole: OnceLock::new() }
    }

    pub(super) fn atom_op(&self) -> Option<&'static OpSignature> {
        self.atom.as_ref().map(|&(op, _)| op)
    }

    /// The name of the op that this is, if it is one.
    #[inline]
    pub(super) fn op_name(&self) -> Option<&Name> {
        match &self.atom {
            Some((op, _)) => Some(op.shared_name()),
            None => self.get().as_op().map(|op| &op.name),
        }
    }

    /// The name and the value of an atom's payload.
    #[inline]
    pub(super) fn payload(&self) -> Option<(&'static str, &Attribute)> {
        self.atom.as_ref().map(|(op, value)| (op.payload[0].0, value))
    }

    #[inline]
    pub(super) fn get(&self) -> &Head {
        self.whole.get_or_init(|| {
            let (op, payload) = self.atom.as_ref().expect("any other head is whole from the start");
            Box::new(Head::Op(OpHead {
                name: op.shared_name().clone(),
                operands: 0,
                properties: Dictionary::of_distinct(
                    op.payload_names(),
                    std::slice::from_ref(payload),
                ),
                attributes: Dictionary::default(),
                results: [op.term_type().clone()].into(),
            }))
        })
    }
}

impl PartialEq for StoredHead {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
            && ((self.atom.is_some() && self.atom == other.atom) || self.get() == other.get())
    }
}

impl Eq for StoredHead {}

impl Hash for StoredHead {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Hash for Head {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(hash_of(self));
    }
}

impl Equivalent<StoredHead> for Head {
    fn equivalent(&self, stored: &StoredHead) -> bool {
        self == stored.get()
    }
}

/// An op of a module, to look its head up by without copying it.
pub(super) struct OpInModule<'m>(pub(super) &'m Module, pub(super) &'m Op);

impl Hash for OpInModule<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(module, op) = self;
        let parts = (Properties::of(&op.properties), &op.attributes);
        let results = op.results().iter().map(|&result| module.type_of(result));
        state.write_u64(hash_of_op((&op.name, op.operands.len()), parts, results));
    }
}

impl Equivalent<StoredHead> for OpInModule<'_> {
    fn equivalent(&self, stored: &StoredHead) -> bool {
        let Self(module, op) = self;
        stored.get().as_op().is_some_and(|head| {
            (&head.name, head.operands, &head.properties, &head.attributes)
                == (&op.name, op.operands.len(), &op.properties, &op.attributes)
                && head.results.iter().eq(op.results().iter().map(|&it| module.type_of(it)))
        })
    }
}

/// A single property is hashed by its value, since an atom has no dictionary.
#[derive(Hash)]
enum Properties<'a> {
    One(&'a Attribute),
    Other(&'a Dictionary),
}

impl<'a> Properties<'a> {
    fn of(properties: &'a Dictionary) -> Self {
        let mut entries = properties.iter();
        match (entries.next(), entries.len()) {
            (Some((_, value)), 0) => Self::One(value),
            _ => Self::Other(properties),
        }
    }
}

fn hash_of(head: &Head) -> u64 {
    match head {
        Head::Pair => 0,
        Head::Op(op) => {
            let parts = (Properties::of(&op.properties), &op.attributes);
            hash_of_op((&op.name, op.operands), parts, op.results.iter())
        }
        Head::Projection(index, ty) => FixedState::default().hash_one((index, ty)),
        Head::Leaf(ty) => FixedState::default().hash_one(ty),
    }
}

fn hash_of_op<'t>(
    name_and_operands: (&Name, usize),
    properties_and_attributes: (Properties<'_>, &Dictionary),
    results: impl Iterator<Item = &'t Type>,
) -> u64 {
    let mut state = FixedState::default().build_hasher();
    (name_and_operands, properties_and_attributes).hash(&mut state);
    results.for_each(|ty| ty.hash(&mut state));
    state.finish()
}
