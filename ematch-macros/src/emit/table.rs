//! The static table of a rule set.

use ematch_runtime::ir::Name;
use ematch_runtime::pattern::pdl::Pattern;
use ematch_runtime::pattern::rewriter_names;
use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::natives::{dependence, native_kind};
use crate::ast::{Item, RuleSet};
use crate::files::File;
use crate::valid::{Lowered, RuleOrigin};

pub fn table(set: &RuleSet, lowered: &Lowered) -> TokenStream {
    let analyses = set.items.iter().filter_map(|item| match item {
        Item::Analysis(analysis, None) => Some(quote!(__ematch::AnyAnalysis::of::<#analysis>)),
        Item::Analysis(analysis, Some(value)) => {
            Some(quote!(|| __ematch::AnyAnalysis::from_value::<#analysis>(#value)))
        }
        _ => None,
    });
    let rules = rules(lowered);
    let sources = lowered.sources.iter().map(file);
    let dialects = lowered.dialects.iter().map(file);
    let natives = lowered.natives.iter().map(|(role, name, native)| {
        let (kind, name, dependence) = (native_kind(role), name.as_str(), dependence(native));
        let built_in = native.is_built_in();
        quote!(__ematch::NativeEntry(#kind, #name, __ematch::Dependence::#dependence, #built_in))
    });
    quote! {
        __ematch::Table {
            rules: &[#(#rules),*],
            sources: &[#(#sources),*],
            dialects: &[#(#dialects),*],
            language: __LANGUAGE,
            natives: &[#(#natives),*],
            analyses: &[#(#analyses),*],
            plan: &__plan::TABLES,
            constants: __plan::constants,
            matcher: &__matcher::MATCHER,
            cache: __ematch::Cache::new(),
        }
    }
}

fn rules(lowered: &Lowered) -> Vec<TokenStream> {
    let entry = |((pattern, origin), name): ((&Pattern, &RuleOrigin), Name)| {
        let name = name.as_str();
        let (file, line, column) = match origin {
            RuleOrigin::Macro(span, _) => place(*span),
            RuleOrigin::Included(_, source) => {
                let (line, column) = source.line_and_column(pattern.span).unwrap_or((1, 1));
                (source.name().to_owned(), line, column)
            }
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

pub(super) fn place(span: Span) -> (String, usize, usize) {
    if cfg!(fuzzing) {
        // Only the compiler knows places.
        return Default::default();
    }
    let span = span.unwrap();
    (span.file(), span.line(), span.column())
}

fn file(file: &File) -> TokenStream {
    let (name, text) = (file.source.name(), file.source.text());
    match &file.path {
        Some(path) => quote!(__ematch::File(#name, ::core::include_str!(#path))),
        None => quote!(__ematch::File(#name, #text)),
    }
}
