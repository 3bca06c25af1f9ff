//! The ops that a rule set can name, and the checks of a term against their descriptions.

use ematch_runtime::ir::{BODY, Dialects, Name, OpDescription, Property, Trait};
use ematch_runtime::suggest::did_you_mean;
use proc_macro2::Span;
use syn::LitStr;

use crate::ast::{AttributeShape, OpName};
use crate::errors::{at_name, bail};
use crate::language::{self, DeclaredOp, Payload};

/// The built-in dialects, and those that the set brings.
#[derive(Default)]
pub struct Vocabulary {
    pub dialects: Dialects,
    /// The ops of the set's own languages.
    pub declared: Vec<DeclaredOp>,
    /// The types of their custom payloads.
    pub custom_types: Vec<syn::Type>,
    /// The op of `constants …;`.
    pub constants: Option<Name>,
}

/// An op that a rule names.
#[derive(Clone)]
pub struct KnownOp<'a> {
    pub name: Name,
    pub description: Option<&'a OpDescription>,
    pub declared: Option<&'a DeclaredOp>,
    /// Whether its result is its attribute `value`, and so has that attribute's type.
    pub is_constant: bool,
    /// Whether a bare constant can stand for it, though nothing relates its types.
    pub is_atom: bool,
}

impl Vocabulary {
    /// The op with this name, which must exist if its dialect is described in full.
    pub fn op(&self, written: &OpName) -> syn::Result<KnownOp<'_>> {
        let text = written.text.as_str();
        if let Some(declared) = self.declared.iter().find(|op| op.short_name == text) {
            return Ok(self.known(declared.name.clone()));
        }
        let op = self.known(text.into());
        let dialect = op.name.dialect();
        if op.description.is_some() {
            return Ok(op);
        }
        let described = self.dialects.ops_of(dialect).iter().map(|op| op.name.as_str());
        let message = if dialect.is_empty() {
            let declared = self.declared.iter().map(|op| op.short_name.as_str());
            let elsewhere = || {
                let mut names = self.dialects.names().into_iter().map(|it| format!("{it}.{text}"));
                names.find(|name| self.dialects.op(name).is_some())
            };
            let guess = did_you_mean(text, declared).map(String::from).or_else(elsewhere);
            format!("no `language` declares the op `{text}`{}", hint(guess.as_deref()))
        } else if self.dialects.is_complete(dialect) {
            format!(
                "the dialect `{dialect}` has no op `{text}`{}",
                hint(did_you_mean(text, described))
            )
        } else {
            return Ok(op);
        };
        Err(at_name(written, message))
    }

    fn known(&self, name: Name) -> KnownOp<'_> {
        let declared = self.declared.iter().find(|op| op.name == name);
        let is_constant = declared.is_none() && self.dialects.has_trait(&name, Trait::Constant);
        let is_atom = declared.is_some_and(|op| op.atom_payload().is_some())
            || self.constants.as_ref() == Some(&name);
        KnownOp { description: self.dialects.op(&name), declared, is_constant, is_atom, name }
    }

    /// The declared op without operands or payload that a lone word names.
    pub fn nullary(&self, word: &str) -> Option<&DeclaredOp> {
        let named = self.declared.iter().find(|op| op.short_name == word);
        named.filter(|op| op.is_leaf() && op.payload.is_empty())
    }

    /// The op and the attribute that a bare constant stands for.
    pub fn constant_op(&self, constant: &AttributeShape, span: Span) -> syn::Result<(Name, Name)> {
        if self.constants.is_some() || self.declared.is_empty() {
            let op = self.constants.clone().unwrap_or_else(|| "arith.constant".into());
            return Ok((op, "value".into()));
        }
        let atoms = || self.declared.iter().filter_map(|op| Some((op, op.atom_payload()?)));
        let of_kind = |wanted: &Payload| atoms().find(|(_, (_, payload))| payload == wanted);
        let custom =
            || atoms().filter(|(_, (_, payload))| matches!(payload, Payload::Custom { .. }));
        let any_custom = || custom().min_by_key(|(op, _)| !op.is_constant);
        let fitting = language::fitting_payloads(constant);
        let found = match constant {
            AttributeShape::Typed(_, ty) => {
                custom().find(|(_, (_, it))| language::is_custom_type(*it, ty))
            }
            AttributeShape::Number(_) | AttributeShape::Computed(_) => {
                let mut numbers = fitting.iter().filter(|payload| payload.number_type().is_some());
                numbers.find_map(of_kind).or_else(any_custom)
            }
            AttributeShape::String(_) => of_kind(&Payload::String).or_else(any_custom),
            _ => None,
        };
        let found = found.or_else(|| fitting.iter().find_map(of_kind));
        match found {
            Some((op, (attribute, _))) => Ok((op.name.clone(), attribute.clone())),
            None => bail!(
                span,
                "the language has no atom for this constant: declare one, such as `num {{ value: i64 }};`"
            ),
        }
    }
}

impl<'a> KnownOp<'a> {
    /// The description that says how the op's types relate. Declared ops take any types.
    pub fn typed_description(&self) -> Option<&'a OpDescription> {
        self.description.filter(|_| self.declared.is_none())
    }

    /// How many results a term has if it does not say.
    pub fn usual_result_count(&self) -> usize {
        match self.description.map(OpDescription::result_count) {
            Some((least, Some(most))) if least == most => least,
            _ => 1,
        }
    }

    /// Checks a count of operands or results. With a range among them it is only a lower bound.
    pub fn check_count(&self, span: Span, list: List, given: usize, open: bool) -> syn::Result<()> {
        let Some(description) = self.description else { return Ok(()) };
        let ((least, most), verb, noun) = match list {
            List::Operands => (description.operand_count(), "takes", "operand"),
            List::Results => (description.result_count(), "has", "result"),
        };
        if (open || given >= least) && most.is_none_or(|most| given <= most) {
            return Ok(());
        }
        let wanted = match most {
            Some(most) if most == least => count(least, noun),
            Some(most) => format!("{least} to {most} {noun}s"),
            None => format!("at least {}", count(least, noun)),
        };
        bail!(span, "`{}` {verb} {wanted}, not {given}", self.spelling())
    }

    /// The property with this name. A name that the op lacks is allowed only with a dialect's
    /// prefix, as discardable attributes have, or if the op has no description.
    pub fn property(&self, written: &LitStr) -> syn::Result<Option<&'a Property>> {
        let name = written.value();
        let Some(description) = self.description else { return Ok(None) };
        let property = description.property(&name);
        if name == BODY && description.implies_body() {
            let op = self.spelling();
            bail!(
                written.span(),
                "the body of `{op}` follows from its name; `cx.body(op)` gives it"
            );
        }
        if property.is_some()
            || self.is_body(&name)
            || name.contains('.')
            || name.ends_with("SegmentSizes")
        {
            return Ok(property);
        }
        let names: Vec<_> = description.properties.iter().map(|it| it.name.as_str()).collect();
        let help = match did_you_mean(&name, names.iter().copied()) {
            None if !names.is_empty() => format!("; it has `{}`", names.join("`, `")),
            guess => hint(guess),
        };
        bail!(written.span(), "`{}` has no attribute `{name}`{help}", self.spelling())
    }

    /// Whether the attribute with this name stands for the op's regions.
    pub fn is_body(&self, attribute: &str) -> bool {
        attribute == BODY && self.description.is_some_and(OpDescription::may_have_body)
    }

    pub fn payload(&self, attribute: &str) -> Option<Payload> {
        let payloads = &self.declared?.payload;
        payloads.iter().find(|(name, _)| name == attribute).map(|&(_, payload)| payload)
    }

    /// The name as rules write it.
    pub fn spelling(&self) -> &str {
        self.declared.map_or(&self.name, |op| &op.short_name)
    }
}

/// One of an op's two lists of values.
#[derive(Clone, Copy)]
pub enum List {
    Operands,
    Results,
}

/// "; did you mean `x`?", or nothing.
pub fn hint(guess: Option<&str>) -> String {
    guess.map(|guess| format!("; did you mean `{guess}`?")).unwrap_or_default()
}

/// "1 operand", "2 operands".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
