//! MLIR text: reading and printing.
