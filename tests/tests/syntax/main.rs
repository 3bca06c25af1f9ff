//! MLIR text below the op level, and the custom syntax of the standard dialects.

mod against_mlir;
mod attributes;
mod mlir_opt;
