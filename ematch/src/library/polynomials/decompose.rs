//! Writes a table as a constant plus few multiples of short bitwise functions.
//!
//! Any table is a sum over conjunctions, and a sum over the sets on which it has one value. A beam
//! search improves on those by first taking off terms that leave fewer distinct values.

use smallvec::SmallVec;

use super::cost::{MULTIPLICATION, OP};
use super::form::{Table, conjunction_coefficients};
use super::formulas::{Formulas, Truth, VARIABLES};

const BEAM: usize = 6;
/// The most partial sums that one search completes.
const MAX_STEPS: usize = 4_000;
/// With more distinct values than this, their unions are too many to try.
const MAX_UNITED: usize = 8;

/// The table `base + Σ coefficient * function`.
#[derive(Clone, Default)]
pub(super) struct Decomposition {
    pub(super) terms: SmallVec<[(u64, Truth); 16]>,
    pub(super) base: u64,
    cost: u32,
}

/// Some terms, and what is left of the table without them.
#[derive(Clone)]
struct Partial {
    taken: Decomposition,
    rest: Table,
}

/// The distinct values of a table, each with the entries that have it.
type Levels = SmallVec<[(u64, Truth); 16]>;

pub(super) struct Decomposer {
    pub(super) formulas: &'static Formulas,
    /// The bits of an entry.
    pub(super) mask: u64,
}

impl Decomposer {
    /// The search runs only if `is_thorough`.
    pub(super) fn decompose(&self, table: Table, is_thorough: bool) -> Decomposition {
        let start = Partial { taken: Decomposition::default(), rest: table };
        let mut best = self.complete(&start);
        let mut beam = if is_thorough { vec![start] } else { Vec::new() };
        let mut steps = 0;
        while !beam.is_empty() {
            let mut next: Vec<(u32, Partial)> = Vec::new();
            for partial in &beam {
                if steps >= MAX_STEPS {
                    return best;
                }
                self.visit_steps(partial, best.cost, |step| {
                    steps += 1;
                    let whole = self.complete(&step);
                    let place = next.partition_point(|it| it.0 <= whole.cost);
                    if place < BEAM && next.iter().all(|it| it.1.rest != step.rest) {
                        next.insert(place, (whole.cost, step));
                        next.truncate(BEAM);
                    }
                    if whole.cost < best.cost {
                        best = whole;
                    }
                });
            }
            beam = next.into_iter().map(|it| it.1).collect();
        }
        best
    }

    /// Visits each way to take off one term that leaves fewer distinct values.
    fn visit_steps(&self, partial: &Partial, bound: u32, mut visit: impl FnMut(Partial)) {
        let levels = levels(&partial.rest);
        if levels.len() <= 2 {
            return;
        }
        // Taking `difference` off the entries of one level makes it equal to another.
        let mut differences: Vec<(u64, usize, usize)> = Vec::new();
        for (from, high) in levels.iter().enumerate() {
            let others = levels.iter().enumerate().filter(|it| it.0 != from);
            differences
                .extend(others.map(|(to, low)| (high.0.wrapping_sub(low.0) & self.mask, from, to)));
        }
        differences.sort_unstable();
        let union = |set: usize| {
            levels
                .iter()
                .enumerate()
                .filter(|it| set >> it.0 & 1 == 1)
                .fold(0, |all, it| all | it.1.1)
        };
        let sets = if levels.len() <= MAX_UNITED { 1..(1 << levels.len()) - 1 } else { 0..0 };
        let unions = sets.map(union).filter(|&it| self.formulas.size(it) > 2);
        for function in self.formulas.up_to(2).chain(unions) {
            let touching = |entries: Truth| {
                levels.iter().rev().fold(0u32, |set, it| set << 1 | u32::from(it.1 & entries != 0))
            };
            let (inside, outside) = (touching(function), touching(!function));
            let split = (inside & outside).count_ones() as usize;
            for pairs in differences.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > split) {
                let merged =
                    pairs.iter().filter(|it| inside >> it.1 & outside >> it.2 & 1 == 1).count();
                let (coefficient, left) = (pairs[0].0, levels.len() + split - merged);
                // `n` terms give at most `2^n` values.
                let least = OP * left.next_power_of_two().ilog2();
                if merged > split
                    && partial.taken.cost + self.cost(coefficient, function) + least < bound
                {
                    let mut step = partial.clone();
                    self.take(&mut step.taken, coefficient, function);
                    for (index, entry) in step.rest.iter_mut().enumerate() {
                        *entry = entry.wrapping_sub(coefficient * u64::from(function >> index & 1))
                            & self.mask;
                    }
                    visit(step);
                }
            }
        }
    }

    /// Writes the rest in the cheaper of the two plain ways.
    fn complete(&self, partial: &Partial) -> Decomposition {
        let sum = |base: u64, terms: &mut dyn Iterator<Item = (u64, Truth)>| {
            let mut sum = Decomposition { base, ..partial.taken.clone() };
            sum.cost += if base == 0 { 0 } else { OP };
            for (coefficient, function) in terms.filter(|it| it.0 & self.mask != 0) {
                self.take(&mut sum, coefficient & self.mask, function);
            }
            sum
        };
        let coefficients = conjunction_coefficients(partial.rest);
        let conjunction = |subset: usize| {
            (0..VARIABLES.len())
                .filter(|it| subset >> it & 1 == 1)
                .fold(Truth::MAX, |all, it| all & VARIABLES[it])
        };
        let mut best = sum(
            coefficients[0],
            &mut (1..coefficients.len()).map(|it| (coefficients[it], conjunction(it))),
        );
        let levels = levels(&partial.rest);
        for &(base, _) in levels.iter().filter(|_| levels.len() <= 4) {
            let by_level = sum(base, &mut levels.iter().map(|it| (it.0.wrapping_sub(base), it.1)));
            if by_level.cost < best.cost && by_level.terms.iter().all(|it| self.formulas.has(it.1))
            {
                best = by_level;
            }
        }
        best
    }

    fn take(&self, sum: &mut Decomposition, coefficient: u64, function: Truth) {
        let is_like =
            |it: &(u64, Truth)| [it.0, it.0.wrapping_neg() & self.mask].contains(&coefficient);
        // Terms with one magnitude share a multiplication.
        sum.cost +=
            self.cost(if sum.terms.iter().any(is_like) { 1 } else { coefficient }, function);
        sum.terms.push((coefficient, function));
    }

    /// The cost of a term, with the op that adds it.
    fn cost(&self, coefficient: u64, function: Truth) -> u32 {
        let scaling = match coefficient.min(coefficient.wrapping_neg() & self.mask) {
            1 => 0,
            magnitude if magnitude.is_power_of_two() => OP,
            _ => MULTIPLICATION,
        };
        OP * (self.formulas.size(function) + 1) + scaling
    }
}

fn levels(table: &Table) -> Levels {
    let mut levels = Levels::new();
    for (index, &value) in table.iter().enumerate() {
        match levels.iter_mut().find(|it| it.0 == value) {
            Some(level) => level.1 |= 1 << index,
            None => levels.push((value, 1 << index)),
        }
    }
    levels
}
