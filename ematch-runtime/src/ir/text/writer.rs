//! A buffer that types and attributes are printed into.
#![allow(unused_variables)]

use super::Resources;
use crate::ir::{Attribute, Name, Type};

/// MLIR text in the making. `write!` works on it, and cannot fail.
pub struct Writer {
    text: String,
}

impl Writer {
    /// An empty buffer. With `aliases`, maps, sets and locations are printed as `#map` and so on.
    pub fn new(aliases: bool) -> Self {
        Self { text: String::new() }
    }

    /// The text, which must end in a newline, between its alias definitions and its trailer.
    pub fn finish(self, resources: &Resources) -> String {
        self.text
    }

    /// The text so far.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Appends text.
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Serves `write!`.
    pub fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) {
        todo!()
    }

    /// Appends a number, faster than `write!`.
    pub fn number(&mut self, value: u64) {
        todo!()
    }

    /// Appends items with `, ` between them.
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, item: impl FnMut(&mut Self, T)) {
        todo!()
    }

    /// Appends a quoted string.
    pub fn string(&mut self, bytes: &[u8]) {
        todo!()
    }

    /// Appends a bare identifier, or a string if the name is none.
    pub fn name(&mut self, name: &str) {
        todo!()
    }

    /// Appends `@name`.
    pub fn symbol(&mut self, name: &str) {
        todo!()
    }

    /// Appends a type.
    pub fn ty(&mut self, ty: &Type) {
        todo!()
    }

    /// Appends `a, b`.
    pub fn types<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) {
        todo!()
    }

    /// Appends what follows an arrow: `a`, `()` or `(a, b)`.
    pub fn result_types<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) {
        todo!()
    }

    /// Appends `(a, b) -> c`.
    pub fn function_type<'t>(
        &mut self,
        inputs: impl IntoIterator<Item = &'t Type>,
        results: impl IntoIterator<Item = &'t Type>,
    ) {
        todo!()
    }

    /// Appends an attribute with its type.
    pub fn attribute(&mut self, attribute: &Attribute) {
        todo!()
    }

    /// Appends an attribute without its `: type`.
    pub fn attribute_without_type(&mut self, attribute: &Attribute) {
        todo!()
    }

    /// Appends `{a = 1 : i64, flag}`.
    pub fn dictionary<'e>(&mut self, entries: impl IntoIterator<Item = (&'e Name, &'e Attribute)>) {
        todo!()
    }

    /// Appends the `loc(…)` that follows an op.
    pub fn op_location(&mut self, location: &Attribute) {
        todo!()
    }

    /// Appends the `loc(…)` that follows a block's argument.
    pub fn argument_location(&mut self, location: &Attribute) {
        todo!()
    }
}

macro_rules! text_traits {
    ($name:ty, $write:ident, $read:expr) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let mut writer = Writer::new(false);
                writer.$write(self);
                f.pad(writer.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::ir::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                todo!()
            }
        }
    };
}
text_traits!(Type, ty, ());
text_traits!(Attribute, attribute, ());
