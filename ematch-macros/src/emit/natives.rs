//! One method of the rule set for each native.
//!
//! The user's tokens keep their spans, and the calls around them take those spans, so that a type
//! error points at the user's expression.

use ematch_runtime::pattern::{Kind, Spelt, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Block;
use syn::spanned::Spanned;

use super::{receiver, runtime};
use crate::ast::Number;
use crate::language;
use crate::mentions::Mentions;
use crate::natives::{
    Bound, Computation, FnBinding, FnBody, FnStep, NativeFn, Natives, Role, RuleFn, method,
};

pub fn methods(natives: &Natives) -> TokenStream {
    let methods = natives.iter().enumerate().map(|(number, (role, name, native))| {
        let mentions = mentions(native);
        let body = match &native.body {
            FnBody::Spelt => {
                let native = spelt(Spelt::parse(name).expect("it was named by its spelling"));
                quote!(::core::result::Result::Ok(
                    __ematch::Spelt::#native.holds(__cx, __arguments, __results)
                ))
            }
            FnBody::Rule(function) => rule(function, role, &mentions),
            FnBody::Bound(native) => bound(native, role, name),
        };
        let (doc, method, receiver) = (format!(" `{name}`"), method(number), receiver(&mentions));
        quote! {
            #[doc = #doc]
            fn #method(
                &#receiver,
                __cx: &mut __ematch::Context<'_>,
                __arguments: &[__ematch::Item],
                __results: &mut __ematch::Items,
            ) -> __ematch::Outcome {
                #body
            }
        }
    });
    methods.collect()
}

fn mentions(native: &NativeFn) -> Mentions {
    match &native.body {
        FnBody::Spelt => Mentions::default(),
        FnBody::Rule(function) => function.mentions(),
        FnBody::Bound(native) => Mentions::of(&native.function),
    }
}

/// The variant of `Dependence` for a native. It can reach state only through `self`.
pub fn dependence(native: &NativeFn) -> TokenStream {
    match native.pure {
        true => quote!(Arguments),
        false if mentions(native).get("self").is_none() => quote!(Program),
        false => quote!(Anything),
    }
}

pub fn native_kind(role: Role) -> TokenStream {
    match role {
        Role::Constraint => quote!(__ematch::NativeKind::Constraint),
        Role::Rewrite => quote!(__ematch::NativeKind::Rewrite),
    }
}

fn literal(number: Number) -> TokenStream {
    match number {
        Number::Integer(value) => quote!(__ematch::Literal::Integer(#value)),
        Number::Float(value) => {
            // An included file may name an infinity, for which Rust has no literal.
            let bits = value.to_bits();
            quote!(__ematch::Literal::Float(::core::primitive::f64::from_bits(#bits)))
        }
        Number::Bool(value) => quote!(__ematch::Literal::Bool(#value)),
    }
}

/// The variant as Rust.
fn spelt(native: Spelt<'_>) -> TokenStream {
    match native {
        Spelt::Is(number) => {
            let literal = literal(number);
            quote!(Is(#literal))
        }
        Spelt::Has(op, property, flags) => quote!(Has(#op, #property, #flags)),
        Spelt::Lacks(attribute) => quote!(Lacks(#attribute)),
        Spelt::Number(number) => {
            let literal = literal(number);
            quote!(Number(#literal))
        }
        Spelt::Infer(op, index) => quote!(Infer(#op, #index)),
        Spelt::Same => quote!(Same),
        Spelt::Computes(term) => quote!(Computes(#term)),
        Spelt::Body(term) => quote!(Body(#term)),
    }
}

fn bound(native: &Bound, role: Role, name: &str) -> TokenStream {
    let kinds = |kinds: &[Kind]| {
        let variants = kinds.iter().map(|kind| format_ident!("{}", format!("{kind:?}")));
        quote!([#(__ematch::Kind::#variants),*])
    };
    let (arguments, results) = (kinds(&native.arguments), kinds(&native.results));
    let call = quote!((__cx, __arguments, __results));
    let Some(function) = &native.function else {
        let kind = native_kind(role);
        return quote!(__ematch::call_built_in(#kind, #name, (&#arguments, &#results), #call));
    };
    let (span, runtime) = (function.span(), runtime(function.span()));
    let caller = Ident::new(if role == Role::Constraint { "constraint" } else { "rewrite" }, span);
    let count = native.arguments.len();
    let kinds = quote!(#count, { __ematch::code(&#arguments) }, { __ematch::code(&#results) });
    quote_spanned!(span=> #runtime::Called::<#kinds>::#caller(#function, #call))
}

fn rule(function: &RuleFn, role: Role, mentions: &Mentions) -> TokenStream {
    let bindings = function.bindings.iter().map(binding);
    let steps = function.steps.iter().map(|it| step(it, function, mentions));
    let mut body = quote!(#(#steps)*);
    if role == Role::Constraint {
        let results = function.steps.iter().filter_map(|step| {
            let result = local(step.result()?);
            let is_type = !matches!(step, FnStep::Attribute { .. } | FnStep::Body { .. });
            Some(if is_type { quote!(__ematch::Item::Type(#result)) } else { quote!(#result) })
        });
        body.extend(quote! {
            #(__results.push(#results);)*
            ::core::option::Option::Some(::core::result::Result::Ok(()))
        });
    }
    for condition in function.conditions.iter().rev() {
        body = quote!(if #condition { #body } else { ::core::option::Option::None });
    }
    let cx = mentions.get("cx").map(|cx| quote!(let #cx = &*__cx;));
    quote!(__ematch::attempt(|| { #cx #(#bindings)* #body }))
}

fn binding(binding: &FnBinding) -> TokenStream {
    let FnBinding { name, argument, kind, rust_type } = binding;
    let arguments = quote!(__arguments);
    if let Some(ty) = rust_type {
        let runtime = runtime(ty.span());
        let value = quote_spanned!(ty.span()=> #runtime::bind::<#ty>(#arguments, #argument));
        return quote!(let #name = #value?;);
    }
    let element = match kind.element() {
        Kind::Value => quote!(__ematch::Value),
        Kind::Type => quote!(__ematch::Type),
        Kind::Attribute => quote!(__ematch::Attribute),
        _ => quote!(__ematch::Op),
    };
    let ty = if kind.is_range() { quote!(::std::vec::Vec<#element>) } else { element };
    quote!(let #name: #ty = __ematch::get(__arguments, #argument)?;)
}

fn local(var: Var) -> Ident {
    format_ident!("__v{}", var.index())
}

fn step(step: &FnStep, function: &RuleFn, mentions: &Mentions) -> TokenStream {
    // An expression of type `&Type`.
    let ty = |var: &Var| match function.arguments.iter().position(|argument| argument == var) {
        Some(index) => quote!(__ematch::type_argument(__arguments, #index)?),
        None => {
            let local = local(*var);
            quote!(&#local)
        }
    };
    let value = match step {
        FnStep::Type(_, block) => around(block, "computed_type", &quote!()),
        FnStep::InferType { op, operands, index, .. } => {
            let (op, operands) = (op.as_str(), operands.iter().map(ty));
            quote!(__ematch::infer_type(&*__cx, #op, &[#(#operands),*], #index))
        }
        FnStep::Body { term, operands, .. } => {
            let operands = operands.iter().map(ty);
            quote!(__ematch::written_body(#term, &[#(#operands),*]))
        }
        FnStep::Attribute { value, ty: number_type, of_constant, payload, .. } => {
            let ty = match number_type.as_ref().map(ty) {
                Some(ty) => quote!(::core::option::Option::Some(#ty)),
                None => quote!(::core::option::Option::None),
            };
            match value {
                Computation::Rust(block) => match payload.and_then(language::rust_type) {
                    Some(payload) => {
                        let (span, runtime) = (span_of(block), runtime(span_of(block)));
                        quote_spanned!(span=> #runtime::computed_payload::<#payload>(#block))
                    }
                    None => around(block, "computed_attribute", &quote!(#ty, #of_constant)),
                },
                Computation::Literal(number) => {
                    let literal = literal(*number);
                    quote!(#literal.attribute(#ty))
                }
            }
        }
        FnStep::SameType(left, right) => {
            let (left, right) = (ty(left), ty(right));
            return quote!(if #left != #right { return ::core::option::Option::None; });
        }
        FnStep::Run(block, replaced) => return run(block, *replaced, mentions),
    };
    let result = step.result().map(local);
    quote!(let #result = #value?;)
}

/// A call of the runtime with a block of the user's as its first argument.
fn around(block: &Block, function: &str, rest: &TokenStream) -> TokenStream {
    let span = span_of(block);
    let (runtime, function) = (runtime(span), Ident::new(function, span));
    quote_spanned!(span=> #runtime::#function(#block, #rest))
}

fn span_of(block: &Block) -> Span {
    block.brace_token.span.join()
}

/// A `rust` block. It is a closure, so that `?` in it passes an `Error` on.
fn run(block: &Block, replaced: Option<usize>, mentions: &Mentions) -> TokenStream {
    let cx = mentions.get("cx").map_or_else(|| quote!(_), |cx| quote!(#cx));
    let outcome = quote!(__ematch::run(__cx, |#cx| ::core::result::Result::Ok(#block)));
    let Some(index) = replaced else { return quote!(::core::option::Option::Some(#outcome)) };
    let (span, value) = (span_of(block), Ident::new("__value", span_of(block)));
    let (runtime, op) = (runtime(span), quote!(__cx, __ematch::get(__arguments, #index)?));
    let replace = quote_spanned!(span=> #runtime::replace(#op, #value));
    quote!(let #value = #outcome; #replace)
}
