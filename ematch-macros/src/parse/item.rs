//! The items of a rule set, but for the insides of rules.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::token::{Brace, Paren};
use syn::{Attribute, LitInt, LitStr, Token, braced, parenthesized};

use super::path::path;
use super::{keyword, list, repeat, rule, term};
use crate::ast::{Include, Item, Language, OpDeclaration, Rule};
use crate::cfg;
use crate::errors::{Errors, bail};

/// Parses one item. A `for` gives many, and an item that `cfg` turned off gives none.
pub fn item(input: ParseStream, errors: &mut Errors) -> syn::Result<Vec<Item>> {
    let attributes = input.call(Attribute::parse_outer)?;
    if !cfg::is_enabled(&attributes) || input.peek(Token![;]) {
        input.parse::<TokenStream>()?;
        return Ok(Vec::new());
    }
    // In `use ::other::Set;` the colon starts a path.
    let is_named = input.peek2(Token![:]) && !input.peek2(Token![::]);
    if is_named || input.peek(keyword::pattern) {
        return Ok(vec![Item::Rule(Box::new(rule(input, attributes)?))]);
    }
    number_attribute::<u16>(&attributes, None)?;
    if input.peek(Token![for]) {
        return repeat::for_loop(input, errors);
    }
    let item = if input.parse::<Option<keyword::language>>()?.is_some() {
        if !input.peek2(Brace) && !input.peek2(Paren) {
            Item::LanguagePath(input.call(syn::Path::parse_mod_style)?)
        } else {
            return Ok(vec![Item::Language(language(input)?)]);
        }
    } else if input.parse::<Option<keyword::include>>()?.is_some() {
        return Ok(vec![Item::Include(include(input)?)]);
    } else if input.parse::<Option<Token![use]>>()?.is_some() {
        Item::Use(input.parse()?)
    } else if input.parse::<Option<keyword::analysis>>()?.is_some() {
        let analysis = input.parse()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Item::Analysis(analysis, value)
    } else if input.parse::<Option<keyword::dialect>>()?.is_some() {
        Item::Dialect(path(input)?)
    } else if input.parse::<Option<keyword::constants>>()?.is_some() {
        Item::Constants(term::op_name(input)?)
    } else {
        bail!(
            input.span(),
            "expected a rule, as in `name: left => right;`, or one of `pattern`, `for`, \
             `include`, `use`, `analysis`, `dialect`, `constants` and `language`"
        );
    };
    input.parse::<Token![;]>()?;
    Ok(vec![item])
}

fn rule(input: ParseStream, mut attributes: Vec<Attribute>) -> syn::Result<Rule> {
    let benefit = number_attribute(&attributes, Some("benefit"))?.unwrap_or(1);
    attributes.retain(|attribute| attribute.path().is_ident("doc"));
    let (name, form) = rule::rule(input)?;
    Ok(Rule { name, rows: Vec::new(), docs: attributes, benefit, form })
}

/// The number in `#[wanted(…)]`. Any other attribute but docs and `cfg` is an error.
fn number_attribute<N>(attributes: &[Attribute], wanted: Option<&str>) -> syn::Result<Option<N>>
where
    N: std::str::FromStr<Err: std::fmt::Display>,
{
    let mut number = None;
    for attribute in attributes {
        let path = attribute.path();
        if wanted.is_some_and(|wanted| path.is_ident(wanted)) {
            number = Some(attribute.parse_args::<LitInt>()?.base10_parse()?);
        } else if !path.is_ident("doc") && !path.is_ident("cfg") {
            let also = wanted.map(|name| format!(", `#[{name}(…)]`")).unwrap_or_default();
            bail!(path.span(), "only doc comments{also} and `#[cfg(…)]` are allowed here");
        }
    }
    Ok(number)
}

fn include(input: ParseStream) -> syn::Result<Include> {
    let path = path(input)?;
    if !input.peek(Brace) {
        input.parse::<Token![;]>()?;
        return Ok(Include { path, bindings: Vec::new() });
    }
    let inside;
    braced!(inside in input);
    let bindings = list(&inside, |input| {
        let name = name_or_string(input)?;
        input.parse::<Token![=]>()?;
        Ok((name, input.parse()?))
    })?;
    Ok(Include { path, bindings })
}

/// A name, in quotes if it is no Rust identifier.
pub fn name_or_string(input: ParseStream) -> syn::Result<LitStr> {
    if input.peek(LitStr) {
        return input.parse();
    }
    let name = input.call(Ident::parse_any)?;
    Ok(LitStr::new(&name.unraw().to_string(), name.span()))
}

/// `name { ops }`. The macro of a `language!` puts its path in parentheses after the name.
pub fn language(input: ParseStream) -> syn::Result<Language> {
    let (name, mut imported_from) = (input.parse()?, None);
    if input.peek(Paren) {
        let inside;
        parenthesized!(inside in input);
        imported_from = Some(inside.call(syn::Path::parse_mod_style)?);
    }
    let inside;
    braced!(inside in input);
    let mut ops = Vec::new();
    while !inside.is_empty() {
        let attributes = inside.call(Attribute::parse_outer)?;
        let op = op_declaration(&inside, &attributes)?;
        ops.extend(cfg::is_enabled(&attributes).then_some(op));
    }
    Ok(Language { name, imported_from, ops })
}

fn op_declaration(input: ParseStream, attributes: &[Attribute]) -> syn::Result<OpDeclaration> {
    let is_constant =
        |it: &Attribute| it.meta.require_path_only().is_ok_and(|it| it.is_ident("constant"));
    let (constant, others): (Vec<_>, Vec<_>) = attributes.iter().cloned().partition(is_constant);
    let constant = constant.first().map(|attribute| attribute.path().span());
    let cost = number_attribute(&others, Some("cost"))?.unwrap_or(1);
    let docs = attributes.iter().filter(|it| it.path().is_ident("doc")).cloned().collect();
    let name = input.call(Ident::parse_any)?.unraw();
    let (mut operands, mut variadic, mut payload) = (Vec::new(), false, Vec::new());
    if input.peek(Paren) {
        let inside;
        parenthesized!(inside in input);
        list(&inside, |input| {
            if variadic {
                bail!(input.span(), "no operand can follow `..`");
            }
            variadic = input.parse::<Option<Token![..]>>()?.is_some();
            if variadic {
                input.parse::<Option<Ident>>()?;
            } else {
                operands.push(input.call(Ident::parse_any)?.unraw());
            }
            Ok(())
        })?;
    }
    if input.peek(Brace) {
        let inside;
        braced!(inside in input);
        payload = list(&inside, |input| {
            let name = input.call(Ident::parse_any)?.unraw();
            input.parse::<Token![:]>()?;
            Ok((name, input.parse()?))
        })?;
    }
    let symbol = input.parse::<Option<Token![as]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Token![;]>()?;
    Ok(OpDeclaration { name, operands, variadic, payload, cost, constant, symbol, docs })
}
