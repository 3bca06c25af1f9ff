//! Every equality in seeded random programs has an explanation that holds.

use std::fmt::Write;

use ematch::explain::{Explanation, Term};
use ematch::{Backoff, Optimizer, Rules, Stop};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::checker::{self, Judge};
use crate::{function, rules};

const INPUTS: [i32; 3] = [1_234_567, -89, 31_337];
const OPS: usize = 9;

/// A body that returns each of its values, and what those are for `INPUTS`.
fn program(seed: u64, ops: &[&str]) -> (String, Vec<i32>) {
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut body = String::from("%zero = arith.constant 0 : i32\n%one = arith.constant 1 : i32\n");
    let mut names = Vec::from(["%a", "%b", "%c", "%zero", "%one"].map(String::from));
    let mut values = [&INPUTS[..], &[0, 1]].concat();
    for op in 0..OPS {
        let name = format!("arith.{}", ops[rng.random_range(..ops.len())]);
        let [a, b] = [(); 2].map(|()| rng.random_range(..names.len()));
        writeln!(body, "%{op} = {name} {}, {} : i32", names[a], names[b]).unwrap();
        names.push(format!("%{op}"));
        values.push(checker::compute(&name, values[a], values[b]));
    }
    (format!("{body}return {}", names.join(", ")), values)
}

fn ends(explanation: &Explanation, chain: usize) -> [i32; 2] {
    let (values, chain) =
        (checker::values(explanation.terms(), &INPUTS), &explanation.chains()[chain]);
    [values[chain.from()], values[chain.to()]]
}

/// Returns how many steps it checked.
fn explain_all(rules: &dyn Rules, judge: Judge) -> usize {
    let mut steps = 0;
    for seed in 0..40 {
        let (body, values) = program(seed, &["addi", "addi", "muli", "subi"]);
        let saturate = |explain| {
            let backoff = (seed % 2 == 0).then(|| Backoff::default().match_limit(8).ban_length(1));
            let optimizer = Optimizer::new(rules).max_iterations(5).max_nodes(150).backoff(backoff);
            optimizer.explain(explain).saturate(&function(&body)).unwrap()
        };
        let saturated = saturate(true);
        if saturated.report().stop() != Stop::MaxNodes {
            assert_eq!(saturated.report().to_json(), saturate(false).report().to_json());
        }
        for pair in (0..values.len()).flat_map(|right| (0..right).map(move |left| [left, right])) {
            let explanation = saturated.explain(0, pair);
            assert_eq!(Some(explanation.is_some()), saturated.are_equal(0, pair));
            let Some(explanation) = explanation else { continue };
            checker::replay(&explanation, judge).unwrap_or_else(|it| panic!("seed {seed}: {it}"));
            assert_eq!(ends(&explanation, 0), pair.map(|result| values[result]));
            steps += explanation.chains().iter().map(|chain| chain.steps().len()).sum::<usize>();
        }
    }
    steps
}

#[test]
fn compiled_rules() {
    assert!(explain_all(&rules::Compiled, rules::is_instance) > 300);
}

#[test]
fn planned_rules() {
    assert!(explain_all(&rules::planned(), rules::is_instance) > 300);
}

#[test]
fn general_rules() {
    assert!(explain_all(&rules::general(), rules::is_instance) > 300);
}

#[test]
fn the_library_with_its_analyses_explains_each_result_that_a_run_changes() {
    let optimizer = Optimizer::new(&ematch::library::Library).max_nodes(300).explain(true);
    let mut claims = 0;
    for seed in 0..25 {
        let (body, values) = program(seed, &["addi", "subi", "muli", "andi", "ori", "xori"]);
        let outcome = optimizer.run(&mut function(&body)).unwrap();
        let is_improved = outcome.cost_after() < outcome.cost_before();
        assert!(is_improved || outcome.explanations().is_empty());
        for explanation in outcome.explanations() {
            checker::replay(explanation, checker::computes_alike).unwrap();
            assert!(explanation.terms().iter().map(Term::ty).all(|ty| ty.is_some()));
            for (chain, claim) in explanation.chains().iter().map_while(|it| it.claim()).enumerate()
            {
                let result: usize = claim.split(' ').nth(1).unwrap().parse().unwrap();
                assert_eq!(ends(explanation, chain), [values[result]; 2], "{explanation}");
                claims += 1;
            }
        }
    }
    assert!(claims > 50, "{claims}");
}
