//! The rules that descriptions cannot state as data, which they name in a `verify` clause.
//!
//! A check runs once every op of the module fits its description. Any description may name it, so
//! it must not panic on an op of another shape.

mod arith;
mod control;
mod equivalence;
mod function;
mod llvm;
mod matcher;
mod pdl;
mod shaped;

pub(super) use arith::shapes_agree;

use super::Verdict;
use super::symbols::Symbols;
use crate::ir::dialect::view::OpView;

#[derive(Debug)]
pub(in crate::ir) struct Check {
    pub name: &'static str,
    pub(super) run: fn(&OpView<'_>, &Symbols<'_>) -> Verdict,
}

pub(in crate::ir) fn checks() -> impl Iterator<Item = &'static Check> + Clone {
    [
        arith::CHECKS,
        control::CHECKS,
        equivalence::CHECKS,
        function::CHECKS,
        llvm::CHECKS,
        matcher::CHECKS,
        pdl::CHECKS,
        shaped::CHECKS,
    ]
    .into_iter()
    .flatten()
}
