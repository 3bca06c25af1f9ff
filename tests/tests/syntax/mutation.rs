//! No damaged text makes the reader or the printer panic, and what is printed can be read again.
//!
//! `MUTATION_ROUNDS` sets how many mutants of each kind are tried.

use std::panic::{RefUnwindSafe, catch_unwind};

use ematch_runtime::ir::{Attribute, Module};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{DEBUG_INFO, GENERIC, attributes, files, fixtures, print};

const ODDITIES: &[&str] = &[
    "é",
    "\0",
    "\"",
    "\\",
    "-",
    "0",
    "0x",
    "?",
    "#",
    "!",
    "%",
    "^",
    "@",
    "//",
    "\n",
    "i0",
    "[]",
    "()",
    "{}",
    "2147483648",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999",
];

/// Words, numbers and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.%^".contains(c);
    let pieces = text.split_inclusive(|c| !is_word(c));
    pieces
        .flat_map(|piece| {
            <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len()))
        })
        .filter(|token| !token.is_empty())
        .collect()
}

fn mutate(text: &str, donor: &str, random: &mut SmallRng) -> String {
    let (mut mutant, donor) = (tokens(text), tokens(donor));
    let start = random.random_range(0..mutant.len());
    let end = (start + random.random_range(0..5)).min(mutant.len());
    match random.random_range(0..6) {
        0 => drop(mutant.drain(start..end)),
        1 => drop(mutant.splice(start..start, mutant[start..end].to_vec())),
        2 => mutant[start] = ODDITIES.choose(random).unwrap(),
        3 => mutant.insert(start, donor.choose(random).unwrap()),
        // A token of the same sort often leaves the text readable.
        _ => {
            let sort = |token: &str| token.chars().next().filter(|c| !c.is_ascii_digit());
            let alike: Vec<_> =
                donor.iter().filter(|token| sort(token) == sort(mutant[start])).collect();
            mutant[start] = alike.choose(random).map_or("", |token| token);
        }
    }
    mutant.concat()
}

/// Tries mutants of the texts. `check` tells whether one was accepted.
fn try_mutants(texts: &[&str], rounds: usize, check: impl Fn(&str) -> bool + RefUnwindSafe) {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(rounds, |count| count.parse().unwrap());
    let mut random = SmallRng::seed_from_u64(8);
    let mut accepted = 0;
    for text in texts.iter().cycle().take(rounds) {
        let mutant = mutate(text, texts.choose(&mut random).unwrap(), &mut random);
        accepted += usize::from(
            catch_unwind(|| check(&mutant)).unwrap_or_else(|_| panic!("on:\n{mutant}")),
        );
    }
    assert!(0 < accepted && accepted < rounds);
}

#[test]
fn damaged_attributes() {
    let normalized = attributes::NORMALIZED.iter().map(|&(written, _)| written);
    let texts: Vec<_> = attributes::CANONICAL.iter().copied().chain(normalized).collect();
    try_mutants(&texts, 20_000, |text| match text.parse::<Attribute>() {
        Ok(attribute) => {
            assert_eq!(attribute.to_string().parse::<Attribute>().unwrap(), attribute);
            true
        }
        Err(error) => {
            assert!(error.to_string().starts_with("<attribute>:"));
            false
        }
    });
}

#[test]
fn damaged_modules() {
    let texts = fixtures::ALL.iter().flat_map(|&(custom, generic)| [custom, generic]);
    try_mutants(
        &texts.chain([files::ALIASES]).collect::<Vec<_>>(),
        1500,
        |text| match Module::parse(text) {
            Ok(module) => {
                let (custom, generic) =
                    (print(&module, &[]), print(&module, &[GENERIC, DEBUG_INFO]));
                assert_eq!(print(&Module::parse(&custom).unwrap(), &[]), custom);
                assert_eq!(print(&Module::parse(&generic).unwrap(), &[]), custom);
                true
            }
            Err(error) => {
                assert!(error.to_string().starts_with("<input>:"), "{error}");
                false
            }
        },
    );
}
