//! The `{-# … #-}` trailer of a file.

/// The contents of a file's trailer.
#[derive(Clone, Debug, Default)]
pub struct Resources {}
