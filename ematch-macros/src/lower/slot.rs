//! What a dialect's description says about the attributes that a rule may write.

use ematch_runtime::ir::{self, Enum, Property, PropertyKind, Type};
use ematch_runtime::suggest::did_you_mean;
use proc_macro2::{Ident, Span};
use syn::LitStr;
use syn::ext::IdentExt;

use super::variables::Attribute;
use crate::ast::{AttributeShape, AttributeTerm, Number};
use crate::errors::bail;
use crate::language::{self, Payload};
use crate::vocabulary::{KnownOp, hint};

/// What is known about one attribute of one op.
#[derive(Clone, Copy, Default)]
pub struct AttrSlot<'a> {
    pub property: Option<&'a Property>,
    pub payload: Option<Payload>,
    /// Whether it is the value of a constant op, and so has the type of the result.
    pub of_constant: bool,
}

impl<'a> AttrSlot<'a> {
    pub fn new(op: Option<&KnownOp<'a>>, name: &LitStr) -> syn::Result<Self> {
        let Some(op) = op else { return Ok(Self::default()) };
        let (property, name) = (op.property(name)?, name.value());
        Ok(Self {
            property,
            payload: op.payload(&name),
            of_constant: op.is_constant && name == "value",
        })
    }

    pub fn cases(self) -> Option<&'a Enum> {
        match &self.property?.kind {
            PropertyKind::Enum(cases) => Some(cases),
            _ => None,
        }
    }

    /// The type that a number must have here, if that does not depend on the op.
    pub fn number_type(self) -> Option<Type> {
        match self.property.map(|property| &property.kind) {
            Some(
                PropertyKind::Integer(ty) | PropertyKind::Natural(ty) | PropertyKind::Float(ty),
            ) => Some(ty.clone()),
            Some(PropertyKind::Bool) => Some(Type::integer(1)),
            _ => self.payload?.number_type(),
        }
    }

    pub fn is_unit(self) -> bool {
        self.property.is_some_and(|property| matches!(property.kind, PropertyKind::Unit))
    }

    /// Whether the term says that the op has no such attribute.
    pub fn is_absent(self, term: &AttributeTerm) -> bool {
        self.is_unit() && matches!(term.shape, AttributeShape::Number(Number::Bool(false)))
    }

    /// A variable, unless it holds a payload of another type than is wanted here.
    pub fn admit(self, name: &Ident, attribute: Attribute) -> syn::Result<Attribute> {
        match (attribute.payload, self.payload) {
            (Some(is), Some(wanted)) if is != wanted && wanted != Payload::Attribute => {
                bail!(
                    name.span(),
                    "`{name}` is of type `{}`, not `{}`",
                    is.rust_name(),
                    wanted.rust_name()
                )
            }
            _ => Ok(attribute),
        }
    }

    /// The attribute that a term stands for, if it is known now.
    pub fn fixed(self, term: &AttributeTerm) -> syn::Result<Option<ir::Attribute>> {
        if let Some(payload) = self.payload.filter(|&it| it != Payload::Attribute)
            && matches!(term.shape, AttributeShape::Number(_) | AttributeShape::String(_))
            && !language::fitting_payloads(&term.shape).contains(&payload)
        {
            bail!(term.span, "expected a payload of type `{}`", payload.rust_name());
        }
        Ok(match &term.shape {
            AttributeShape::String(text) => Some(ir::Attribute::string(text)),
            AttributeShape::Text(text) => match text.parse() {
                Ok(attribute) => Some(attribute),
                Err(error) => bail!(term.span, "this is no MLIR attribute: {}", error.message()),
            },
            AttributeShape::Number(Number::Bool(true)) if self.is_unit() => {
                Some(ir::Attribute::unit())
            }
            AttributeShape::Number(number) if self.cases().is_some() => {
                // `true` and `false` are cases of `cmpf`'s predicate.
                match self.cases().and_then(|cases| cases.attribute(&number.to_string())) {
                    None => bail!(term.span, "expected the name of a case{}", self.case_help("")),
                    case => case,
                }
            }
            AttributeShape::Number(number) => {
                self.number_type().map(|ty| number_at(*number, &ty, term.span)).transpose()?
            }
            AttributeShape::Word(word) => {
                self.cases().and_then(|cases| cases.attribute(&word.unraw().to_string()))
            }
            AttributeShape::Flags { cases, open: false } => Some(self.flags(cases, term.span)?.1),
            _ => None,
        })
    }

    /// The bits of some flags, and the attribute with just these.
    pub fn flags(self, written: &[Ident], span: Span) -> syn::Result<(u64, ir::Attribute)> {
        let Some(flags) = self.cases().filter(|cases| cases.is_flags()) else {
            bail!(span, "no description says that this attribute is a set of flags")
        };
        let mut names: Vec<_> = written.iter().map(|flag| flag.unraw().to_string()).collect();
        if let Some(index) = names.iter().position(|name| flags.attribute(name).is_none()) {
            let name = &names[index];
            bail!(written[index].span(), "there is no flag `{name}`{}", self.case_help(name));
        }
        if names.is_empty() {
            let none = flags.cases().iter().find(|(_, bits)| *bits == 0);
            names.extend(none.map(|(name, _)| name.to_string()));
        }
        let attribute = flags.attribute(&names.join(","));
        match attribute.and_then(|attribute| Some((flags.value(&attribute)?, attribute))) {
            Some(found) => Ok(found),
            None => bail!(span, "these flags cannot be combined"),
        }
    }

    /// What a word that is no case may have meant.
    pub fn case_help(self, word: &str) -> String {
        let Some(cases) = self.cases() else { return String::new() };
        let names: Vec<_> = cases.cases().iter().map(|(name, _)| name.as_str()).collect();
        match did_you_mean(word, names.iter().copied()) {
            None => format!("; the cases are `{}`", names.join("`, `")),
            guess => hint(guess),
        }
    }
}

fn number_at(number: Number, ty: &Type, span: Span) -> syn::Result<ir::Attribute> {
    let unfit = format!("this attribute is of type `{ty}`, which cannot hold this number");
    // Reading it rounds it as MLIR does. These digits tell any two `f64` apart.
    let float = |value: f64| {
        format!("{value:.17e} : {ty}").parse().map_err(|_| syn::Error::new(span, &unfit))
    };
    let fits =
        |value: i128, width: u32| width >= 127 || (-(1 << width) / 2..1 << width).contains(&value);
    Ok(match (number, ty.integer_width()) {
        (Number::Integer(value), Some(width)) if fits(value, width) => {
            ir::Attribute::integer(value, ty.clone())
        }
        (Number::Bool(value), Some(1)) => ir::Attribute::bool(value),
        (Number::Integer(value), None) => float(value as f64)?,
        (Number::Float(value), None) => float(value)?,
        _ => bail!(span, "{unfit}"),
    })
}

/// A number at the type that MLIR gives it by default.
pub fn plain_number(number: Number, span: Span) -> syn::Result<ir::Attribute> {
    number_at(number, &number.default_type(), span)
}
