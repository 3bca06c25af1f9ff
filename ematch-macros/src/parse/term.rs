//! Terms and their types.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::token::{Brace, Paren};
use syn::{Lit, LitInt, LitStr, Token, braced, parenthesized};

use super::attribute::{attribute_list, attribute_term, binder};
use super::list;
use crate::ast::{OpName, OpTerm, RuleTerm, TermForm, TypeShape, TypeTerm};
use crate::desugar;
use crate::errors::bail;

/// How deep terms may nest. Every later stage recurses on them.
const MAX_DEPTH: usize = 64;

pub fn term(input: ParseStream) -> syn::Result<RuleTerm> {
    alternatives(input, 0)
}

fn alternatives(input: ParseStream, depth: usize) -> syn::Result<RuleTerm> {
    if depth > MAX_DEPTH {
        bail!(input.span(), "terms nest at most {MAX_DEPTH} deep");
    }
    let first = single(input, depth)?;
    if !input.peek(Token![|]) {
        return Ok(first);
    }
    let span = input.span();
    let mut terms = vec![first];
    while input.parse::<Option<Token![|]>>()?.is_some() {
        terms.push(single(input, depth)?);
    }
    Ok(RuleTerm::new(span, TermForm::Either(terms)))
}

fn single(input: ParseStream, depth: usize) -> syn::Result<RuleTerm> {
    let name = binder(input)?;
    let span = input.span();
    let shape = shape(input, depth)?;
    let results = input.parse::<Option<Token![->]>>()?.map(|_| results(input)).transpose()?;
    // Errors about an op point at its name, not at its dialect.
    let span = match &shape {
        TermForm::Op(OpTerm { name: Some(name), .. }) => name.ends.1,
        _ => span,
    };
    Ok(RuleTerm { span, name, shape, results })
}

fn shape(input: ParseStream, depth: usize) -> syn::Result<TermForm> {
    let has_body = input.peek2(Paren) || input.peek2(Brace);
    let is_number = input.peek(Token![-]) || (input.peek(Lit) && !input.peek(LitStr));
    let is_typed = input.peek(syn::Ident) && input.peek2(Token![:]);
    if input.parse::<Option<Token![..]>>()?.is_some() {
        Ok(TermForm::Rest(input.parse()?))
    } else if input.parse::<Option<Token![_]>>()?.is_some() {
        Ok(if has_body { TermForm::Op(op_body(input, None, depth)?) } else { TermForm::Wildcard })
    } else if input.peek(Paren) {
        in_parentheses(input, depth)
    } else if is_number || is_typed || input.peek(Brace) || (input.peek(LitStr) && !has_body) {
        Ok(TermForm::Constant(Box::new(attribute_term(input)?)))
    } else if input.peek(syn::Ident) && input.peek2(Token![.]) && input.peek3(LitInt) {
        let op = input.parse()?;
        input.parse::<Token![.]>()?;
        Ok(TermForm::Result(op, input.parse::<LitInt>()?.base10_parse()?))
    } else if input.peek(syn::Ident) && !has_body && !input.peek2(Token![.]) {
        Ok(TermForm::Variable(input.parse()?))
    } else if input.peek(Ident::peek_any) || input.peek(LitStr) {
        let name = op_name(input)?;
        Ok(TermForm::Op(op_body(input, Some(name), depth)?))
    } else {
        Err(input.error("expected an op, a variable or a constant"))
    }
}

/// `(a | b)(operands)`, or a term in parentheses.
fn in_parentheses(input: ParseStream, depth: usize) -> syn::Result<TermForm> {
    let inside;
    let span = parenthesized!(inside in input).span.join();
    if !input.peek(Paren) {
        let term = alternatives(&inside, depth + 1)?;
        return Ok(TermForm::Either(vec![term]));
    }
    let mut names = vec![op_name(&inside)?];
    while !inside.is_empty() {
        inside.parse::<Token![|]>()?;
        names.push(op_name(&inside)?);
    }
    let body = op_body(input, None, depth)?;
    let with_name = |name: OpName| {
        RuleTerm::new(name.ends.1, TermForm::Op(OpTerm { name: Some(name), ..body.clone() }))
    };
    let term = RuleTerm::new(span, TermForm::Either(names.into_iter().map(with_name).collect()));
    // Each name has a copy of the operands, so unchecked nesting would take exponential memory.
    desugar::choices(&term)?;
    Ok(term.shape)
}

/// `arith.addi`, or any name in quotes.
pub fn op_name(input: ParseStream) -> syn::Result<OpName> {
    let first = input.span();
    if input.peek(LitStr) {
        return Ok(OpName { text: input.parse::<LitStr>()?.value(), ends: (first, first) });
    }
    let mut text = String::new();
    loop {
        let part = input.call(Ident::parse_any)?;
        text += &part.unraw().to_string();
        if input.parse::<Option<Token![.]>>()?.is_none() {
            return Ok(OpName { text, ends: (first, part.span()) });
        }
        text.push('.');
    }
}

fn op_body(input: ParseStream, name: Option<OpName>, depth: usize) -> syn::Result<OpTerm> {
    let mut op = OpTerm { name, operands: Vec::new(), attributes: Vec::new(), any_flags: None };
    if input.peek(Paren) {
        let inside;
        parenthesized!(inside in input);
        op.operands = list(&inside, |input| alternatives(input, depth + 1))?;
    }
    if input.peek(Brace) {
        let inside;
        braced!(inside in input);
        attribute_list(&inside, &mut op)?;
    }
    Ok(op)
}

fn results(input: ParseStream) -> syn::Result<Vec<TypeTerm>> {
    if !input.peek(Paren) {
        return Ok(vec![type_term(input)?]);
    }
    let inside;
    parenthesized!(inside in input);
    list(&inside, type_term)
}

pub fn type_term(input: ParseStream) -> syn::Result<TypeTerm> {
    let span: Span = input.span();
    let shape = if input.parse::<Option<Token![_]>>()?.is_some() {
        TypeShape::Wildcard
    } else if input.parse::<Option<Token![..]>>()?.is_some() {
        TypeShape::Rest(input.parse()?)
    } else if input.parse::<Option<Token![type]>>()?.is_some() {
        let inside;
        parenthesized!(inside in input);
        TypeShape::Of(inside.parse()?)
    } else if input.peek(LitStr) {
        TypeShape::Text(input.parse::<LitStr>()?.value())
    } else if input.peek(Brace) {
        TypeShape::Computed(input.parse()?)
    } else if input.peek(syn::Ident) {
        let word: Ident = input.parse()?;
        if input.peek(Token![<]) && !input.peek(Token![<=]) {
            bail!(span, "a type of more than one word goes in quotes: `\"{word}<…>\"`");
        }
        TypeShape::Word(word)
    } else {
        return Err(input.error("expected a type"));
    };
    Ok(TypeTerm { span, shape })
}
