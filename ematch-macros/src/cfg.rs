//! `#[cfg(…)]` inside the macro.
//!
//! A macro cannot evaluate a predicate, and all rules go into one matcher. So for one predicate
//! at a time the macro calls itself twice, under the predicate and under its negation, with the
//! answer written in as `all()` or `any()`. The compiler expands only the call that holds.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

const HOLDS: &str = "all()";
const FAILS: &str = "any()";

/// The two calls that decide the first open predicate, if there is one.
pub fn split(this_macro: &TokenStream, input: &TokenStream) -> Option<TokenStream> {
    let predicate = first_open(input.clone())?;
    let holds = decide(input.clone(), &text(&predicate), &quote!(all()));
    let fails = decide(input.clone(), &text(&predicate), &quote!(any()));
    Some(quote! {
        #[cfg(all(#predicate))]
        #this_macro! { #holds }
        #[cfg(not(all(#predicate)))]
        #this_macro! { #fails }
    })
}

/// Whether none of these attributes is a `cfg` that was decided against.
pub fn is_enabled(attributes: &[syn::Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    !lists.filter(|list| list.path.is_ident("cfg")).any(|list| text(&list.tokens) == FAILS)
}

fn text(predicate: &TokenStream) -> String {
    predicate.to_string().replace(" (", "(")
}

/// The predicate of a group that reads `[cfg(…)]`.
fn predicate(group: &Group) -> Option<TokenStream> {
    if group.delimiter() != Delimiter::Bracket {
        return None;
    }
    match &group.stream().into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(name), TokenTree::Group(list)] if name == "cfg" => Some(list.stream()),
        _ => None,
    }
}

fn first_open(tokens: TokenStream) -> Option<TokenStream> {
    tokens.into_iter().find_map(|token| {
        let TokenTree::Group(group) = token else { return None };
        match predicate(&group) {
            Some(found) => (![HOLDS, FAILS].contains(&text(&found).as_str())).then_some(found),
            None => first_open(group.stream()),
        }
    })
}

fn decide(tokens: TokenStream, wanted: &str, answer: &TokenStream) -> TokenStream {
    let rewrite = |token| {
        let TokenTree::Group(group) = token else { return token };
        let inside = match predicate(&group) {
            Some(found) if text(&found) == wanted => quote!(cfg(#answer)),
            _ => decide(group.stream(), wanted, answer),
        };
        let mut decided = Group::new(group.delimiter(), inside);
        decided.set_span(group.span());
        decided.into()
    };
    tokens.into_iter().map(rewrite).collect()
}
