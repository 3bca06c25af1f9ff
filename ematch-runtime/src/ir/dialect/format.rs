//! An op's custom syntax, as a list of elements that drives both the parser and the printer.

use super::Slot;
use crate::ir::Name;
use crate::ir::assembly::Directive;

#[derive(Clone, Debug, Default)]
pub(in crate::ir) struct Format {
    pub elements: Vec<Element>,
    /// The parts that the elements spell out. Other properties go in the attribute dictionary.
    pub spelled: Vec<Slot>,
    /// The groups whose types the elements give.
    pub typed: Vec<Slot>,
    /// The fields of properties that the elements spell out.
    pub fields: Vec<(Slot, Name)>,
    /// Whether it has `prop-dict`, which then takes the properties that are not spelled out.
    pub has_property_dictionary: bool,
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
    /// All operands as one list, where a group varies in size.
    Operands,
    Property(Slot, Style),
    /// `$name.field`: a list of integers in a dialect's attribute, which leaves out an empty one.
    Field(Slot, Name),
    /// The type of one value without its name, which the constraint gives: `<4>` for `!tosa.shape<4>`.
    ShortType(Slot),
    /// The types of some groups, as one list.
    Types(Vec<Slot>),
    /// `(inputs) -> results`.
    FunctionType(Vec<Slot>, Vec<Slot>),
    /// The types of these values, if all others have the type of the last; or else the op's whole
    /// function type.
    SharedType(Vec<Slot>),
    /// The attributes that are not spelled out, perhaps after the word `attributes`.
    Attributes {
        keyword: bool,
    },
    /// Elements that are there if the first one is, and are printed if a part of `anchor` is.
    Optional {
        then: Vec<Element>,
        otherwise: Vec<Element>,
        anchor: Vec<Slot>,
    },
    /// `<{…}>` with the properties that are not spelled out.
    Properties,
    /// `oilist`: optional clauses, which are read in any order.
    Clauses(Vec<Clause>),
    Custom(&'static Directive, Vec<Slot>),
}

/// A clause of an `oilist`. It is printed if any of its parts is present.
#[derive(Clone, Debug)]
pub(in crate::ir) struct Clause {
    /// They begin with a literal.
    pub elements: Vec<Element>,
    pub parts: Vec<Slot>,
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
    /// As `Keyword` for one case, and as `Quoted` for several flags.
    KeywordOrString,
    /// Nothing: it is a unit that the other elements of its optional group stand for.
    Implied,
}

impl Format {
    /// Whether its elements leave out no part of an op, whatever the op holds.
    pub fn spells_everything(&self) -> bool {
        self.elements.iter().all(|element| match element {
            Element::Optional { then, otherwise, anchor } => {
                then.iter().all(|it| it.spells_only(anchor))
                    && otherwise.iter().all(|it| it.spells_only(&[]))
            }
            Element::Clauses(_) | Element::Custom(..) => false,
            _ => true,
        })
    }
}

impl Element {
    fn spells_only(&self, parts: &[Slot]) -> bool {
        match self {
            Self::Keyword(_) | Self::Punctuation(_) | Self::Space | Self::Newline => true,
            Self::Group(slot) | Self::Property(slot, _) => parts.contains(slot),
            Self::Types(slots) => slots.iter().all(|slot| parts.contains(slot)),
            _ => false,
        }
    }

    pub fn is_spacing(&self) -> bool {
        matches!(self, Self::Space | Self::Newline)
    }
}
