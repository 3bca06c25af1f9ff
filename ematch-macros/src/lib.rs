//! The `patterns!` macro. Use it through the `ematch` crate.
