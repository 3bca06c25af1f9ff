//! The passes on stored e-graphs that need no rules.

mod graph_size;
mod insert_graph;
mod restore_invariants;

use ematch::Module;

/// The text of a module after a change, which must leave it valid and must do nothing a second time.
fn after(change: fn(&mut Module), text: &str) -> String {
    let mut module = Module::parse(text).unwrap();
    change(&mut module);
    module.verify().unwrap_or_else(|error| panic!("{error}\n{module}"));
    let once = module.to_string();
    change(&mut module);
    assert_eq!(module.to_string(), once, "a second run changed the module");
    once
}

fn assert_unchanged(change: fn(&mut Module), text: &str) {
    assert_eq!(after(change, text), Module::parse(text).unwrap().to_string());
}
