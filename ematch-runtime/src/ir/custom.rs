//! Attributes that hold a Rust value of the user's, as the payloads of a language may.

use std::any::Any;
use std::fmt::{self, Display};
use std::hash::{BuildHasher, Hash, Hasher};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::{Attribute, AttributeKind};
use crate::hash::FixedState;

/// `Eq` in a form that a trait object can have.
trait DynKey: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Eq + Send + Sync + 'static> DynKey for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A value of any type that can be compared and hashed. Values of two types are never equal.
pub struct AnyKey {
    value: AssertUnwindSafe<Arc<dyn DynKey>>,
    hash: u64,
}

impl AnyKey {
    /// Erases the type of a value.
    pub fn new(value: impl Eq + Hash + Send + Sync + 'static) -> Self {
        let hash = FixedState::default().hash_one(&value);
        Self { value: AssertUnwindSafe(Arc::new(value)), hash }
    }

    fn as_any(&self) -> &dyn Any {
        &*self.value.0
    }
}

impl Clone for AnyKey {
    fn clone(&self) -> Self {
        Self { value: AssertUnwindSafe(Arc::clone(&self.value)), hash: self.hash }
    }
}

impl PartialEq for AnyKey {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && DynKey::equals(&*self.value.0, other.as_any())
    }
}

impl Eq for AnyKey {}

impl Hash for AnyKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// The value in an [`AttributeKind::Custom`].
#[derive(Clone)]
pub struct CustomValue {
    value: AnyKey,
    display: fn(&dyn Any, &mut fmt::Formatter<'_>) -> fmt::Result,
}

impl PartialEq for CustomValue {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for CustomValue {}

impl Hash for CustomValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl Display for CustomValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.display)(self.value.as_any(), f)
    }
}

impl fmt::Debug for CustomValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Attribute {
    /// An attribute that holds a value of your own type, as a language's payload of that type does.
    ///
    /// It prints as `#ematch.custom<"text">`, which does not read back as the value.
    pub fn custom<T: Display + Eq + Hash + Send + Sync + 'static>(value: T) -> Self {
        let display = |value: &dyn Any, f: &mut fmt::Formatter<'_>| {
            value.downcast_ref::<T>().expect("the value was stored as this type").fmt(f)
        };
        Self::new(AttributeKind::Custom(CustomValue { value: AnyKey::new(value), display }))
    }

    /// The value that [`custom`](Self::custom) was given, if it is a `T`.
    pub fn as_custom<T: 'static>(&self) -> Option<&T> {
        match self.kind() {
            AttributeKind::Custom(custom) => custom.value.as_any().downcast_ref(),
            _ => None,
        }
    }
}

impl fmt::Debug for AnyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyKey").finish_non_exhaustive()
    }
}
