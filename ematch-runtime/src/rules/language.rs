//! The ops that `patterns!` declares with `language`.

use crate::ir::Type;
use crate::pattern::Payload;

/// A declared op. It is pure, has one result, and takes operands of any type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpSignature {
    /// Its name, with the language as the dialect: `calc.add`.
    pub name: &'static str,
    /// How s-expressions write it: what follows `as`, or else its name without the language.
    pub symbol: &'static str,
    /// How many operands it has at least.
    pub operands: usize,
    /// Whether it may have more.
    pub variadic: bool,
    /// Its properties.
    pub payload: &'static [(&'static str, Payload)],
    /// What one such node costs.
    pub cost: u32,
}

impl OpSignature {
    /// The name and kind of the payload of an *atom*: an op with no operands and one payload,
    /// which an s-expression writes as that payload alone.
    pub fn atom(&self) -> Option<(&'static str, Payload)> {
        match self.payload {
            [only] if self.operands == 0 && !self.variadic => Some(*only),
            _ => None,
        }
    }

    /// The type of a term that is given no other: `!calc.term`.
    pub fn term_type(&self) -> Type {
        let language = self.name.split_once('.').map_or(self.name, |(language, _)| language);
        Type::dialect(&format!("{language}.term"))
    }
}
