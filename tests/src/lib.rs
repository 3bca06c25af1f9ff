//! What the integration tests share.

#[cfg(doctest)]
mod manual;
pub mod outside;
pub mod random_pdl;
pub mod shapes;
