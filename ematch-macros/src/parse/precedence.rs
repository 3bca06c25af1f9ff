//! Keeps a substituted expression in one piece.
//!
//! `macro_rules!` and `for` paste an expression inside invisible delimiters, which the compiler
//! ignores in a macro's output: `$e * 2` would become `1 + 2 * 2`. Parentheses take their place.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::Expr;

/// An expression in parentheses, or `None` if no operator beside it could bind more tightly.
pub fn whole(tokens: TokenStream, next: Option<&TokenTree>) -> Option<TokenTree> {
    let expression: Expr = syn::parse2(tokens.clone()).ok()?;
    let is_loose = match expression {
        Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) => true,
        Expr::Range(range) => range.start.is_some(),
        Expr::Unary(_) | Expr::Reference(_) => {
            matches!(next, Some(TokenTree::Punct(it)) if it.as_char() == '.')
        }
        _ => false,
    };
    let place = tokens.clone().into_iter().next().filter(|_| is_loose)?.span();
    let mut group = Group::new(Delimiter::Parenthesis, tokens);
    group.set_span(Span::call_site().located_at(place));
    Some(group.into())
}

/// Applies [`whole`] to each invisible group.
pub fn protect(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let protected = tokens.iter().enumerate().map(|(index, token)| match token {
        TokenTree::Group(group) if has_invisible_group(token) => {
            let inside = protect(group.stream());
            let is_invisible = group.delimiter() == Delimiter::None;
            let wrapped = is_invisible.then(|| whole(inside.clone(), tokens.get(index + 1)));
            wrapped.flatten().unwrap_or_else(|| regroup(group, inside))
        }
        _ => token.clone(),
    });
    protected.collect()
}

/// Other groups are left as they are, since a new one would lose the spans of its two delimiters.
fn has_invisible_group(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    group.delimiter() == Delimiter::None
        || group.stream().into_iter().any(|token| has_invisible_group(&token))
}

/// A group like this one, with other contents.
pub fn regroup(group: &Group, inside: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), inside);
    new.set_span(group.span());
    new.into()
}
