//! Tables over the ops or the values of one function.
//!
//! An array over the module's ids would cost each small function as much as the whole module, and a
//! plain hash map misses the cache at every step through a large one. Neighbouring ops have
//! neighbouring ids, so these tables hash short runs of ids, and keep each run as an array.

use std::marker::PhantomData;
use std::ops::Index;

use slotmap::Key;

use crate::hash::HashMap;

const RUN: usize = 16;

#[derive(Debug)]
pub(super) struct IdMap<K, V> {
    runs: HashMap<u64, [Option<V>; RUN]>,
    key: PhantomData<K>,
}

#[derive(Debug, Default)]
pub(super) struct IdSet<K>(IdMap<K, ()>);

/// The run of an id, and its place there.
fn locate(key: impl Key) -> (u64, usize) {
    let bits = key.data().as_ffi();
    (bits / RUN as u64, (bits % RUN as u64) as usize)
}

impl<K: Key, V> IdMap<K, V> {
    pub(super) fn get(&self, key: K) -> Option<&V> {
        let (run, place) = locate(key);
        self.runs.get(&run)?[place].as_ref()
    }

    pub(super) fn contains(&self, key: K) -> bool {
        self.get(key).is_some()
    }

    /// Gives the value that the key had.
    pub(super) fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.entry(key).replace(value)
    }

    pub(super) fn entry(&mut self, key: K) -> &mut Option<V> {
        let (run, place) = locate(key);
        &mut self.runs.entry(run).or_default()[place]
    }
}

impl<K: Key> IdSet<K> {
    pub(super) fn contains(&self, key: K) -> bool {
        self.0.contains(key)
    }

    /// Tells whether the key is new.
    pub(super) fn insert(&mut self, key: K) -> bool {
        self.0.insert(key, ()).is_none()
    }
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { runs: HashMap::default(), key: PhantomData }
    }
}

impl<K: Key, V> Index<K> for IdMap<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        self.get(key).expect("the id is in the table")
    }
}

impl<K: Key, V> FromIterator<(K, V)> for IdMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| *map.entry(key) = Some(value));
        map
    }
}

impl<K: Key> FromIterator<K> for IdSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        Self(keys.into_iter().map(|key| (key, ())).collect())
    }
}
