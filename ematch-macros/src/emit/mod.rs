//! Rust code for a lowered rule set.
//!
//! All of it stands in an unnamed constant, and reaches the runtime through the alias `__ematch`.
//! The user's Rust is in methods of the struct ([`natives`]); the [`mod@plan`], and the matcher ([`tree`]) of
//! the rules that it leaves, are in modules of their own, where nothing of the user's is in scope.

mod constants;
mod language;
mod natives;
mod plan;
mod plan_tables;
mod steps;
mod table;
mod tree;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

pub use self::language::{language_enum, with_language};
pub use self::plan::plan;
pub use self::tree::matcher;
use crate::ast::{Item, RuleSet};
use crate::mentions::Mentions;
use crate::natives::method;
use crate::valid::Lowered;

/// The implementation of `Rules`, around the items of the modules of the plan and the matcher.
pub fn rule_set(
    set: &RuleSet,
    lowered: &Lowered,
    plan: &TokenStream,
    matcher: &TokenStream,
) -> TokenStream {
    let (krate, name) = (&set.krate, &set.declaration.ident);
    let (generics, arguments, bounds) = set.declaration.generics.split_for_impl();
    let table = table::table(set, lowered);
    let methods = natives::methods(&lowered.natives);
    let numbers = (0..lowered.natives.iter().count()).map(proc_macro2::Literal::usize_unsuffixed);
    let names = (0..).map(method);
    let collect_parts = collect_parts(set);
    quote! {
        const _: () = {
            use #krate::__private as __ematch;

            #[allow(irrefutable_let_patterns, unused_braces, unused_mut, unused_parens, unused_variables, unreachable_code)]
            impl #generics #name #arguments #bounds {
                #methods
            }

            #[automatically_derived]
            impl #generics __ematch::Compiled for #name #arguments #bounds {
                fn table(&self) -> &'static __ematch::Table {
                    static TABLE: __ematch::Table = #table;
                    &TABLE
                }

                fn search<'__graph>(
                    &self,
                    __search: &mut __ematch::plan::Search<'__graph>,
                    __round: ::core::primitive::usize,
                    __roots: __ematch::plan::Roots<'__graph, '_>,
                ) {
                    __plan::search(self, __search, __round, __roots);
                }

                #[inline]
                fn call(
                    &self,
                    __native: ::core::primitive::usize,
                    __cx: &mut __ematch::Context<'_>,
                    __arguments: &[__ematch::Item],
                    __results: &mut __ematch::Items,
                ) -> __ematch::Outcome {
                    match __native {
                        #(#numbers => self.#names(__cx, __arguments, __results),)*
                        _ => ::core::unreachable!("the table lists every native"),
                    }
                }
            }

            #[automatically_derived]
            impl #generics __ematch::Rules for #name #arguments #bounds {
                #collect_parts
            }

            #[allow(unused_variables, clippy::too_many_arguments)]
            mod __plan {
                use ::core::prelude::v1::*;
                use #krate::__private::plan::*;
                #plan
            }

            #[allow(unused_variables, clippy::too_many_arguments)]
            mod __matcher {
                use ::core::prelude::v1::*;
                use #krate::__private::*;
                #matcher
            }
        };
    }
}

/// The sets that this one uses, and then its own rules.
fn collect_parts(set: &RuleSet) -> TokenStream {
    let uses = set.items.iter().filter_map(|item| match item {
        Item::Use(other) => Some(other),
        _ => None,
    });
    let mut mentions = Mentions::default();
    uses.clone().for_each(|other| mentions.add(other));
    let receiver = receiver(&mentions);
    let parts = Ident::new("__parts", Span::call_site());
    let uses = uses.map(|other| {
        let runtime = runtime(other.span());
        quote_spanned!(other.span()=> #runtime::Rules::collect_parts(&#other, #parts);)
    });
    quote! {
        fn collect_parts<'__set>(&'__set #receiver, #parts: &mut __ematch::Parts<'__set>) {
            #(#uses)*
            #parts.push(__ematch::part(#receiver));
        }
    }
}

/// `self`, as the user's Rust sees it. Hygiene would hide one that the macro made.
fn receiver(mentions: &Mentions) -> Ident {
    Ident::new("self", mentions.get("self").map_or_else(Span::call_site, Ident::span))
}

/// The alias of the runtime, at a place of the user's so that errors point there.
fn runtime(span: Span) -> Ident {
    Ident::new("__ematch", Span::call_site().located_at(span))
}

/// An empty rule set, so that the uses of one with a mistake give no further errors.
pub fn stand_in(set: &RuleSet) -> TokenStream {
    let (krate, name) = (&set.krate, &set.declaration.ident);
    let (generics, arguments, bounds) = set.declaration.generics.split_for_impl();
    quote! {
        impl #generics #krate::Rules for #name #arguments #bounds {
            fn collect_parts<'__set>(&'__set self, _: &mut #krate::__private::Parts<'__set>) {}
        }
    }
}
