//! The names of ops, attributes and symbols.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// No op's name in a file may have this character.
const OPAQUE_MARK: char = '\0';

/// A string that is cheap to clone.
#[derive(Clone, Debug, Eq, PartialOrd, Ord)]
pub struct Name(Arc<str>);

impl Name {
    /// The name as a string.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name under which an op is kept that does not fit its description. No description and no
    /// rule has such a name, so every pass treats the op as unknown.
    pub(super) fn opaque(written: &str) -> String {
        format!("{written}{OPAQUE_MARK}")
    }

    /// Whether this is the name of an op that does not fit its description.
    pub fn is_opaque(&self) -> bool {
        self.0.ends_with(OPAQUE_MARK)
    }

    /// An op's name as it stands in a file.
    pub fn as_written(&self) -> &str {
        self.0.strip_suffix(OPAQUE_MARK).unwrap_or(&self.0)
    }

    /// What precedes the first dot: `arith` for `arith.addi`.
    pub fn dialect(&self) -> &str {
        &self.0[..self.0.bytes().position(|byte| byte == b'.').unwrap_or(0)]
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl From<String> for Name {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        *self == *other.0
    }
}

impl PartialEq<str> for Name {
    /// Equal names mostly share their text, and unequal ones mostly differ in length or at the end.
    #[inline]
    fn eq(&self, other: &str) -> bool {
        let (own, other) = (self.0.as_bytes(), other.as_bytes());
        own.len() == other.len()
            && (std::ptr::eq(own, other) || (own.last() == other.last() && own == other))
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        *self == **other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_written().fmt(f)
    }
}
