//! Conditions, and the code that is right only where they hold.

use super::expression::{DIVISIONS, PREDICATES, Recipe};
use super::types::{INDEX, Ty};
use super::writer::{Scope, Value, Writer};

/// The ops that get cheaper when the range of an operand is known.
const RANGE_FAMILIES: [&[&str]; 4] = [
    &["test"],
    &["test", "addi", "subi", "select"],
    &["minsi", "maxsi", "minui", "maxui", "addi", "count"],
    &["divide", "andi", "shrui", "shrsi", "test", "resize"],
];

impl Writer {
    /// A condition, and the scope of the code that runs only if it holds.
    pub fn premise(&mut self) -> (Value, Scope) {
        let condition = match self.below(10) {
            0..3 => return self.likely_premise(),
            3..7 => return self.bound(),
            7 => self.decided(),
            8 if !self.scope.conditions.is_empty() => self.pick(&self.scope.conditions.clone()),
            _ => self.condition(),
        };
        self.scope.conditions.push(condition);
        (condition, self.scope.clone())
    }

    /// One that holds on most inputs, and without which some op would trap or show poison.
    pub fn likely_premise(&mut self) -> (Value, Scope) {
        let risky = self.scope.values.iter().rev().find_map(|it| Some((*it, it.guard?)));
        if let Some((value, guard)) = risky.filter(|_| self.below(3) == 0) {
            let mut scope = self.scope.clone();
            scope.values.extend([Value { guard: None, ..value }; 3]);
            return (Value { number: guard, ty: Ty::BOOL, guard: None }, scope);
        }
        let is_index = self.below(3) == 0;
        let ty = if is_index { INDEX } else { self.scalar_integer_type() };
        let value = self.existing_defined(ty);
        let holds = if is_index {
            let limit = self.integer(INDEX, 4);
            self.compare("ult", value, limit)
        } else {
            self.is_safe_divisor(value)
        };
        let mut scope = self.scope.clone();
        if is_index { &mut scope.indices } else { &mut scope.divisors }.push(value);
        scope.has_unused_premise = true;
        (holds, scope)
    }

    /// Whether a value is neither 0 nor -1.
    pub fn is_safe_divisor(&mut self, value: Value) -> Value {
        let one = self.integer(value.ty, 1);
        let next = self.op("arith.addi", &[value, one]);
        self.compare("ugt", next, one)
    }

    /// A division or a load that would trap but for a premise of the scope.
    pub fn use_premise(&mut self) -> Option<Value> {
        if !std::mem::take(&mut self.scope.has_unused_premise) && self.below(4) > 0 {
            return None;
        }
        let (divisor, index) = (self.scope.divisors.last(), self.scope.indices.last());
        match (divisor.copied(), index.copied()) {
            (Some(divisor), _) if index.is_none_or(|it| it.number < divisor.number) => {
                let (dividend, name) = (self.existing(divisor.ty), self.pick(&DIVISIONS[..4]));
                Some(self.op(&format!("arith.{name}"), &[dividend, divisor]))
            }
            (_, index) => index.map(|index| self.load_at(index)),
        }
    }

    /// Compares a value with constants, and sketches expressions that a wrong range would change.
    fn bound(&mut self) -> (Value, Scope) {
        let ty = self.scalar_integer_type();
        let value = self.existing_defined(ty);
        let number = self.below(7) as i128 - 2;
        let constants = self.sketch_near(value, number);
        self.scope.bounded = Some((value, constants));
        let first = self.test_bounded(value, constants);
        let condition = match self.pick(&["", "", "arith.andi", "arith.ori", "arith.xori"]) {
            "" => first,
            name => {
                let second = match name {
                    "arith.xori" => self.integer(Ty::BOOL, 1),
                    // Rules join two tests of one value before any fact is taken from them.
                    _ if self.below(4) > 0 => self.condition(),
                    _ => self.test_bounded(value, constants),
                };
                self.op(name, &[first, second])
            }
        };
        self.scope.conditions.push(condition);
        (condition, self.scope.clone())
    }

    pub fn test_bounded(&mut self, value: Value, constants: [Value; 3]) -> Value {
        let (predicate, constant) = (self.pick(&PREDICATES), self.pick(&constants));
        match self.below(4) {
            0 => self.compare(predicate, constant, value),
            _ => self.compare(predicate, value, constant),
        }
    }

    /// Sketches expressions of a value and the constants around a number, and gives those constants.
    pub fn sketch_near(&mut self, value: Value, number: i128) -> [Value; 3] {
        let constants = [-1, 0, 1].map(|offset| self.integer(value.ty, number + offset));
        self.sketch_with(value, &constants);
        constants
    }

    pub fn sketch_with(&mut self, value: Value, others: &[Value]) {
        for _ in 0..2 {
            let leaves = others.iter().flat_map(|&other| [value, other]).collect();
            let ops = self.pick(&RANGE_FAMILIES);
            self.sketch(Recipe { ops, leaves, is_risky: false });
        }
    }

    /// A condition that is a constant, or that rules can prove to be one.
    fn decided(&mut self) -> Value {
        if self.below(2) == 0 {
            let holds = self.below(2);
            return self.integer(Ty::BOOL, holds as i128);
        }
        let (index, limit) = (self.small_index(), self.integer(INDEX, 4));
        let (predicate, other) = (self.pick(&PREDICATES), self.pick(&[index, limit]));
        self.compare(predicate, index, other)
    }
}
