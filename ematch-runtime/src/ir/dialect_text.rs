//! The text of a dialect's type or attribute, as a DAG.
//!
//! Debug information nests attributes through aliases, and is exponentially long when written out.
//! So a nested type or attribute of [`SHARED_SIZE`] bytes or more is a node of its own, and its
//! parent's text has a [`PLACEHOLDER`] for it. The split depends on sizes alone, not on where the
//! file used aliases, so all ways of writing one value give the same DAG.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use super::{Attribute, AttributeKind, Type, TypeKind};
use crate::hash::{FixedState, HashMap};

/// Stands for a nested node. MLIR allows this character nowhere in a dialect's text.
pub(super) const PLACEHOLDER: char = '\0';

/// The length from which a nested type or attribute is a node of its own.
const SHARED_SIZE: u64 = 64;

/// What follows the `!` or `#` of a dialect's type or attribute. It dereferences to that text, in
/// which each long nested type or attribute is a NUL. It compares and hashes in constant time,
/// however much is nested.
#[derive(Clone, Debug)]
pub struct DialectText(Arc<TextNode>);

struct TextNode {
    hash: u64,
    is_type: bool,
    text: Box<str>,
    /// One for each placeholder.
    nested: Vec<DialectText>,
    /// The length with all that is nested written out. It saturates.
    size: u64,
}

/// Every live node that has nested ones, by hash. Equal ones are thus one allocation, even if they
/// come from different files.
#[derive(Default)]
struct NodeTable {
    nodes: HashMap<u64, Vec<Weak<TextNode>>>,
    /// The number of entries at which dead ones are next removed.
    sweep_at: usize,
}

impl NodeTable {
    fn intern(&mut self, new: TextNode) -> Arc<TextNode> {
        if self.nodes.len() >= self.sweep_at {
            self.nodes.retain(|_, nodes| nodes.iter().any(|node| node.strong_count() > 0));
            self.sweep_at = 2 * self.nodes.len() + 64;
        }
        let candidates = self.nodes.entry(new.hash).or_default();
        candidates.retain(|node| node.strong_count() > 0);
        let known = candidates.iter().filter_map(Weak::upgrade).find(|node| node.is_same(&new));
        known.unwrap_or_else(|| {
            let node = Arc::new(new);
            candidates.push(Arc::downgrade(&node));
            node
        })
    }
}

impl TextNode {
    fn is_same(&self, other: &Self) -> bool {
        (self.hash, self.is_type) == (other.hash, other.is_type)
            && self.text == other.text
            && self.nested == other.nested
    }
}

impl DialectText {
    /// `text` has one placeholder for each of `nested`.
    pub(super) fn new(is_type: bool, text: Box<str>, nested: Vec<Self>) -> Self {
        static TABLE: LazyLock<Mutex<NodeTable>> = LazyLock::new(Mutex::default);
        let hash = FixedState::default().hash_one((is_type, &text, &nested));
        let size = nested.iter().fold(text.len() as u64, |sum, it| sum.saturating_add(it.size()));
        let node = TextNode { hash, is_type, text, nested, size };
        if node.nested.is_empty() {
            return Self(Arc::new(node));
        }
        Self(TABLE.lock().unwrap_or_else(PoisonError::into_inner).intern(node))
    }

    /// Whether the text is complete, with no placeholder.
    pub fn is_flat(&self) -> bool {
        self.0.nested.is_empty()
    }

    pub(super) fn is_type(&self) -> bool {
        self.0.is_type
    }

    pub(super) fn sigil(&self) -> &'static str {
        if self.0.is_type { "!" } else { "#" }
    }

    pub(super) fn nested(&self) -> &[Self] {
        &self.0.nested
    }

    pub(super) fn size(&self) -> u64 {
        self.0.size
    }

    /// Whether this is long enough to stay a node of its own inside another.
    pub(super) fn is_shared(&self) -> bool {
        self.size() >= SHARED_SIZE
    }

    /// The attribute with this text, or the type used as an attribute.
    pub(super) fn to_attribute(&self) -> Attribute {
        match self.0.is_type {
            true => Type::new(TypeKind::Dialect(self.clone())).into(),
            false => Attribute::new(AttributeKind::Dialect(self.clone(), None)),
        }
    }

    /// The reverse of [`Self::to_attribute`].
    pub(super) fn of(attribute: &Attribute) -> Option<&Self> {
        match attribute.kind() {
            AttributeKind::Dialect(text, None) => Some(text),
            AttributeKind::Type(ty) => match ty.kind() {
                TypeKind::Dialect(text) => Some(text),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Deref for DialectText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for DialectText {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.nested.is_empty() && self.0.is_same(&other.0))
    }
}

impl Eq for DialectText {}

impl Hash for DialectText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl std::fmt::Debug for TextNode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(f)
    }
}

/// Frees nested nodes in a loop, since a chain of aliases can be deeper than the stack.
impl Drop for TextNode {
    fn drop(&mut self) {
        while let Some(nested) = self.nested.pop() {
            if let Some(mut node) = Arc::into_inner(nested.0) {
                self.nested.append(&mut node.nested);
            }
        }
    }
}
