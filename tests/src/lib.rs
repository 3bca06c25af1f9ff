//! What the integration tests share.

#[cfg(doctest)]
mod manual;
pub mod outside;
pub mod random_pdl;
pub mod shapes;

use ematch::{Module, Patterns, Rules, Source};

/// A compiled set, printed as `pdl` and loaded again. It has neither the set's natives nor its analyses.
pub fn reloaded(rules: &impl Rules) -> Patterns {
    let text = Source::new("printed.mlir", rules.to_pdl().unwrap());
    Patterns::from_module(&Module::parse_with(text, &rules.dialects()).unwrap()).unwrap()
}
