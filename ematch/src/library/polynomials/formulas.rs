//! A shortest formula of `and`, `or`, `xor` and `not` for each truth table of up to four variables.

use std::sync::OnceLock;

use super::form::MAX_VARIABLES;

/// Bit `i` is the result where variable `n` is bit `n` of `i`.
pub(super) type Truth = u16;

pub(super) const VARIABLES: [Truth; MAX_VARIABLES] = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00];

/// Formulas up to this size are the shortest. Longer ones grow by a small operand at a time.
const EXHAUSTIVE_SIZE: usize = 6;
const MAX_SIZE: usize = 10;
/// The size of a function for which no formula was found.
const UNKNOWN: u8 = 100;

/// The outermost op of a formula.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Variable(u8),
    Not(Truth),
    And(Truth, Truth),
    Or(Truth, Truth),
    Xor(Truth, Truth),
}

pub(super) struct Formulas {
    /// By truth table, cut to the entries that the variables reach.
    sizes: Vec<u8>,
    formulas: Vec<Formula>,
    /// The functions of each size.
    by_size: Vec<Vec<Truth>>,
}

impl Formulas {
    /// The table for four variables takes milliseconds, so each is made when it is first needed.
    pub(super) fn of(variables: usize) -> &'static Self {
        static TABLES: [OnceLock<Formulas>; MAX_VARIABLES + 1] =
            [const { OnceLock::new() }; MAX_VARIABLES + 1];
        TABLES[variables].get_or_init(|| Self::enumerate(variables))
    }

    fn enumerate(variables: usize) -> Self {
        let count = 1 << (1 << variables);
        let (sizes, formulas) = (vec![UNKNOWN; count], vec![Formula::Variable(0); count]);
        let mut this = Self { sizes, formulas, by_size: Vec::new() };
        let mut by_size: Vec<Vec<Truth>> = Vec::new();
        // Nearly every candidate has been seen, so that test is kept to one load.
        let mut is_seen = vec![false; 1 << Truth::BITS];
        let is_seen = &mut is_seen[..1 << Truth::BITS];
        (is_seen[0], is_seen[usize::from(Truth::MAX)]) = (true, true);
        for size in 0..=MAX_SIZE {
            let mut found = Vec::new();
            let mut note = |truth: Truth, formula| {
                let index = this.index(truth);
                (this.sizes[index], this.formulas[index]) = (size as u8, formula);
                found.push(truth);
            };
            let mut add = |truth: Truth, formula| {
                if !is_seen[usize::from(truth)] {
                    is_seen[usize::from(truth)] = true;
                    note(truth, formula);
                }
            };
            (0..variables).for_each(|it| add(VARIABLES[it], Formula::Variable(it as u8)));
            for left in (0..size.div_ceil(2)).filter(|&it| size <= EXHAUSTIVE_SIZE || it <= 1) {
                let right = size - 1 - left;
                for (position, &a) in by_size[left].iter().enumerate() {
                    for &b in &by_size[right][if left == right { position } else { 0 }..] {
                        add(a & b, Formula::And(a, b));
                        add(a | b, Formula::Or(a, b));
                        add(a ^ b, Formula::Xor(a, b));
                    }
                }
            }
            by_size.last().into_iter().flatten().for_each(|&it| add(!it, Formula::Not(it)));
            by_size.push(found);
        }
        Self { by_size, ..this }
    }

    fn index(&self, truth: Truth) -> usize {
        usize::from(truth) & (self.sizes.len() - 1)
    }

    /// The number of ops. It is prohibitive for a constant, or a function without a formula.
    pub(super) fn size(&self, truth: Truth) -> u32 {
        self.sizes[self.index(truth)].into()
    }

    pub(super) fn has(&self, truth: Truth) -> bool {
        self.sizes[self.index(truth)] != UNKNOWN
    }

    pub(super) fn formula(&self, truth: Truth) -> Formula {
        self.formulas[self.index(truth)]
    }

    /// The functions of at most this many ops.
    pub(super) fn up_to(&self, size: usize) -> impl Iterator<Item = Truth> {
        self.by_size[..=size].iter().flatten().copied()
    }
}
