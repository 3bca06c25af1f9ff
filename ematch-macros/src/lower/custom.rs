//! Payloads of the user's own types.
//!
//! The macro cannot make a value of such a type, so a literal of it becomes Rust: a comparison in the
//! guard on the left, and a computed payload on the right.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, parse_quote, parse_quote_spanned};

use super::Lowering;
use super::slot::AttrSlot;
use super::variables::Attribute;
use crate::ast::{AttributeShape, AttributeTerm};
use crate::language::{Payload, payload_alias};

fn alias(payload: Option<Payload>) -> Option<Ident> {
    if let Payload::Custom { number, .. } = payload? { Some(payload_alias(number)) } else { None }
}

/// Rust that reads a literal as a type, and ends the run with an error if it cannot.
fn literal(term: &AttributeTerm, ty: &Ident) -> Option<TokenStream> {
    let text = match &term.shape {
        AttributeShape::Number(number) => number.to_string(),
        AttributeShape::String(text) => text.clone(),
        _ => return None,
    };
    Some(quote! {
        match __ematch::custom_literal::<#ty>(#text) {
            ::core::result::Result::Ok(value) => value,
            ::core::result::Result::Err(error) => {
                return ::core::option::Option::Some(::core::result::Result::Err(error));
            }
        }
    })
}

impl Lowering<'_, '_> {
    /// Turns a literal for a custom payload into a variable that the guard compares with it.
    pub(super) fn match_custom_literal(
        &mut self,
        term: &AttributeTerm,
        slot: AttrSlot<'_>,
    ) -> AttributeTerm {
        let Some(value) = alias(slot.payload).and_then(|ty| literal(term, &ty)) else {
            return term.clone();
        };
        let variable = format_ident!("__literal{}", self.conditions.len());
        self.conditions.push(parse_quote!(#variable == (#value)));
        AttributeTerm { shape: AttributeShape::Word(variable), ..term.clone() }
    }
}

/// Turns a literal or a block for a custom payload into a block that gives its attribute.
pub(super) fn created(term: &AttributeTerm, slot: AttrSlot<'_>) -> AttributeTerm {
    let Some(ty) = alias(slot.payload) else { return term.clone() };
    let value = match (&term.shape, literal(term, &ty)) {
        (AttributeShape::Computed(block), _) => quote!(#block),
        (_, Some(literal)) => literal,
        _ => return term.clone(),
    };
    let block = parse_quote_spanned!(term.span=> { __ematch::custom_payload::<#ty>(#value) });
    AttributeTerm { shape: AttributeShape::Computed(block), ..term.clone() }
}

/// For a variable that holds a custom payload: the wrapper to bind it as, and the `let` that then
/// unwraps it, which also checks the type that the rule wrote.
pub(super) fn unwrapping(name: &Ident, attribute: &Attribute) -> Option<(syn::Type, Expr)> {
    let declared = alias(attribute.payload)?;
    let written = attribute.rust_type.as_ref().map_or(quote!(#declared), |ty| quote!(#ty));
    let unwrap =
        parse_quote_spanned!(name.span()=> let #name = __ematch::custom_value::<#written>(#name));
    Some((parse_quote!(__ematch::Custom<#declared>), unwrap))
}
