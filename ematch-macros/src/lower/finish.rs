//! Replaces each type variable by the one that supplies its value, and drops the unused ones.

use ematch_runtime::hash::IndexMap;
use ematch_runtime::pattern::pdl::{Pattern, Statement};
use ematch_runtime::pattern::{Kind, Spanned, Var};

use super::Lowering;
use super::types::TypeOrigin;

impl Lowering<'_, '_> {
    pub(super) fn finish(self) -> Pattern {
        let Self { mut pattern, types, .. } = self;
        let mut uses: IndexMap<Var, usize> = IndexMap::default();
        for statement in pattern.matching.iter_mut().chain(&mut pattern.rewrite) {
            for var in possible_types(&mut statement.node) {
                if pattern.vars[*var] == Kind::Type {
                    *var = types.resolve(*var);
                    *uses.entry(*var).or_default() += 1;
                }
            }
        }
        // A type that only its own value mentions would be fetched for nothing.
        for statement in &mut pattern.matching {
            if let Statement::Operand(_, ty) | Statement::Attribute(_, ty) = &mut statement.node
                && let Some(var) = *ty
                && uses.get(&var) == Some(&1)
                && matches!(types.origin(var), Some(TypeOrigin::Matched))
            {
                *ty = None;
                uses[&var] = 0;
            }
        }
        let definitions = uses.iter().filter(|(_, uses)| **uses > 0).filter_map(|(&var, _)| {
            let fixed = match types.origin(var) {
                Some(TypeOrigin::Computed) => return None,
                Some(TypeOrigin::Fixed(ty)) => Some(ty.clone()),
                Some(TypeOrigin::Matched) | None => None,
            };
            Some(Spanned::new(Statement::Type(var, fixed), pattern.span))
        });
        pattern.matching.splice(0..0, definitions.collect::<Vec<_>>());
        pattern
    }
}

/// The variables that a statement uses where a type can stand.
fn possible_types(statement: &mut Statement) -> &mut [Var] {
    match statement {
        Statement::Operand(_, ty) | Statement::Attribute(_, ty) => ty.as_mut_slice(),
        Statement::Operation(_, operation) => &mut operation.types,
        Statement::Constraint { call, .. } | Statement::Rewrite(call) => &mut call.arguments,
        _ => &mut [],
    }
}
