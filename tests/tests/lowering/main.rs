//! The stages from `pdl` through `match` to `pdl_interp`, and back from `pdl_interp` to `match`.

mod against_mlir;
mod combine_matchers;
mod convert_pdl_to_match;
mod convert_to_pdl_interp;
mod ematchify;
mod lift;
mod limits;
#[path = "../syntax/mlir_opt.rs"]
mod mlir_opt;
mod properties;
mod random;
mod read;
mod support;
mod world;
