//! The input of `patterns!`, which becomes code or errors.
#![no_main]

mod mutator;

use proc_macro2::TokenStream;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // These items open files. What is in those files is the business of the other targets.
    if text.contains("include") || text.contains("dialect") {
        return;
    }
    let Ok(tokens) = text.parse::<TokenStream>() else { return };
    drop(ematch_macros::patterns(quote::quote!([::ematch] #tokens)));
});
