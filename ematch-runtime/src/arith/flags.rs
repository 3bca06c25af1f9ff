//! The properties that change what an op computes: flags and comparison predicates.

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr};

use super::{Float, Int};
use crate::ir::{Attribute, AttributeKind, Dictionary, Type};

/// The words between the brackets of `#name<a, b>`.
fn keywords<'a>(attribute: &'a Attribute, name: &str) -> Option<impl Iterator<Item = &'a str>> {
    let AttributeKind::Dialect(text, _) = attribute.kind() else { return None };
    let list = text.strip_prefix(name)?.strip_prefix('<')?.strip_suffix('>')?;
    Some(list.split(',').map(str::trim))
}

/// The `overflowFlags` of an integer op: the ways of wrapping that give poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflow {
    /// No signed wrap.
    pub nsw: bool,
    /// No unsigned wrap.
    pub nuw: bool,
}

impl Overflow {
    /// Reads `#arith.overflow<…>`.
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        keywords(attribute, "arith.overflow")?.try_fold(Self::default(), |flags, word| match word {
            "none" => Some(flags),
            "nsw" => Some(Self { nsw: true, ..flags }),
            "nuw" => Some(Self { nuw: true, ..flags }),
            _ => None,
        })
    }
}

/// The `fastmath` flags of a float op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastMath {
    /// A NaN operand or result gives poison.
    pub nnan: bool,
    /// An infinite operand or result gives poison.
    pub ninf: bool,
    /// The sign of a zero may change.
    pub nsz: bool,
    /// The result may be rounded otherwise: `reassoc`, `arcp`, `contract` or `afn`.
    pub inexact: bool,
}

impl FastMath {
    /// Reads `#arith.fastmath<…>`.
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        let set = Permissions::from_attribute(attribute)?;
        let inexact =
            Permissions::REASSOC | Permissions::ARCP | Permissions::CONTRACT | Permissions::AFN;
        Some(Self {
            nnan: set.has_all(Permissions::NNAN),
            ninf: set.has_all(Permissions::NINF),
            nsz: set.has_all(Permissions::NSZ),
            inexact: set.has_any(inexact),
        })
    }
}

/// Each `fastmath` flag on its own, as a set that can be intersected. Bit `n` is the flag `KEYWORDS[n]`.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Permissions(u8);

impl Permissions {
    const KEYWORDS: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

    pub const REASSOC: Self = Self(1);
    pub const NNAN: Self = Self(2);
    pub const NINF: Self = Self(4);
    pub const NSZ: Self = Self(8);
    pub const ARCP: Self = Self(16);
    pub const CONTRACT: Self = Self(32);
    pub const AFN: Self = Self(64);
    pub const ALL: Self = Self(127);

    /// Reads `#arith.fastmath<…>`.
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        keywords(attribute, "arith.fastmath")?.try_fold(Self(0), |set, word| match word {
            "none" => Some(set),
            "fast" => Some(Self::ALL),
            _ => Some(set | Self(1 << Self::KEYWORDS.iter().position(|it| *it == word)?)),
        })
    }

    /// The flags among the properties of an op of `arith` or `math`.
    pub fn among(properties: &Dictionary) -> Self {
        properties.get("fastmath").and_then(Self::from_attribute).unwrap_or_default()
    }

    /// The attribute, as MLIR prints it.
    pub fn to_attribute(self) -> Attribute {
        let words = (0..).zip(Self::KEYWORDS).filter(|it| self.0 >> it.0 & 1 == 1).map(|it| it.1);
        let list = match self {
            Self(0) => "none".into(),
            Self::ALL => "fast".into(),
            _ => words.collect::<Vec<_>>().join(","),
        };
        Attribute::dialect(&format!("arith.fastmath<{list}>"))
    }

    pub fn has_all(self, flags: Self) -> bool {
        self & flags == flags
    }

    pub fn has_any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[must_use]
    pub const fn union(self, flags: Self) -> Self {
        Self(self.0 | flags.0)
    }

    #[must_use]
    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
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
        self.union(other)
    }
}

/// All the flags of an op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// `overflowFlags`.
    pub overflow: Overflow,
    /// `isExact`: a remainder, or a set bit shifted out, gives poison.
    pub exact: bool,
    /// `fastmath`.
    pub fastmath: FastMath,
}

impl Flags {
    /// The flags among an op's properties, unless one of them is malformed.
    pub fn from_properties(properties: &Dictionary) -> Option<Self> {
        let mut flags = Self { exact: properties.get("isExact").is_some(), ..Self::default() };
        if let Some(attribute) = properties.get("overflowFlags") {
            flags.overflow = Overflow::from_attribute(attribute)?;
        }
        if let Some(attribute) = properties.get("fastmath") {
            flags.fastmath = FastMath::from_attribute(attribute)?;
        }
        Some(flags)
    }
}

/// The `predicate` of `arith.cmpi`, in MLIR's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPredicate {
    /// Every predicate and its keyword.
    pub const ALL: [(Self, &str); 10] = [
        (Self::Eq, "eq"),
        (Self::Ne, "ne"),
        (Self::Slt, "slt"),
        (Self::Sle, "sle"),
        (Self::Sgt, "sgt"),
        (Self::Sge, "sge"),
        (Self::Ult, "ult"),
        (Self::Ule, "ule"),
        (Self::Ugt, "ugt"),
        (Self::Uge, "uge"),
    ];

    /// Reads the predicate's number.
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        Some(Self::ALL.get(usize::try_from(attribute.as_i64()?).ok()?)?.0)
    }

    /// The predicate's number.
    pub fn to_attribute(self) -> Attribute {
        Attribute::integer(self as u8, Type::integer(64))
    }

    /// The predicate that holds where this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that holds of the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Whether this is `eq` or `ne`.
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether the operands are read as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether the predicate holds of operands in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// Whether the predicate holds of two integers of one width.
    pub fn holds(self, left: &Int, right: &Int) -> bool {
        self.accepts(if self.is_signed() {
            left.cmp_signed(right)
        } else {
            left.cmp_unsigned(right)
        })
    }
}

/// The `predicate` of `arith.cmpf`, as its number in MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatPredicate(u8);

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

impl FloatPredicate {
    /// Every predicate's keyword and the relations of which it holds, in MLIR's order.
    pub const ALL: [(&str, u8); 16] = [
        ("false", 0),
        ("oeq", EQUAL),
        ("ogt", GREATER),
        ("oge", GREATER | EQUAL),
        ("olt", LESS),
        ("ole", LESS | EQUAL),
        ("one", LESS | GREATER),
        ("ord", LESS | EQUAL | GREATER),
        ("ueq", UNORDERED | EQUAL),
        ("ugt", UNORDERED | GREATER),
        ("uge", UNORDERED | GREATER | EQUAL),
        ("ult", UNORDERED | LESS),
        ("ule", UNORDERED | LESS | EQUAL),
        ("une", UNORDERED | LESS | GREATER),
        ("uno", UNORDERED),
        ("true", UNORDERED | LESS | EQUAL | GREATER),
    ];

    /// Reads the predicate's number.
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        let number = u8::try_from(attribute.as_i64()?).ok()?;
        (usize::from(number) < Self::ALL.len()).then_some(Self(number))
    }

    /// The predicate's number.
    pub fn to_attribute(self) -> Attribute {
        Attribute::integer(self.0, Type::integer(64))
    }

    /// Whether the predicate holds of operands in this order, or in none.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let relation = match order {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        };
        self.relations() & relation != 0
    }

    /// The predicate that holds where this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        Self::holding_of(self.relations() ^ (UNORDERED | LESS | EQUAL | GREATER))
    }

    /// The predicate that holds of the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        let is_symmetric =
            self.accepts(Some(Ordering::Less)) == self.accepts(Some(Ordering::Greater));
        if is_symmetric { self } else { Self::holding_of(self.relations() ^ (LESS | GREATER)) }
    }

    /// The result, if it is the same in each of these orders.
    pub fn decided_by(self, orders: &[Option<Ordering>]) -> Option<bool> {
        let first = self.accepts(*orders.first()?);
        orders.iter().all(|&order| self.accepts(order) == first).then_some(first)
    }

    fn relations(self) -> u8 {
        Self::ALL[usize::from(self.0)].1
    }

    fn holding_of(relations: u8) -> Self {
        let number = Self::ALL.iter().position(|entry| entry.1 == relations);
        Self(number.expect("every set of relations has a predicate") as u8)
    }

    /// Whether the predicate holds of two floats of one format.
    pub fn holds(self, left: Float, right: Float) -> bool {
        self.accepts(left.compare(right))
    }
}
