//! A TableGen dump. What the importer makes of it must load.
#![no_main]

mod mutator;

use ematch_runtime::ir::{Dialects, Source, import_ods};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let dump = Source::new("<dump>", text);
    match import_ods(&dump) {
        Ok(_) => Dialects::default().load(dump).unwrap(),
        Err(error) => assert!(error.to_string().starts_with("<dump>:"), "{error}"),
    }
});
