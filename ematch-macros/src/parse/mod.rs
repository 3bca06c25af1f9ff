//! Tokens to [`ast`](crate::ast).
//!
//! The input is first cut into items, and each is parsed alone, so that a mistake in one does not
//! hide those in the others.

mod attribute;
mod item;
mod path;
mod precedence;
mod repeat;
mod rule;
mod term;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ItemStruct;
use syn::parse::{ParseStream, Parser};

use crate::ast::{Item, LanguageEnum, RuleSet};
use crate::errors::{Errors, bail};

mod keyword {
    syn::custom_keyword!(analysis);
    syn::custom_keyword!(attr);
    syn::custom_keyword!(constants);
    syn::custom_keyword!(dialect);
    syn::custom_keyword!(erase);
    syn::custom_keyword!(include);
    syn::custom_keyword!(language);
    syn::custom_keyword!(pattern);
    syn::custom_keyword!(replace);
    syn::custom_keyword!(rewrite);
    syn::custom_keyword!(rust);
    syn::custom_keyword!(union);
    syn::custom_keyword!(with);
}

/// Parses a rule set. Only a missing struct is fatal; an item with a mistake is left out.
pub fn rule_set(
    krate: TokenStream,
    input: TokenStream,
    errors: &mut Errors,
) -> syn::Result<RuleSet> {
    let head = |input: ParseStream| Ok((declaration(input)?, input.parse()?));
    let (declaration, rest) = head.parse2(precedence::protect(input))?;
    Ok(RuleSet { krate, declaration, items: items(rest, errors) })
}

/// Parses `pub enum Name { ops }`.
pub fn language_enum(krate: TokenStream, input: TokenStream) -> syn::Result<LanguageEnum> {
    let parser = |input: ParseStream| {
        let (attributes, visibility) = (input.call(syn::Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<syn::Token![enum]>>()?.is_none() {
            bail!(
                input.span(),
                "a language is written as an enum: `pub enum Calc {{ add(a, b); }}`"
            );
        }
        Ok(LanguageEnum { krate, attributes, visibility, language: item::language(input)? })
    };
    parser.parse2(input)
}

fn declaration(input: ParseStream) -> syn::Result<ItemStruct> {
    let ahead = input.fork();
    ahead.call(syn::Attribute::parse_outer)?;
    ahead.parse::<syn::Visibility>()?;
    if !ahead.peek(syn::Token![struct]) {
        bail!(ahead.span(), "a rule set starts with its struct, such as `pub struct MyRules;`");
    }
    input.parse()
}

fn items(tokens: TokenStream, errors: &mut Errors) -> Vec<Item> {
    let mut items = Vec::new();
    for tokens in cut(tokens) {
        let parsed = (|input: ParseStream| item::item(input, errors)).parse2(tokens);
        items.extend(errors.check(parsed).into_iter().flatten());
    }
    items
}

/// Cuts after each `;`, and after the braces of the items that end with braces.
fn cut(tokens: TokenStream) -> Vec<TokenStream> {
    let mut items = Vec::new();
    let mut current = Vec::new();
    for token in tokens {
        let ends = match &token {
            TokenTree::Punct(punct) => punct.as_char() == ';',
            TokenTree::Group(group) => {
                group.delimiter() == Delimiter::Brace && ends_with_braces(&current)
            }
            _ => false,
        };
        current.push(token);
        if ends {
            items.push(current.drain(..).collect());
        }
    }
    items.extend((!current.is_empty()).then(|| current.into_iter().collect()));
    items
}

fn ends_with_braces(start: &[TokenTree]) -> bool {
    let Some(first) = start.iter().position(|token| matches!(token, TokenTree::Ident(_))) else {
        return false;
    };
    let is_colon =
        |at: usize| matches!(start.get(at), Some(TokenTree::Punct(it)) if it.as_char() == ':');
    let names_a_rule = is_colon(first + 1) && !is_colon(first + 2);
    let word = start[first].to_string();
    !names_a_rule && ["pattern", "for", "language", "include"].contains(&word.as_str())
}

/// Parses `a, b, c` to the end of the input.
fn list<T>(
    input: ParseStream,
    mut element: impl FnMut(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut elements = Vec::new();
    while !input.is_empty() {
        elements.push(element(input)?);
        if !input.is_empty() {
            input.parse::<syn::Token![,]>()?;
        }
    }
    Ok(elements)
}
