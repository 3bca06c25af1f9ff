//! What holds of the stages on random patterns.

use ematch_runtime::ir::Dialects;
use ematch_runtime::pattern::pipeline::{self, Patterns, Target};
use ematch_runtime::pattern::{convert_match_to_pdl_interp, write};

use crate::random;
use crate::support::{DESTRUCTIVE, read_pdl, read_pdl_interp, run, try_read};
use crate::world::{World, assert_lifts};

const EMATCHING: &[&str] = &[
    "convert-pdl-to-match",
    "ematchify",
    "match-combine-matchers=defer-loops",
    "convert-ematch-to-match",
    "convert-match-to-pdl-interp",
];

fn run_one_by_one(passes: &[&str], text: &str) -> String {
    passes.iter().fold(text.to_owned(), |text, pass| run(&[pass], &text))
}

#[test]
fn combining_and_lowering_keep_the_matches() {
    let (dialects, mut compared) = (Dialects::default(), 0);
    for seed in 0..100 {
        let patterns = read_pdl(&random::patterns(seed));
        for target in [Target::EGraph, Target::Destructive] {
            let separate = pipeline::separate(&patterns, target, &dialects).unwrap();
            let combined = pipeline::combined(&patterns, target, &dialects).unwrap();
            let lowered = convert_match_to_pdl_interp(combined.clone()).unwrap();
            for mut world in (0..10).map(World::new) {
                let mut found = world.run_match(&combined);
                assert_eq!(world.run_pdl_interp(&lowered), found, "seed {seed}");
                let mut expected = world.run_match(&separate);
                expected.sort();
                found.sort();
                assert_eq!(found, expected, "seed {seed}");
                compared += found.len();
            }
            assert_lifts(&lowered, 5);
        }
    }
    assert!(compared > 500, "only {compared} matches were compared");
}

#[test]
fn printing_and_reading_after_every_stage_changes_nothing() {
    for seed in 0..15 {
        let text = random::patterns(seed);
        for passes in [DESTRUCTIVE, EMATCHING] {
            assert_eq!(run_one_by_one(passes, &text), run(passes, &text), "seed {seed}");
        }
    }
}

#[test]
fn every_printed_stage_loads_as_the_same_rules() {
    let (dialects, mut compared) = (Dialects::default(), 0);
    let load = |patterns| pipeline::to_pdl_interp(patterns, Target::EGraph, &dialects).unwrap();
    for seed in 0..15 {
        let mut text = random::patterns(seed);
        let direct = load(Patterns::Pdl(read_pdl(&text)));
        let mut forms = vec![read_pdl_interp(&run(&["ematch-convert-pdl-to-pdl-interp"], &text))];
        for pass in EMATCHING {
            text = run(&[pass], &text);
            forms.push(load(try_read(&text).unwrap()));
        }
        for mut world in (0..10).map(World::new) {
            let mut matches = |program| {
                let mut matches = world.run_pdl_interp(program);
                matches.sort();
                matches
            };
            let expected = matches(&direct);
            forms.iter().for_each(|form| assert_eq!(matches(form), expected, "seed {seed}"));
            compared += expected.len();
        }
    }
    assert!(compared > 20, "only {compared} matches were compared");
}

#[test]
fn written_pdl_is_the_text_that_was_read() {
    for seed in 0..15 {
        let text = random::patterns(seed);
        assert_eq!(write::pdl_text(&read_pdl(&text)), run(&[], &text), "seed {seed}");
    }
}
