//! The symbols by which the ops of a matcher name rewriters, which typed trees name by number.

use crate::hash::HashMap;
use crate::ir::{Attribute, AttributeKind, Module, Name, OpId};

use super::RewriterId;
use super::pdl_interp::REWRITERS;

/// A symbol reference for each [`RewriterId`].
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    references: Vec<Attribute>,
    ids: HashMap<Attribute, RewriterId>,
}

impl Symbols {
    /// For rewriters of these names in `module @rewriters`.
    pub fn in_rewriters_module<'a>(names: impl Iterator<Item = &'a Name>) -> Self {
        Self::of_paths(names.map(|name| vec![REWRITERS.into(), name.clone()]))
    }

    /// For these ops, as they are referred to from inside `holder`.
    pub fn of_ops(module: &Module, holder: OpId, rewriters: &[OpId]) -> Self {
        Self::of_paths(rewriters.iter().map(|&rewriter| {
            let ops = std::iter::successors(Some(rewriter), |&op| module.parent(op));
            let names = ops.take_while(|&op| op != holder).map(|op| symbol_name(module, op));
            // Nothing refers to what an unnamed module holds, as nothing has the empty path.
            let path: Vec<&str> = names.collect::<Option<_>>().unwrap_or_default();
            path.into_iter().rev().map(Name::from).collect()
        }))
    }

    fn of_paths(paths: impl Iterator<Item = Vec<Name>>) -> Self {
        let references: Vec<_> = paths.map(AttributeKind::Symbol).map(Attribute::new).collect();
        let ids = references.iter().cloned().zip((0..).map(RewriterId)).collect();
        Self { references, ids }
    }

    /// The number of a reference: the next free one if it is new.
    pub(super) fn id(&mut self, reference: &Attribute) -> RewriterId {
        *self.ids.entry(reference.clone()).or_insert_with(|| {
            self.references.push(reference.clone());
            RewriterId(self.references.len() as u32 - 1)
        })
    }

    pub(super) fn reference(&self, id: RewriterId) -> &Attribute {
        &self.references[id.index()]
    }
}

/// The symbol that an op defines.
pub fn symbol_name(module: &Module, op: OpId) -> Option<&str> {
    module[op].attribute("sym_name")?.as_str()
}
