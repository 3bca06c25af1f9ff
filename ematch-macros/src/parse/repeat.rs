//! `for (op, one) in [(arith.addi, 0), …] { rules }`: substitutes tokens, then parses.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::token::Paren;
use syn::{Token, braced, bracketed, parenthesized};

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
    let rows =
        list(
            &rows,
            |input| {
                if is_tuple { row(input, variables.len()) } else { Ok(vec![cell(input)?]) }
            },
        )?;
    braced!(body in input);
    let body: TokenStream = body.parse()?;

    let mut all = Vec::new();
    for row in rows {
        let label: Vec<_> =
            row.iter().map(|cell| cell.to_string().replace([' ', '\n'], "")).collect();
        for mut item in items(substitute(body.clone(), &variables, &row), errors) {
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

/// The tokens up to the next comma.
fn cell(input: ParseStream) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}

fn substitute(tokens: TokenStream, variables: &[Ident], row: &[TokenStream]) -> TokenStream {
    let replace = |token: TokenTree| match &token {
        TokenTree::Ident(word) => match variables.iter().position(|variable| variable == word) {
            Some(index) => row[index].clone(),
            None => token.into(),
        },
        TokenTree::Group(group) => {
            let mut new = Group::new(group.delimiter(), substitute(group.stream(), variables, row));
            new.set_span(group.span());
            TokenTree::from(new).into()
        }
        _ => token.into(),
    };
    tokens.into_iter().map(replace).collect()
}
