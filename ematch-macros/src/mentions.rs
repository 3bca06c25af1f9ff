//! Which names a piece of Rust may refer to.
//!
//! This errs towards too many: it reads tokens, and knows nothing of shadowing.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;

/// Names, each with the span of its first mention.
#[derive(Default)]
pub struct Mentions(Vec<Ident>);

impl Mentions {
    pub fn of(rust: &impl ToTokens) -> Self {
        let mut mentions = Self::default();
        mentions.add(rust);
        mentions
    }

    pub fn add(&mut self, rust: &impl ToTokens) {
        self.scan(rust.to_token_stream());
    }

    pub fn get(&self, name: &str) -> Option<&Ident> {
        self.0.iter().find(|mention| *mention == name)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|mention| other.0.contains(mention))
    }

    fn scan(&mut self, tokens: TokenStream) {
        // The last two tokens, if they were dots: one dot starts a field, and two a range.
        let mut dots = 0;
        for token in tokens {
            match &token {
                TokenTree::Ident(name) if dots != 1 => self.0.push(name.clone()),
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Literal(literal) => self.scan_format_string(literal),
                _ => {}
            }
            dots = match token {
                TokenTree::Punct(dot) if dot.as_char() == '.' => match dot.spacing() {
                    Spacing::Joint => 2,
                    Spacing::Alone => dots + 1,
                },
                _ => 0,
            };
        }
    }

    /// `format!("{x:width$}")` refers to `x` and to `width`.
    fn scan_format_string(&mut self, literal: &proc_macro2::Literal) {
        let text = literal.to_string();
        let fields = text.split('{').skip(1).filter_map(|rest| rest.split('}').next());
        let names = fields.flat_map(|field| {
            let (argument, format) = field.split_once(':').unwrap_or((field, ""));
            let is_sign = |c: char| !c.is_alphanumeric() && c != '_';
            let counts = format.rsplit('$').skip(1).filter_map(move |it| it.rsplit(is_sign).next());
            counts.map(|count| count.trim_start_matches('0')).chain([argument])
        });
        for mut name in names.filter_map(|name| syn::parse_str::<Ident>(name).ok()) {
            name.set_span(literal.span());
            self.0.push(name);
        }
    }
}
