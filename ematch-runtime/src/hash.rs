//! Hash collections with a fixed seed, so that no run differs from another.

/// The hasher of every collection in ematch.
pub type FixedState = rustc_hash::FxBuildHasher;
/// A hash map. Its order depends on the platform, so it must not reach any output.
pub type HashMap<K, V> = std::collections::HashMap<K, V, FixedState>;
/// A hash set. Its order depends on the platform, so it must not reach any output.
pub type HashSet<T> = std::collections::HashSet<T, FixedState>;
/// A hash map in order of insertion.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, FixedState>;
/// A hash set in order of insertion.
pub type IndexSet<T> = indexmap::IndexSet<T, FixedState>;
