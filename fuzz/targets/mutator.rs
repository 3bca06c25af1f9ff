//! Mutation by tokens and lines, which leaves far more texts readable than mutation by bytes.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const NUMBERS: [&str; 8] =
    ["0", "1", "-1", "2", "65536", "2147483648", "9223372036854775807", "-9223372036854775808"];

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let random = &mut SmallRng::seed_from_u64(seed.into());
    let text = std::str::from_utf8(&data[..size]).ok().filter(|_| random.random_ratio(3, 4));
    match text.and_then(|text| mutate(text, random)).filter(|mutant| mutant.len() <= max_size) {
        Some(mutant) => {
            data[..mutant.len()].copy_from_slice(mutant.as_bytes());
            mutant.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

/// Words with their sigils, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.%^@!#$".contains(c);
    let pieces = text.split_inclusive(|c| !is_word(c));
    let pairs = pieces.map(|piece| piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len()));
    pairs.flat_map(<[&str; 2]>::from).filter(|token| !token.is_empty()).collect()
}

fn mutate(text: &str, random: &mut SmallRng) -> Option<String> {
    let by_line = random.random_ratio(1, 4);
    let mut pieces = if by_line { text.split_inclusive('\n').collect() } else { tokens(text) };
    let solid: Vec<usize> = (0..pieces.len()).filter(|&at| !pieces[at].trim().is_empty()).collect();
    let (&at, &other) = (solid.choose(random)?, solid.choose(random)?);
    let run = |start: usize, length: usize| start..pieces.len().min(start + length);
    let (here, there) = (run(at, random.random_range(1..5)), run(other, random.random_range(1..5)));
    let sort = |token: &str| (token.chars().next(), token.contains('.'));
    match random.random_range(0..8) {
        0 => drop(pieces.drain(here)),
        1 => drop(pieces.splice(at..at, pieces[here].to_vec())),
        2 => drop(pieces.splice(at..at, pieces[there].to_vec())),
        3 => pieces.swap(at, other),
        _ if pieces[at].starts_with(|c: char| c.is_ascii_digit()) => {
            pieces[at] = NUMBERS.choose(random)?;
        }
        _ => {
            let alike: Vec<_> = pieces.iter().filter(|it| sort(it) == sort(pieces[at])).collect();
            pieces[at] = alike.choose(random)?;
        }
    }
    Some(pieces.concat())
}
