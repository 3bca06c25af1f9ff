//! `--verify-roundtrip`: what is printed must read back as the same module.

use ematch_runtime::ir::{Error, Module, PrintOptions, Source};

/// Prints a module in each form, reads that, and requires that it prints the same again.
pub(super) fn verify(module: &Module) -> Result<(), Error> {
    for (form, is_generic) in [("generic", true), ("custom", false)] {
        let mut options = PrintOptions::default();
        options.generic = is_generic;
        // Custom syntax leaves out some ops, and with them their locations.
        options.debug_info = is_generic;
        let text = module.print(&options);
        let source = Source::new(format!("<{form} form>"), text.clone());
        let fault = match Module::parse_with(source, module.dialects()) {
            Ok(again) if again.print(&options) == text => continue,
            Ok(_) => "differs once it has been read back".into(),
            Err(error) => format!("cannot be read back: {}", error.message()),
        };
        return Err(
            module.error_at(module.root(), format!("the {form} form of this module {fault}"))
        );
    }
    Ok(())
}
