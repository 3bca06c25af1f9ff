//! A dialect description, and after a line `// -----` a program to read and print with it.
#![no_main]

mod mutator;

use ematch_runtime::ir::{Dialects, Module, PrintOptions, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (description, program) = text.split_once("// -----").unwrap_or((text, ""));
    let mut dialects = Dialects::default();
    if let Err(error) = dialects.load(Source::new("<dialect>", description)) {
        return assert!(error.to_string().starts_with("<dialect>:"), "{error}");
    }
    // Passes print modules that are not valid, so the printer gets these too.
    let source = Source::new("<input>", program);
    let Ok(module) = Module::parse_unverified(source, 0..program.len(), &dialects) else { return };
    let mut generic = PrintOptions::default();
    generic.generic = true;
    let (custom, generic) = (module.to_string(), module.print(&generic));
    if module.verify().is_ok() {
        for op in module.pre_order(module.root()) {
            let types = module[op].operands.iter().map(|&it| module.type_of(it).clone());
            dialects.infer_results(
                &module[op].name,
                &types.collect::<Vec<_>>(),
                &module[op].properties,
            );
            module.effects(op);
        }
        // A format may be ambiguous, so only the generic form is sure to be read again.
        drop(Module::parse_with(Source::new("<custom>", custom), &dialects));
        Module::parse_with(Source::new("<generic>", generic), &dialects).unwrap();
    }
});
