//! An op's custom syntax, as a list of elements that drives both the parser and the printer.

use super::Slot;
use crate::ir::Name;
use crate::ir::assembly::Directive;

#[derive(Clone, Debug)]
pub(in crate::ir) struct Format {
    pub elements: Vec<Element>,
    /// The parts that the elements spell out. Other properties go in the attribute dictionary.
    pub spelled: Vec<Slot>,
    /// The groups whose types the elements give.
    pub typed: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub(in crate::ir) enum Element {
    Keyword(Name),
    Punctuation(Name),
    /// Printed, and not read. All spacing is worked out when a format is loaded.
    Space,
    Newline,
    /// `$name` for operands, regions or successors.
    Group(Slot),
    Property(Slot, Style),
    /// The types of some groups, as one list.
    Types(Vec<Slot>),
    /// `(inputs) -> results`.
    FunctionType(Vec<Slot>, Vec<Slot>),
    /// The attributes that are not spelled out, perhaps after the word `attributes`.
    Attributes {
        keyword: bool,
    },
    /// Elements that are there if the first one is, and are printed if `anchor` is present.
    Optional {
        then: Vec<Element>,
        otherwise: Vec<Element>,
        anchor: Slot,
    },
    Custom(&'static Directive, Vec<Slot>),
}

/// How much of a property is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ir) enum Style {
    /// What its kind does not imply: `7` for an `i32`, `<nsw>` for `#arith.overflow<nsw>`.
    Short,
    /// All of it.
    Qualified,
    /// The bare cases of an enum: `nsw`.
    Keyword,
    /// The cases of an enum as a string: `"slt"`.
    Quoted,
    /// Nothing: it is a unit that the other elements of its optional group stand for.
    Implied,
}

impl Element {
    pub fn is_spacing(&self) -> bool {
        matches!(self, Self::Space | Self::Newline)
    }
}
