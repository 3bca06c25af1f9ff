//! MLIR text: reading and printing.

mod aliases;
mod literal;
mod pool;
mod read_attribute;
mod read_type;
mod reader;
mod resources;
mod writer;

pub use reader::{Mark, Parsed, Reader};
pub use resources::Resources;
pub use writer::Writer;
