//! Locations: where a front end says that an op came from.

use super::{Attribute, Name};

/// What is written inside `loc(…)`. The attributes inside it are locations too, but for metadata.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Location {
    /// `unknown`.
    Unknown,
    /// `"file":1:2` or `"file":1:2 to 3:4`.
    File {
        /// The file's name.
        file: Name,
        /// The first line and column.
        start: (u32, u32),
        /// The last line and column.
        end: (u32, u32),
    },
    /// `"name"` or `"name"(child)`.
    Named(Name, Option<Attribute>),
    /// `callsite(callee at caller)`.
    CallSite(Attribute, Attribute),
    /// `fused<metadata>[first, second]`.
    Fused(Vec<Attribute>, Option<Attribute>),
}
