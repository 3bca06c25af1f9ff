//! The macros `patterns!` and `language!`. Use them through the `ematch` crate.
//!
//! The stages are `parse` (tokens to `ast`), `valid` (checks, and lowers each rule to a `pdl`
//! pattern and natives) and `expand` (runs the runtime's pattern compiler, and has `emit` write Rust).

// The fuzzer builds this crate as a plain library, which must ask for it.
#[cfg(fuzzing)]
extern crate proc_macro;

mod ast;
mod cfg;
mod desugar;
mod emit;
mod errors;
mod expand;
mod files;
mod include;
mod language;
mod lints;
mod lower;
mod mentions;
mod natives;
mod parse;
mod valid;
mod vocabulary;

/// The macros as plain functions, for `fuzz/`, which builds these sources as a library.
#[cfg(fuzzing)]
pub use expand::{language, patterns};

/// Takes `[path of the ematch crate]`, and then what the user wrote in `ematch::patterns!`.
#[cfg(not(fuzzing))]
#[doc(hidden)]
#[proc_macro]
pub fn patterns(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::patterns(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Takes `[path of the ematch crate]`, and then what the user wrote in `ematch::language!`.
#[cfg(not(fuzzing))]
#[doc(hidden)]
#[proc_macro]
pub fn language(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::language(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
