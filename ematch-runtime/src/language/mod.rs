//! E-graphs over a user's own language, with no module in sight.
//!
//! A [`Term`] goes into an [`EGraph`], and comes out of an [`Extractor`]. Nothing here recurses on
//! the depth of a term.

mod combine;
mod declared;
mod egraph;
mod explain;
mod extractor;
mod nodes;
mod op_index;
mod pattern;
mod rewrites;
#[cfg(feature = "serde")]
mod serialize;
mod session;
mod sharing;
mod snapshot;

pub use declared::DeclaredLanguage;
pub use egraph::EGraph;
pub use extractor::Extractor;
pub use pattern::{Match, Pattern};
pub use rewrites::{Rewrite, Rewrites};
pub use session::{Session, Turn};

pub use crate::rules::{ENode, Id, Term};
