//! The types that each op of `arith` and `math` accepts, and each built-in op that computes one of
//! those, in a form that can be enumerated.

use std::sync::LazyLock;

use crate::arith::Operation;
use crate::ir::{Dialects, Dictionary, Name, OpDescription, PropertyKind, Trait, Type, ValueGroup};

static BUILT_IN: LazyLock<Dialects> = LazyLock::new(Dialects::default);

/// An op's operands and results, partitioned into sets that must have one type.
#[derive(Clone, Debug)]
pub(super) struct Signature {
    name: &'static Name,
    /// The number of each operand's set.
    pub(super) operands: Vec<usize>,
    /// The number of each result's set.
    pub(super) results: Vec<usize>,
    /// The members of each set.
    pub(super) sets: Vec<Vec<&'static ValueGroup>>,
}

impl Signature {
    /// The signature of an op whose semantics is known.
    pub(super) fn of(name: &str) -> Option<Self> {
        let op = BUILT_IN.op(name)?;
        BUILT_IN.op(op.arithmetic()?.name()).filter(|it| is_evaluated(it))?;
        let ties = op.type_ties();
        let mut sets: Vec<Vec<&ValueGroup>> = Vec::new();
        let mut set_of = |group: &'static ValueGroup| {
            let tie = ties.iter().find(|names| names.contains(&group.name));
            let is_tied = |set: &Vec<&ValueGroup>| tie.is_some_and(|it| it.contains(&set[0].name));
            let number = sets.iter().position(is_tied).unwrap_or(sets.len());
            sets.resize_with(sets.len().max(number + 1), Vec::new);
            sets[number].push(group);
            number
        };
        let operands = op.operands.iter().map(&mut set_of).collect();
        let results = op.results.iter().map(&mut set_of).collect();
        Some(Self { name: &op.name, operands, results, sets })
    }

    /// Whether an op with these operand and result types is well-typed.
    pub(super) fn accepts(&self, operands: &[Type], results: &[Type]) -> bool {
        BUILT_IN.admits_types(self.name, operands, results)
    }
}

fn is_evaluated(op: &OpDescription) -> bool {
    if op.has_trait(Trait::Constant) {
        return true;
    }
    // A comparison decodes only with a predicate, and any one will do.
    let first_cases = op.properties.iter().filter_map(|property| match &property.kind {
        PropertyKind::Enum(cases) if !property.optional => {
            Some((property.name.clone(), cases.attribute_for(0)?))
        }
        _ => None,
    });
    Operation::decode(&op.name, &first_cases.collect::<Dictionary>()).is_some()
}
