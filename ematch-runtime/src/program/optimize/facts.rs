//! What branches and loops prove about integers, and where.
//!
//! A fact that holds in one arm is no equality of the whole function. So an op there gets, in the
//! place of its operand `x`, a node of its own: an *assumption*, which the range analysis reads as
//! "`x`, of which this holds". It is emitted as `x`.

use smallvec::SmallVec;

use super::input::{InputBuilder, Kind};
use crate::arith::IntPredicate;
use crate::egraph::{ClassId, HeadId, ScopeId};
use crate::hash::{HashMap, IndexSet};
use crate::ir::{Action, Attribute, Bound, ForLoop, OpId, Selector, Type, TypeKind, ValueId};

/// Facts are followed through so many ops, from a condition down or from an operand up.
const MAX_DEPTH: usize = 4;
/// Only the nearest few facts about a value are used.
const MAX_FACTS: usize = 4;

/// The arithmetic that can get cheaper from the range of an operand. Other ops keep their plain
/// operands unless one is a known number, and so stay equal to their like outside the arm.
const RANGE_SENSITIVE: [&str; 18] = [
    "arith.cmpi",
    "arith.divsi",
    "arith.divui",
    "arith.remsi",
    "arith.remui",
    "arith.ceildivsi",
    "arith.ceildivui",
    "arith.floordivsi",
    "arith.minsi",
    "arith.minui",
    "arith.maxsi",
    "arith.maxui",
    "arith.shrsi",
    "arith.shrui",
    "arith.andi",
    "arith.select",
    "math.absi",
    "math.ctlz",
];

/// That a value compares so with a bound, up to a position.
#[derive(Clone, Copy, Debug)]
struct Fact {
    predicate: IntPredicate,
    bound: ClassId,
    until: u32,
}

/// The facts about each class, outermost first. Some may have ended.
#[derive(Default)]
pub(super) struct Facts {
    by_class: HashMap<ClassId, SmallVec<[Fact; 2]>>,
    /// The position at which the last of them ends.
    until: u32,
    /// The assumptions so far, each by its predicate and its operands.
    assumptions: IndexSet<(IntPredicate, [ClassId; 2])>,
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty.kind(), TypeKind::Integer(1..=64, _) | TypeKind::Index)
}

/// How the variable of a loop compares with each bound.
fn bounds_of(it: &ForLoop<'_>) -> [(IntPredicate, Bound); 2] {
    match it.is_unsigned {
        true => [(IntPredicate::Uge, it.lower), (IntPredicate::Ult, it.upper)],
        false => [(IntPredicate::Sge, it.lower), (IntPredicate::Slt, it.upper)],
    }
}

impl InputBuilder<'_> {
    /// Notes what is known in a scope from the way in which it is entered.
    pub(super) fn enter(&mut self, id: ScopeId) -> Option<()> {
        let (module, scope) = (self.module, self.outline.scopes[id.index()]);
        if let Some(it) = self.flow.counted_loop(id) {
            let variable = self.original(it.variable);
            let bounds = match it.trips {
                Some(0 | 1) => &[(IntPredicate::Eq, it.bounds.lower)][..],
                _ => &bounds_of(&it.bounds),
            };
            for &(predicate, bound) in bounds {
                let Bound::Value(bound) = bound else { continue };
                let bound = self.class_of(bound);
                self.learn(variable, Fact { predicate, bound, until: scope.reach });
            }
        }
        let from = scope.entered_from?;
        let op = self.outline.sites[from as usize].op;
        let (selector, arm) = match self.actions[from as usize]
            .clone()
            .filter(|_| !self.pins.contains(&op))?
        {
            Action::For(it) if scope.is_entry => {
                let variable = module.arguments(scope.block)[0];
                return self.bound_variable(op, variable, scope.start, bounds_of(&it));
            }
            Action::Choice { selector, .. } if scope.is_entry => (
                selector,
                module[op].regions().iter().position(|&it| it == module.region_of(scope.block))?,
            ),
            Action::Branch(branch) if !scope.is_entry && self.flow.predecessors(id).len() == 1 => {
                (branch.selector, module[op].successors().iter().position(|&it| it == scope.block)?)
            }
            _ => return None,
        };
        let value = self.original(*module[op].operands.first()?);
        match selector {
            Selector::Condition => self.learn_condition(value, arm == 0, scope.reach, MAX_DEPTH),
            Selector::Cases(cases) => {
                self.learn_equality(value, *cases.get(arm.checked_sub(1)?)?, scope.reach)
            }
            Selector::Always | Selector::Set(_) => None,
        }
    }

    /// All uses of a loop's variable lie in the loop, so the assumption replaces it outright.
    fn bound_variable(
        &mut self,
        op: OpId,
        variable: ValueId,
        position: u32,
        bounds: [(IntPredicate, Bound); 2],
    ) -> Option<()> {
        let ty = Some(self.module.type_of(variable).clone()).filter(is_integer)?;
        let leaf = self.original(variable);
        let mut class = self.input.originals[leaf].class;
        for (predicate, bound) in bounds {
            let bound = match bound {
                Bound::Value(value) => self.class_of(value),
                Bound::Constant(number) => self.constant(number.into(), &ty),
                Bound::Unknown => continue,
            };
            class = self.assume(class, predicate, bound, &ty);
        }
        let bounded = self.assumption(leaf, class, op, position);
        self.numbering.insert(variable, bounded);
        Some(())
    }

    fn learn_condition(
        &mut self,
        condition: usize,
        holds: bool,
        until: u32,
        depth: usize,
    ) -> Option<()> {
        self.learn_equality(condition, holds.into(), until)?;
        let original = &self.input.originals[condition];
        let (op, &[left, right]) = (self.heads.op(original.arithmetic?)?, &original.operands[..])
        else {
            return None;
        };
        let (depth, is_constant) = (depth.checked_sub(1)?, |it: usize| self.is_constant(it));
        match op.name.as_str() {
            "arith.cmpi" => {
                let predicate = IntPredicate::from_attribute(op.attribute("predicate")?)?;
                let predicate = if holds { predicate } else { predicate.negated() };
                let (value, predicate, bound) = match is_constant(right) {
                    true => (left, predicate, right),
                    false => {
                        (right, predicate.swapped(), Some(left).filter(|&it| is_constant(it))?)
                    }
                };
                self.learn(
                    value,
                    Fact { predicate, bound: self.input.originals[bound].class, until },
                )
            }
            name @ ("arith.andi" | "arith.ori") if holds == (name == "arith.andi") => {
                self.learn_condition(left, holds, until, depth);
                self.learn_condition(right, holds, until, depth)
            }
            "arith.xori" => {
                let mask = self
                    .heads
                    .op(self.input.originals[right].arithmetic?)?
                    .attribute("value")?
                    .as_i64()?;
                self.learn_condition(left, holds == (mask == 0), until, depth)
            }
            _ => None,
        }
    }

    fn learn_equality(&mut self, value: usize, number: i128, until: u32) -> Option<()> {
        let bound = self.constant(number, &self.type_of(value).filter(is_integer)?);
        self.learn(value, Fact { predicate: IntPredicate::Eq, bound, until })
    }

    fn learn(&mut self, value: usize, fact: Fact) -> Option<()> {
        self.type_of(value).filter(is_integer)?;
        let class = self.input.originals[self.input.without_assumptions(value)].class;
        self.facts.by_class.entry(class).or_default().push(fact);
        self.facts.until = self.facts.until.max(fact.until);
        Some(())
    }

    /// Whether an op with this head, or with this arithmetic for a twin, can gain from a range.
    pub(super) fn is_range_sensitive(
        &self,
        head: HeadId,
        arithmetic: Option<HeadId>,
        operand: usize,
    ) -> bool {
        match arithmetic.and_then(|it| self.heads.op(it)) {
            Some(op) => {
                let class = self.input.originals[self.input.without_assumptions(operand)].class;
                let mut facts = self.facts.by_class.get(&class).into_iter().flatten();
                RANGE_SENSITIVE.contains(&op.name.as_str())
                    || facts.any(|it| it.predicate == IntPredicate::Eq && self.position < it.until)
                    || self.type_of(operand).is_some_and(|it| it.integer_width() == Some(1))
            }
            // Only a user's rule knows what such an op can gain.
            None => self
                .heads
                .op(head)
                .is_some_and(|op| !crate::ir::Dialects::is_built_in(op.name.dialect())),
        }
    }

    pub(super) fn has_facts_at(&self, position: u32) -> bool {
        position < self.facts.until
    }

    /// An operand of the op at a position, or an assumption about it if anything is known there.
    pub(super) fn refined(&mut self, operand: usize, position: u32) -> usize {
        let Some(known) = self.known(operand, position, MAX_DEPTH) else { return operand };
        self.input.has_facts_of_branches = true;
        self.assumption(operand, known, self.outline.sites[position as usize].op, position)
    }

    /// A class that equals a value at a position and has a narrower range, if there is one. Its
    /// nodes are never emitted.
    fn known(&mut self, value: usize, position: u32, depth: usize) -> Option<ClassId> {
        let (ty, original) =
            (self.type_of(value).filter(is_integer)?, &self.input.originals[value]);
        let (plain, arithmetic, operands) =
            (original.class, original.arithmetic, original.operands.clone());
        let mut class = plain;
        if let (Some(head), Some(depth)) =
            (arithmetic.filter(|_| !operands.is_empty()), depth.checked_sub(1))
        {
            let known: SmallVec<[_; 3]> =
                operands.iter().map(|&it| self.known(it, position, depth)).collect();
            if known.iter().any(Option::is_some) && !self.heads.is_anchored(head) {
                let classes = known
                    .iter()
                    .zip(&operands)
                    .map(|(known, &it)| known.unwrap_or(self.input.originals[it].class));
                class = self
                    .graph
                    .add_op(head, &classes.collect::<SmallVec<[_; 3]>>(), ClassId::NONE, position)
                    .1;
            }
        }
        if let Some(facts) = self
            .facts
            .by_class
            .get_mut(&self.input.originals[self.input.without_assumptions(value)].class)
        {
            facts.retain(|fact| position < fact.until);
            let innermost = facts[facts.len().saturating_sub(MAX_FACTS)..].to_vec();
            for fact in innermost {
                class = self.assume(class, fact.predicate, fact.bound, &ty);
            }
        }
        (class != plain).then_some(class)
    }

    /// A new value that stands for `value`, and has the range of the class `known` too.
    fn assumption(&mut self, value: usize, known: ClassId, user: OpId, position: u32) -> usize {
        let (class, ty) =
            (self.input.originals[value].class, self.type_of(value).expect("it is an integer"));
        let head = self.assumption_head(IntPredicate::Eq, [class, known], &ty);
        let (node, class) = self.graph.add(head, [class, known], ClassId::NONE, position);
        self.add_original(
            Kind::Assumption(user),
            (node, class),
            position,
            [value].into_iter().collect(),
        )
    }

    fn assume(
        &mut self,
        class: ClassId,
        predicate: IntPredicate,
        bound: ClassId,
        ty: &Type,
    ) -> ClassId {
        let head = self.assumption_head(predicate, [class, bound], ty);
        self.graph.add(head, [class, bound], ClassId::NONE, self.position).1
    }

    fn assumption_head(
        &mut self,
        predicate: IntPredicate,
        operands: [ClassId; 2],
        ty: &Type,
    ) -> HeadId {
        let (number, _) = self.facts.assumptions.insert_full((predicate, operands));
        self.special.assumption(self.heads, predicate, ty, number)
    }

    fn constant(&mut self, number: i128, ty: &Type) -> ClassId {
        let head = self.special.constant(self.heads, Attribute::integer(number, ty.clone()));
        self.graph.add_op(head, &[], ClassId::NONE, self.position).1
    }

    fn is_constant(&self, value: usize) -> bool {
        self.input.originals[value]
            .arithmetic
            .is_some_and(|head| self.heads.table()[head].is_constant)
    }

    fn type_of(&self, value: usize) -> Option<Type> {
        self.heads.get(self.input.originals[value].head).value_type().cloned()
    }
}
