//! An order of a plan's branches that does not depend on which rules it holds.
//!
//! A [`Trie`](crate::pattern::Trie) keeps the steps below a branch in order of first appearance, so
//! a rule that never matches can still change the order in which the matches of others are found.

use super::{Condition, Filling, Loop, Plan, Step, Tables, Term};
use crate::ir::Attribute;

impl Plan {
    /// Orders the steps below each branch by what they mean. Those that belong to one rule come
    /// first, and stay in the order of their rules.
    pub(in crate::pattern) fn order_siblings(&mut self) {
        let meanings = Meanings { tables: &self.tables, constants: &self.constants };
        self.steps.sort_siblings_by(|step| meanings.of_step(step));
    }
}

/// Writes steps without the numbers of table rows, which differ from plan to plan.
struct Meanings<'p> {
    tables: &'p Tables,
    constants: &'p [(super::Sort, Attribute)],
}

impl Meanings<'_> {
    fn of_step(&self, step: &Step) -> Option<String> {
        Some(match step {
            Step::Apply(_)
            | Step::Each(Loop { witness_of: Some(_), .. })
            | Step::CallNative { .. }
            | Step::CallRewriter { .. }
            | Step::If(Condition::IsNew(_) | Condition::Call { .. }) => {
                return None;
            }
            Step::Each(each) => self.of_loop(each),
            Step::Choose(kind, loops) => {
                format!(
                    "choose {kind:?} {}",
                    String::from_iter(loops.iter().map(|it| self.of_loop(it)))
                )
            }
            &Step::If(Condition::Shape(_, shape)) => self.of_shape(shape),
            &Step::If(Condition::Same(left, right)) => {
                format!("same {} {}", self.of_term(left), self.of_term(right))
            }
            Step::Root(..)
            | Step::If(
                Condition::IsWay(_)
                | Condition::IsResult(..)
                | Condition::SameClass(..)
                | Condition::Older(..),
            ) => {
                format!("{step:?}")
            }
        })
    }

    fn of_loop(&self, Loop { class, kind, probe, .. }: &Loop) -> String {
        let probe = probe.as_ref().map(|(key, classes)| (&self.tables.keys[*key], classes));
        format!("each {class:?} {} {probe:?}", kind.0)
    }

    fn of_shape(&self, number: usize) -> String {
        let shape = &self.tables.shapes[number];
        let slots = shape.slots.iter().map(|&(slot, filling)| match filling {
            Filling::Constant(it) => (&self.tables.slots[slot], self.of_term(Term::Constant(it))),
            _ => (&self.tables.slots[slot], format!("{filling:?}")),
        });
        let mut slots: Vec<_> = slots.collect();
        slots.sort_unstable();
        format!("shape {} {} {} {slots:?}", shape.name, shape.operands, shape.results)
    }

    fn of_term(&self, term: Term) -> String {
        match term {
            Term::Constant(constant) => self.constants[constant].1.to_string(),
            Term::Slot(node, slot) => format!("{node} {:?}", self.tables.slots[slot]),
            Term::TypeOf(_) | Term::Output(_) | Term::TypeOfHead(_) => format!("{term:?}"),
        }
    }
}
