//! Enums and sets of flags.

use num_bigint::Sign;

use crate::ir::{Attribute, AttributeKind, Name, Type};

/// An enum, or a set of flags.
#[derive(Clone, Debug)]
pub struct Enum {
    pub(super) cases: Vec<(Name, u64)>,
    pub(super) storage: EnumStorage,
    /// What stands between two flags. An enum has none.
    pub(super) separator: Option<String>,
}

/// The attribute that holds a case.
#[derive(Clone, Debug)]
pub(super) enum EnumStorage {
    /// `2 : i64`.
    Integer(Type),
    /// `#arith.overflow<nsw>`, for the mnemonic `arith.overflow`.
    Dialect(Name),
    /// `#index<cmp_predicate eq>`, for all that precedes the case.
    Tagged(Name),
}

impl Enum {
    /// The names of the cases and their values, in declared order.
    pub fn cases(&self) -> &[(Name, u64)] {
        &self.cases
    }

    /// Whether cases combine, as in `nsw, nuw`.
    pub fn is_flags(&self) -> bool {
        self.separator.is_some()
    }

    /// The attribute for a case, or for flags separated by commas.
    pub fn attribute(&self, cases: &str) -> Option<Attribute> {
        self.attribute_for(self.value_of(cases)?)
    }

    /// The attribute for the case with this value, or for the flags with these bits.
    pub fn attribute_for(&self, value: u64) -> Option<Attribute> {
        let spelling = self.spelling(value)?;
        Some(match &self.storage {
            EnumStorage::Integer(ty) => Attribute::integer(value, ty.clone()),
            EnumStorage::Dialect(mnemonic) => {
                Attribute::dialect(&format!("{mnemonic}<{spelling}>"))
            }
            EnumStorage::Tagged(opening) => Attribute::dialect(&format!("{opening}{spelling}>")),
        })
    }

    /// The value of the case, or the bits of the flags, that an attribute stands for.
    pub fn value(&self, attribute: &Attribute) -> Option<u64> {
        match (&self.storage, attribute.kind()) {
            (EnumStorage::Integer(ty), AttributeKind::Integer(value, found)) if ty == found => {
                // A case is unsigned, but a signless attribute whose top bit is set is negative.
                let width = ty.integer_width().filter(|_| value.sign() == Sign::Minus);
                let value = match width {
                    Some(width @ ..=64) => u64::try_from(value + (1_i128 << width)).ok(),
                    _ => u64::try_from(value).ok(),
                };
                value.filter(|&value| self.admits(value))
            }
            (EnumStorage::Dialect(mnemonic), AttributeKind::Dialect(text, None)) => {
                let body = text.strip_prefix(mnemonic.as_str())?;
                self.value_of(body.strip_prefix('<')?.strip_suffix('>')?)
            }
            (EnumStorage::Tagged(opening), AttributeKind::Dialect(text, None)) => {
                self.value_of(text.strip_prefix(opening.as_str())?.strip_suffix('>')?)
            }
            _ => None,
        }
    }

    /// The name of a case, or the names of flags. A case that covers several flags goes first.
    pub fn spelling(&self, value: u64) -> Option<String> {
        if let Some((name, _)) = self.cases.iter().find(|case| case.1 == value) {
            return Some(name.to_string());
        }
        let separator = self.separator.as_ref()?;
        let groups = self.cases.iter().rev().filter(|case| case.1.count_ones() > 1);
        let bits = self.cases.iter().filter(|case| case.1.count_ones() == 1);
        let (mut left, mut names) = (value, Vec::new());
        for (name, covered) in groups.chain(bits) {
            if left & covered == *covered {
                left &= !covered;
                names.push(name.as_str());
            }
        }
        (left == 0 && value != 0).then(|| names.join(separator))
    }

    pub(in crate::ir) fn mnemonic(&self) -> Option<&str> {
        match &self.storage {
            EnumStorage::Integer(_) | EnumStorage::Tagged(_) => None,
            EnumStorage::Dialect(mnemonic) => Some(mnemonic),
        }
    }

    /// Whether a dialect's attribute with this text is meant to hold one of the cases.
    pub(super) fn is_stored_as(&self, text: &str) -> bool {
        match &self.storage {
            EnumStorage::Integer(_) => false,
            EnumStorage::Dialect(mnemonic) => {
                text.strip_prefix(mnemonic.as_str()).is_some_and(|rest| rest.starts_with('<'))
            }
            EnumStorage::Tagged(opening) => text.starts_with(opening.as_str()),
        }
    }

    pub(in crate::ir) fn case(&self, name: &str) -> Option<u64> {
        self.cases.iter().find(|case| case.0 == name).map(|case| case.1)
    }

    /// `one of: eq, ne`, for errors.
    pub(in crate::ir) fn choices(&self) -> String {
        let names: Vec<&str> = self.cases.iter().map(|case| case.0.as_str()).collect();
        format!("{} of: {}", if self.is_flags() { "any" } else { "one" }, names.join(", "))
    }

    pub(super) fn normalize(&self, attribute: &Attribute) -> Result<Attribute, String> {
        let normal = self.value(attribute).and_then(|value| self.attribute_for(value));
        normal.ok_or_else(|| format!("invalid attribute {attribute}: expected {}", self.choices()))
    }

    fn admits(&self, value: u64) -> bool {
        self.cases.iter().any(|case| case.1 == value) || self.spelling(value).is_some()
    }

    /// The value of a case, or of flags with separators between them.
    pub(in crate::ir) fn value_of(&self, text: &str) -> Option<u64> {
        let text = text.trim().trim_matches('"');
        if !self.is_flags() {
            return self.case(text);
        }
        text.split([',', '|']).try_fold(0, |bits, name| Some(bits | self.case(name.trim())?))
    }
}
