//! A function of the rule set for each declared op, which builds its term.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::table::signature;
use crate::ast::{Item, OpDeclaration, RuleSet};
use crate::language::{self, DeclaredOp, Payload};

/// The functions, for as many of the set's ops as were declared without a mistake.
pub fn constructors(set: &RuleSet, declared: &[DeclaredOp]) -> TokenStream {
    if declared.is_empty() {
        return TokenStream::new();
    }
    let (krate, name) = (&set.krate, &set.declaration.ident);
    let (generics, arguments, bounds) = set.declaration.generics.split_for_impl();
    let written = set.items.iter().flat_map(|item| match item {
        Item::Language(language) => &language.ops[..],
        _ => &[],
    });
    let functions = declared.iter().enumerate().filter_map(|(index, op)| {
        let written = written.clone().find(|it| it.name == op.short_name)?;
        constructor(set, index, op, written)
    });
    let signatures = declared.iter().map(signature);
    quote! {
        const _: () = {
            use #krate::__private as __ematch;

            static __LANGUAGE: &[__ematch::OpSignature] = &[#(#signatures),*];

            #[allow(dead_code, non_snake_case, unreachable_pub, clippy::too_many_arguments)]
            impl #generics #name #arguments #bounds {
                #(#functions)*
            }
        };
    }
}

/// It is `None` for a name such as `self`, which no function can have.
fn constructor(
    set: &RuleSet,
    index: usize,
    op: &DeclaredOp,
    written: &OpDeclaration,
) -> Option<TokenStream> {
    let (visibility, name) = (&set.declaration.vis, identifier(&op.short_name)?);
    let term = quote!(impl ::core::convert::Into<__ematch::Term>);
    let words = op.payload.iter().map(|(name, _)| name.to_string());
    let words = words.chain(written.operands.iter().map(Ident::to_string));
    let names = parameters(words.chain(op.variadic.then(|| "rest".into())));
    let (payload, operands) = names.split_at(op.payload.len());
    let (operands, rest) = operands.split_at(op.operands);
    let types = op.payload.iter().map(|(_, payload)| match payload {
        Payload::String => quote!(&::core::primitive::str),
        _ => language::rust_type(*payload).map_or(quote!(__ematch::Attribute), |ty| quote!(#ty)),
    });
    let (docs, title) = (&written.docs, format!(" The term `{}`.", op.symbol));
    Some(quote! {
        #[doc = #title]
        #(#docs)*
        #[must_use]
        #visibility fn #name(
            #(#payload: #types,)*
            #(#operands: #term,)*
            #(#rest: impl ::core::iter::IntoIterator<Item: ::core::convert::Into<__ematch::Term>>)*
        ) -> __ematch::Term {
            use ::core::prelude::v1::*;
            let __operands = [#(#operands.into()),*].into_iter()
                #(.chain(#rest.into_iter().map(Into::into)))*;
            __ematch::declared_term(__LANGUAGE, #index, [#(#payload.into()),*], __operands)
        }
    })
}

fn identifier(word: &str) -> Option<Ident> {
    syn::parse_str(word).or_else(|_| syn::parse_str(&format!("r#{word}"))).ok()
}

/// The words as parameters. One that repeats another, or can name no variable, is numbered.
fn parameters(words: impl Iterator<Item = String>) -> Vec<Ident> {
    let mut names: Vec<Ident> = Vec::new();
    for word in words {
        let own = identifier(&word).filter(|name| !names.contains(name));
        names.push(own.unwrap_or_else(|| format_ident!("__{}", names.len())));
    }
    names
}
