//! The stages in order.

use ematch_runtime::pattern::pipeline::{self, CompiledRules, Patterns};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;

use crate::ast::{Item, RuleSet};
use crate::errors::{Errors, bail};
use crate::valid::Lowered;
use crate::vocabulary::Vocabulary;
use crate::{cfg, emit, lints, parse, valid};

pub fn patterns(input: TokenStream) -> syn::Result<TokenStream> {
    let (krate, input) = split_off_crate(input)?;
    if let Some(calls) = cfg::split(&quote!(#krate::patterns), &input) {
        return Ok(calls);
    }
    let mut errors = Errors::default();
    let set = parse::rule_set(krate, input.clone(), &mut errors)?;
    if !cfg::is_enabled(&set.declaration.attrs) {
        return Ok(TokenStream::new());
    }
    if let Some(call) = import_language(&set, &input)? {
        return Ok(call);
    }
    let lowered = valid::lower(&set, &mut errors);
    let lints = lints::check(&set, &lowered.vocabulary, &mut errors);
    let code = errors.is_empty().then(|| errors.check(generate(&set, &lowered))).flatten();
    let code = code.map_or_else(|| emit::stand_in(&set), |code| quote!(#code #lints));
    let (declaration, errors) = (&set.declaration, errors.into_tokens());
    let code = emit::with_language(&set, &lowered.vocabulary, &code);
    Ok(quote!(#declaration #code #errors))
}

pub fn language(input: TokenStream) -> syn::Result<TokenStream> {
    let (krate, input) = split_off_crate(input)?;
    if let Some(calls) = cfg::split(&quote!(#krate::language), &input) {
        return Ok(calls);
    }
    let input = parse::language_enum(krate, input)?;
    if !cfg::is_enabled(&input.attributes) {
        return Ok(TokenStream::new());
    }
    let mut vocabulary = Vocabulary::default();
    let description = valid::declare_language(&input.language, &mut vocabulary)?;
    valid::check_variants(&input.language)?;
    Ok(emit::language_enum(&input, &vocabulary, description.source.text()))
}

/// The path of the `ematch` crate, and what the user wrote.
fn split_off_crate(input: TokenStream) -> syn::Result<(TokenStream, TokenStream)> {
    let mut tokens = input.into_iter();
    let Some(TokenTree::Group(krate)) = tokens.next() else {
        bail!(Span::call_site(), "use this macro through the crate `ematch`")
    };
    Ok((krate.stream(), tokens.collect()))
}

/// For a set with `language Name;` whose ops are yet to be pasted in, the call that does so.
fn import_language(set: &RuleSet, input: &TokenStream) -> syn::Result<Option<TokenStream>> {
    let mut paths = set.items.iter().filter_map(|item| match item {
        Item::LanguagePath(path) => Some(path),
        _ => None,
    });
    let (Some(path), krate) = (paths.next(), &set.krate) else { return Ok(None) };
    let declared = set.languages().find(|language| language.imported_from.is_none());
    if let Some(second) = paths.next().map(Spanned::span).or(declared.map(|it| it.name.span())) {
        bail!(second, "a set that names a language with `language Name;` can have no other");
    }
    Ok(set.languages().next().is_none().then(|| quote!(#path! { [#krate] (#path) #input })))
}

/// Compiles the patterns, and writes all the code of the set.
fn generate(set: &RuleSet, lowered: &Lowered) -> syn::Result<TokenStream> {
    let compiled = compile(lowered)?;
    let (plan, matcher) =
        (emit::plan(&compiled, &lowered.natives), emit::matcher(&compiled, lowered));
    Ok(emit::rule_set(set, lowered, &plan, &matcher))
}

fn compile(lowered: &Lowered) -> syn::Result<CompiledRules> {
    let compile = |patterns: &[_]| {
        let compiled =
            pipeline::compile(&Patterns::Pdl(patterns.to_vec()), &lowered.vocabulary.dialects);
        compiled.map(|it| it.expect("a matcher that comes from `pdl` is a tree"))
    };
    compile(&lowered.patterns).map_err(|fault| {
        // A span alone does not say which file it is in, so find the pattern that fails alone.
        let mut alone = lowered.patterns.chunks(1).map(compile).enumerate();
        match alone.find_map(|(index, outcome)| Some((index, outcome.err()?))) {
            Some((index, fault)) => lowered.error(index, fault),
            None => syn::Error::new(Span::call_site(), fault.message),
        }
    })
}
