//! The descriptions that ship with ematch.

use std::sync::OnceLock;

use super::{Dialect, Dialects, read};
use crate::ir::Source;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!($name, ".dialect")))),*]
    };
}

/// Each dialect's name and description, the most used first.
const FILES: &[(&str, &str)] = files![
    "arith",
    "math",
    "func",
    "equivalence",
    "builtin",
    "scf",
    "cf",
    "memref",
    "index",
    "llvm",
    "tensor",
    "vector",
    "ub",
    "pdl",
    "pdl_interp",
    "match",
    "ematch",
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|&(name, _)| name)
}

pub(super) fn dialect(name: &str) -> Option<&'static Dialect> {
    static READ: [OnceLock<Dialect>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let number = FILES.iter().position(|&(known, _)| known == name)?;
    Some(READ[number].get_or_init(|| {
        let text = FILES[number].1;
        read::built_in(text, &Dialects::default()).unwrap_or_else(|fault| {
            let error = Source::new(format!("{name}.dialect"), text).error(fault);
            panic!("a built-in description is invalid: {error}")
        })
    }))
}
