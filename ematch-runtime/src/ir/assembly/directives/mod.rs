//! The pieces of syntax that a format cannot spell: `custom<Name>($part, …)`.
//!
//! A directive gets one slot for each of its parameters, of the kind that it declares. Any
//! description may use it, and the op need not be valid, so it must not panic on other arities.

mod affine;
mod arith;
mod asynchronous;
mod branch;
mod function;
mod gpu;
mod linalg;
mod llvm;
mod llvm_control;
mod memory;
mod pattern;
mod shaped;
mod stablehlo;
mod structured;
mod tosa;
mod transform;

use super::parse::OpParser;
use super::print::OpPrinter;
use crate::ir::dialect::{Slot, SlotKind};
use crate::ir::text::Parsed;

#[derive(Debug)]
pub(in crate::ir) struct Directive {
    pub name: &'static str,
    pub parameters: &'static [SlotKind],
    pub(super) parse: fn(&mut OpParser<'_, '_>, &[Slot]) -> Parsed<()>,
    pub(super) print: fn(&mut OpPrinter<'_, '_>, &[Slot]),
}

pub(in crate::ir) fn directives() -> impl Iterator<Item = &'static Directive> + Clone {
    [
        affine::DIRECTIVES,
        arith::DIRECTIVES,
        asynchronous::DIRECTIVES,
        branch::DIRECTIVES,
        function::DIRECTIVES,
        gpu::DIRECTIVES,
        linalg::DIRECTIVES,
        llvm::DIRECTIVES,
        llvm_control::DIRECTIVES,
        memory::DIRECTIVES,
        pattern::DIRECTIVES,
        shaped::DIRECTIVES,
        stablehlo::DIRECTIVES,
        structured::DIRECTIVES,
        tosa::DIRECTIVES,
        transform::DIRECTIVES,
    ]
    .into_iter()
    .flatten()
}
