//! The static table of a rule set.

use ematch_runtime::ir::{Name, Source};
use ematch_runtime::pattern::pdl::Pattern;
use ematch_runtime::pattern::rewriter_names;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::natives::native_kind;
use crate::ast::{Item, RuleSet};
use crate::files::File;
use crate::language::DeclaredOp;
use crate::valid::{Lowered, Origin};

pub fn table(set: &RuleSet, lowered: &Lowered) -> TokenStream {
    let analyses = set.items.iter().filter_map(|item| match item {
        Item::Analysis(analysis) => Some(quote!(__ematch::AnyAnalysis::of::<#analysis>)),
        _ => None,
    });
    let rules = rules(lowered);
    let sources = lowered.sources.iter().map(file);
    let dialects = lowered.dialects.iter().map(file);
    let language = lowered.vocabulary.declared.iter().map(signature);
    let natives = lowered.natives.iter().map(|(role, name, native)| {
        let (kind, name, pure) = (native_kind(role), name.as_str(), native.pure);
        let built_in = native.is_built_in();
        quote!(__ematch::NativeEntry(#kind, #name, #pure, #built_in))
    });
    quote! {
        __ematch::Table {
            rules: &[#(#rules),*],
            sources: &[#(#sources),*],
            dialects: &[#(#dialects),*],
            language: &[#(#language),*],
            natives: &[#(#natives),*],
            analyses: &[#(#analyses),*],
            plan: &__plan::PLAN,
            matcher: &__matcher::MATCHER,
            cache: __ematch::Cache::new(),
        }
    }
}

fn rules(lowered: &Lowered) -> Vec<TokenStream> {
    let mut lines = Lines::default();
    let entry = |((pattern, origin), name): ((&Pattern, &Origin), Name)| {
        let name = name.as_str();
        let (file, line, column) = match origin {
            Origin::Macro(span, _) => place(*span),
            Origin::Included(_, source) => lines.place(source, pattern.span.offset().unwrap_or(0)),
        };
        let (benefit, line, column) = (pattern.benefit, line as u32, column as u32);
        quote!(__ematch::RuleEntry(#name, #benefit, #file, #line, #column))
    };
    lowered
        .patterns
        .iter()
        .zip(&lowered.origins)
        .zip(rewriter_names(&lowered.patterns))
        .map(entry)
        .collect()
}

fn place(span: Span) -> (String, usize, usize) {
    if cfg!(fuzzing) {
        // Only the compiler knows places.
        return Default::default();
    }
    let span = span.unwrap();
    (span.file(), span.line(), span.column())
}

/// Counts lines on from the last place asked for, since patterns come in the order of their file.
#[derive(Default)]
struct Lines {
    file: String,
    offset: usize,
    line: usize,
}

impl Lines {
    fn place(&mut self, source: &Source, offset: usize) -> (String, usize, usize) {
        if self.file != source.name() || offset < self.offset {
            *self = Self { file: source.name().to_owned(), ..Self::default() };
        }
        let before = &source.text()[..offset];
        self.line += before[self.offset..].matches('\n').count();
        self.offset = offset;
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        (self.file.clone(), self.line + 1, offset - line_start + 1)
    }
}

fn file(file: &File) -> TokenStream {
    let (name, text) = (file.source.name(), file.source.text());
    match &file.path {
        Some(path) => quote!(__ematch::File(#name, ::core::include_str!(#path))),
        None => quote!(__ematch::File(#name, #text)),
    }
}

pub fn signature(op: &DeclaredOp) -> TokenStream {
    let DeclaredOp { symbol, operands, variadic, cost, .. } = op;
    let name = op.name.as_str();
    let payload = op.payload.iter().map(|(name, payload)| {
        let (name, variant) = (name.as_str(), format_ident!("{}", format!("{payload:?}")));
        quote!((#name, __ematch::Payload::#variant))
    });
    quote! {
        __ematch::OpSignature {
            name: #name,
            symbol: #symbol,
            operands: #operands,
            variadic: #variadic,
            payload: &[#(#payload),*],
            cost: #cost,
        }
    }
}
