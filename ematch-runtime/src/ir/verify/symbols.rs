//! The symbols that each op with a symbol table holds.

use crate::hash::HashMap;
use crate::ir::{Attribute, AttributeKind, Diagnostic, Module, OpId, Trait};

pub(in crate::ir) struct Symbols<'a> {
    module: &'a Module,
    /// Each symbol, by the op that holds it and its name.
    ops: HashMap<(OpId, &'a str), OpId>,
}

impl<'a> Symbols<'a> {
    /// Fails if a table has two symbols of one name.
    pub(super) fn new(module: &'a Module, all: &[OpId]) -> Result<Self, Diagnostic> {
        let mut symbols = Self { module, ops: HashMap::default() };
        for &op in all {
            if let Some(name) = module[op].attribute("sym_name").and_then(Attribute::as_str)
                && let Some(parent) = module.parent(op)
                && let Some(earlier) = symbols.ops.insert((parent, name), op)
                && symbols.is_table(parent)
            {
                let message = format!("redefinition of symbol named '{name}'");
                let error = Diagnostic::error(module[op].span, message);
                return Err(
                    error.with_note(module[earlier].span, "see existing symbol definition here")
                );
            }
        }
        Ok(symbols)
    }

    fn is_table(&self, op: OpId) -> bool {
        self.module.dialects().has_trait(&self.module[op].name, Trait::SymbolTable)
    }

    /// The op that a reference means, seen from an op. An unregistered op around it may be a table.
    pub fn resolve(&self, from: OpId, reference: &Attribute) -> Option<OpId> {
        let AttributeKind::Symbol(path) = reference.kind() else { return None };
        let mut table = from;
        loop {
            table = self.module.parent(table)?;
            let found =
                path.iter().try_fold(table, |op, name| self.ops.get(&(op, name.as_str())).copied());
            if found.is_some() || self.is_table(table) {
                return found;
            }
        }
    }
}
