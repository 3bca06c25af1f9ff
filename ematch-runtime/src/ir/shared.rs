//! An immutable value that is cheap to clone, hash and compare.

use std::collections::hash_map::Entry;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::hash::{FixedState, HashMap};

/// A value behind a pointer, with its hash worked out once.
pub(super) struct Shared<T>(Arc<(u64, T)>);

impl<T: Hash> Shared<T> {
    pub(super) fn new(value: T) -> Self {
        Self(Arc::new((FixedState::default().hash_one(&value), value)))
    }
}

impl<T> Shared<T> {
    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.1
    }
}

impl<T: Eq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || *self.0 == *other.0
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.0);
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.1.fmt(f)
    }
}

/// Interns values, so that equal ones share one allocation.
///
/// It is keyed by hash alone. A value whose hash collides with that of another is not shared.
pub(super) struct Interner<T>(HashMap<u64, Shared<T>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> Interner<T> {
    /// The shared form of a value, or of a borrowed form that hashes like it.
    pub(super) fn intern<V: Hash + Into<T>>(
        &mut self,
        value: V,
        is_equal: impl Fn(&T, &V) -> bool,
    ) -> Shared<T> {
        let hash = FixedState::default().hash_one(&value);
        let share = |value: V| Shared(Arc::new((hash, value.into())));
        match self.0.entry(hash) {
            Entry::Occupied(known) if is_equal(known.get(), &value) => known.get().clone(),
            Entry::Occupied(_) => share(value),
            Entry::Vacant(place) => place.insert(share(value)).clone(),
        }
    }
}
