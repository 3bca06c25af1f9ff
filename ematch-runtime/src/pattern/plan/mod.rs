//! A plan: the search for a set of rules, specialised for the e-graph's index.
//!
//! `order_joins` makes a straight line of [`Step`]s for each rule, and `combine_matchers` merges
//! the lines. What depends on an op's head alone is listed in [`Tables`], and the engine evaluates
//! it once per head. The macro writes a plan as Rust, and the loader turns it into instructions.

mod sibling_order;
mod steps;
mod tables;

pub use steps::{
    Action, Argument, Class, Condition, Loop, Operand, ROUNDS, Rewrite, Step, Term, TieKind,
};
pub use tables::{
    Filling, List, PatternNode, PlannedRule, Preparation, Record, Shape, Site, Slot, Sort, Source,
    Tables, Template, Text,
};

use std::collections::{BTreeMap, BTreeSet};

use super::{Branch, Trie};
use crate::egraph::Kind;
use crate::ir::Attribute;

/// The most nodes of a planned pattern, hidden nodes included. Larger patterns stay with the
/// general matcher, which needs no stack for its loops.
pub const MAX_NODES: usize = 64;
/// The same for a pattern with several roots, which also needs registers for their classes.
pub const MAX_NODES_WITH_SEVERAL_ROOTS: usize = MAX_NODES / 2;
/// The most nodes and unions of a planned right-hand side.
pub const MAX_ACTIONS: usize = 126;

/// The search for those of a program's rules whose left sides are conjunctive queries.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// What the steps refer to by number.
    pub tables: Tables,
    /// The types and attributes that rules spell out. A type is held as an attribute.
    pub constants: Vec<(Sort, Attribute)>,
    /// The steps. Each runs those below it, whatever became of the ones beside it.
    pub steps: Trie<Step>,
}

impl Plan {
    /// The classes in which the loops at any depth below a step may find a new node, if the first `bound`
    /// nodes give them all. Their stamps then tell ahead whether the loops can make a match new.
    pub fn classes_below(&self, branch: Branch, bound: usize) -> Option<BTreeSet<Class>> {
        let mut classes = BTreeSet::new();
        for (next, step) in self.steps.below(branch) {
            match *step {
                Step::If(Condition::IsNew(_)) => continue,
                Step::Each(Loop { kind: Kind::PAIR, .. }) => {}
                Step::Each(Loop { class, .. }) if class.node() < bound => _ = classes.insert(class),
                Step::Each(_) => return None,
                _ => {}
            }
            classes.extend(self.classes_below(next, bound)?);
        }
        Some(classes)
    }

    /// Two classes, or one twice, that a node must have as operands to be found by a loop in a class.
    pub fn wanted_operands(&self, each: &Loop) -> Option<[Class; 2]> {
        let (key, wanted) = each.probe.as_ref().filter(|_| !each.is_global())?;
        self.tables.keys[*key].path.is_empty().then(|| [wanted[0], wanted[wanted.len() - 1]])
    }

    /// The children of the first `bound` nodes in which every rule below a step has a loop, each with
    /// the bits of those loops' kinds. Where a class has none of them, the step can be skipped.
    pub fn kinds_needed(&self, branch: Branch, bound: usize) -> BTreeMap<Class, u64> {
        let mut common: Option<BTreeMap<Class, u64>> = None;
        for (next, step) in self.steps.below(branch) {
            let mut needed = self.kinds_needed(next, bound);
            if let Step::Each(Loop { class: class @ Class::Child(node, _), kind, .. }) = *step
                && node < bound
                && kind != Kind::PAIR
            {
                needed.insert(class, kind.bit());
            }
            if let Some(other) = common {
                needed.retain(|it, bits| other.get(it).inspect(|&more| *bits |= more).is_some());
            }
            if needed.is_empty() {
                return needed;
            }
            common = Some(needed);
        }
        common.unwrap_or_default()
    }
}
