//! Collects the mistakes of a rule set, so that each gives one message.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use crate::ast::OpName;

/// The errors so far, in the order found.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    /// Records an error, unless another copy of the same rule already gave it.
    pub fn push(&mut self, error: syn::Error) {
        let key = |error: &syn::Error| (format!("{:?}", error.span()), error.to_string());
        if !self.0.iter().any(|known| key(known) == key(&error)) {
            self.0.push(error);
        }
    }

    /// The value of a step that succeeded.
    pub fn check<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// Fails with a formatted message at a span.
macro_rules! bail {
    ($span:expr, $($message:tt)*) => {
        return Err(syn::Error::new($span, format!($($message)*)))
    };
}
pub(crate) use bail;

/// An error that underlines the whole of a dotted name.
pub fn at_name(name: &OpName, message: impl std::fmt::Display) -> syn::Error {
    let token = |span: Span| quote_spanned!(span=> x);
    let ends: TokenStream = [token(name.ends.0), token(name.ends.1)].into_iter().collect();
    syn::Error::new_spanned(ends, message)
}
