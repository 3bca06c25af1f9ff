//! The limits on input. Past one of them, the reader refuses with an error.

/// How deep regions, types and attributes may nest, all counted together.
pub const MAX_NESTING: usize = 200;
