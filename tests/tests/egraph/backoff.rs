//! All-or-nothing back-off, which counts few matches, against a scheduler that counts them all.

use ematch::{Backoff, EGraph, Match, Optimizer, Rewrites, SymbolLang};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::on_demand::term;

const MATCH_LIMIT: usize = 6;

/// A rule, as a scheduler of the user's would follow it.
struct Followed {
    left: String,
    /// Whether it has the condition that `?a` is no number, which a union can end.
    has_condition: bool,
    bans: usize,
    banned_until: usize,
}

impl Followed {
    /// What egg's scheduler allows, with bans that start at one iteration.
    fn allowance(&mut self, egraph: &EGraph, iteration: usize) -> usize {
        let is_number = |it: &Match| egraph.nodes(it["a"]).any(|it| it.symbol() == "#integer");
        let found = egraph.search(&self.left).unwrap();
        let count = found.iter().filter(|it| !self.has_condition || !is_number(it)).count();
        if iteration >= self.banned_until && count > MATCH_LIMIT << self.bans {
            self.banned_until = iteration + (1 << self.bans);
            self.bans += 1;
        }
        if iteration < self.banned_until { 0 } else { usize::MAX }
    }
}

fn random_rules(random: &mut SmallRng) -> (Rewrites, Vec<Followed>) {
    let (mut rules, mut followed) = (Rewrites::new(&SymbolLang), Vec::new());
    while followed.len() < 9 {
        let number = followed.len();
        let left = term(random, number % 2, &["?a", "?b", "?c"]);
        let right = term(random, 1, &["?a", "?a", "?b", "1"]);
        let right = if number == 8 { "?a" } else { &right };
        let Ok(rule) = rules.add(&number.to_string(), &left, right) else { continue };
        let has_condition = number % 3 > 0 && left.contains("?a");
        if has_condition {
            rule.when(|cx, found| Ok(cx.constant(found["a"].into()).is_none()));
        }
        if number % 3 == 1 {
            rule.stateless();
        }
        followed.push(Followed { left, has_condition, bans: 0, banned_until: 0 });
    }
    (rules, followed)
}

#[test]
fn a_rule_is_banned_just_when_all_its_matches_are_too_many() {
    let (random, mut bans) = (&mut SmallRng::seed_from_u64(1), 0);
    let size = |egraph: &EGraph| (egraph.class_count(), egraph.node_count());
    for _ in 0..40 {
        let (rules, mut followed) = random_rules(random);
        let backoff = Backoff::default().match_limit(MATCH_LIMIT).ban_length(1);
        let like_egg = Optimizer::new(&rules).backoff(backoff.all_or_nothing(true));
        let (plain, mut egraph) = (Optimizer::new(&rules), EGraph::new(&rules));
        egraph.add_str(&term(random, 3, &["x", "y", "z", "1"])).unwrap();
        let mut expected = egraph.clone();
        for iteration in 0..9 {
            let before = size(&egraph);
            egraph.session(&like_egg).step().unwrap();
            let session = expected.session(&plain).scheduler(|egraph, turn| {
                followed[turn.rule().parse::<usize>().unwrap()].allowance(egraph, iteration)
            });
            { session }.step().unwrap();
            assert_eq!(size(&egraph), size(&expected), "in iteration {iteration} of {rules:#?}");
            // After an iteration without a change, back-off skips to the end of a ban.
            if size(&egraph) == before {
                break;
            }
        }
        bans += followed.iter().map(|rule| rule.bans).sum::<usize>();
    }
    assert!(bans > 100, "the rules were banned only {bans} times");
}

#[test]
fn matches_from_before_the_back_off_began_count_against_its_limit() {
    let mut rules = Rewrites::new(&SymbolLang);
    rules.add("rename", "(g ?a)", "(f ?a)").unwrap();
    let like_egg = Backoff::default().match_limit(2).all_or_nothing(true);
    let (mut egraph, optimizer) = (EGraph::new(&rules), Optimizer::new(&rules).backoff(like_egg));
    egraph.add_str("(+ (g a) (g b))").unwrap();
    egraph.session(&optimizer).scheduler(|_, _| usize::MAX).step().unwrap();
    egraph.add_str("(g c)").unwrap();
    egraph.session(&optimizer).step().unwrap();
    assert_eq!(egraph.search("(f ?a)").unwrap().len(), 2);
}
