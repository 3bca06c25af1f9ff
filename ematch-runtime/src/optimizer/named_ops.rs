//! The ops that rules match or create by name. Only those are taken to pass poison on.

use std::sync::OnceLock;

use crate::engine::Rulebook;
use crate::hash::HashSet;
use crate::ir::Name;
use crate::pattern::pdl::Statement;
use crate::pattern::pipeline::Patterns;

pub(super) struct NamedOps<'a, 'r> {
    rulebook: &'a Rulebook<'r>,
    /// Most programs never ask, and a compiled set has to read its source. `None` is all ops.
    names: OnceLock<Option<HashSet<Name>>>,
}

impl<'a, 'r> NamedOps<'a, 'r> {
    pub(super) fn new(rulebook: &'a Rulebook<'r>) -> Self {
        Self { rulebook, names: OnceLock::new() }
    }

    pub(super) fn contains(&self, name: &Name) -> bool {
        self.names.get_or_init(|| self.read()).as_ref().is_none_or(|names| names.contains(name))
    }

    fn read(&self) -> Option<HashSet<Name>> {
        let mut names = HashSet::default();
        for part in self.rulebook.sources() {
            let source = part.source().ok()?;
            let Patterns::Pdl(patterns) = &*source else { return None };
            for statement in patterns.iter().flat_map(|it| it.matching.iter().chain(&it.rewrite)) {
                if let Statement::Operation(_, operation) = &statement.node {
                    names.extend(operation.name.clone());
                }
            }
        }
        Some(names)
    }
}
