//! `for (op, one) in [(arith.addi, 0), …] { rules }`: substitutes tokens, then parses.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::token::Paren;
use syn::{Token, braced, bracketed, parenthesized};

use super::precedence::{regroup, whole};
use super::{items, list};
use crate::ast::Item;
use crate::errors::{Errors, bail};

/// The items of the body, once for each row.
pub fn for_loop(input: ParseStream, errors: &mut Errors) -> syn::Result<Vec<Item>> {
    input.parse::<Token![for]>()?;
    let is_tuple = input.peek(Paren);
    let variables: Vec<Ident> = if is_tuple {
        let inside;
        parenthesized!(inside in input);
        list(&inside, |input| input.parse())?
    } else {
        vec![input.parse()?]
    };
    input.parse::<Token![in]>()?;
    let (rows, body);
    bracketed!(rows in input);
    let rows = list(&rows, |input| match is_tuple {
        true => row(input, variables.len()),
        false => Ok(vec![cell(input)?]),
    })?;
    braced!(body in input);
    let body: TokenStream = body.parse()?;

    let mut all = Vec::new();
    for row in rows {
        let label: Vec<_> =
            row.iter().map(|cell| cell.to_string().replace([' ', '\n'], "")).collect();
        for mut item in items(substitute(body.clone(), true, &variables, &row), errors) {
            if let Item::Rule(rule) = &mut item {
                rule.rows.insert(0, label.join(", "));
            }
            all.push(item);
        }
    }
    Ok(all)
}

fn row(input: ParseStream, width: usize) -> syn::Result<Vec<TokenStream>> {
    let span = input.span();
    let cells = match input.parse()? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            (|input: ParseStream| list(input, cell)).parse2(group.stream())?
        }
        _ => Vec::new(),
    };
    if cells.len() != width {
        bail!(span, "expected a tuple of {width}, one for each variable of the `for`");
    }
    Ok(cells)
}

/// Parses one value of a row: the tokens up to the next comma.
fn cell(input: ParseStream) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}

/// Replaces the variables in some tokens, which are a list of items or a part of one.
fn substitute(
    tokens: TokenStream,
    are_items: bool,
    variables: &[Ident],
    row: &[TokenStream],
) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let replace = |(index, token): (usize, &TokenTree)| {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match token {
            TokenTree::Ident(word) if !(are_items && names_a_rule(before, after)) => {
                let cell = variables.iter().position(|it| it == word).map(|column| &row[column]);
                match cell.filter(|cell| fits(cell, before, after)) {
                    Some(cell) => {
                        whole(cell.clone(), after.first()).map_or(cell.clone(), Into::into)
                    }
                    None => token.clone().into(),
                }
            }
            TokenTree::Group(group) => {
                let is_body = are_items && matches!(before, [.., word, _] if is_word(word, "in"));
                regroup(group, substitute(group.stream(), is_body, variables, row)).into()
            }
            _ => token.clone().into(),
        }
    };
    tokens.iter().enumerate().map::<TokenStream, _>(replace).collect()
}

fn names_a_rule(before: &[TokenTree], after: &[TokenTree]) -> bool {
    match before.last() {
        Some(TokenTree::Ident(word)) => word == "pattern",
        Some(TokenTree::Punct(punct)) if punct.as_char() != ';' => false,
        _ => is_alone(after.first(), ':'),
    }
}

/// After a dot, and before the `=` of an attribute, only a name can stand. So a variable `min`
/// for `arith.minsi` leaves `a.min(b)` alone, while one for `saturating_add` can name a method.
fn fits(cell: &TokenStream, before: &[TokenTree], after: &[TokenTree]) -> bool {
    let follows_dot = match before {
        [.., TokenTree::Punct(first), _] if first.as_char() == '.' => false,
        _ => is_alone(before.last(), '.'),
    };
    let is_name = || syn::parse2::<Ident>(cell.clone()).is_ok();
    if is_alone(after.first(), '=') {
        is_name() || syn::parse2::<syn::LitStr>(cell.clone()).is_ok()
    } else {
        !follows_dot || is_name() || syn::parse2::<syn::Index>(cell.clone()).is_ok()
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(it) if it == word)
}

fn is_alone(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == wanted && it.spacing() == Spacing::Alone)
}
