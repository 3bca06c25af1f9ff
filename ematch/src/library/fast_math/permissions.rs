//! The `fastmath` flags, as a set that can be intersected.

use std::ops::{BitAnd, BitOr};

use ematch_runtime::ir::AttributeKind;
use ematch_runtime::program::refine::BlockOp;

use crate::Attribute;

const KEYWORDS: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

/// Bit `n` is the flag `KEYWORDS[n]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Permissions(u8);

impl Permissions {
    pub(super) const REASSOC: Self = Self(1);
    pub(super) const NNAN: Self = Self(2);
    pub(super) const NINF: Self = Self(4);
    pub(super) const NSZ: Self = Self(8);
    pub(super) const ARCP: Self = Self(16);
    pub(super) const AFN: Self = Self(64);
    pub(super) const ALL: Self = Self(127);

    pub(super) fn of(op: &BlockOp) -> Self {
        let Some(AttributeKind::Dialect(text, _)) =
            op.properties.get("fastmath").map(Attribute::kind)
        else {
            return Self(0);
        };
        let bits = |word: &str| match KEYWORDS.iter().position(|it| *it == word) {
            Some(number) => 1 << number,
            None => Self::ALL.0 * u8::from(word == "fast"),
        };
        Self(text.split(['<', '>', ',', ' ']).map(bits).fold(0, BitOr::bitor))
    }

    pub(super) fn has_all(self, flags: Self) -> bool {
        self & flags == flags
    }

    pub(super) fn has_any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// The flags for a created op. Its result may overflow where no op of the input did, so `nnan`
    /// and `ninf` could make new poison, and are left out.
    pub(super) fn for_new_op(self) -> Attribute {
        let kept = self.0 & !(Self::NNAN | Self::NINF).0;
        let words: Vec<_> =
            (0..).zip(KEYWORDS).filter(|it| kept >> it.0 & 1 == 1).map(|it| it.1).collect();
        let list = if words.is_empty() { "none".into() } else { words.join(",") };
        Attribute::dialect(&format!("arith.fastmath<{list}>"))
    }
}

impl BitAnd for Permissions {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Permissions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
