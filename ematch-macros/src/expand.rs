//! The stages in order.

use ematch_runtime::pattern::pipeline::{self, CompiledRules, Patterns};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

use crate::ast::RuleSet;
use crate::errors::{Errors, bail};
use crate::valid::Lowered;
use crate::{cfg, emit, parse, valid};

pub fn patterns(input: TokenStream) -> syn::Result<TokenStream> {
    let mut tokens = input.into_iter();
    let Some(TokenTree::Group(krate)) = tokens.next() else {
        bail!(Span::call_site(), "use this macro as `ematch::patterns!`")
    };
    let (krate, input) = (krate.stream(), tokens.collect());
    if let Some(calls) = cfg::split(&krate, &input) {
        return Ok(calls);
    }
    let mut errors = Errors::default();
    let set = parse::rule_set(krate, input, &mut errors)?;
    if !cfg::is_enabled(&set.declaration.attrs) {
        return Ok(TokenStream::new());
    }
    let lowered = valid::lower(&set, &mut errors);
    let code = errors.is_empty().then(|| errors.check(generate(&set, &lowered))).flatten();
    let code = code.unwrap_or_else(|| emit::stand_in(&set));
    let (declaration, errors) = (&set.declaration, errors.into_tokens());
    let constructors = emit::constructors(&set, &lowered.vocabulary.declared);
    Ok(quote!(#declaration #constructors #code #errors))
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
