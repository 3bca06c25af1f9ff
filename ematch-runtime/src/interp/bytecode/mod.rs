//! Loaded rules as bytecode.

use super::{Host, Item, Matcher, Op, Part, Purpose};
use crate::ir::{Diagnostic, Error, Span};
use crate::pattern::{RewriterId, pdl_interp};

pub(super) struct Bytecode<'a>(&'a dyn Part);

impl<'a> Bytecode<'a> {
    pub(super) fn compile(
        _: &pdl_interp::Program,
        _: Option<Vec<RewriterId>>,
        _: &'a dyn Part,
        _: Purpose,
    ) -> Result<Self, Diagnostic> {
        Err(Diagnostic::error(Span::UNKNOWN, "loaded rules cannot be run yet"))
    }

    pub(super) fn machine(&self) -> impl Matcher + '_ {
        Self(self.0)
    }
}

impl Matcher for Bytecode<'_> {
    fn search(&mut self, _: &mut dyn Host, _: Op) -> Result<(), Error> {
        todo!()
    }

    fn rewrite(&mut self, _: &mut dyn Host, _: RewriterId, _: &[Item]) -> Result<bool, Error> {
        todo!()
    }
}
