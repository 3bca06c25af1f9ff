//! Finds a shorter way to compute a value from the few ops around it, and proves it.
//!
//! This is what logic synthesis calls resubstitution. A [`Window`] is cut from the program. Short
//! `candidates` are built from its values and simulated on a `bench`, and one that agrees on every
//! sample is proved with binary decision diagrams (`prover`, `blast`, `bdd`). The diagram of a
//! comparison is the set of values on which it holds, whatever shifts, masks, casts, sums, `and`s,
//! `or`s and `select`s lead to it, so no rule is needed for each of their combinations.

mod bdd;
mod bench;
mod blast;
mod candidates;
mod gate;
mod prover;
mod refinement;
mod window;

use std::sync::{Arc, Mutex, PoisonError};

use ematch_runtime::hash::HashMap;

use bench::TestBench;
use gate::Gate;
pub use refinement::Resynthesis;
use window::{Circuit, Wire};

/// Fewer ops that compute the root of a circuit.
#[derive(Debug)]
struct Replacement {
    /// Gates whose wires follow those of the circuit. The result may not need them all.
    added: Vec<Gate<Wire>>,
    result: Wire,
}

/// Programs repeat a few idioms many times, so answers are kept, up to this many.
const MAX_ANSWERS: usize = 1 << 16;

/// Finds replacements, and remembers them.
#[derive(Debug, Default)]
struct Synthesizer {
    answers: Mutex<HashMap<Circuit, Option<Arc<Replacement>>>>,
}

impl Synthesizer {
    fn replace(&self, circuit: &Circuit) -> Option<Arc<Replacement>> {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers().get(circuit) {
            return answer.clone();
        }
        let answer = synthesize(circuit).map(Arc::new);
        let mut answers = answers();
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(circuit.clone(), answer.clone());
        answer
    }
}

/// Constants are found exactly only for inputs. So if the whole circuit gives nothing, its shared
/// ops become inputs: two tests of one sum are then two tests of an input.
fn synthesize(circuit: &Circuit) -> Option<Replacement> {
    search(circuit.clone()).or_else(|| {
        let upper = circuit.cut_at(circuit.shared());
        (upper != *circuit).then(|| search(upper))?
    })
}

fn search(mut circuit: Circuit) -> Option<Replacement> {
    loop {
        match TestBench::new(&circuit) {
            Ok(mut bench) => {
                candidates::search(&mut bench, &circuit);
                return bench.best;
            }
            Err(wire) if wire == circuit.root() => return None,
            Err(too_large) => circuit = circuit.cut_at(1 << too_large),
        }
    }
}
