//! E-graphs over the ops that `patterns!` declares with `language`, with no module in sight.
//!
//! A [`Term`] goes into an [`EGraph`], and comes out of an [`Extractor`]. Nothing here recurses on
//! the depth of a term.

mod egraph;
mod explain;
mod extractor;
mod nodes;
mod read;
mod search;
mod snapshot;
mod symbols;
mod term;
mod write;

pub use egraph::EGraph;
pub use extractor::Extractor;
pub use nodes::ENode;
pub use search::Match;
pub use term::{Id, Term, declared_term};
