//! A unit, as explanations speak of it: where its leaves come from, and which results are equal.

use super::Imported;
use crate::explain::{Claim, Leaf, Program, Proofs};
use crate::hash::HashMap;
use crate::ir::{Definition, Module, Name};

impl Imported {
    pub(crate) fn describe(&self, module: &Module, function: Option<Name>) -> Program {
        let leaf = |value| match module.definition(value) {
            Definition::Result(op, index) => {
                Leaf::Result(index, module[op].name.clone(), module[op].span)
            }
            Definition::Argument(block, index)
                if module.body(self.outline.owner) == Some(block) =>
            {
                Leaf::Argument(index)
            }
            Definition::Argument(block, index) => {
                let op = module.owner(module.region_of(block)).unwrap_or(self.outline.owner);
                Leaf::BlockArgument(index, module[op].name.clone(), module[op].span)
            }
        };
        let span = |position: u32| module[self.outline.sites[position as usize].op].span;
        Program {
            source: module.source().clone(),
            function,
            leaves: self.leaves.iter().map(|&(node, value)| (node, leaf(value))).collect(),
            class_ops: self.class_ops.iter().map(|&(at, class)| (class, span(at))).collect(),
        }
    }

    /// That each result equals the first result of its class, if that is another.
    pub(crate) fn equal_results(&self, proofs: &mut Proofs<'_>) -> Vec<Claim> {
        let (mut firsts, mut claims) = (HashMap::default(), Vec::new());
        for (index, class) in self.results().enumerate() {
            let term = proofs.class(class);
            let (first, other) =
                *firsts.entry(proofs.representative(term)).or_insert((index, term));
            if first != index {
                claims.push((format!("result {first} equals result {index}"), [other, term]));
            }
        }
        claims
    }
}
