//! The code of a language: its signatures, a function that builds the term of each op, and for
//! `language!` its enum and the macro that hands its ops to other rule sets.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Visibility;
use syn::spanned::Spanned;

use crate::ast::{Language, LanguageEnum, OpDeclaration, RuleSet};
use crate::language::{self, DeclaredOp, Payload, fingerprint, payload_alias};
use crate::vocabulary::Vocabulary;

/// Puts the code of a rule set where it can name `__LANGUAGE` and the custom payload types.
pub fn with_language(set: &RuleSet, vocabulary: &Vocabulary, code: &TokenStream) -> TokenStream {
    let (krate, name) = (&set.krate, &set.declaration.ident);
    let (generics, arguments, bounds) = set.declaration.generics.split_for_impl();
    let language = match set.languages().find_map(|language| language.imported_from.as_ref()) {
        Some(path) => {
            let numbers = 0..vocabulary.custom_types.len();
            let aliases = numbers.clone().map(payload_alias);
            quote! {
                #(#[allow(dead_code)] type #aliases = <#path as __ematch::PayloadType<#numbers>>::Type;)*
                #[allow(dead_code)]
                static __LANGUAGE: &[__ematch::OpSignature] = #path.ops;
            }
        }
        None => {
            let written: Vec<_> = set.languages().flat_map(|language| &language.ops).collect();
            let functions = constructors(&set.declaration.vis, &vocabulary.declared, &written);
            let markers = vocabulary.declared.iter().enumerate().flat_map(|(index, op)| {
                crate::lints::markers(op, &vocabulary.declared[..index]).into_iter().map(
                    |(parameter, marker)| {
                        let mut all = set.declaration.generics.clone();
                        all.params.extend(parameter);
                        let all = all.split_for_impl().0;
                        quote!(impl #all #marker for #name #arguments #bounds {})
                    },
                )
            });
            let signatures = signatures(vocabulary);
            quote! {
                #signatures
                #[allow(dead_code, non_snake_case, unreachable_pub, clippy::too_many_arguments)]
                impl #generics #name #arguments #bounds {
                    #functions
                }
                #(#markers)*
            }
        }
    };
    quote! {
        const _: () = {
            use #krate::__private as __ematch;
            #language
            #code
        };
    }
}

/// The statics `__OPS` and `__LANGUAGE`, and an alias for each custom payload type.
fn signatures(vocabulary: &Vocabulary) -> TokenStream {
    let (types, count) = (&vocabulary.custom_types, vocabulary.declared.len());
    let aliases = (0..types.len()).map(payload_alias);
    let erased = types.iter().map(|ty| {
        let runtime = super::runtime(ty.span());
        quote_spanned!(ty.span()=> #runtime::CustomType::of::<#ty>())
    });
    let signatures = vocabulary.declared.iter().enumerate().map(|(index, op)| {
        let DeclaredOp { symbol, operands, variadic, cost, .. } = op;
        let (name, type_name) = (op.name.as_str(), format!("{}.term", op.name.dialect()));
        let payload = op.payload.iter().map(|(name, payload)| {
            let variant = match payload {
                Payload::Custom { number, name } => quote!(Custom { number: #number, name: #name }),
                _ => format_ident!("{}", format!("{payload:?}")).into_token_stream(),
            };
            let name = name.as_str();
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
                type_name: #type_name,
                language: &__OPS,
                index: #index,
                custom_types: __CUSTOM_TYPES,
                cache: __ematch::SignatureCache::new(),
            }
        }
    });
    quote! {
        #(#[allow(dead_code)] type #aliases = #types;)*
        #[allow(dead_code)]
        static __CUSTOM_TYPES: &[__ematch::CustomType] = &[#(#erased),*];
        static __OPS: [__ematch::OpSignature; #count] = [#(#signatures),*];
        #[allow(dead_code)]
        static __LANGUAGE: &[__ematch::OpSignature] = &__OPS;
    }
}

/// The functions, for as many of the ops as were declared without a mistake.
fn constructors(
    visibility: &Visibility,
    declared: &[DeclaredOp],
    written: &[&OpDeclaration],
) -> TokenStream {
    let functions = declared.iter().enumerate().filter_map(|(index, op)| {
        constructor(visibility, index, op, written.iter().find(|it| it.name == op.short_name)?)
    });
    functions.collect()
}

/// It is `None` for a name such as `self`, which no function can have.
fn constructor(
    visibility: &Visibility,
    index: usize,
    op: &DeclaredOp,
    written: &OpDeclaration,
) -> Option<TokenStream> {
    let name = identifier(&op.short_name)?;
    let term = quote!(impl ::core::convert::Into<__ematch::Term>);
    let words = op.payload.iter().map(|(name, _)| name.to_string());
    let words = words.chain(written.operands.iter().map(Ident::to_string));
    let names = parameters(words.chain(op.variadic.then(|| "rest".into())));
    let types = op.payload.iter().map(|&(_, payload)| match payload {
        Payload::String => quote!(&::core::primitive::str),
        _ => field_type(payload),
    });
    let body = term_of(index, op, &names, false);
    let (payload, operands) = names.split_at(op.payload.len());
    let (operands, rest) = operands.split_at(op.operands);
    let (docs, title) = (&written.docs, format!(" The term `{}`.", op.symbol));
    Some(quote! {
        #[doc = #title]
        #(#docs)*
        #[must_use]
        #[inline]
        #visibility fn #name(
            #(#payload: #types,)*
            #(#operands: #term,)*
            #(#rest: impl ::core::iter::IntoIterator<Item: ::core::convert::Into<__ematch::Term>>)*
        ) -> __ematch::Term {
            #body
        }
    })
}

fn field_type(payload: Payload) -> TokenStream {
    match payload {
        Payload::Custom { number, .. } => payload_alias(number).into_token_stream(),
        _ => language::rust_type(payload).map_or(quote!(__ematch::Attribute), |ty| quote!(#ty)),
    }
}

/// The term of an op, from variables that hold its payloads, its operands and any further ones.
fn term_of(index: usize, op: &DeclaredOp, names: &[Ident], owns_strings: bool) -> TokenStream {
    let (payload, operands) = names.split_at(op.payload.len());
    let (operands, rest) = operands.split_at(op.operands);
    let payload = payload.iter().zip(&op.payload).map(|(name, (_, kind))| match kind {
        Payload::Custom { number, .. } => quote!(__OPS[0].custom_types[#number].attribute(#name)),
        Payload::String if owns_strings => quote!(__ematch::Attribute::string(&#name)),
        _ => quote!(#name.into()),
    });
    let mut all = quote!([#(#operands.into()),*]);
    if let [rest] = rest {
        all = quote!(Vec::from_iter(#all.into_iter().chain(#rest.into_iter().map(Into::into))));
    }
    quote! {{
        use ::std::prelude::rust_2021::*;
        __ematch::declared_term(&__OPS[#index], [#(#payload),*], #all)
    }}
}

fn identifier(word: &str) -> Option<Ident> {
    syn::parse_str(word).or_else(|_| syn::parse_str(&format!("r#{word}"))).ok()
}

/// The words as parameters. One that repeats another, or can name no variable, is numbered.
fn parameters(words: impl Iterator<Item = String>) -> Vec<Ident> {
    let mut names: Vec<Ident> = Vec::new();
    for word in words {
        let own = identifier(&word).filter(|name| !names.contains(name));
        names.push(own.unwrap_or_else(|| format_ident!("__{}", names.len())));
    }
    names
}

/// All the code of `language!`. The enum's name is also that of a static, which stands for the
/// language as a value, and of a macro, which `language Name;` in a rule set calls.
pub fn language_enum(
    input: &LanguageEnum,
    vocabulary: &Vocabulary,
    description: &str,
) -> TokenStream {
    let LanguageEnum { krate, attributes, visibility, language } = input;
    let (name, written) = (&language.name, Vec::from_iter(&language.ops));
    let ops = || vocabulary.declared.iter().zip(&language.ops);
    let variants = ops().map(|(op, written)| variant(krate, op, written));
    let (decodings, encodings): (Vec<_>, Vec<_>) = ops()
        .enumerate()
        .map(|(index, (op, written))| conversions(name, index, op, written))
        .unzip();
    let (signatures, types) = (signatures(vocabulary), &vocabulary.custom_types);
    let (numbers, functions) =
        (0..types.len(), constructors(visibility, &vocabulary.declared, &written));
    let export = export(visibility, language);
    let doc = format!(" The language of the enum `{name}` as a value: a rule set with no rules.");
    quote! {
        #(#attributes)*
        #[derive(::core::clone::Clone, ::core::cmp::PartialEq)]
        #[allow(dead_code, missing_docs, clippy::enum_variant_names)]
        #visibility enum #name { #(#variants),* }

        #[doc = #doc]
        #[allow(dead_code, non_upper_case_globals)]
        #visibility static #name: #krate::__private::DeclaredLanguage = {
            use #krate::__private as __ematch;
            #signatures

            #[allow(dead_code, non_local_definitions, non_snake_case, unreachable_pub)]
            #[allow(clippy::should_implement_trait, clippy::too_many_arguments)]
            const _: () = {
                impl #name {
                    #functions
                }

                #(impl __ematch::PayloadType<#numbers> for #name { type Type = #types; })*

                impl __ematch::Language for #name {
                    #[allow(unused_variables)]
                    #[inline]
                    fn decode<'a>(
                        __name: &::core::primitive::str,
                        __attribute: &dyn Fn(&::core::primitive::str) -> ::core::option::Option<&'a __ematch::Attribute>,
                        __operands: &[__ematch::Id],
                    ) -> ::core::option::Option<Self> {
                        match (__name, __operands) {
                            #(#decodings,)*
                            _ => ::core::option::Option::None,
                        }
                    }
                }

                impl ::core::convert::From<#name> for __ematch::Term {
                    #[inline]
                    fn from(node: #name) -> Self {
                        match node { #(#encodings,)* }
                    }
                }

                impl ::core::fmt::Debug for #name {
                    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        let term: __ematch::Term = ::core::convert::From::from(::core::clone::Clone::clone(self));
                        ::core::fmt::Debug::fmt(&term, f)
                    }
                }
            };

            static __DIALECTS: ::std::sync::LazyLock<__ematch::Dialects> =
                ::std::sync::LazyLock::new(|| __ematch::DeclaredLanguage::load(#description));
            __ematch::DeclaredLanguage { ops: &__OPS, dialects: || ::core::clone::Clone::clone(&*__DIALECTS) }
        };

        #export
    }
}

fn variant(krate: &TokenStream, op: &DeclaredOp, written: &OpDeclaration) -> TokenStream {
    let payload = op.payload.iter().zip(&written.payload).map(|((_, kind), (_, ty))| match kind {
        Payload::Type => quote!(#krate::Type),
        Payload::Attribute => quote!(#krate::Attribute),
        _ => quote!(#ty),
    });
    let operands = written.operands.iter().map(|_| quote!(#krate::Id));
    let rest = op.variadic.then(|| quote!(::std::vec::Vec<#krate::Id>));
    let (docs, name) = (&written.docs, language::variant_name(written));
    let fields = fields(payload.chain(operands).chain(rest));
    quote!(#(#docs)* #name #fields)
}

/// The fields of a variant in parentheses, or nothing if it has none.
fn fields(fields: impl Iterator<Item = impl ToTokens>) -> Option<TokenStream> {
    let fields: Vec<_> = fields.collect();
    (!fields.is_empty()).then(|| quote!((#(#fields),*)))
}

/// The match arms that make an op's variant from a node, and a term from the variant.
fn conversions(
    language: &Ident,
    index: usize,
    op: &DeclaredOp,
    written: &OpDeclaration,
) -> (TokenStream, TokenStream) {
    let (variant, name) = (language::variant_name(written), op.name.as_str());
    let count = op.payload.len() + op.operands + usize::from(op.variadic);
    let names: Vec<Ident> = (0..count).map(|number| format_ident!("__field{number}")).collect();
    let (operands, rest) = names[op.payload.len()..].split_at(op.operands);
    let payload = op.payload.iter().map(|(name, kind)| {
        let (name, ty) = (name.as_str(), field_type(*kind));
        match kind {
            Payload::Custom { .. } => {
                quote!(::core::clone::Clone::clone(__attribute(#name)?.as_custom::<#ty>()?))
            }
            _ => quote!(<#ty as __ematch::FromItem>::from_attribute(__attribute(#name)?)?),
        }
    });
    let ids =
        operands.iter().map(|it| quote!(*#it)).chain(rest.iter().map(|it| quote!(#it.to_vec())));
    let (values, pattern) = (fields(payload.chain(ids)), fields(names.iter()));
    let term = term_of(index, op, &names, true);
    (
        quote!((#name, [#(#operands,)* #(#rest @ ..)*]) => ::core::option::Option::Some(Self::#variant #values)),
        quote!(#language::#variant #pattern => #term),
    )
}

/// The macro that calls `patterns!` again with the declarations of a language's ops appended.
fn export(visibility: &Visibility, language: &Language) -> TokenStream {
    let ops = language.ops.iter().map(|op| {
        let OpDeclaration { name, operands, symbol, .. } = op;
        let (cost, constant) = (Literal::u32_unsuffixed(op.cost), op.constant.map(|_| quote!(#[constant])));
        let (rest, symbol) = (op.variadic.then(|| quote!(..)), symbol.iter());
        let payload = op.payload.iter().map(|(name, ty)| quote!(#name: #ty));
        quote!(#[cost(#cost)] #constant #name(#(#operands,)* #rest) { #(#payload),* } #(as #symbol)*;)
    });
    let (name, ops) = (&language.name, quote!(#(#ops)*));
    // An exported macro stands at the root of its crate, so its name there must be unique.
    let unique = fingerprint(&format!("{:?} {ops}", super::table::place(name.span())));
    let hidden = Ident::new(&format!("__ematch_{name}_{unique:x}"), Span::call_site());
    let exported = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros)]
        #exported
        macro_rules! #hidden {
            ([$($krate:tt)*] $path:tt $($set:tt)*) => {
                $($krate)*::patterns! { $($set)*; language #name $path { #ops } }
            };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #hidden as #name;
    }
}
