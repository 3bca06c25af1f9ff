//! The ops that rules match or create by name.

use std::sync::OnceLock;

use crate::engine::Rulebook;
use crate::hash::HashSet;
use crate::ir::Name;

pub(crate) struct NamedOps<'a> {
    rulebook: &'a Rulebook<'a>,
    /// Most programs never ask.
    names: OnceLock<HashSet<Name>>,
    match_arithmetic: OnceLock<bool>,
}

impl<'a> NamedOps<'a> {
    pub(crate) fn new(rulebook: &'a Rulebook<'a>) -> Self {
        Self { rulebook, names: OnceLock::new(), match_arithmetic: OnceLock::new() }
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.names.get_or_init(|| self.rulebook.named_ops()).contains(name)
    }

    /// Whether some rule looks for an op of `arith` or `math`.
    pub(super) fn match_arithmetic(&self) -> bool {
        let is_arithmetic = |name: &Name| super::spelling::is_arithmetic(name.dialect());
        *self.match_arithmetic.get_or_init(|| self.rulebook.matched_ops().iter().any(is_arithmetic))
    }
}
