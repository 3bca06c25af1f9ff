//! The descriptions that ship with ematch.
//!
//! The files in `ods/` are generated from MLIR's TableGen by `scripts/import-dialects`, and are never
//! edited. The file of the same name in this folder is read after it. It holds what ODS cannot say:
//! syntax that MLIR writes in C++, and facts for the optimiser.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use super::{Dialect, OpDescription, read};
use crate::hash::FixedState;
use crate::ir::Source;

macro_rules! written {
    ($name:literal) => {
        ($name, &[include_str!(concat!($name, ".dialect"))])
    };
}

macro_rules! generated {
    ($name:literal) => {
        (
            $name,
            &[
                include_str!(concat!("ods/", $name, ".dialect")),
                include_str!(concat!($name, ".dialect")),
            ],
        )
    };
}

/// Each dialect's name and files, the most used first.
const FILES: &[(&str, &[&str])] = &[
    written!("arith"),
    generated!("llvm"),
    written!("math"),
    written!("func"),
    written!("equivalence"),
    written!("builtin"),
    written!("scf"),
    written!("cf"),
    generated!("memref"),
    written!("index"),
    generated!("tensor"),
    generated!("vector"),
    written!("ub"),
    written!("pdl"),
    written!("pdl_interp"),
    written!("match"),
    written!("ematch"),
    generated!("linalg"),
    generated!("affine"),
    generated!("tosa"),
    generated!("complex"),
    generated!("bufferization"),
    generated!("gpu"),
    generated!("transform"),
    generated!("ml_program"),
    generated!("amx"),
    generated!("async"),
    generated!("nvvm"),
    generated!("rocdl"),
    generated!("amdgpu"),
    written!("omp"),
];

/// The dialects of which only a few ops are described, so that a user may bring the rest.
const PARTIAL: [&str; 1] = ["omp"];

/// How many of [`FILES`] have names that a `language` may not take. Version 0.1.0 allowed the rest.
const RESERVED: usize = 17;

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|&(name, _)| name)
}

pub(super) fn is_whole(name: &str) -> bool {
    names().any(|known| known == name) && !PARTIAL.contains(&name)
}

pub(super) fn is_reserved(name: &str) -> bool {
    names().take(RESERVED).any(|known| known == name)
}

/// The description of a built-in op.
pub(super) fn op(name: &str) -> Option<&'static OpDescription> {
    // The first op that was asked for with each hash, which spares a search for its dialect.
    static ASKED: [OnceLock<&OpDescription>; 4096] = [const { OnceLock::new() }; 4096];
    let slot = &ASKED[FixedState::default().hash_one(name) as usize % ASKED.len()];
    slot.get().copied().filter(|op| op.name == name).or_else(|| {
        let dialect = dialect(name.split_once('.')?.0)?;
        let op = &dialect.ops[*dialect.op_numbers.get(name)?];
        slot.get_or_init(|| op);
        Some(op)
    })
}

pub(super) fn dialect(name: &str) -> Option<&'static Dialect> {
    static READ: [OnceLock<Dialect>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let number = FILES.iter().position(|&(known, _)| known == name)?;
    Some(READ[number].get_or_init(|| {
        FILES[number].1.iter().fold(Dialect::default(), |mut earlier, &text| {
            // Only a generated file has another after it.
            earlier.ops.iter_mut().for_each(|op| op.is_generated = true);
            read::built_in(text, earlier).unwrap_or_else(|fault| {
                let error = Source::new(format!("{name}.dialect"), text).error(fault);
                panic!("a built-in description is invalid: {error}")
            })
        })
    }))
}
