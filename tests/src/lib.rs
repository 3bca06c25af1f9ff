//! What the integration tests share.

pub mod outside;
pub mod random_pdl;
