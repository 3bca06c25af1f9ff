//! Expands ops that may be reassociated to a sum of monomials, whose exponents may be negative.

use ematch_runtime::arith::{Permissions, Scalar};
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView};

use crate::Float;

const MAX_TERMS: usize = 32;
const MAX_OPS: usize = 128;
const MAX_EXPONENT: i32 = 64;

/// A coefficient, times powers of values that are not looked into.
#[derive(Clone, Debug)]
pub(super) struct Monomial {
    pub(super) coefficient: Float,
    /// The numbers of atoms in increasing order, each with an exponent that is not zero.
    pub(super) powers: Vec<(usize, i32)>,
}

impl Monomial {
    pub(super) fn exponent(&self, atom: usize) -> i32 {
        self.powers.iter().find(|it| it.0 == atom).map_or(0, |it| it.1)
    }

    /// Multiplies by a power of an atom. Says whether that cancelled some of it.
    pub(super) fn raise(&mut self, atom: usize, by: i32) -> bool {
        let old = self.exponent(atom);
        self.powers.retain(|it| it.0 != atom);
        self.powers.extend(Some((atom, old + by)).filter(|it| it.1 != 0));
        self.powers.sort_unstable();
        old * by < 0
    }
}

pub(super) type Sum = Vec<Monomial>;

pub(super) struct Expansion<'a> {
    block: &'a BlockView<'a>,
    one: Float,
    /// Whether values with other uses are expanded, and products of sums multiplied out.
    is_eager: bool,
    pub(super) atoms: Vec<ValueId>,
    /// The flags that all expanded ops have.
    pub(super) permissions: Permissions,
    /// The flags that the steps so far need beyond `reassoc`.
    needed: Permissions,
    ops: usize,
}

impl<'a> Expansion<'a> {
    /// The expansion of a float, if the flags of the ops permit all its steps.
    pub(super) fn of(
        root: ValueId,
        block: &'a BlockView<'a>,
        one: Float,
        is_eager: bool,
    ) -> Option<(Self, Sum)> {
        let (permissions, needed) = (Permissions::ALL, Permissions::REASSOC);
        let mut this =
            Self { block, one, is_eager, atoms: Vec::new(), permissions, needed, ops: 0 };
        let sum = this.expand_op(block.op(root)?)?;
        // What was a NaN or an infinity for some inputs may become a constant only by `nnan`.
        if !this.atoms.is_empty() && sum.iter().all(|it| it.powers.is_empty()) {
            this.need(Permissions::NNAN);
        }
        this.permissions.has_all(this.needed).then_some((this, sum))
    }

    fn expand(&mut self, value: ValueId) -> Sum {
        let constant = self.constant(value).and_then(|it| it.as_float());
        if let Some(coefficient) = constant.filter(|it| it.is_normal()) {
            return vec![Monomial { coefficient, powers: Vec::new() }];
        }
        let op = self.block.op(value).filter(|_| self.is_eager || !self.block.is_shared(value));
        let before = (self.permissions, self.needed);
        op.and_then(|op| self.expand_op(op)).unwrap_or_else(|| {
            (self.permissions, self.needed) = before;
            self.atom(value)
        })
    }

    fn atom(&mut self, value: ValueId) -> Sum {
        let number = self.atoms.iter().position(|&it| it == value).unwrap_or(self.atoms.len());
        self.atoms.resize(self.atoms.len().max(number + 1), value);
        vec![Monomial { coefficient: self.one, powers: vec![(number, 1)] }]
    }

    fn expand_op(&mut self, op: &BlockOp) -> Option<Sum> {
        let own = Permissions::among(&op.properties);
        if !own.has_all(Permissions::REASSOC) || self.ops == MAX_OPS {
            return None;
        }
        (self.ops, self.permissions) = (self.ops + 1, self.permissions & own);
        let negated =
            |sum: Sum| sum.into_iter().map(|it| Monomial { coefficient: -it.coefficient, ..it });
        match (op.name.as_str(), &op.operands[..]) {
            ("arith.negf", &[a]) => Some(negated(self.expand(a)).collect()),
            ("arith.addf", &[a, b]) => {
                let (a, b) = (self.expand(a), self.expand(b));
                self.add(a, b)
            }
            ("arith.subf", &[a, b]) => {
                let (a, b) = (self.expand(a), self.expand(b));
                self.add(a, negated(b))
            }
            ("arith.mulf", &[a, b]) => {
                let [a, b] = [a, b].map(|it| self.factor(it, self.is_eager));
                self.multiply(&a, &b)
            }
            ("arith.divf", &[a, b]) if own.has_all(Permissions::ARCP) => {
                let (a, b) = (self.factor(a, self.is_eager), self.factor(b, false));
                let inverse = self.invert(b)?;
                self.multiply(&a, &inverse)
            }
            ("math.powf" | "math.fpowi", &[base, exponent]) if own.has_all(Permissions::AFN) => {
                let exponent = whole_exponent(&self.constant(exponent)?)?;
                let base = self.factor(base, false);
                let base = if exponent < 0 { self.invert(base)? } else { base };
                (1..exponent.abs()).try_fold(base.clone(), |power, _| self.multiply(&power, &base))
            }
            _ => None,
        }
    }

    /// The expansion of a value, or the value as an atom if that is a sum and `may_be_sum` is not set.
    fn factor(&mut self, value: ValueId, may_be_sum: bool) -> Sum {
        let before = (self.permissions, self.needed);
        let sum = self.expand(value);
        if may_be_sum || sum.len() == 1 {
            return sum;
        }
        (self.permissions, self.needed) = before;
        self.atom(value)
    }

    fn add(&mut self, mut sum: Sum, more: impl IntoIterator<Item = Monomial>) -> Option<Sum> {
        for term in more {
            let Some(place) = sum.iter().position(|it| it.powers == term.powers) else {
                sum.push(term);
                continue;
            };
            let coefficient = sum[place].coefficient + term.coefficient;
            if coefficient.is_zero() {
                self.need(Permissions::NSZ);
                sum.remove(place);
            } else {
                sum[place].coefficient = Some(coefficient).filter(|it| it.is_normal())?;
            }
        }
        (sum.len() <= MAX_TERMS).then_some(sum)
    }

    /// Fails if a coefficient would overflow or underflow.
    fn multiply(&mut self, left: &Sum, right: &Sum) -> Option<Sum> {
        let mut product = Vec::new();
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            let coefficient = Some(a.coefficient * b.coefficient).filter(|it| it.is_normal())?;
            let mut term = Monomial { coefficient, powers: a.powers.clone() };
            for &(atom, exponent) in &b.powers {
                if term.raise(atom, exponent) {
                    self.need(Permissions::NNAN);
                }
            }
            term.powers.iter().all(|it| it.1.abs() <= MAX_EXPONENT).then_some(())?;
            product = self.add(product, [term])?;
        }
        Some(product)
    }

    fn invert(&mut self, divisor: Sum) -> Option<Sum> {
        let [Monomial { coefficient, powers }] = &divisor[..] else { return None };
        let coefficient = Some(self.one / *coefficient).filter(|it| it.is_normal())?;
        Some(vec![Monomial {
            coefficient,
            powers: powers.iter().map(|it| (it.0, -it.1)).collect(),
        }])
    }

    fn constant(&self, value: ValueId) -> Option<Scalar> {
        Scalar::from_attribute(self.block.constant(value)?)
    }

    fn need(&mut self, flags: Permissions) {
        self.needed = self.needed | flags;
    }
}

/// An exponent that is a small whole number other than 0.
pub(super) fn whole_exponent(exponent: &Scalar) -> Option<i32> {
    let whole = match exponent {
        Scalar::Int(int) => i32::try_from(int.to_i64()?).ok()?,
        Scalar::Float(float) => float.to_f64().filter(|it| it.fract() == 0.0)? as i32,
    };
    (whole != 0 && whole.unsigned_abs() <= MAX_EXPONENT.unsigned_abs()).then_some(whole)
}
