//! Any text is refused with a place, or is read as a module that survives both printed forms.
#![no_main]

mod mutator;

use std::collections::HashMap;
use std::hash::Hash;

use ematch_runtime::ir::{Module, OpId, PrintOptions, ValueId};

/// The properties for which custom syntax has one spelling of "absent" and "empty" or "default".
const BLURRED: [&str; 5] =
    ["arg_attrs", "res_attrs", "nontemporal", "op_bundle_tags", "unnamed_addr"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let module = match Module::parse(text) {
        Ok(module) => module,
        Err(error) => return assert!(error.to_string().starts_with("<input>:"), "{error}"),
    };
    let mut options = PrintOptions::default();
    options.debug_info = true;
    reread(&module.print(&options));
    (options.debug_info, options.generic) = (false, true);
    let (custom, generic) = (module.to_string(), module.print(&options));
    let (from_custom, from_generic) = (reread(&custom), reread(&generic));
    // As in MLIR, `b + (a + c)` is printed without its parentheses, and then read as `a + b + c`.
    if generic.lines().any(|line| line.contains("affine_") && line.contains(['+', '*'])) {
        return;
    }
    assert_eq!(from_generic.print(&options), generic);
    assert_eq!(from_generic.to_string(), custom);
    assert_eq!(from_custom.to_string(), custom);
    // The two forms may number `distinct` attributes in different orders.
    if !generic.contains("distinct") {
        assert_eq!(contents(&from_custom), contents(&module));
    }
});

fn reread(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{error}\nin the print:\n{text}"))
}

/// A line for each op, with values and blocks by number. The generic form would also show where the
/// input wrote each property.
fn contents(module: &Module) -> Vec<String> {
    let (mut values, mut blocks) = (HashMap::new(), HashMap::new());
    let line = |op: OpId| {
        let op = &module[op];
        let mut value =
            |&it: &ValueId| format!("%{}: {}", number(&mut values, it), module.type_of(it));
        let properties = op.properties.iter().filter(|(name, _)| !BLURRED.contains(&name.as_str()));
        let entries = properties.chain(op.attributes.iter());
        let mut parts: Vec<_> = entries.map(|it| format!("{} = {}", it.0, it.1)).collect();
        parts.extend(op.operands.iter().map(&mut value));
        parts.push("->".into());
        parts.extend(op.results().iter().map(&mut value));
        parts.extend(op.successors().iter().map(|&it| format!("^{}", number(&mut blocks, it))));
        for &region in op.regions() {
            parts.push("region".into());
            for &block in module.blocks(region) {
                parts.push(format!(
                    "^{} of {}",
                    number(&mut blocks, block),
                    module.ops(block).count()
                ));
                parts.extend(module.arguments(block).iter().map(&mut value));
            }
        }
        format!("{} {}", op.name, parts.join(", "))
    };
    module.pre_order(module.root()).into_iter().map(line).collect()
}

/// Numbers things in the order in which they are first met.
fn number<T: Hash + Eq>(numbers: &mut HashMap<T, usize>, thing: T) -> usize {
    let next = numbers.len();
    *numbers.entry(thing).or_insert(next)
}
