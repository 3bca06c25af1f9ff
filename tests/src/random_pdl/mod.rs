//! Random `pdl` patterns and a program for them, for tests that compare two ways of running rules.
//!
//! All ops are of the unregistered dialect `t`, so nothing folds. Benefits are distinct. Each op
//! name has a level, and a rule replaces its root by ops of higher levels, so greedy rewriting
//! ends. Patterns are abstracted from pieces of the program, so most of them match. No `pdl.result`
//! is used twice, since MLIR would check only its first use.

mod pattern;
mod program;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use program::Program;

/// Patterns and a program, as MLIR text.
#[derive(Clone, Debug)]
pub struct Problem {
    /// One or more `pdl.pattern` ops.
    pub patterns: String,
    /// One `func.func`.
    pub program: String,
}

impl Problem {
    /// The problem that a seed stands for.
    pub fn new(seed: u64) -> Self {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let program = Program::random(rng);
        let count = rng.random_range(1..=8);
        let patterns = (0..count).map(|benefit| pattern::random(rng, &program, benefit)).collect();
        Self { patterns, program: program.to_string() }
    }

    /// The problems of the first seeds. `EMATCH_SEEDS` asks for another number of them.
    pub fn first(count: u64) -> Vec<Self> {
        let asked = std::env::var("EMATCH_SEEDS").map(|it| it.parse().expect("a number of seeds"));
        (0..asked.unwrap_or(count)).map(Self::new).collect()
    }

    /// `@ir`, and as `@patterns` the unnamed module that is given.
    pub fn with_patterns(&self, module: &str) -> String {
        let patterns = module.replacen("module", "module @patterns", 1);
        format!("{patterns}\nmodule @ir {{\n{}}}\n", self.program)
    }

    /// The submodules `@patterns` and `@ir`.
    pub fn to_module(&self) -> String {
        format!("module @patterns {{\n{}}}\nmodule @ir {{\n{}}}\n", self.patterns, self.program)
    }
}
