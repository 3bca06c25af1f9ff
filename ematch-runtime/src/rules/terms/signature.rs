//! The ops that `language` declares, as the statics that the macro generates.

use std::any::Any;
use std::fmt::{self, Display};
use std::hash::Hash;
use std::str::FromStr;
use std::sync::OnceLock;

use super::Operator;
use crate::ir::{Attribute, AttributeKind, Name, Type};
use crate::pattern::Payload;
use crate::rules::FromItem;

/// A declared op. It is pure, has one result, and takes operands of any type.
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
    /// The type of a term that is given no other, without its `!`: `calc.term`.
    pub type_name: &'static str,
    /// All the ops that were declared with it.
    pub language: &'static [OpSignature],
    /// Its place in `language`.
    pub index: usize,
    /// The type of each [`Payload::Custom`] of the language, by its number.
    pub custom_types: &'static [CustomType],
    /// What is computed from the other fields when first needed.
    pub cache: SignatureCache,
}

/// The parts of an [`OpSignature`] that a static cannot hold.
#[derive(Default)]
pub struct SignatureCache(OnceLock<Computed>);

struct Computed {
    name: Name,
    payload_names: Vec<Name>,
    term_type: Type,
    plain: Operator,
}

impl SignatureCache {
    /// Nothing computed yet.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

impl OpSignature {
    fn computed(&'static self) -> &'static Computed {
        self.cache.0.get_or_init(|| Computed {
            name: self.name.into(),
            payload_names: self.payload.iter().map(|&(name, _)| name.into()).collect(),
            // Types that share their memory are equal at a glance.
            term_type: match self.language[..self.index].first() {
                Some(first) if first.type_name == self.type_name => first.term_type().clone(),
                _ => Type::dialect(self.type_name),
            },
            plain: Operator::declared(self, []),
        })
    }

    pub(crate) fn shared_name(&'static self) -> &'static Name {
        &self.computed().name
    }

    pub(crate) fn payload_names(&'static self) -> &'static [Name] {
        &self.computed().payload_names
    }

    /// The type of a term that is given no other: `!calc.term`.
    pub(crate) fn term_type(&'static self) -> &'static Type {
        &self.computed().term_type
    }

    /// The op with no payload and the default type.
    pub(super) fn plain(&'static self) -> &'static Operator {
        &self.computed().plain
    }

    /// The kind of the payload of an *atom*: an op with no operands and one payload, which an
    /// s-expression writes as that payload alone.
    pub(super) fn atom(&self) -> Option<Payload> {
        match self.payload {
            [(_, kind)] if self.operands == 0 && !self.variadic => Some(*kind),
            _ => None,
        }
    }

    /// Whether the op takes this many arguments, counting payloads and operands.
    pub(crate) fn takes(&self, arguments: usize) -> bool {
        let least = self.payload.len() + self.operands;
        arguments == least || (arguments > least && self.variadic)
    }

    /// Reads a payload of this op.
    pub(crate) fn parse_payload(&self, kind: Payload, text: &str) -> Option<Attribute> {
        match kind {
            Payload::Integer => text.parse::<i64>().ok().map(Attribute::from),
            Payload::Float => text.parse::<f64>().ok().map(Attribute::from),
            Payload::Bool => text.parse::<bool>().ok().map(Attribute::from),
            Payload::String => Some(text.into()),
            Payload::Type => text.parse::<Type>().ok().map(Attribute::from),
            Payload::Attribute => text.parse().ok(),
            Payload::Custom { number, .. } => (self.custom_types[number].parse)(text),
        }
    }

    /// The text that [`parse_payload`](Self::parse_payload) reads back.
    pub(crate) fn payload_text(kind: Payload, attribute: &Attribute) -> String {
        let plain = match (kind, attribute.kind()) {
            (Payload::Integer, _) => attribute.as_i64().map(|value| value.to_string()),
            (Payload::Float, _) => f64::from_attribute(attribute).map(|value| format!("{value:?}")),
            (Payload::String, _) => String::from_attribute(attribute),
            (Payload::Custom { .. }, AttributeKind::Custom(value)) => Some(value.to_string()),
            _ => None,
        };
        plain.unwrap_or_else(|| attribute.to_string())
    }

    /// Whether an attribute has the Rust type of a custom payload. The op's description checks the
    /// other kinds.
    pub(crate) fn admits(&self, kind: Payload, attribute: &Attribute) -> bool {
        match kind {
            Payload::Custom { number, .. } => (self.custom_types[number].holds)(attribute),
            _ => true,
        }
    }
}

/// Two macros may declare one op, so signatures compare by name.
impl PartialEq for OpSignature {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.name == other.name
    }
}

impl Eq for OpSignature {}

impl Hash for OpSignature {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for OpSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// What a type of the user's needs in order to be a payload.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a payload",
    label = "expected a type that is `Clone + Eq + Hash + FromStr + Display + Send + Sync`"
)]
pub trait CustomPayload: Clone + Eq + Hash + FromStr + Display + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Eq + Hash + FromStr + Display + Send + Sync + 'static> CustomPayload for T {}

/// A payload type of the user's, with its Rust type erased.
#[derive(Clone, Copy, Debug)]
pub struct CustomType {
    parse: fn(&str) -> Option<Attribute>,
    holds: fn(&Attribute) -> bool,
    /// Takes the value out of an `Option` of the type.
    wrap: fn(&mut dyn Any) -> Option<Attribute>,
}

impl CustomType {
    /// The type `T`.
    pub const fn of<T: CustomPayload>() -> Self {
        Self {
            parse: |text| text.parse::<T>().ok().map(Attribute::custom),
            holds: |attribute| attribute.as_custom::<T>().is_some(),
            wrap: |value| value.downcast_mut::<Option<T>>()?.take().map(Attribute::custom),
        }
    }

    /// A value of this type as an attribute. It has no bounds, so that a type which cannot be a
    /// payload gives one error, at its declaration.
    pub fn attribute(&self, value: impl Any) -> Attribute {
        (self.wrap)(&mut Some(value)).expect("a generated constructor takes this type")
    }
}
