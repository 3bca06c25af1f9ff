//! Running passes as the command does.

use std::sync::LazyLock;

use ematch_runtime::ir::Module;
use ematch_runtime::passes::{self, Context, Pass};

/// Runs passes, each with its options, on a copy of a module until one fails or breaks it.
pub fn run(module: &Module, steps: &[(&str, &str)]) {
    static PASSES: LazyLock<Vec<Pass>> = LazyLock::new(passes::built_in);
    let (mut module, mut context) = (module.clone(), Context::default());
    for (name, options) in steps {
        let pass = PASSES.iter().find(|pass| pass.name() == *name).expect("the pass exists");
        let options = pass.parse_options(options).expect("the options exist");
        if let Err(error) =
            pass.run(&mut module, &options, &mut context).and_then(|()| module.verify())
        {
            return drop(error.to_string());
        }
    }
    drop(module.to_string());
}
