//! Enums and sets of flags.

use crate::ir::{Attribute, Name};

/// An enum, or a set of flags.
#[derive(Clone, Debug)]
pub struct Enum {
    cases: Vec<(Name, u64)>,
}

impl Enum {
    /// The names of the cases and their values, in declared order.
    pub fn cases(&self) -> &[(Name, u64)] {
        &self.cases
    }

    /// Whether cases combine, as in `nsw, nuw`.
    pub fn is_flags(&self) -> bool {
        todo!()
    }

    /// The attribute for a case, or for flags separated by commas.
    pub fn attribute(&self, _cases: &str) -> Option<Attribute> {
        todo!()
    }

    /// The value of the case, or the bits of the flags, that an attribute stands for.
    pub fn value(&self, _attribute: &Attribute) -> Option<u64> {
        todo!()
    }
}
