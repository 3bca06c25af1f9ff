//! The path of a file: a string, or `concat!` and `env!` of strings, as for `include_str!`.

use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{LitStr, Macro};

use super::list;
use crate::errors::bail;

/// The path as one string, at the place of its first token.
pub fn path(input: ParseStream) -> syn::Result<LitStr> {
    if input.peek(LitStr) {
        return input.parse();
    }
    let span = input.span();
    let Ok(call) = input.parse::<Macro>() else { bail!(span, "expected a path in quotes") };
    let parts = call.parse_body_with(|input: ParseStream| list(input, path))?;
    let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
    let text = match (name.as_str(), &parts[..]) {
        ("concat", _) => parts.iter().map(LitStr::value).collect(),
        ("env", [variable]) => match std::env::var(variable.value()) {
            Ok(value) => value,
            Err(_) => bail!(variable.span(), "`{}` is not set in this build", variable.value()),
        },
        _ => bail!(call.path.span(), "a path is a string, or `concat!` and `env!` of strings"),
    };
    Ok(LitStr::new(&text, span))
}
