//! The short and the long form of a rule.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::token::{Brace, Paren};
use syn::{Expr, Token, braced, parenthesized};

use super::attribute::attribute_term;
use super::term::{term, type_term};
use super::{keyword, list};
use crate::ast::{
    Action, Body, Form, Kind, OpTerm, Replacement, RuleTerm, Statement, TermForm, TypeShape,
    TypeTerm,
};
use crate::errors::bail;

/// Parses `name: … => …;` or `pattern name { … }`.
pub fn rule(input: ParseStream) -> syn::Result<(Ident, Form)> {
    if input.peek2(Token![:]) {
        let name = input.call(Ident::parse_any)?.unraw();
        input.parse::<Token![:]>()?;
        return Ok((name, short_form(input)?));
    }
    input.parse::<keyword::pattern>()?;
    let name = input.call(Ident::parse_any)?.unraw();
    let inside;
    braced!(inside in input);
    let body = long_form(&inside, &name)?;
    Ok((name, Form::Long(body)))
}

fn short_form(input: ParseStream) -> syn::Result<Form> {
    let left = term(input)?;
    let guard = input.peek(Token![if]).then(|| guard(input)).transpose()?;
    let both_ways = at_double_arrow(input);
    if both_ways {
        input.parse::<Token![<=]>()?;
        input.parse::<Token![>]>()?;
    } else if input.parse::<Option<Token![=>]>>()?.is_none() {
        return Err(input.error("expected `=>`, `<=>` or a guard"));
    }
    let right = match rust_block(input)? {
        Some(block) => Replacement::Rust(block),
        None => Replacement::Term(term(input)?),
    };
    if input.peek(Token![if]) {
        bail!(input.span(), "the guard goes before the arrow: `left if guard => right`");
    }
    input.parse::<Token![;]>()?;
    Ok(Form::Short { left, guard, both_ways, right })
}

fn at_double_arrow(input: ParseStream) -> bool {
    let ahead = input.fork();
    ahead.parse::<Token![<=]>().is_ok() && ahead.peek(Token![>])
}

/// The tokens are cut out first, because Rust would read `<=>` as the start of a comparison.
fn guard(input: ParseStream) -> syn::Result<Expr> {
    let keyword = input.parse::<Token![if]>()?;
    let mut tokens = TokenStream::new();
    while !(input.is_empty()
        || input.peek(Token![;])
        || input.peek(Token![=>])
        || at_double_arrow(input))
    {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    if tokens.is_empty() {
        bail!(keyword.span, "expected a condition after `if`");
    }
    let parser = |input: ParseStream| input.parse();
    syn::parse::Parser::parse2(parser, tokens).map_err(|error| {
        // An error at the end of the tokens has no span of its own.
        let ran_out = error.to_string().starts_with("unexpected end of input");
        if ran_out { input.error("the guard is incomplete") } else { error }
    })
}

fn rust_block(input: ParseStream) -> syn::Result<Option<syn::Block>> {
    if !(input.peek(keyword::rust) && input.peek2(Brace)) {
        return Ok(None);
    }
    input.parse::<keyword::rust>()?;
    input.parse().map(Some)
}

fn long_form(input: ParseStream, name: &Ident) -> syn::Result<Body> {
    let (mut statements, mut guards) = (Vec::new(), Vec::new());
    while !input.peek(keyword::rewrite) {
        if input.is_empty() {
            bail!(name.span(), "the pattern `{name}` must end with `rewrite root {{ … }}`");
        } else if input.peek(Token![if]) {
            guards.push(guard(input)?);
        } else if input.peek(Token![let]) {
            statements.push(let_statement(input)?);
        } else {
            bail!(input.span(), "expected `let`, `if` or `rewrite`");
        }
        input.parse::<Token![;]>()?;
    }
    input.parse::<keyword::rewrite>()?;
    let root = input.parse()?;
    let inside;
    let braces = braced!(inside in input);
    let mut actions = Vec::new();
    while !inside.is_empty() {
        actions.push(action(&inside)?);
    }
    if actions.is_empty() {
        bail!(braces.span.join(), "this `rewrite` does nothing");
    }
    if !input.is_empty() {
        bail!(input.span(), "nothing can follow `rewrite`");
    }
    Ok(Body { statements, guards, root, actions })
}

fn let_statement(input: ParseStream) -> syn::Result<Statement> {
    input.parse::<Token![let]>()?;
    let name: Ident = input.parse()?;
    let kind = input.parse::<Option<Token![:]>>()?.map(|_| kind(input)).transpose()?;
    let equals = input.parse::<Option<Token![=]>>()?;
    Ok(match (kind, equals) {
        (None | Some(Kind::Op), Some(_)) => Statement::Match(name, term(input)?),
        (Some(Kind::Type), Some(_)) => Statement::Type(name, type_term(input)?),
        (Some(Kind::Attribute), Some(_)) => Statement::Attribute(name, attribute_term(input)?),
        (Some(kind), Some(equals)) => {
            bail!(equals.span, "{} cannot be defined with `=`; name a term with `@`", kind.noun())
        }
        (None, None) => return Err(input.error("expected `:` or `=`")),
        (Some(Kind::Op), None) => {
            let span = name.span();
            Statement::Match(name, any_op(span))
        }
        (Some(kind), None) => {
            let arrow = input.parse::<Option<Token![->]>>()?;
            Statement::Declare { name, kind, ty: arrow.map(|_| type_term(input)).transpose()? }
        }
    })
}

fn kind(input: ParseStream) -> syn::Result<Kind> {
    let word: Ident = input.parse()?;
    Ok(match word.to_string().as_str() {
        "Value" => Kind::Value,
        "ValueRange" => Kind::ValueRange,
        "Type" => Kind::Type,
        "TypeRange" => Kind::TypeRange,
        "Attribute" => Kind::Attribute,
        "Op" => Kind::Op,
        _ => bail!(
            word.span(),
            "expected `Value`, `ValueRange`, `Type`, `TypeRange`, `Attribute` or `Op`"
        ),
    })
}

/// `_(..) -> (..)`
fn any_op(span: Span) -> RuleTerm {
    let operands = vec![RuleTerm::new(span, TermForm::Rest(None))];
    let op = OpTerm { name: None, operands, attributes: Vec::new(), any_flags: None };
    let results = Some(vec![TypeTerm { span, shape: TypeShape::Rest(None) }]);
    RuleTerm { results, ..RuleTerm::new(span, TermForm::Op(op)) }
}

fn action(input: ParseStream) -> syn::Result<Action> {
    if let Some(block) = rust_block(input)? {
        input.parse::<Option<Token![;]>>()?;
        return Ok(Action::Rust(block));
    }
    let action = if input.parse::<Option<Token![let]>>()?.is_some() {
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        Action::Create(name, term(input)?)
    } else if input.parse::<Option<keyword::replace>>()?.is_some() {
        replace(input)?
    } else if input.parse::<Option<keyword::union>>()?.is_some() {
        let left = term(input)?;
        input.parse::<Token![,]>()?;
        Action::Union(left, term(input)?)
    } else if input.parse::<Option<keyword::erase>>()?.is_some() {
        Action::Erase(input.parse()?)
    } else {
        bail!(input.span(), "expected `let`, `replace`, `union`, `erase` or `rust`");
    };
    input.parse::<Token![;]>()?;
    Ok(action)
}

fn replace(input: ParseStream) -> syn::Result<Action> {
    let op = input.parse()?;
    input.parse::<keyword::with>()?;
    if let Some(block) = rust_block(input)? {
        return Ok(Action::ReplaceInRust(op, block));
    }
    if !input.peek(Paren) {
        return Ok(Action::Replace(op, vec![term(input)?]));
    }
    let inside;
    parenthesized!(inside in input);
    Ok(Action::Replace(op, list(&inside, term)?))
}
