//! The attributes of an op in a rule.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::token::{Brace, Bracket, Paren};
use syn::{Lit, LitStr, Token, bracketed, parenthesized};

use super::item::name_or_string;
use super::{keyword, list};
use crate::ast::{AttributeShape, AttributeTerm, Number, OpTerm};
use crate::errors::bail;

/// What stands between the braces of `op(…) { … }`.
pub fn attribute_list(input: ParseStream, op: &mut OpTerm) -> syn::Result<()> {
    list(input, |input| {
        if let Some(dots) = input.parse::<Option<Token![..]>>()? {
            op.any_flags = Some(dots.spans[0]);
            return Ok(());
        }
        let ahead = input.fork();
        let name = name_or_string(&ahead)?;
        if op.attributes.iter().any(|(other, _)| other.value() == name.value()) {
            bail!(name.span(), "the attribute `{}` is given twice", name.value());
        }
        // In `{ value }` and `{ value: u64 }` the name is also the variable.
        if ahead.peek(Token![=]) || input.peek(LitStr) {
            name_or_string(input)?;
            input.parse::<Token![=]>()?;
        }
        op.attributes.push((name, attribute_term(input)?));
        Ok(())
    })?;
    Ok(())
}

/// The `name @` before a term.
pub fn binder(input: ParseStream) -> syn::Result<Option<Ident>> {
    if !(input.peek(syn::Ident) && input.peek2(Token![@])) {
        return Ok(None);
    }
    let name = input.parse()?;
    input.parse::<Token![@]>()?;
    Ok(Some(name))
}

pub fn attribute_term(input: ParseStream) -> syn::Result<AttributeTerm> {
    let name = binder(input)?;
    let span = input.span();
    let shape = if input.parse::<Option<Token![_]>>()?.is_some() {
        AttributeShape::Wildcard
    } else if input.peek(Brace) {
        AttributeShape::Computed(input.parse()?)
    } else if input.peek(Bracket) {
        flags(input)?
    } else if input.peek(keyword::attr) && input.peek2(Paren) {
        input.parse::<keyword::attr>()?;
        let inside;
        parenthesized!(inside in input);
        AttributeShape::Text(inside.parse::<LitStr>()?.value())
    } else if input.peek(LitStr) {
        AttributeShape::String(input.parse::<LitStr>()?.value())
    } else if input.peek(Lit) || input.peek(Token![-]) {
        number(input)?
    } else if input.peek(Ident::peek_any) {
        let word = input.call(Ident::parse_any)?;
        match input.parse::<Option<Token![:]>>()? {
            Some(_) => AttributeShape::Typed(word, Box::new(input.call(syn::Type::without_plus)?)),
            None => AttributeShape::Word(word),
        }
    } else {
        return Err(input.error("expected an attribute"));
    };
    Ok(AttributeTerm { span, name, shape })
}

fn flags(input: ParseStream) -> syn::Result<AttributeShape> {
    let inside;
    bracketed!(inside in input);
    let entries = list(&inside, |input| match input.parse::<Option<Token![..]>>()? {
        Some(_) => Ok(None),
        None => input.call(Ident::parse_any).map(Some),
    })?;
    let open = entries.iter().any(Option::is_none);
    Ok(AttributeShape::Flags { cases: entries.into_iter().flatten().collect(), open })
}

/// `-1`, `1.5`, `true`, or a number with its type: `1 : i32`.
fn number(input: ParseStream) -> syn::Result<AttributeShape> {
    let literal: Lit = input.parse()?;
    if !literal.suffix().is_empty() {
        bail!(literal.span(), "a number takes its type after a colon, as in `1 : i32`");
    }
    let (number, digits) = match &literal {
        Lit::Int(int) => (int.base10_parse().map(Number::Integer), int.base10_digits()),
        Lit::Float(float) => (float.base10_parse().map(Number::Float), float.base10_digits()),
        Lit::Bool(bool) => return Ok(AttributeShape::Number(Number::Bool(bool.value))),
        _ => bail!(literal.span(), "expected a number, a string, `true` or `false`"),
    };
    if input.parse::<Option<Token![:]>>()?.is_none() {
        if matches!(number, Ok(Number::Float(value)) if value.is_infinite()) {
            bail!(literal.span(), "this number is too large for an `f64`");
        }
        return number.map(AttributeShape::Number);
    }
    Ok(AttributeShape::Text(format!("{digits} : {}", input.parse::<Ident>()?)))
}
