//! Attributes by name.

use smallvec::SmallVec;

use super::shared::Shared;
use super::{Attribute, Name};

/// Named attributes, sorted by name. A dictionary is cheap to clone, hash and compare.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dictionary(pub(super) Option<Shared<Entries>>);

/// Most dictionaries are the value of a constant, which then takes one allocation.
pub(super) type Entries = SmallVec<[(Name, Attribute); 1]>;

impl Dictionary {
    #[cfg(feature = "engine")]
    pub(crate) const EMPTY: &Self = &Self(None);

    #[inline]
    fn entries(&self) -> &[(Name, Attribute)] {
        self.0.as_ref().map_or(&[], |entries| entries)
    }

    /// The dictionary of these names, which must be distinct, and their values.
    pub fn of_distinct(names: &[Name], values: &[Attribute]) -> Self {
        if let ([name], [value]) = (names, values) {
            return Self(Some(Shared::new(Entries::from_buf([(name.clone(), value.clone())]))));
        }
        let mut entries: Entries = names.iter().cloned().zip(values.iter().cloned()).collect();
        entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        Self((!entries.is_empty()).then(|| Shared::new(entries)))
    }

    /// Whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The entries, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &Attribute)> {
        self.entries().iter().map(|(name, value)| (name, value))
    }

    /// The attribute with this name.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        let entries = self.entries();
        // Most unequal names differ in length, which takes no look at their text.
        if entries.len() <= 32 {
            return entries.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        }
        self.search(name)
    }

    #[cold]
    fn search(&self, name: &str) -> Option<&Attribute> {
        let entries = self.entries();
        let index = entries.binary_search_by(|(key, _)| key.as_str().cmp(name));
        index.ok().map(|index| &entries[index].1)
    }

    /// Adds or replaces an entry, by copying the others.
    pub fn insert(&mut self, name: impl Into<Name>, value: Attribute) {
        let entry = (name.into(), value);
        *self = self.entries().iter().cloned().chain([entry]).collect();
    }

    /// Removes an entry, by copying the others.
    pub fn remove(&mut self, name: &str) -> Option<Attribute> {
        let removed = self.get(name)?.clone();
        let others = self.entries().iter().filter(|(key, _)| key != name);
        *self = others.cloned().collect();
        Some(removed)
    }
}

/// Of two entries with one name, the later stays.
impl<N: Into<Name>> FromIterator<(N, Attribute)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (N, Attribute)>>(entries: I) -> Self {
        let mut sorted: Entries =
            entries.into_iter().map(|(name, value)| (name.into(), value)).collect();
        sorted.reverse();
        sorted.sort_by(|left, right| left.0.cmp(&right.0));
        sorted.dedup_by(|next, kept| next.0 == kept.0);
        Self((!sorted.is_empty()).then(|| Shared::new(sorted)))
    }
}
