//! The `patterns!` macro. Use it through the `ematch` crate.
//!
//! The stages are `parse` (tokens to `ast`), `valid` (checks, and lowers each rule to a `pdl`
//! pattern and natives) and `expand` (runs the runtime's pattern compiler, and has `emit` write Rust).

mod ast;
mod cfg;
mod desugar;
mod emit;
mod errors;
mod expand;
mod files;
mod include;
mod language;
mod lower;
mod mentions;
mod natives;
mod parse;
mod valid;
mod vocabulary;

/// The macro as a plain function, for `fuzz/`, which builds these sources as a library.
#[cfg(fuzzing)]
pub use expand::patterns;

/// Takes `[path of the ematch crate]`, and then what the user wrote in `ematch::patterns!`.
#[cfg(not(fuzzing))]
#[doc(hidden)]
#[proc_macro]
pub fn patterns(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::patterns(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
