//! MLIR text: reading and printing.

mod alias_table;
mod aliases;
mod literal;
mod pool;
mod read_affine;
mod read_attribute;
mod read_dialect;
mod read_elements;
mod read_location;
mod read_type;
mod reader;
mod resources;
mod standalone;
mod statement;
mod write_affine;
mod write_attribute;
mod write_dialect;
mod write_elements;
mod write_type;
mod writer;

pub use aliases::AliasNames;
pub use read_affine::AffineValues;
pub use reader::{Parsed, Reader};
pub use resources::Resources;
pub use writer::Writer;
