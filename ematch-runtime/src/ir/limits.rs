//! The limits on input. Past one of them, the reader refuses with an error.

/// How deep regions, types and attributes may nest, all counted together.
pub const MAX_NESTING: usize = 220;

/// How deep regions may nest in a valid module. Passes add levels, so the verifier checks it, and
/// it leaves room for types and attributes: the output of a pass can then be parsed again.
pub const MAX_REGION_DEPTH: usize = 200;

/// The widest integer type, which is MLIR's.
pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The most digits in one integer literal. Reading one takes time quadratic in its length.
pub const MAX_INTEGER_DIGITS: usize = 100_000;

/// The most digits in a hexadecimal one, which must still be read when it is printed in decimal.
pub const MAX_HEXADECIMAL_DIGITS: usize = 80_000;

/// The widest element of a `dense` or `sparse` attribute.
pub const MAX_ELEMENT_WIDTH: u32 = 1 << 16;

/// The most results that an op may have for the elements of one vector.
pub const MAX_IMPLIED_RESULTS: u64 = 1 << 16;

/// The most operands, results, properties, regions, successors, rules, checks and parents that the
/// description of one op may declare, all counted together.
pub const MAX_DESCRIPTION_PARTS: usize = 128;

/// The most cases of an enum in a description.
pub const MAX_ENUM_CASES: usize = 1024;

/// The most parts of a type constraint in a description, with every name in it written out.
pub const MAX_CONSTRAINT_SIZE: usize = 200;

/// The longest that a dialect's type or attribute is printed with all that it nests written out.
/// A longer one is printed with aliases, or in a message with `...`.
pub const MAX_INLINE_SIZE: u64 = 1 << 20;

/// The same in local scope, for one that had an alias in the input.
pub const MAX_LOCAL_SIZE: u64 = 4096;

/// How many bytes the aliases and dense constants of a text of this length may expand to.
pub const fn max_expansion(text_length: usize) -> usize {
    text_length.saturating_mul(64).saturating_add(256 << 20)
}
