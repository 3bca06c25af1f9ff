//! The least and the greatest value that an integer can have.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::ops::RangeInclusive;

use crate::arith::{Int, IntPredicate, NARROW_INDEX, ScalarType, is_index, trace};
use crate::ir::Type;

/// Inclusive bounds. An `i128` holds both readings of 64 bits, and their sums.
pub(super) type Bounds = (i128, i128);

/// Bounds on an integer of up to 64 bits, both as an unsigned and as a signed number.
///
/// For a vector or a tensor they hold in every lane. For `index` they hold whether it has 32 or 64
/// bits. A wider integer, or a type that is no integer, has none.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Range {
    /// 0 if the type has no range.
    pub(super) width: u8,
    pub(super) is_index: bool,
    unsigned: (u64, u64),
    signed: (i64, i64),
    /// For the rule prover: the number of the value of which this stands for every true range.
    traced: Option<u16>,
}

impl PartialEq for Range {
    fn eq(&self, other: &Self) -> bool {
        [self, other].into_iter().for_each(Self::note_read);
        let parts = |it: &Self| (it.width, it.is_index, it.unsigned, it.signed);
        parts(self) == parts(other)
    }
}

impl Range {
    pub(super) const NONE: Self =
        Self { width: 0, is_index: false, unsigned: (0, 0), signed: (0, 0), traced: None };

    /// Every value of a type.
    pub fn of_type(ty: &Type) -> Self {
        match ScalarType::of(ty) {
            Some(ScalarType::Int(width @ ..=64)) => {
                Self { is_index: is_index(ty), ..Self::full(width as u8) }
            }
            _ => Self::NONE,
        }
    }

    /// Any range of the value with this number. It answers comparisons, and has no bounds to read.
    pub(crate) fn traced(ty: &Type, value: u16) -> Self {
        let range = Self::of_type(ty);
        Self { traced: (range.width > 0).then_some(value), ..range }
    }

    fn note_read(&self) {
        if self.traced.is_some() {
            trace::lose();
        }
    }

    /// The bounds of the unsigned reading.
    pub fn unsigned(&self) -> Option<RangeInclusive<u64>> {
        self.note_read();
        (self.width > 0).then_some(self.unsigned.0..=self.unsigned.1)
    }

    /// The bounds of the signed reading.
    pub fn signed(&self) -> Option<RangeInclusive<i64>> {
        self.note_read();
        (self.width > 0).then_some(self.signed.0..=self.signed.1)
    }

    /// The value, if there is only one.
    pub fn constant(&self) -> Option<Int> {
        self.note_read();
        (self.width > 0 && self.signed.0 == self.signed.1)
            .then(|| Int::new(self.width.into(), self.signed.0.into()))
    }

    /// Whether the signed reading is never negative.
    pub fn is_non_negative(&self) -> bool {
        if let Some(value) = self.traced {
            return trace::may_know((value.into(), IntPredicate::Sge, None));
        }
        self.width > 0 && self.signed.0 >= 0
    }

    /// The result of comparing a value in this range with one in the other, if it is always the
    /// same.
    pub fn decides(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        if self.width == 0 || self.width != other.width {
            return None;
        }
        if let (Some(a), Some(b)) = (self.traced, other.traced) {
            let knows = |predicate| trace::may_know((a.into(), predicate, Some(b.into())));
            return knows(predicate)
                .then_some(true)
                .or_else(|| knows(predicate.negated()).then_some(false));
        }
        let (a, b) = (self.bounds(predicate.is_signed()), other.bounds(predicate.is_signed()));
        let possible =
            [(Less, a.0 < b.1), (Equal, self.meet(other).is_some()), (Greater, a.1 > b.0)];
        let mut results = possible.into_iter().filter(|it| it.1).map(|it| predicate.accepts(it.0));
        results.next().filter(|&first| results.all(|it| it == first))
    }

    /// The part of this range for which `value predicate bound` can hold. If there is none, the
    /// whole range.
    #[must_use]
    pub fn satisfying(&self, predicate: IntPredicate, bound: &Self) -> Self {
        if self.width == 0 || self.width != bound.width {
            return *self;
        }
        let narrowed = |signed: bool| {
            let (own, bound) = (self.bounds(signed), bound.bounds(signed));
            let (low, high) = match [Less, Equal, Greater].map(|it| predicate.accepts(it)) {
                [true, equal, false] => (own.0, bound.1 - i128::from(!equal)),
                [false, equal, true] => (bound.0 + i128::from(!equal), own.1),
                [false, _, false] => bound,
                // `ne` can only take a constant off either end.
                _ => {
                    let is_excluded = |end: i128| i128::from(bound == (end, end));
                    (own.0 + is_excluded(own.0), own.1 - is_excluded(own.1))
                }
            };
            self.with_bounds(signed, (low, high)).unwrap_or(*self)
        };
        match predicate.is_equality() {
            true => narrowed(false).both(&narrowed(true)),
            false => narrowed(predicate.is_signed()),
        }
    }

    pub(super) fn full(width: u8) -> Self {
        let spare = 64 - width;
        let (unsigned, signed) = ((0, u64::MAX >> spare), (i64::MIN >> spare, i64::MAX >> spare));
        Self { width, is_index: false, unsigned, signed, traced: None }
    }

    /// Whether it holds every value of its width.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        let Self { unsigned, signed, .. } = Self::full(self.width.max(1));
        self.traced.is_none() && (self.unsigned, self.signed) == (unsigned, signed)
    }

    /// The numbers within `bounds`, wrapped to a width.
    pub(super) fn wrapping(width: u8, (low, high): Bounds) -> Self {
        let (mut range, spare) = (Self::full(width), 64 - width);
        if high.checked_sub(low).is_some_and(|length| length >> width == 0) {
            let (low, high) = ((low as u64) << spare, (high as u64) << spare);
            if low <= high {
                range.unsigned = (low >> spare, high >> spare);
            }
            if low.cast_signed() <= high.cast_signed() {
                range.signed = (low.cast_signed() >> spare, high.cast_signed() >> spare);
            }
        }
        range
    }

    pub(super) fn bounds(&self, signed: bool) -> Bounds {
        self.note_read();
        match signed {
            true => (self.signed.0.into(), self.signed.1.into()),
            false => (self.unsigned.0.into(), self.unsigned.1.into()),
        }
    }

    /// Combines two facts about one value. They contradict each other only after a wrong rule or
    /// in code that never runs, and then the first is kept.
    pub(super) fn both(&self, other: &Self) -> Self {
        if self.is_full() && other.is_full() {
            return *self;
        }
        self.meet(other).unwrap_or(*self)
    }

    /// The least range that holds both.
    pub(super) fn either(&self, other: &Self) -> Self {
        let (a, b) = (self, other);
        let unsigned = (a.unsigned.0.min(b.unsigned.0), a.unsigned.1.max(b.unsigned.1));
        Self { unsigned, signed: (a.signed.0.min(b.signed.0), a.signed.1.max(b.signed.1)), ..*a }
    }

    /// The range on a target whose `index` has `width` bits, as that of a plain integer.
    pub(super) fn on_target(&self, width: u8) -> Self {
        if !self.is_index {
            return *self;
        }
        let full = Self::full(width);
        let unsigned = full.with_bounds(false, self.bounds(false)).unwrap_or(full);
        unsigned.with_bounds(true, self.bounds(true)).unwrap_or(unsigned)
    }

    /// Applies `transfer` at both widths of `index`, and joins the results.
    pub(super) fn on_every_target(transfer: impl Fn(u8) -> Option<Self>) -> Option<Self> {
        Some(transfer(64)?.either(&transfer(NARROW_INDEX as u8)?))
    }

    fn meet(&self, other: &Self) -> Option<Self> {
        self.with_bounds(false, other.bounds(false))?.with_bounds(true, other.bounds(true))
    }

    /// Intersects one reading with `bounds`, unless that leaves nothing.
    fn with_bounds(&self, signed: bool, bounds: Bounds) -> Option<Self> {
        let intersect =
            |a: Bounds, b: Bounds| Some((a.0.max(b.0), a.1.min(b.1))).filter(|it| it.0 <= it.1);
        let narrowed = intersect(self.bounds(signed), bounds)?;
        // One reading bounds the other. For `index` that is only so where the two are the same.
        let implied = match self.is_index && !(narrowed.0 >= 0 && narrowed.1 <= i32::MAX.into()) {
            true => self.bounds(!signed),
            false => Self::wrapping(self.width, narrowed).bounds(!signed),
        };
        let other = intersect(self.bounds(!signed), implied)?;
        let (unsigned, signed) = if signed { (other, narrowed) } else { (narrowed, other) };
        let (unsigned, signed) =
            ((unsigned.0 as u64, unsigned.1 as u64), (signed.0 as i64, signed.1 as i64));
        Some(Self { unsigned, signed, ..*self })
    }
}
