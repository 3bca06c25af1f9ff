//! Follows what ordinary Rust computes from some integers, so that a guard becomes a formula.
//!
//! The code runs on actual numbers. Beside its number, a *traced* [`Int`] has a [`Formula`] that says
//! how it follows from the inputs. Whenever the code learns something about one, as by comparing it,
//! that is recorded as a condition. All inputs that meet the conditions of a run take the same path
//! through the code, and their results have the same formulas.
//!
//! Code that takes the number itself, as with `to_u64`, may do anything with it. The condition is
//! then that the formula has just this value, and the path stands for few inputs.

use std::cell::RefCell;

use super::{Assignment, Formula, Int, IntPredicate, Scalar};
use crate::ir::watch::{self, Watch};
use crate::ir::{Attribute, Name, Type};

/// Past this many formulas a run takes numbers as they are, which bounds the depth of a formula.
const MAX_FORMULAS: usize = 2000;

thread_local! {
    static TRACE: RefCell<Trace> = RefCell::default();
}

/// What one run has done with its inputs.
#[derive(Default)]
pub(crate) struct Trace {
    /// The value of each input.
    pub(crate) inputs: Assignment,
    pub(crate) conditions: Vec<Formula>,
    /// The sum of the widths of the traced integers whose numbers the code took.
    pub(crate) taken_bits: u32,
    /// What the code has been told about the values of a rule, by [`may_know`].
    pub(crate) relations: Vec<Relation>,
    /// Whether the code read something that no formula stands for.
    pub(crate) is_lost: bool,
    /// The formula of each traced integer, by its tag less one.
    formulas: Vec<Formula>,
    /// Each attribute that holds a traced integer, in the order in which they are watched.
    constants: Vec<(Attribute, Int)>,
}

/// A comparison of a value with another, or else with 0. Values go by their numbers.
pub(crate) type Relation = (usize, IntPredicate, Option<usize>);

impl Trace {
    /// Runs code that asks for its [`input`]s. Those that are not given are 0.
    pub(crate) fn record<T>(inputs: Assignment, run: impl FnOnce() -> T) -> (T, Self) {
        TRACE.set(Self { inputs, ..Self::default() });
        let watch = Watch::start();
        let result = run();
        let mut trace = TRACE.take();
        for (index, _) in watch.finish().iter().enumerate().filter(|(_, it)| it.1) {
            let value = trace.constants[index].1.clone();
            trace.take_number(&value);
        }
        (result, trace)
    }

    /// The formula of an integer that this run has made.
    pub(crate) fn formula(&self, int: &Int) -> Formula {
        let traced = int.tag().checked_sub(1).and_then(|index| self.formulas.get(index));
        // A guard with state may have kept an integer of an earlier run.
        let traced = traced.filter(|formula| formula.width() == int.width());
        traced.cloned().unwrap_or_else(|| int.untraced().into())
    }

    /// The formula of an integer constant, or of each lane of a splat.
    pub(crate) fn constant(&self, attribute: &Attribute) -> Option<Formula> {
        match self.constants.iter().find(|it| it.0.is_clone_of(attribute)) {
            Some((_, int)) => Some(self.formula(int)),
            None => Some(Scalar::from_attribute(attribute)?.as_int()?.clone().into()),
        }
    }

    fn take_number(&mut self, int: &Int) {
        let formula = self.formula(int);
        let is_known = |condition: &Formula| condition.is_equation_for(&formula);
        if !self.conditions.iter().any(is_known) {
            self.conditions.push(formula.equals(&int.untraced().into()));
            self.taken_bits += int.width();
        }
    }

    fn tagged(&mut self, value: &Int, formula: Formula) -> Int {
        self.formulas.push(formula);
        value.with_tag(self.formulas.len())
    }
}

/// The traced integer with this name, in the run that is being recorded.
pub(crate) fn input(name: Name, width: u32) -> Int {
    TRACE.with_borrow_mut(|trace| {
        let value = trace.inputs.entry(name.clone()).or_insert_with(|| Int::new(width, 0)).clone();
        trace.tagged(&value, Formula::unknown(name, width))
    })
}

/// Whether an analysis knows that a relation holds. It may or may not, so that is an input.
#[cold]
pub(crate) fn may_know(relation @ (left, predicate, right): Relation) -> bool {
    let right = right.map_or("zero".into(), |it| it.to_string());
    let is_known = !input(format!("knows{left}{predicate:?}{right}").into(), 1).is_zero();
    TRACE.with_borrow_mut(|trace| trace.relations.extend(is_known.then_some(relation)));
    is_known
}

/// Records that the code has read something that no formula stands for.
#[cold]
pub(crate) fn lose() {
    TRACE.with_borrow_mut(|trace| trace.is_lost = true);
}

/// The traced integer that an attribute holds.
#[inline]
pub(super) fn read(attribute: &Attribute) -> Option<Int> {
    let position = watch::position(attribute)?;
    Some(TRACE.with_borrow(|trace| trace.constants[position].1.clone()))
}

/// An attribute that holds a traced integer.
#[cold]
pub(super) fn write(int: &Int, ty: &Type) -> Option<Attribute> {
    let attribute = Scalar::from(int.untraced()).to_attribute(ty)?;
    watch::add(attribute.clone());
    TRACE.with_borrow_mut(|trace| trace.constants.push((attribute.clone(), int.clone())));
    Some(attribute)
}

/// Records that the code knows the number of an integer.
#[cold]
pub(super) fn take_number(int: &Int) {
    TRACE.with_borrow_mut(|trace| trace.take_number(int));
}

/// The result of a function on integers, of which `formula` is the translation.
#[cold]
pub(super) fn compute<const N: usize>(
    operands: [&Int; N],
    function: impl FnOnce([Int; N]) -> Int,
    formula: impl FnOnce([Formula; N]) -> Formula,
) -> Int {
    let value = function(operands.map(Int::untraced));
    TRACE.with_borrow_mut(|trace| {
        // SMT-LIB has no vector without bits.
        if value.width() == 0 {
            return value;
        }
        if trace.formulas.len() >= MAX_FORMULAS {
            operands.iter().filter(|it| it.is_traced()).for_each(|it| trace.take_number(it));
            return value;
        }
        trace.tagged(&value, formula(operands.map(|it| trace.formula(it))))
    })
}

/// The answer to a question about integers. `condition` says for which values it is the same.
#[cold]
pub(super) fn ask<const N: usize, T: Copy>(
    operands: [&Int; N],
    question: impl FnOnce([Int; N]) -> T,
    condition: impl FnOnce([Formula; N], T) -> Formula,
) -> T {
    let answer = question(operands.map(Int::untraced));
    TRACE.with_borrow_mut(|trace| {
        let condition = condition(operands.map(|it| trace.formula(it)), answer);
        trace.conditions.push(condition);
    });
    answer
}
