//! No damaged rule file panics or hangs: each runs, or gets an error with a place.

use ematch::Error;
use ematch_tests::random_pdl::Problem;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::{run_passes, run_pure};

/// Changes one line, mostly in a way that still parses.
fn mutate(rng: &mut SmallRng, lines: &mut Vec<String>) {
    let at = rng.random_range(1..lines.len() - 1);
    match rng.random_range(0..10) {
        0 => _ = lines.remove(at),
        1 => lines.insert(at, lines[at].clone()),
        2 => lines.swap(at, at - 1),
        3 => {
            let pairs = [("get_operand", "get_result"), ("continue", "finalize"), ("ypes", "ype")];
            let (one, other) = *pairs.choose(rng).unwrap();
            let (from, to) = if lines[at].contains(one) { (one, other) } else { (other, one) };
            lines[at] = lines[at].replace(from, to);
        }
        _ => {
            let Some(&old) = words(&lines[at]).choose(rng) else { return };
            let near = &lines[at.saturating_sub(12)..lines.len().min(at + 4)];
            let is_alike = |word: &&str| sort(word) == sort(old);
            let alike: Vec<_> = near.iter().flat_map(|it| words(it)).filter(is_alike).collect();
            lines[at] = lines[at].replacen(old, alike.choose(rng).unwrap(), 1);
        }
    }
}

/// The values, blocks, symbols, strings and numbers after a line's `=`.
fn words(line: &str) -> Vec<&str> {
    let uses = line.split_once(" = ").map_or(line, |(_, uses)| uses);
    let words = uses.split(|c| " ,()[]:".contains(c));
    words.filter(|word| sort(word).is_some()).collect()
}

fn sort(word: &str) -> Option<char> {
    let first = word.chars().next()?;
    if first.is_ascii_digit() { Some('0') } else { "%^@\"".contains(first).then_some(first) }
}

fn has_place(error: &Error) -> bool {
    error.line_and_column().is_some() || error.message().contains(" at <input>:")
}

/// Damages lowered patterns, runs them, and counts how many ran to the end.
fn survivors(lowering: &[&str], running: &[&str]) -> u64 {
    let seeds = std::env::var("EMATCH_SEEDS").map_or(8, |it| it.parse().unwrap());
    let mut survivors = 0;
    for seed in 0..seeds {
        let (problem, rng) = (Problem::new(seed), &mut SmallRng::seed_from_u64(seed));
        let lowered = run_passes(lowering, &problem.patterns).unwrap();
        let lowered = lowered.replacen("module", "module @patterns", 1);
        for _ in 0..12 {
            let mut lines: Vec<_> = lowered.lines().map(String::from).collect();
            (0..rng.random_range(1..=3)).for_each(|_| mutate(rng, &mut lines));
            let text = format!("{}\nmodule @ir {{\n{}}}", lines.join("\n"), problem.program);
            match std::panic::catch_unwind(|| run_pure(running, &text)) {
                Ok(Ok(_)) => survivors += 1,
                Ok(Err(error)) => assert!(has_place(&error), "{error}\n{text}"),
                Err(_) => panic!("seed {seed} panics:\n{text}"),
            }
        }
    }
    survivors
}

const STAGES: [&str; 3] =
    ["convert-pdl-to-match", "match-combine-matchers", "convert-match-to-pdl-interp"];

#[test]
fn under_the_greedy_driver() {
    for done in [0, 2, 3] {
        assert!(survivors(&STAGES[..done], &["ematch-apply-pdl-interp=max-rewrites=300"]) > 10);
    }
}

#[test]
fn under_saturation() {
    let running = ["equivalence-insert-graph", "ematch-saturate=max-nodes=2000"];
    for lowering in [&[][..], &STAGES[..2], &["ematch-convert-pdl-to-pdl-interp"]] {
        assert!(survivors(lowering, &running) > 10);
    }
}
