//! Loaded rules as bytecode.
//!
//! All the functions of a `pdl_interp` program become one array of fixed-size [`Code`]s over typed
//! registers. What does not fit in a code is in a side table. Constants are registers that are
//! filled in advance and never written, so they cost nothing to create and need no tests of their
//! own. Rewriters share their registers with each other, but not with the matcher, which may
//! therefore carry on after one has run.
//!
//! The typed tree has no cycle of branches, and a loop runs over a finite range: all code ends.

mod admit;
mod code;
mod compile;
mod machine;
mod registers;

use super::{Matcher, Part, Purpose};
use crate::ir::{Diagnostic, Span};
use crate::pattern::pdl_interp;
use code::{Code, EntryPoint, SideTables};
use registers::Registers;

/// A matcher and its rewriters, compiled.
pub(super) struct Bytecode<'a> {
    part: &'a dyn Part,
    codes: Vec<Code>,
    /// Where each code was written.
    spans: Vec<Span>,
    tables: SideTables<'a>,
    /// The registers as a machine starts with them.
    registers: Registers,
    matcher: EntryPoint,
    /// By the rule's number in its part.
    rewriters: Vec<EntryPoint>,
}

impl<'a> Bytecode<'a> {
    /// Checks and compiles a program.
    pub(super) fn compile(
        program: &pdl_interp::Program,
        part: &'a dyn Part,
        purpose: Purpose,
    ) -> Result<Self, Diagnostic> {
        let rewriters = if purpose == Purpose::Search { &[][..] } else { &program.rewriters };
        admit::check(&program.matcher, rewriters, purpose)?;
        compile::compile(&program.matcher, rewriters, part)
    }

    /// Fresh registers to run the code with.
    pub(super) fn machine(&self) -> impl Matcher + '_ {
        machine::BytecodeMachine::new(self)
    }
}
