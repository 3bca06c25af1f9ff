//! The constraints that ODS predefines, as the natives that PDLL's output calls.

use super::Natives;
use crate::ir::named_constraints::{
    ATTRIBUTE_CONSTRAINTS, TYPE_CONSTRAINTS, attribute_meets, type_meets,
};
use crate::ir::{Attribute, Type};

impl Natives {
    pub(super) fn with_ods_constraints(mut self) -> Self {
        for name in TYPE_CONSTRAINTS.split_whitespace() {
            self = self.constraint(name, move |ty: Type| type_meets(name, &ty));
        }
        for name in ATTRIBUTE_CONSTRAINTS.split_whitespace() {
            self = self.constraint(name, move |value: Attribute| attribute_meets(name, &value));
        }
        self
    }
}
