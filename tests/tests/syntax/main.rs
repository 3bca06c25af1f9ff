//! MLIR text, the verifier, and the descriptions of dialects.

mod against_mlir;
mod aliases;
mod attributes;
mod descriptions;
mod effects;
mod errors;
mod facts;
mod fidelity;
mod files;
mod fixtures;
mod implied_bodies;
mod invalid;
mod limits;
mod llvm_types;
mod mlir_opt;
mod mutation;
mod ods;
mod ods_constraints;
mod stablehlo;
mod versions;

use ematch_runtime::ir::{Module, PrintOptions};

/// Prints a module as `mlir-opt` does with these of its options.
fn print(module: &Module, options: &[&str]) -> String {
    let mut chosen = PrintOptions::default();
    chosen.generic = options.contains(&GENERIC);
    chosen.debug_info = options.contains(&DEBUG_INFO);
    chosen.local_scope = options.contains(&LOCAL_SCOPE);
    module.print(&chosen)
}

fn reprint(text: &str, options: &[&str]) -> String {
    print(&text.parse().unwrap(), options)
}

const GENERIC: &str = "--mlir-print-op-generic";
const DEBUG_INFO: &str = "--mlir-print-debuginfo";
const LOCAL_SCOPE: &str = "--mlir-print-local-scope";
